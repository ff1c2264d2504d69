// Captures an input untouched, shows its level, and sends it to a jam without gaps or repeats.

import { patiently, sleep } from "./api.js";
import { $$, toast } from "./dom.js";

const FEWEST_BLOCKS = 4;
const MOST_BLOCKS = 150; // under the server's limit for one request
const MOST_WAITING = 2500; // about two minutes, after which the server has ended the jam

const INSECURE = "Browsers share a microphone only with a page on localhost or HTTPS. Open this one that way, or choose a recording.";
const BUSY = "That input could not be opened. Close any program that holds it for itself, or choose another.";
const MISSING = "That input was not found. Plug it in, or choose another.";
const REASONS = {
  NotAllowedError: "The microphone was refused. Allow it in the browser’s settings for this site, beside the address, and try again.",
  NotFoundError: MISSING,
  OverconstrainedError: MISSING,
};

function showLevel(peak) {
  const level = Math.max(0, 1 + Math.log10(peak) / 3); // the top 60 dB
  for (const meter of $$(".meter")) {
    meter.style.setProperty("--level", Math.min(1, level));
    meter.classList.toggle("hot", peak >= 0.99);
  }
}

class Microphone {
  feeding = null; // the id of the session that it sends to
  #stream;
  #context;
  #device;
  #blocks = null;
  #wake = () => {};
  #sending;

  get isOpen() {
    return Boolean(this.#stream?.active);
  }

  async open(device = "") {
    if (!isSecureContext) throw new Error(INSECURE);
    if (this.isOpen && device === this.#device) return;
    const audio = {
      // These are made for speech, and take music for noise.
      echoCancellation: false,
      noiseSuppression: false,
      autoGainControl: false,
      channelCount: { ideal: 2 }, // an interface may carry the instrument on either side
      ...(device && { deviceId: { exact: device } }),
    };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
      throw new Error(REASONS[error.name] ?? BUSY);
    });
    this.#release();
    const context = new AudioContext();
    [this.#stream, this.#context, this.#device] = [stream, context, device];
    await context.audioWorklet.addModule("static/tap.js");
    const tap = new AudioWorkletNode(context, "tap", { channelCount: 1, channelCountMode: "explicit" });
    tap.port.onmessage = ({ data }) => {
      showLevel(data.peak);
      if (this.#blocks?.length < MOST_WAITING) this.#blocks.push(data.block);
      this.#wake(); // not a timer, which a hidden tab would slow
    };
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination); // it outputs silence
    stream.getAudioTracks()[0].onended = () => toast("The input was disconnected. Plug it in, then press Use microphone.", 30);
    if (context.state === "suspended") addEventListener("pointerup", () => context.resume(), { once: true });
  }

  feed(sessionId) {
    if (this.feeding === sessionId) return;
    this.feeding = sessionId;
    this.#blocks = [];
    this.#sending = this.#send(`sessions/${sessionId}/audio`, this.#blocks);
  }

  /** Resolves when all that was captured has been sent. */
  async close() {
    this.#release();
    this.feeding = this.#blocks = null;
    this.#wake();
    await this.#sending;
    await sleep(0.1);
    if (!this.isOpen) showLevel(0);
  }

  #release() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    if (this.#context?.state !== "closed") this.#context?.close();
  }

  async #send(path, blocks) {
    try {
      let { received } = await patiently("POST", path); // not 0 after a reload
      while (this.#blocks === blocks || blocks.length) {
        if (this.#blocks === blocks && blocks.length < FEWEST_BLOCKS) {
          await new Promise((wake) => (this.#wake = wake));
          continue;
        }
        const query = { at: received, rate: this.#context.sampleRate };
        ({ received } = await patiently("POST", path, { query, body: new Blob(blocks.splice(0, MOST_BLOCKS)) }));
      }
    } catch (error) {
      if (error.status !== 410) toast(error.message);
      if (this.#blocks === blocks) this.close();
    }
  }
}

export const microphone = new Microphone();
