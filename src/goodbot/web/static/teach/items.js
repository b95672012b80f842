// Buttons and keys for the things that the person can place, such as a lure. Dragging is the stage's job.

import { element, make } from "../dom.js";

/** @typedef {import("../stage.js").Point} Point */

/** @type {Record<string, Point>} */
const NUDGES = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const NUDGES_ACROSS = 24;

export class Items {
  /** @param {import("../stage.js").Stage} stage @param {(item: string, position: Point | null) => void} place */
  constructor(stage, place) {
    this.stage = stage;
    this.place = place;
    this.listed = "";
    /** @type {Record<string, Point>} Where each item last was, so that it comes back there. */
    this.lastSeen = {};
    /** @type {string | null} The item that the keys move. */
    this.chosen = null;
    addEventListener("keydown", (event) => this.nudge(event), { capture: true });
  }

  /** Call after each frame. */
  update() {
    const movable = this.stage.scene?.movable ?? {};
    const names = Object.keys(movable);
    const row = element("items");
    if (names.join() !== this.listed) {
      this.listed = names.join();
      row.hidden = names.length === 0;
      const buttons = names.map((name) => make("button", { type: "button", onclick: () => this.toggle(name) }));
      row.replaceChildren(
        ...buttons,
        make("span", { className: "muted" }, "Drag to move, or use Shift and the arrows."),
      );
    }
    names.forEach((name, index) => {
      const position = movable[name];
      if (position) this.lastSeen[name] = position;
      const label = `${position ? "Remove" : "Add"} the ${name}`;
      if (row.children[index].textContent !== label) row.children[index].textContent = label;
    });
    this.chosen = this.stage.dragged ?? this.chosen;
  }

  /** @param {string} name */
  toggle(name) {
    const scene = this.stage.scene;
    if (!scene) return;
    this.chosen = name;
    this.place(name, scene.movable?.[name] ? null : (this.lastSeen[name] ?? [scene.width / 4, scene.height / 4]));
  }

  /** @param {KeyboardEvent} event */
  nudge(event) {
    const scene = this.stage.scene;
    if (!event.shiftKey || !NUDGES[event.key] || !scene?.movable) return;
    event.preventDefault();
    const present = Object.entries(scene.movable).filter(([, position]) => position);
    const [name, position] = present.find(([name]) => name === this.chosen) ?? present[0] ?? [];
    if (!position) return;
    const size = scene.kind === "grid" ? 1 : scene.width / NUDGES_ACROSS;
    const [dx, dy] = NUDGES[event.key];
    this.place(name, this.stage.inside([position[0] + dx * size, position[1] + dy * size]));
  }
}
