// Two steps: opening words and genres give a song; a style and an effect give its cover.

import { call, request } from "./api.js";
import { $, el, onSubmit, reporting, save, tickGenres } from "./dom.js";

const FILES = { txt: "Save as text", cho: "Save as ChordPro" };
let session;
let song;

function showSong(written) {
  song = written;
  $("#song").replaceChildren();
  if (!song) return;
  const sections = song.sections.flatMap(({ name, lines }) => [el("h4", {}, name), ...lines.map((line) => el("p", {}, line))]);
  const buttons = Object.entries(FILES).map(([kind, label]) => {
    const onclick = () => save(new Blob([written.files[kind]]), `${written.title}.${kind}`);
    return el("button", { type: "button", onclick }, label);
  });
  $("#song").append(el("h3", {}, song.title), ...sections, el("div", { className: "actions" }, ...buttons));
}

export const showStudio = reporting(async (shown) => {
  session = shown;
  $("#song-form").reset();
  tickGenres($("#song-form"), session.steering.genres);
  const takes = session.takes.map(({ number }) => new Option(`Take ${number}`, number));
  $("#song-form [name=take]").replaceChildren(new Option("The whole session", ""), ...takes);
  $("#take-field").hidden = takes.length < 2;
  $("#cover").replaceChildren();
  showSong(null);
  const last = await call("GET", `${shown.path}/song`);
  if (session === shown && !song) showSong(last);
});

onSubmit($("#song-form"), "Writing…", async ({ genre, start, take }) => {
  const asked = session;
  const written = await call("POST", `${asked.path}/song`, { json: { genre, start, take: take || null } });
  if (session === asked) showSong(written);
});

onSubmit($("#cover-form"), "Painting…", async ({ style, effect }) => {
  const asked = session;
  const title = song?.title ?? asked.about.title;
  const response = await request("POST", `${asked.path}/cover`, { json: { song: song?.id, style, effect } });
  const picture = await response.blob();
  if (session !== asked) return;
  URL.revokeObjectURL($("#cover img")?.src);
  $("#cover").replaceChildren(
    el("img", { src: URL.createObjectURL(picture), alt: `A cover for ${title}` }),
    el("button", { type: "button", onclick: () => save(picture, `${title}.png`) }, "Save the cover"),
  );
});
