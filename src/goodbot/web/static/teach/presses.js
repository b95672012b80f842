// The answer to each press: a flash at once, then a mark on each step that it was credited to.

import { element, make, setText } from "../dom.js";

const STEPS_SHOWN = 16;
const FLASH_MS = 650;

/** @typedef {{id: string, value: number, steps: number[], weights: number[], count: number}} Credit */

/** @param {number} value */
export function kindOf(value) {
  if (value >= 4) return { style: "great", mark: "★", word: "Great" };
  return value > 0 ? { style: "good", mark: "✓", word: "Good" } : { style: "bad", mark: "✕", word: "Bad" };
}

export class Presses {
  constructor() {
    /** @type {Map<number, string>} The name of each recent step's action. */
    this.steps = new Map();
    /** @type {Credit[]} */
    this.credits = [];
  }

  reset() {
    this.steps.clear();
    this.credits = [];
    setText("credit", "Your presses will appear here.");
    this.draw();
  }

  /** @param {number} value */
  flash(value) {
    const { style, mark, word } = kindOf(value);
    const flash = element("flash");
    flash.className = element("flash-word").className = style;
    setText("flash-word", `${mark} ${word}`);
    flash.animate({ opacity: [1, 1, 0] }, FLASH_MS);
    element(style).animate({ scale: [0.95, 1] }, 150);
  }

  /** @param {number} step @param {string} action */
  addStep(step, action) {
    this.steps.set(step, action);
    this.steps = new Map([...this.steps].slice(-STEPS_SHOWN));
    this.draw();
  }

  /** @param {Credit} credit */
  addCredit(credit) {
    this.credits = [...this.credits.slice(-50), credit];
    const sizes = credit.weights.map(Math.abs);
    const main = credit.steps[sizes.lastIndexOf(Math.max(...sizes))];
    const others = credit.count - 1;
    const { word } = kindOf(credit.value);
    const name = this.steps.has(main) ? `“${this.steps.get(main)}” (step ${main})` : `step ${main}`;
    const around = others ? ` and ${others} other ${others === 1 ? "step" : "steps"}` : "";
    setText(
      "credit",
      credit.count ? `${word} went to ${name}${around}.` : `${word} is saved, but had no step to go to.`,
    );
    this.draw();
  }

  /** @param {string[]} standing the ids of the latest presses that have not been undone */
  undo(standing) {
    this.credits = this.credits.filter((credit) => standing.includes(credit.id));
    setText("credit", "Your last press was taken back.");
    this.draw();
  }

  draw() {
    const chips = [...this.steps].map(([step, action]) => make("li", {}, make("span", {}, action), this.mark(step)));
    element("strip").replaceChildren(...chips);
  }

  /** The latest press's mark on a step, as strong as that step's share of it. @param {number} step */
  mark(step) {
    const credit = this.credits.findLast((credit) => credit.steps.includes(step));
    if (!credit) return make("b");
    const { style, mark } = kindOf(credit.value);
    const sizes = credit.weights.map(Math.abs);
    const drawn = make("b", { className: style }, mark);
    drawn.style.scale = String(0.4 + (0.8 * sizes[credit.steps.indexOf(step)]) / (Math.max(...sizes) || 1));
    return drawn;
  }
}
