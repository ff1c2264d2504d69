// The screen for the music stand.

import { call, patiently } from "./api.js";
import { $, clock, count, dotted, onSubmit, reporting, setText, showView, tempo, tickGenres, toast } from "./dom.js";
import { LIFE_SECONDS, clearScreen, float, onScreen, showKept } from "./floating.js";
import { microphone } from "./microphone.js";
import { allRows, lineRow, markRow } from "./rows.js";
import { player } from "./setup.js";
import { paintSky } from "./sky.js";

// What page-turner pedals send, besides the obvious two.
const KEEP_KEYS = [" ", "Enter", "PageDown", "PageUp", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight"];
const HINTS = {
  speech: "That sounds like talk. Lines come when you play.",
  silence: "I hear nothing yet. Lines come when you play.",
  music: "Listening. Lines come every few bars; tap anywhere, or press Space, to keep them.",
};

let session = null;
let wakeLock;

/** What this tab gave the jam to listen to, if it started it. */
function source() {
  const started = JSON.parse(sessionStorage.getItem("started"));
  return started?.startedAt === session.about.started_at ? started.source : null;
}

function showStatus() {
  if (!session) return;
  const { connected, paused, about, clips } = session;
  const state = !connected ? "Reconnecting" : paused ? "Paused" : about.recording ? "Recording" : "Listening";
  const heard = clips.findLast((clip) => clip.mood) ?? {};
  setText($("#state"), state);
  $("#state").className = state.toLowerCase();
  setText($("#clock"), clock(session.position));
  setText($("#mood"), heard.mood ?? "");
  setText($("#music"), dotted(tempo(heard.bpm), heard.key));
  setText($("#hint"), paused ? "Paused. Nothing is being heard." : HINTS[clips.at(-1)?.heard ?? "music"]);
  const feeding = microphone.isOpen && microphone.feeding === session.id;
  $("#stage-meter").hidden = !feeding;
  $("#reconnect").hidden = feeding || source() !== "input";
}

async function useMicrophone() {
  const { id } = session;
  await microphone.open($("#device").value || (localStorage.getItem("device") ?? ""));
  microphone.feed(id);
}

async function stayAwake() {
  if (session && !document.hidden) wakeLock = await navigator.wakeLock?.request().catch(() => {});
}

function keep() {
  const ids = onScreen().filter((id) => session.lines.has(id));
  for (const id of ids) session.vote(id, true);
  toast(ids.length ? `Kept ${count(ids.length, "line")}` : "No line to keep yet", 2);
}

function openDrawer(open) {
  $("#drawer").inert = !open;
  $("#drawer-open").ariaExpanded = open;
  $(open ? "#drawer-close" : "#drawer-open").focus({ preventScroll: true });
}

export function showStage(shown) {
  session = shown;
  if (showView("stage")) {
    clearScreen();
    $("#hurry").hidden = source() !== "file";
    if (source() === "input" && microphone.feeding !== session.id) reporting(useMicrophone)(); // after a reload
    stayAwake();
  }
  for (const line of session.inOrder.slice(-10)) {
    const left = LIFE_SECONDS - (session.position - line.end);
    if (left > 0) float(line, Math.min(left, LIFE_SECONDS));
    showKept(line);
  }
  $("#history").replaceChildren(...allRows(session).reverse());
  paintSky(session.clips);
  showStatus();
}

export function leaveStage() {
  if (session) {
    microphone.close();
    player.pause();
  }
  session = null;
  wakeLock?.release();
  $("#drawer").inert = true;
  $("#drawer-open").ariaExpanded = false;
}

export function tellStage(message) {
  if (!session) return;
  if (message.type === "line") {
    float(message.line);
    $("#history").prepend(lineRow(session, message.line));
  }
  if (message.type === "vote") showKept(message.line);
  if (message.type === "mark") $("#history").prepend(markRow(message.mark));
  if (message.type === "clip") paintSky(session.clips);
  if (message.type === "steered") {
    const { genres, theme } = session.steering;
    const names = genres.map((genre) => $(`#steer [value="${genre}"]`).parentNode.textContent);
    toast(dotted(names.join(" + ") || "Any genre", theme && `about ${theme}`), 4);
  }
  showStatus();
}

$("#floor").onclick = $("#keep").onclick = keep;
$("#drawer-open").onclick = () => openDrawer($("#drawer").inert);
$("#drawer-close").onclick = () => openDrawer(false);
$("#reconnect").onclick = reporting(useMicrophone);

$("#stop").onclick = reporting(async () => {
  const { path } = session;
  sessionStorage.removeItem("started");
  toast("Finishing the last bars…", 3);
  player.pause();
  await microphone.close();
  await patiently("POST", `${path}/stop`, { seconds: 60 });
});

$("#hurry").onclick = reporting(async () => {
  await call("POST", `${session.path}/hurry`);
  player.pause();
  $("#hurry").hidden = true;
  $("#keep").focus();
});

$("#steer-open").onclick = () => {
  tickGenres($("#steer"), session.steering.genres);
  $("#steer [name=theme]").value = session.steering.theme;
  $("#steer").showModal();
};

onSubmit($("#steer form"), "Applying…", async ({ genre, theme }) => {
  await call("POST", `${session.path}/steering`, { json: { genre, theme } });
  $("#steer").close();
  $("#keep").focus(); // so that the next press of a pedal keeps, and does not open this again
});

// A button that was clicked gives up the focus, for the same reason.
$("#stage").addEventListener("click", (event) => event.detail && !$("dialog[open]") && document.activeElement.blur());

addEventListener("keydown", (event) => {
  if (!session || $("dialog[open]") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && !$("#drawer").inert) openDrawer(false);
  const pressesButton = event.target.closest("button") && [" ", "Enter"].includes(event.key);
  if (KEEP_KEYS.includes(event.key) && !pressesButton && !event.target.closest("#drawer")) {
    event.preventDefault();
    if (!event.repeat) keep();
  }
});

document.addEventListener("visibilitychange", stayAwake);
setInterval(showStatus, 500);
