// What the agent wants to do: a bar for each action, which is also the button that takes over with it.

import { element, make, setText } from "../dom.js";

export class Odds {
  /** @param {(choice: number | null) => void} drive */
  constructor(drive) {
    this.drive = drive;
    /** @type {string[]} */
    this.names = [];
    this.choiceCount = 0;
    this.listed = "";
  }

  /** @param {string[]} names of a Discrete space's actions, or none @param {string[]} choices what the digits pick */
  reset(names, choices) {
    this.names = names.length ? names : choices;
    this.choiceCount = choices.length;
    element("choices").hidden = this.names.length === 0;
    element("drive-hint").hidden = choices.length === 0;
    setText("choices-title", names.length ? "What it wants to do now" : "Take over");
    this.list(choices.map((_, index) => index));
  }

  /** @param {[number, number][]} odds each action's index and probability */
  show(odds) {
    if (odds.length === 0) return;
    const indices = odds.map(([index]) => index);
    if (indices.join() !== this.listed) this.list(indices);
    const rows = element("odds").querySelectorAll("button");
    odds.forEach(([, probability], row) => {
      const percent = `${Math.round(100 * probability)}%`;
      rows[row].style.setProperty("--share", percent);
      /** @type {Element} */ (rows[row].lastElementChild).textContent = percent;
    });
  }

  /** @param {number[]} indices */
  list(indices) {
    this.listed = indices.join();
    element("odds").replaceChildren(...indices.map((index) => this.row(index)));
  }

  /** @param {number} index */
  row(index) {
    const row = make("button", { type: "button" }, make("span", {}, this.names[index]), make("span"));
    row.disabled = index >= this.choiceCount;
    if (row.disabled) return row;
    row.prepend(make("kbd", {}, String((index + 1) % 10)));
    row.onpointerdown = () => this.drive(index);
    row.onpointerup = row.onpointerleave = (event) => {
      if (event.type === "pointerup" || event.buttons || event.pointerType === "touch") this.drive(null);
    };
    row.onclick = (event) => {
      if (event.detail > 0) return;
      this.drive(index);
      this.drive(null);
    };
    return row;
  }
}
