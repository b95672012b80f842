// Plays a clip in real time, and says when its telling moment has been on screen.

import { element } from "../dom.js";
import { Stage } from "../stage.js";

/** @typedef {{frames_per_s: number, moment: number, scenes?: import("../stage.js").Scene[], sizes?: number[]}} Clip */

// A tab that was hidden or held up goes on from where it stopped, so that nothing is rated unseen.
const LONGEST_GAP_MS = 200;

export class Player {
  /** @param {() => void} onSeen */
  constructor(onSeen) {
    this.onSeen = onSeen;
    this.stage = new Stage(/** @type {HTMLCanvasElement} */ (element("stage")));
    this.bar = /** @type {HTMLProgressElement} */ (element("position"));
    /** @type {(import("../stage.js").Scene | ImageBitmap)[]} */
    this.frames = [];
    this.framesPerMs = 0;
    this.moment = 0;
    this.request = 0;
    /** @type {object | null} */
    this.shown = null;
  }

  /** @param {Clip} clip @param {Uint8Array<ArrayBuffer>} pictures the frames' JPEGs, end to end */
  async load(clip, pictures) {
    cancelAnimationFrame(this.request);
    const old = this.frames;
    this.frames = [];
    let end = 0;
    const decoding = (clip.sizes ?? []).map((size) => {
      end += size;
      return createImageBitmap(new Blob([pictures.subarray(end - size, end)]));
    });
    if (clip.scenes) await this.stage.load(clip.scenes[0].kind);
    this.frames = clip.scenes ?? (await Promise.all(decoding));
    this.framesPerMs = clip.frames_per_s / 1000;
    this.moment = clip.moment;
    this.show(0);
    for (const frame of old) if (frame instanceof ImageBitmap) frame.close();
  }

  play() {
    cancelAnimationFrame(this.request);
    const last = this.frames.length - 1;
    let [position, before, seen] = [0, performance.now(), false];
    const tick = () => {
      const now = performance.now();
      const index = Math.floor(position);
      position = Math.min(last, position + Math.min(now - before, LONGEST_GAP_MS) * this.framesPerMs);
      before = now;
      if (this.stage.canvas.offsetParent === null) return;
      this.show(index);
      if (!seen && index >= this.moment) {
        seen = true;
        this.onSeen();
      }
      if (index < last) this.request = requestAnimationFrame(tick);
    };
    if (last >= 0) this.request = requestAnimationFrame(tick);
  }

  /** @param {number} index */
  show(index) {
    const frame = this.frames[index];
    this.bar.value = (index + 1) / this.frames.length;
    if (frame === this.shown) return;
    this.shown = frame;
    if (frame instanceof ImageBitmap) this.stage.paintPicture(frame);
    else this.stage.paint(frame);
  }
}
