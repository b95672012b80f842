// The keyboard, buttons and gamepad, as named commands with the time at which each was given.

import { element } from "../dom.js";

/** @typedef {Record<string, (clockMs: number) => void>} Commands Keyed by the id of the command's button, if it has one. */

/** @type {Record<string, string>} */
const KEYS = {
  " ": "run",
  Escape: "pause",
  ArrowUp: "good",
  ArrowDown: "bad",
  Enter: "great",
  Backspace: "undo",
  ArrowRight: "next",
  n: "new-episode",
  s: "show",
  w: "wait",
  "-": "slower",
  "+": "faster",
  "=": "faster",
};

/** The standard gamepad layout. @type {Record<number, string>} */
const PAD = { 0: "good", 1: "bad", 2: "undo", 3: "great", 9: "run", 12: "good", 13: "bad", 15: "next" };

const TIMED = ["good", "bad", "great"];

/**
 * @param {Commands} given
 * @param {(choice: number | null) => void} drive called when a digit goes down, and with null when it comes up
 * @returns {(clockMs: number) => void} a function to call on each animation frame, which reads the gamepads
 */
export function listen(given, drive) {
  /** @type {Commands} */
  const commands = {};
  for (const [name, command] of Object.entries(given)) commands[name] = (at) => isOffered(name) && command(at);
  listenToKeys(commands, drive);
  for (const [name, command] of Object.entries(commands)) {
    if (document.getElementById(name)) listenToButton(element(name), command, TIMED.includes(name));
  }
  // A button that kept the focus after a click would take the next Space or Enter for itself.
  addEventListener("click", (event) => {
    const focused = document.activeElement;
    if (event.detail > 0 && focused instanceof HTMLElement && focused.matches("button, summary")) focused.blur();
  });
  return gamepadReader(commands);
}

/** A key does nothing while its button is out of reach, as some are in a study. @param {string} name */
function isOffered(name) {
  const button = document.getElementById(name);
  return button === null || (button.offsetParent !== null && button.closest("[inert]") === null);
}

/** @param {Commands} commands @param {(choice: number | null) => void} drive */
function listenToKeys(commands, drive) {
  /** @type {string | null} */
  let driving = null;
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    // Someone who tabbed to a button presses it with these keys, once however long they hold them.
    if ([" ", "Enter"].includes(event.key) && document.activeElement?.matches("button:enabled, a, summary")) {
      if (event.repeat) event.preventDefault();
      return;
    }
    const name = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const isDigit = /^\d$/.test(event.key);
    if (name || isDigit) event.preventDefault();
    if (event.repeat) return;
    if (name) commands[name](event.timeStamp);
    if (isDigit) {
      driving = event.code;
      drive((Number(event.key) + 9) % 10);
    }
  });
  addEventListener("keyup", (event) => {
    if (event.code !== driving) return;
    driving = null;
    drive(null);
  });
}

/** @param {HTMLElement} button @param {(clockMs: number) => void} command @param {boolean} timed acts on the way down */
function listenToButton(button, command, timed) {
  button.addEventListener("click", (event) => {
    const byKeyboard = event.detail === 0;
    if (byKeyboard || !timed) command(event.timeStamp);
  });
  button.addEventListener("pointerdown", (event) => {
    if (timed && event.button === 0) command(event.timeStamp);
  });
}

/** @param {Commands} commands */
function gamepadReader(commands) {
  /** @type {Set<string>} */
  let down = new Set();
  return (/** @type {number} */ clockMs) => {
    const wasDown = down;
    down = new Set();
    for (const pad of navigator.getGamepads?.() ?? []) {
      for (const [index, name] of Object.entries(PAD)) {
        if (!pad?.buttons[Number(index)]?.pressed) continue;
        const key = `${pad.index} ${index}`;
        down.add(key);
        if (!wasDown.has(key)) commands[name](clockMs);
      }
    }
  };
}
