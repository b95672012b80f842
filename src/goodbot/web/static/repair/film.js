// The replay: scenes or pictures, played once and then open to scrubbing.

import { element } from "../dom.js";
import { Stage } from "../stage.js";

/** @typedef {{taken: number, scene?: import("../stage.js").Scene, bytes?: number, picture?: ImageBitmap}} Frame */

const LONGEST_FRAME_MS = 900;
const LONGEST_FILM_MS = 8000;

export class Film {
  /** @param {(taken: number) => void} onShow told how many steps have been taken in the frame on show */
  constructor(onShow) {
    this.onShow = onShow;
    this.stage = new Stage(/** @type {HTMLCanvasElement} */ (element("stage")));
    this.slider = /** @type {HTMLInputElement} */ (element("position"));
    /** @type {Frame[]} */
    this.frames = [];
    this.request = 0;
    element("replay").onclick = () => this.play();
    this.slider.oninput = () => this.rest(this.slider.valueAsNumber);
  }

  /** @param {Frame[]} frames @param {Uint8Array<ArrayBuffer>} pictures the frames' JPEGs, end to end */
  async load(frames, pictures) {
    let offset = 0;
    for (const [index, frame] of frames.entries()) {
      if (frame.scene) {
        frame.scene = { ...frames[index - 1]?.scene, ...frame.scene }; // Only what has changed is sent.
        await this.stage.load(frame.scene.kind);
      }
      if (!frame.bytes) continue;
      frame.picture = await createImageBitmap(new Blob([pictures.subarray(offset, offset + frame.bytes)]));
      offset += frame.bytes;
    }
    this.frames = frames;
    this.slider.max = String(frames.length - 1);
    element("film").hidden = frames.length === 0;
    if (frames.length === 0) return;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.rest(frames.length - 1);
    else this.play();
  }

  play() {
    const last = this.frames.length - 1;
    const frameMs = Math.min(LONGEST_FRAME_MS, LONGEST_FILM_MS / this.frames.length);
    const started = performance.now();
    const tick = () => {
      const elapsed = (performance.now() - started) / frameMs;
      if (elapsed >= last + 1) return this.rest(last);
      this.show(Math.floor(elapsed), Math.min(1, (elapsed % 1) * 1.5));
      this.request = requestAnimationFrame(tick);
    };
    cancelAnimationFrame(this.request);
    tick();
  }

  /** @param {number} index */
  rest(index) {
    cancelAnimationFrame(this.request);
    this.show(index, 1);
  }

  /** @param {number} index @param {number} progress how far, from 0 to 1, the step into this frame has got */
  show(index, progress) {
    const { scene, picture, taken } = this.frames[index];
    if (scene) this.stage.paint({ ...scene, progress, before: this.frames[index - 1]?.scene });
    if (picture) this.stage.paintPicture(picture);
    this.slider.value = String(index);
    this.onShow(taken);
  }
}
