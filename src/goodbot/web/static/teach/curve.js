// The learning curve.

import { colour, element, setText, sharpContext } from "../dom.js";
import { say } from "../words.js";

/** @typedef {[reward: number, steps: number, interrupted: boolean]} Episode */

const MARGIN = { left: 44, right: 8, top: 10, bottom: 20 };
const MOST_DOTS = 60;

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
    const context = sharpContext(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    context.font = "12px system-ui, sans-serif";
    context.fillStyle = colour("muted");
    context.textBaseline = "middle";
    if (this.episodes.length === 0) {
      context.textAlign = "center";
      context.fillText(say("This fills in as episodes finish."), width / 2, height / 2);
      return;
    }
    // Where every episode scores the same, as in a maze, progress shows in the steps taken.
    const bySteps = this.episodes.length > 1 && this.episodes.every(([reward]) => reward === this.episodes[0][0]);
    const values = this.episodes.map(([reward, steps]) => (bySteps ? steps : reward));
    const title = `${bySteps ? "Steps" : "Score"} in each episode`;
    setText("curve-title", title);
    this.canvas.ariaLabel = `${title}, most recently ${values.slice(-5).map(short).join(", ")}`;

    const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
    const x = (/** @type {number} */ index) => left + 6 + ((right - left - 6) * index) / Math.max(values.length - 1, 1);
    const y = (/** @type {number} */ value) =>
      bottom - (bottom - top) * (high > low ? (value - low) / (high - low) : 0.5);
    context.fillText(say("episode 1"), left, height - 6);
    context.textAlign = "right";
    if (values.length > 1) context.fillText(String(values.length), right, height - 6);
    for (const value of new Set([low, high])) {
      context.fillStyle = colour("muted");
      context.fillText(short(value), left - 6, y(value));
      context.fillStyle = colour("line");
      context.fillRect(left, y(value), right - left, 1);
    }
    context.strokeStyle = context.fillStyle = colour("accent");
    context.lineWidth = 2;
    context.lineJoin = "round";
    context.beginPath();
    for (const [index, value] of values.entries()) context.lineTo(x(index), y(value));
    context.stroke();
    for (const [index, value] of values.length <= MOST_DOTS ? values.entries() : []) {
      context.beginPath();
      context.arc(x(index), y(value), 3, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/** @param {number} value */
function short(value) {
  return String(Number(value.toPrecision(3)));
}
