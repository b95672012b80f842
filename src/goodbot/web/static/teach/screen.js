// Puts the newest frame on screen at the next repaint, and says exactly when.

import { element, make } from "../dom.js";

/** @typedef {import("../stage.js").Scene} Scene */
/**
 * @typedef {object} Frame
 * @property {number | null} step
 * @property {number | null} at_s
 * @property {boolean} fresh
 * @property {[number, number][]} odds
 * @property {string} [action]
 * @property {"agent" | "person" | "shield"} [chosen_by]
 * @property {Scene} [scene]
 * @property {number[]} [numbers]
 */

export class Screen {
  /** @param {import("../stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    /** @type {string[]} */
    this.numberNames = [];
    /** @type {unknown[]} */
    this.arrows = [];
    /** @type {{frame: Frame, picture: ImageBitmap | null} | null} */
    this.ready = null;
    /** @type {ImageBitmap | null} */
    this.picture = null;
    this.arrived = 0;
    this.decoded = 0;
  }

  /** Get a frame ready to draw. One that a later frame overtakes is dropped. @param {Frame} frame @param {Uint8Array<ArrayBuffer>} jpeg */
  async accept(frame, jpeg) {
    const order = ++this.arrived;
    const picture = jpeg.length ? await createImageBitmap(new Blob([jpeg], { type: "image/jpeg" })) : null;
    if (frame.scene) await this.stage.load(frame.scene.kind);
    const stale = order < this.decoded;
    (stale ? picture : this.ready?.picture)?.close();
    if (!stale) [this.ready, this.decoded] = [{ frame, picture }, order];
  }

  /** Call once per animation frame. @returns {Frame | null} the frame that it drew */
  draw() {
    if (this.ready === null) return null;
    const { frame, picture } = this.ready;
    this.ready = null;
    this.stage.canvas.hidden = Boolean(frame.numbers);
    element("numbers").hidden = !frame.numbers;
    if (frame.numbers) this.drawNumbers(frame.numbers);
    if (frame.scene) this.stage.paint({ ...frame.scene, arrows: this.arrows, action: frame.action });
    if (picture) {
      this.stage.paintPicture(picture);
      this.picture?.close();
      this.picture = picture;
    }
    return frame;
  }

  /** The policy, for a scene that can draw it. @param {unknown[]} arrows */
  setArrows(arrows) {
    this.arrows = arrows;
    if (arrows.length && this.stage.scene) this.stage.paint({ ...this.stage.scene, arrows });
  }

  /** @param {number[]} numbers */
  drawNumbers(numbers) {
    const cells = numbers.map((number, index) => {
      const text = Number.isInteger(number) ? String(number) : number.toPrecision(3);
      return make("div", {}, make("dt", {}, this.numberNames[index]), make("dd", {}, text));
    });
    element("numbers").replaceChildren(...cells);
  }
}
