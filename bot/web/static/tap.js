// Runs on the audio thread: gathers the input into 16-bit blocks of about a twentieth of a second.

const BLOCK = 2560;

registerProcessor("tap", class extends AudioWorkletProcessor {
  block = new Int16Array(BLOCK);
  filled = 0;
  peak = 0;

  process([[samples]]) {
    for (const sample of samples ?? new Float32Array(128)) {
      this.peak = Math.max(this.peak, Math.abs(sample));
      this.block[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.filled === BLOCK) {
        this.port.postMessage({ block: this.block, peak: this.peak }); // copied as it is sent
        this.filled = this.peak = 0;
      }
    }
    return true;
  }
});
