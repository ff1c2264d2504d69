// The first page: choose what to listen to, and start.

import { call } from "./api.js";
import { $, describe, dotted, el, onSubmit, reporting, showView } from "./dom.js";
import { microphone } from "./microphone.js";

const form = $("#start");
export const player = new Audio(); // plays a recording while it is listened to
let nextPage = 1;

async function openInput() {
  await microphone.open($("#device").value);
  await listInputs();
}

/** Their names are known only once the microphone has been allowed. */
async function listInputs() {
  const chosen = $("#device").value || localStorage.getItem("device");
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  const inputs = devices.filter(({ kind, label, deviceId }) => kind === "audioinput" && label && deviceId !== "default");
  const options = inputs.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === chosen));
  $("#device").replaceChildren(new Option("Default input", ""), ...options);
}

function showSource() {
  const fromFile = form.elements.source.value === "file";
  $("#from-file").hidden = !fromFile;
  $("#from-input").hidden = fromFile;
  $(".problem", form).textContent = "";
  if ($("#file").files.length) $("#file-name").textContent = $("#file").files[0].name;
  if (fromFile) microphone.close();
}

async function checkLevel() {
  $(".problem", form).textContent = "";
  await openInput().catch((error) => ($(".problem", form).textContent = error.message));
}

async function listSessions() {
  const { items, more } = await call("GET", "sessions", { query: { page: nextPage++ } });
  for (const session of items) {
    const facts = el("span", { className: "quiet" }, dotted(session.live && "Playing now", describe(session)));
    $("#sessions").append(el("li", {}, el("a", { href: `#session=${session.id}` }, el("b", {}, session.title), facts)));
  }
  $("#earlier").hidden = !$("#sessions").children.length;
  $("#older").hidden = !more;
}

export async function showSetup() {
  showView("setup");
  document.title = "jamline";
  nextPage = 1;
  $("#sessions").replaceChildren();
  showSource();
  await Promise.all([listInputs(), listSessions()]);
}

onSubmit(form, "Starting…", async ({ source, genre, theme, record }) => {
  const query = { genre, theme, record: Boolean(record) };
  const [file] = source === "file" ? $("#file").files : [];
  if (source === "file" && !file) throw new Error("Choose a recording first.");
  if (file) query.file = file.name;
  else await openInput();
  const { id, started_at: startedAt } = await call("POST", "sessions", { query, body: file });
  sessionStorage.setItem("started", JSON.stringify({ startedAt, source }));
  if (file) {
    URL.revokeObjectURL(player.src);
    player.src = URL.createObjectURL(file);
    player.play().catch(() => {}); // the server reads formats that browsers cannot play
  } else {
    microphone.feed(id);
  }
  location.hash = `session=${id}`;
});

for (const input of [...form.elements.source, $("#file")]) input.onchange = showSource;
$("#check").onclick = checkLevel;
$("#older").onclick = reporting(listSessions);
$("#device").onchange = () => {
  localStorage.setItem("device", $("#device").value);
  checkLevel();
};

// Everywhere, since a browser would otherwise leave the jam to open a stray file.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if ($("#setup").hidden || !event.dataTransfer.files.length) return;
  $("#file").files = event.dataTransfer.files;
  form.elements.source.value = "file";
  showSource();
});
