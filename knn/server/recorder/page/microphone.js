// The microphone as uncompressed sound, with none of the processing that browsers add for calls.
const SPARE = 0.3; // seconds kept before the key that starts an attempt, and after the one that ends it
const LONGEST = 120; // seconds

export class Microphone {
  #blocks = [];
  #peak = 0;
  #isRecording = false;
  onlimit = () => {};
  onlost = () => {};

  static async open() {
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const context = new AudioContext(), microphone = new Microphone();
    await context.audioWorklet.addModule("tap.js");
    const mono = { channelCount: 1, channelCountMode: "explicit", numberOfOutputs: 0 };
    const tap = new AudioWorkletNode(context, "tap", mono);
    const source = context.createMediaStreamSource(stream), [track] = stream.getAudioTracks();
    source.connect(tap);
    tap.port.onmessage = ({ data }) => microphone.#take(data);
    track.onended = () => microphone.onlost();
    await context.resume();
    return Object.assign(microphone, { context, source, name: track.label });
  }

  /** The highest sample since the last call, in decibels below full scale. */
  level() {
    const peak = this.#peak;
    this.#peak = 0;
    return 20 * Math.log10(peak);
  }

  start() {
    this.#isRecording = true;
  }

  async stop() {
    await new Promise((resume) => setTimeout(resume, SPARE * 1000));
    this.#isRecording = false;
    return wav(this.#blocks.splice(0), this.context.sampleRate);
  }

  #take(block) {
    this.#peak = Math.max(this.#peak, ...block.map(Math.abs));
    const seconds = this.#blocks.push(block) * block.length / this.context.sampleRate;
    if (!this.#isRecording && seconds > SPARE) this.#blocks.shift();
    if (this.#isRecording && seconds > LONGEST) this.onlimit();
  }
}

function wav(blocks, rate) {
  const parts = blocks.map((block) => Int16Array.from(block, (x) => Math.round(Math.max(-1, Math.min(1, x)) * 32767)));
  const bytes = parts.reduce((sum, part) => sum + part.byteLength, 0);
  const [long, short] = [(...n) => new Uint32Array(n), (...n) => new Uint16Array(n)];
  const format = [long(16), short(1, 1), long(rate, 2 * rate), short(2, 16)]; // PCM, one channel, 16 bits
  return new Blob(["RIFF", long(36 + bytes), "WAVEfmt ", ...format, "data", long(bytes), ...parts], { type: "audio/wav" });
}
