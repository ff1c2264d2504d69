// Talks to the server. A link's token stays after the #, and travels only in a header.

export const place = () => new URLSearchParams(location.hash.slice(1));

if (place().has("key")) { // off the address bar, where it would be copied or filmed
  localStorage.setItem("key", place().get("key"));
  history.replaceState(null, "", location.pathname);
}

function token() {
  const given = place().get("link") ?? localStorage.getItem("key");
  return given === null ? null : given.replace(/[^\w-]/g, "") || "none";
}

/** A key lasts only as long as the server that printed it. Says whether one was in use. */
export function forgetKey() {
  const used = !place().has("link") && token() !== null;
  if (used) localStorage.removeItem("key");
  return used;
}

if (!localStorage.getItem("voter")) {
  localStorage.setItem("voter", crypto.getRandomValues(new Uint32Array(4)).join(""));
}
export const voter = localStorage.getItem("voter");

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether trying again may help. */
  get passing() {
    return this.status === 0 || this.status >= 500;
  }
}

const AWAY = "jamline is not answering: check that it is running, and check your connection.";

export async function request(method, path, { query = {}, json, body, seconds } = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
    method,
    headers: token() ? { Authorization: `Bearer ${token()}` } : {},
    body: json ? JSON.stringify(json) : body,
    signal: seconds ? AbortSignal.timeout(seconds * 1000) : null,
  }).catch(() => {
    throw new Refusal(0, AWAY);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(response.status, answer.error ?? AWAY);
}

export async function call(...parts) {
  return (await request(...parts)).json().catch(() => {
    throw new Refusal(0, AWAY);
  });
}

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

/** For calls that are safe to repeat: waits out a dropped connection. */
export async function patiently(method, path, options = {}) {
  for (;;) {
    try {
      return await call(method, path, { seconds: 20, ...options });
    } catch (error) {
      if (!error.passing) throw error;
      await sleep(1);
    }
  }
}

export function openFeed(sessionId) {
  const url = new URL(`api/sessions/${sessionId}/feed?voter=${voter}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  return new WebSocket(url, ["jamline", token()].filter(Boolean));
}
