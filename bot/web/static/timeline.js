// A session along its length: height is energy, colour is mood, dots are kept lines.

import { $, $$, clock, el, svg } from "./dom.js";
import { colourOf } from "./sky.js";

const TICK_SECONDS = [10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const MOST_BARS = 120;

/** From 0 to 100. */
const heightOf = (clip) => (clip?.mood ? 54 + 40 * (clip.arousal ?? 0) : 3);

function tinted(node, mood) {
  node.style.setProperty("--tint", colourOf(mood));
  return node;
}

export function drawTimeline(session) {
  const { clips } = session;
  $(".timeline").hidden = !clips.length;
  if (!clips.length) return;
  const length = clips.at(-1).end;
  const across = (seconds) => (100 * seconds) / length;
  const stride = Math.ceil(clips.length / MOST_BARS); // a long rehearsal shows every few clips
  const bars = clips.filter((_, index) => index % stride === 0).map((clip) => {
    const width = across(Math.min((clip.end - clip.start) * stride, length - clip.start));
    const height = heightOf(clip);
    return svg("rect", {
      x: `${across(clip.start)}%`,
      y: `${100 - height}%`,
      width: `${width - Math.min(0.4, width / 4)}%`,
      height: `${height}%`,
      rx: 3,
      fill: colourOf(clip.mood),
    });
  });
  const dots = session.inOrder.filter((line) => line.votes).map((line) => {
    const index = clips.findLastIndex((clip) => clip.start <= line.start);
    const dot = el("i");
    dot.style.left = `${across(Math.min(length, (line.start + line.end) / 2))}%`;
    dot.style.bottom = `calc(${heightOf(clips[index - (index % stride)])}% + .7rem)`;
    return dot;
  });
  $("#timeline").replaceChildren(svg("svg", {}, ...bars), ...dots);

  const step = TICK_SECONDS.find((seconds) => length / seconds <= 6) ?? length;
  $("#axis").replaceChildren();
  for (let at = 0; across(at) < 96; at += step) {
    $("#axis").append(el("span", {}, clock(at)));
    $("#axis").lastChild.style.left = `${across(at)}%`;
  }

  const moods = [...new Set(clips.map((clip) => clip.mood).filter(Boolean))];
  const note = el("span", { className: "quiet" }, "Height is energy. Dots are kept lines.");
  $("#legend").replaceChildren(...moods.map((mood) => tinted(el("b", {}, mood), mood)), note);
  $("#timeline").ariaLabel = `Moods, in the order first heard: ${moods.join(", ") || "none"}`;
  $("#timeline").onclick = (event) => {
    const { left, width } = $("#timeline").getBoundingClientRect();
    const at = (length * (event.clientX - left)) / width;
    const row = $$("#takes [data-line]").findLast((each) => each.dataset.start <= at);
    row?.scrollIntoView({ block: "center" });
    if (row) $(".vote", row).focus({ focusVisible: true });
  };
}
