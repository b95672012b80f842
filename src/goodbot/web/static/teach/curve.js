// The learning curve.

import { element, setText } from "../dom.js";
import { drawLines, short, showsInSteps } from "../lines.js";

/** @typedef {[reward: number, steps: number, interrupted: boolean]} Episode */

export class Curve {
  constructor() {
    this.canvas = /** @type {HTMLCanvasElement} */ (element("curve"));
    /** @type {Episode[]} */
    this.episodes = [];
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  reset() {
    this.episodes = [];
    this.draw();
  }

  /** An episode that was cut short has no score to compare, so it is left out. @param {Episode[]} episodes */
  add(episodes) {
    this.episodes = this.episodes.concat(episodes.filter(([, , interrupted]) => !interrupted));
    this.draw();
  }

  draw() {
    const bySteps = showsInSteps(this.episodes.map(([reward]) => reward));
    const values = this.episodes.map(([reward, steps]) => (bySteps ? steps : reward));
    setText("curve-title", bySteps ? "Steps in each episode" : "Score in each episode");
    if (values.length) this.canvas.ariaLabel = `Most recently: ${values.slice(-5).map(short).join(", ")}`;
    drawLines(this.canvas, [values]);
  }
}
