// After the jam: its lines along the timeline, and exports.

import { call, request } from "./api.js";
import { $, count, describe, dotted, el, onSubmit, reporting, save, showView, tempo } from "./dom.js";
import { allRows } from "./rows.js";
import { paintSky } from "./sky.js";
import { showStudio } from "./studio.js";
import { drawTimeline } from "./timeline.js";

let session;

function listLines() {
  const onlyKept = $("#only-kept").checked;
  const lines = session.inOrder.filter((line) => !onlyKept || line.votes);
  const lists = new Map();
  for (const row of allRows(session, lines)) {
    const take = session.takes.findLast(({ start }) => start <= row.dataset.start) ?? session.takes[0];
    if (!lists.has(take)) lists.set(take, el("ol", { className: "list" }));
    lists.get(take).append(row);
  }
  const heading = ({ number, mood, bpm, key }) => el("h3", {}, dotted(`Take ${number}`, mood, tempo(bpm), key));
  $("#takes").replaceChildren(...[...lists].flatMap(([take, list]) => (take ? [heading(take), list] : [list])));
  if (!lines.length) {
    const why = onlyKept ? "No line has been kept yet." : "No lines came. They need at least four seconds of music.";
    $("#takes").append(el("p", { className: "quiet" }, why));
  }
}

function showSummary() {
  const kept = session.inOrder.filter((line) => line.votes).length;
  document.title = `${session.about.title} · jamline`;
  $("#title").textContent = session.about.title;
  $("#facts").textContent = dotted(describe(session.about), session.takes.length > 1 && count(session.takes.length, "take"), kept && `${kept}\u00a0kept`);
  drawTimeline(session);
}

export function showReview(shown) {
  showView("review");
  if (session !== shown) {
    $("#export-form").reset();
    showStudio(shown);
  }
  session = shown;
  Object.assign($("#export-audio"), { hidden: !session.hasAudio, disabled: !session.hasAudio });
  paintSky(session.clips);
  showSummary();
  listLines();
}

export function tellReview(message) {
  if (message.type === "vote" && !$("#review").hidden) showSummary();
}

$("#only-kept").onchange = listLines;

onSubmit($("#export-form"), "Preparing…", async ({ format, which }) => {
  const response = await request("GET", `${session.path}/export`, { query: { format, which } });
  save(await response.blob(), response.headers.get("Content-Disposition").split('"')[1]);
});

$("#rename-open").onclick = () => {
  $("#rename [name=name]").value = session.about.title;
  $("#rename").showModal();
};

onSubmit($("#rename form"), "Saving…", async ({ name }) => {
  session.about = await call("PATCH", session.path, { json: { name } });
  $("#rename").close();
  showSummary();
});

$("#delete").onclick = reporting(async () => {
  if (!confirm("Delete this session for good, with its lines, songs and audio?")) return;
  await call("DELETE", session.path);
  location.hash = "";
});
