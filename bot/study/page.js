const audio = document.querySelector("audio");
const [lines, status, again] = ["lines", "status", "again"].map((id) => document.getElementById(id));

// Kept for the tab's life, so that a reload is not a second listener.
sessionStorage.listener ??= crypto.getRandomValues(new Uint32Array(3)).join("-");
const listener = sessionStorage.listener;
const rounds = await (await fetch(`rounds?listener=${listener}`)).json();
const recordings = [...new Set(rounds.map((round) => round.recording))];
let playing = recordings.indexOf((rounds.find((round) => round.place === null) ?? rounds[0]).recording);
let shown;

function mark() {
  [...lines.children].forEach((button, place) => (button.ariaPressed = place === shown.place));
  const picked = rounds.filter((round) => round.place !== null).length;
  status.textContent = `Recording ${playing + 1} of ${recordings.length}. Picked ${picked} of ${rounds.length}.`;
}

async function pick(round, place) {
  const response = await fetch("picks", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ listener, round: round.number, place }),
  }).catch(() => null);
  if (response?.ok) {
    round.place = place;
    mark();
  } else {
    audio.pause();
    status.textContent = "That pick was not saved: check that the study is running, then pick again.";
  }
}

function show() {
  const time = Math.min(audio.currentTime, audio.duration - 0.2 || 0);
  const round = rounds.find(
    ({ recording, start, end }) => recording === recordings[playing] && start <= time && time < end,
  );
  if (round === shown) return;
  shown = round;
  lines.replaceChildren(
    ...(round?.lines ?? []).map((text, place) =>
      Object.assign(document.createElement("button"), { textContent: text, onclick: () => pick(round, place) }),
    ),
  );
  mark();
}

audio.onloadedmetadata = audio.ontimeupdate = show;
audio.onended = () => {
  if (playing + 1 < recordings.length) {
    audio.src = `audio/${recordings[++playing]}`;
    audio.play();
  } else {
    status.textContent = "That was the last recording. Thank you.";
    again.hidden = false;
  }
};
again.onclick = () => {
  sessionStorage.clear();
  location.reload();
};
document.onkeydown = (event) => lines.children[event.key - 1]?.click();
audio.src = `audio/${recordings[playing]}`;
