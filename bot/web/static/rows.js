// Lines and marks as rows of a list, each line with its vote.

import { request } from "./api.js";
import { $, $$, clock, count, el, reporting, svg } from "./dom.js";
import { colourOf } from "./sky.js";

const HEART = "M12 20.3C6.5 16.5 3 13.2 3 9.2a4.7 4.7 0 0 1 9-1.9 4.7 4.7 0 0 1 9 1.9c0 4-3.5 7.3-9 11.1z";
const PLAY = "M8 5l11 7-11 7z";
export const excerpt = new Audio();

const icon = (d) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d }));

function row(start, text, ...buttons) {
  const time = el("span", { className: "time" }, clock(start));
  const item = el("li", {}, time, el("span", { className: "text" }, text), ...buttons);
  item.dataset.start = start;
  return item;
}

async function play(session, line) {
  const stopping = !excerpt.paused && excerpt.dataset.line === String(line.id);
  excerpt.pause();
  if (stopping) return;
  const response = await request("GET", `${session.path}/lines/${line.id}/audio`);
  URL.revokeObjectURL(excerpt.src);
  excerpt.src = URL.createObjectURL(await response.blob());
  excerpt.dataset.line = line.id;
  await excerpt.play().catch((error) => {
    if (error.name !== "AbortError") throw new Error("This browser cannot play the audio: export it instead.");
  });
}

function showVotes(item, session, line) {
  const button = $(".vote", item);
  button.ariaPressed = session.kept.has(line.id);
  button.ariaLabel = `Keep “${line.text}”, ${count(line.votes, "vote")}`;
  button.lastChild.textContent = line.votes || "";
  item.classList.toggle("voted", line.votes > 0);
}

export function lineRow(session, line) {
  const onclick = () => session.vote(line.id, !session.kept.has(line.id));
  const buttons = [el("button", { className: "vote", onclick }, icon(HEART), el("span"))];
  if (session.hasAudio && !session.live) {
    const ariaLabel = `Play the music of “${line.text}”`;
    buttons.unshift(el("button", { ariaLabel, onclick: reporting(() => play(session, line)) }, icon(PLAY)));
  }
  const item = row(line.start, line.text, ...buttons);
  item.dataset.line = line.id;
  item.style.setProperty("--tint", colourOf(line.mood));
  showVotes(item, session, line);
  return item;
}

export function markRow({ at, note }) {
  return Object.assign(row(at, note ? `Marked: ${note}` : "Marked"), { className: "mark" });
}

/** In time order. */
export function allRows(session, lines = session.inOrder) {
  const rows = [...lines.map((line) => lineRow(session, line)), ...session.marks.map(markRow)];
  return rows.sort((a, b) => a.dataset.start - b.dataset.start);
}

export function updateRows(session, line) {
  for (const item of $$(`.list [data-line="${line.id}"]`)) showVotes(item, session, line);
}
