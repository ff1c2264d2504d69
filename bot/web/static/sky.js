// The background: the mood now, with a trace of the one before.

import { $ } from "./dom.js";

export const colours = {}; // by mood, from the server
export const colourOf = (mood) => colours[mood] ?? "#8b8794";

export function paintSky(clips) {
  const moods = clips.map((clip) => clip.mood).filter(Boolean);
  const now = moods.at(-1);
  const before = moods.findLast((mood) => mood !== now) ?? now;
  $(".sky").style.setProperty("--mood", colours[now] ?? "");
  $(".sky").style.setProperty("--last-mood", colours[before] ?? "");
}
