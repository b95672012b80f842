// The labelled scale. It takes one answer for each time that it is opened.

import { element, make } from "../dom.js";

export class Scale {
  /** @param {(rating: number) => void} onAnswer */
  constructor(onAnswer) {
    this.onAnswer = onAnswer;
    this.box = element("scale");
    /** @type {string[]} */
    this.labels = [];
    this.waiting = false;
  }

  /** @param {string[]} labels from rating 1 up */
  build(labels) {
    if (String(labels) === String(this.labels)) return;
    this.labels = labels;
    const middle = (labels.length - 1) / 2;
    const buttons = labels.map((label, index) => {
      const className = index < middle ? "bad" : index > middle ? "great" : "good";
      const key = make("kbd", { ariaHidden: "true" }, String(index + 1));
      const onclick = () => this.choose(index + 1);
      return make("button", { type: "button", className, onclick, ariaKeyShortcuts: String(index + 1) }, label, key);
    });
    this.box.replaceChildren(...buttons);
    this.close();
  }

  open() {
    this.allow(true);
  }

  close() {
    this.allow(false);
  }

  /** `aria-disabled` leaves the keyboard's focus where it is, which `disabled` would not. @param {boolean} waiting */
  allow(waiting) {
    this.waiting = waiting;
    for (const button of this.box.children) {
      button.ariaDisabled = String(!waiting);
      button.classList.remove("chosen");
    }
  }

  /** @param {number} rating */
  choose(rating) {
    if (!this.waiting || rating > this.labels.length) return;
    this.close();
    this.box.children[rating - 1].classList.add("chosen");
    this.onAnswer(rating);
  }
}
