// One session as the server tells it, kept up to date through dropped connections.

import { call, openFeed, patiently, sleep, voter } from "./api.js";

const SILENT_SECONDS = 25; // the server says something at least every 10

export class Session {
  lines = new Map();
  kept = new Set();
  connected = false;
  #closed = false;
  #hangUp = () => {};
  #voting = Promise.resolve();
  #unsent = new Map();
  #clock = { position: 0, at: 0 };

  /** `tell` gets each of the server's messages, after it has been applied here. */
  constructor(id, tell) {
    this.id = id;
    this.path = `sessions/${id}`;
    this.tell = (message) => this.#closed || tell(message);
    this.#follow();
  }

  get position() {
    return this.#clock.position + (performance.now() - this.#clock.at) / 1000;
  }

  get inOrder() {
    return [...this.lines.values()].sort((a, b) => a.start - b.start || a.id - b.id);
  }

  close() {
    this.#closed = true;
    this.#hangUp();
  }

  /** Shown at once, and sent in order as soon as there is a connection. */
  vote(id, up) {
    const line = this.lines.get(id);
    if (this.kept.has(id) === up) return;
    this.kept[up ? "add" : "delete"](id);
    this.#unsent.set(id, up);
    this.#apply({ type: "vote", line: { ...line, votes: Math.max(0, line.votes + (up ? 1 : -1)) } });
    this.#voting = this.#voting.then(async () => {
      try {
        const path = `${this.path}/lines/${id}/vote`;
        this.#apply({ type: "vote", line: await patiently(up ? "PUT" : "DELETE", path, { query: { voter } }) });
      } catch (error) {
        this.kept[up ? "delete" : "add"](id);
        this.#apply({ type: "vote", line });
        this.tell({ type: "notice", text: error.message });
      }
      if (this.#unsent.get(id) === up) this.#unsent.delete(id);
    });
  }

  async #follow() {
    while (!this.#closed) {
      await this.#listen();
      this.connected = false;
      this.tell({ type: "dropped" });
      await sleep(0.5 + Math.random());
      if (this.#closed) return;
      // A socket does not say why it was turned away, so ask.
      await call("GET", this.path, { seconds: 10 }).catch((error) => {
        if (!error.passing) this.#apply({ type: "refused", status: error.status, text: error.message });
      });
    }
  }

  #listen() {
    return new Promise((done) => {
      const socket = openFeed(this.id);
      let watchdog;
      const hangUp = () => {
        clearTimeout(watchdog);
        socket.onmessage = socket.onclose = null;
        socket.close();
        done();
      };
      const wait = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, SILENT_SECONDS * 1000);
      };
      wait();
      this.#hangUp = socket.onclose = hangUp;
      socket.onmessage = ({ data }) => {
        wait();
        this.#apply(JSON.parse(data));
      };
    });
  }

  #apply(message) {
    switch (message.type) {
      case "snapshot": {
        const { session, steering, clips, takes, marks, live, paused, has_audio: hasAudio } = message;
        Object.assign(this, { about: session, steering, clips, takes, marks, live, paused, hasAudio });
        this.lines = new Map(message.lines.map((line) => [line.id, line]));
        this.kept = new Set(message.kept);
        for (const [id, up] of this.#unsent) this.kept[up ? "add" : "delete"](id);
        this.#clock = { position: message.position, at: performance.now() };
        this.connected = true;
        break;
      }
      case "line":
        if (this.lines.has(message.line.id)) return;
        this.lines.set(message.line.id, message.line);
        break;
      case "vote":
        this.lines.set(message.line.id, message.line);
        break;
      case "clip":
        this.clips.push(message.clip);
        if (Math.abs(this.position - message.clip.end) > 5) {
          this.#clock = { position: message.clip.end, at: performance.now() };
        }
        break;
      case "mark":
        if (!this.marks.some(({ id }) => id === message.mark.id)) this.marks.push(message.mark);
        break;
      case "steered":
        this.steering = message.steering;
        break;
      case "paused":
        this.paused = message.paused;
        break;
      case "refused":
        if (message.status >= 500) return; // the database is away; the next connection may find it
        this.tell(message);
        this.close();
        return;
    }
    this.tell(message);
  }
}
