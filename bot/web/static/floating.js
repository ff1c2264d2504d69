// The lines on screen: the newest is largest, and each fades as others come or time passes.

import { $, $$, el } from "./dom.js";

export const LIFE_SECONDS = 45;
const FADE_SECONDS = 2.5;
const MOST_MOMENTS = 3;
const MOST_LINES = 5;
const SMALLEST_FIT = 0.3;

const screen = $("#lines");
const showing = () => $$(".line:not(.leaving)", screen);
let floated = 0;

export const onScreen = () => showing().map((node) => Number(node.dataset.line));
export const clearScreen = () => screen.replaceChildren();

function fade(node) {
  node.classList.add("leaving");
  setTimeout(() => node.remove(), FADE_SECONDS * 1000);
}

/** Shrinks the type when several long lines meet a small screen. */
function fit() {
  const room = $("#floor").clientHeight;
  const height = () => showing().reduce((sum, node) => sum + $("p", node).offsetHeight, 0);
  let scale = 1;
  do screen.style.setProperty("--fit", scale);
  while (height() > room && (scale -= 0.05) > SMALLEST_FIT);
}

export function float(line, seconds = LIFE_SECONDS) {
  if ($(`[data-line="${line.id}"]`, screen)) return;
  const node = el("div", { className: floated++ % 2 ? "line odd" : "line" }, el("div", {}, el("p", {}, line.text)));
  Object.assign(node.dataset, { line: line.id, moment: `${line.origin} ${line.start}` });
  screen.append(node);
  setTimeout(() => fade(node), seconds * 1000);
  const newestFirst = showing().reverse();
  const moments = [...new Set(newestFirst.map((each) => each.dataset.moment))];
  newestFirst.forEach((each, place) => {
    const age = moments.indexOf(each.dataset.moment);
    if (age >= MOST_MOMENTS || place >= MOST_LINES) fade(each);
    else each.dataset.age = age;
  });
  fit();
}

export function showKept(line) {
  $(`[data-line="${line.id}"]`, screen)?.classList.toggle("kept", line.votes > 0);
}

new ResizeObserver(fit).observe($("#floor"));
