// Chooses the view from the address: #session=3, #link=TOKEN, or neither for a new jam.

import { call, forgetKey, patiently, place } from "./api.js";
import { $, $$, count, el, onSubmit, reporting, showView, toast } from "./dom.js";
import { microphone } from "./microphone.js";
import { showReview, tellReview } from "./review.js";
import { excerpt, updateRows } from "./rows.js";
import { Session } from "./session.js";
import { showSetup } from "./setup.js";
import { colours, paintSky } from "./sky.js";
import { leaveStage, showStage, tellStage } from "./stage.js";

const REACH = {
  true: "Anyone with this link can read this session, vote, steer it and make songs from it.",
  false: "This link opens only where this page’s own address does. For bandmates elsewhere, set JAMLINE_PUBLIC_URL.",
};

let session;
let visits = 0;

function offer({ genres, styles, effects }) {
  for (const chips of $$("[data-genres]")) {
    for (const [value, label] of Object.entries(genres)) {
      chips.append(el("label", {}, el("input", { type: "checkbox", name: "genre", value }), label));
    }
  }
  $("[name=style]").append(...styles.map((style) => new Option(style)));
  $("[name=effect]").append(...effects.map((effect) => new Option(effect)));
}

function turnAway(sentence) {
  leaveStage();
  $("#closed-why").textContent = sentence;
  showView("closed");
}

function hear(message) {
  if (message.type === "refused") return turnAway(message.text);
  if (message.type === "notice") toast(message.text);
  if (message.type === "ended" && message.error) toast(message.error, 30);
  if (message.type === "vote") updateRows(session, message.line);
  if (message.type !== "snapshot") {
    tellStage(message);
    tellReview(message);
  } else if (session.live || place().has("overlay")) {
    showStage(session);
  } else {
    leaveStage();
    showReview(session);
  }
}

async function route() {
  const visit = ++visits;
  session?.close();
  leaveStage();
  excerpt.pause();
  document.documentElement.classList.toggle("overlay", place().has("overlay"));
  try {
    const hello = await patiently("GET", "hello");
    if (visit !== visits) return;
    if (!$("[name=genre]")) offer(hello);
    Object.assign(colours, hello.colours);
    document.body.classList.toggle("guest", hello.linked !== null);
    for (const view of $$(".view")) view.hidden = true;
    paintSky([]);
    const id = hello.linked ?? Number(place().get("session"));
    if (microphone.feeding !== id) microphone.close();
    if (id) session = new Session(id, hear);
    else await showSetup();
  } catch (error) {
    if (error.status === 401 && forgetKey()) route();
    else turnAway(error.message);
  }
}

for (const button of $$("[data-share]")) {
  button.onclick = reporting(async () => {
    const link = await call("POST", `${session.path}/links`);
    $("#share [name=url]").value = link.url;
    $("#share [name=overlay]").value = link.overlay_url;
    $("#share-reach").textContent = REACH[link.public];
    $("#share").showModal();
  });
}

onSubmit($("#share form"), "Revoking…", async () => {
  const { revoked } = await call("DELETE", `${session.path}/links`);
  $("#share").close();
  toast(`Revoked ${count(revoked, "link")}`, 4);
});

for (const input of $$("[readonly]")) input.onfocus = () => input.select();
for (const button of $$("[data-close]")) button.onclick = () => button.closest("dialog").close();
addEventListener("hashchange", () => (place().has("key") ? location.reload() : route()));
route();
