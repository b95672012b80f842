// The words and controls that follow the lesson's state.

import { element, make, setText } from "../dom.js";
import { showProblem } from "../link.js";

/**
 * @typedef {object} Hello
 * @property {string} scope
 * @property {string} world
 * @property {string} method
 * @property {string[]} methods
 * @property {boolean} simulated
 * @property {boolean} real_time
 * @property {string} instruction
 * @property {string[]} guide
 * @property {boolean} has_score
 * @property {string[]} action_names
 * @property {string[]} choices
 * @property {string[]} number_names
 * @property {number} time_s
 * @property {number} max_gap_s
 * @property {string} started_at
 */
/**
 * @typedef {object} State
 * @property {boolean} running
 * @property {boolean} showing
 * @property {boolean} wait
 * @property {number} speed
 * @property {number} period_s
 * @property {boolean} resumed
 * @property {string | null} notice
 * @property {string | null} problem
 */

const TOUCH = matchMedia("(hover: none)").matches;
const START = TOUCH ? "Tap Start" : "Press Space";

/** @param {Hello} hello */
export function showLesson(hello) {
  const name = hello.world.replace(/^.*[/:]|-v\d+$/g, "").replace(/([a-z])(?!Bot)([A-Z])/g, "$1 $2");
  setText("title", `Teach: ${name}`);
  document.title = `Teach: ${name} · goodbot`;
  element("simulated").hidden = !hello.simulated;
  element("pace").hidden = hello.real_time;
  element("wait").hidden = element("undo").hidden = hello.simulated;
  element("curve").hidden = element("curve-title").hidden = !hello.has_score;
  element("guide").hidden = hello.guide.length === 0;
  element("guide-steps").replaceChildren(...hello.guide.map((step) => make("li", {}, step)));
  const started = new Date(hello.started_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  setText("resume-text", `Welcome back. This continues your lesson of ${started}.`);
}

/** @param {Hello} hello @param {(method: string) => void} choose */
export function showMethods(hello, choose) {
  element("methods").hidden = hello.methods.length === 0;
  setText("method", hello.method);
  const button = (/** @type {string} */ method) =>
    make("button", { type: "button", disabled: method === hello.method, onclick: () => choose(method) }, method);
  element("method-choices").replaceChildren(...hello.methods.map(button));
}

/** @param {Hello} hello @param {State} state */
export function showState(hello, state) {
  const waiting = state.running && state.wait && !state.showing;
  setText("lead", leadFor(hello, state));
  setText("mode", state.showing ? "Showing you" : waiting ? "Your turn" : state.running ? "Learning" : "Paused");
  setText("run-text", state.running ? "Pause" : "Start");
  setText("speed", `${state.speed}×`);
  element("wait").ariaPressed = String(state.wait);
  element("next").hidden = !waiting;
  element("resume").hidden = !state.resumed;
  for (const button of element("feedback").querySelectorAll("button")) button.disabled = !takesPresses(hello, state);
  showProblem(state.problem);
}

/** @param {Hello} hello @param {State} state */
export function takesPresses(hello, state) {
  return !hello.simulated && !state.showing;
}

/** @param {{presses: number, trainer: {delay_s: number, error_rate: number} | null}} learned */
export function showLearned({ presses, trainer }) {
  setText("totals", `${presses} ${presses === 1 ? "press" : "presses"} so far`);
  element("about-you").hidden = !trainer || presses === 0;
  if (!trainer) return;
  const [delay, errors] = [trainer.delay_s.toFixed(2), Math.round(100 * trainer.error_rate)];
  setText("about-you", `It allows for a reaction time of ${delay} s, and for ${errors}% of presses being slips.`);
}

/** @param {import("./screen.js").Frame} frame */
export function showAction({ action, chosen_by }, person = "You chose") {
  const who = { agent: "It chose", person, shield: "The shield chose" };
  setText("action", chosen_by ? `${who[chosen_by]}: ${action}` : "Ready");
}

/** @param {Hello} hello @param {State} state */
function leadFor(hello, state) {
  if (state.showing) return "It is showing what it has learned, and learns nothing meanwhile.";
  if (!state.running && state.notice) return `${state.notice} ${START} to go on.`;
  if (hello.simulated)
    return state.running ? "A simulated trainer is teaching it." : `${START} to watch a simulated trainer.`;
  const [good, bad] = TOUCH ? ["Good", "Bad"] : ["↑", "↓"];
  if (!state.running)
    return `${hello.instruction} ${START}, then ${good} for a good move and ${bad} for a bad one.`.trim();
  if (state.wait) return `Was that move good (${good}) or bad (${bad})? It waits for your answer.`;
  return `${hello.instruction} Press ${good} when it does well and ${bad} when it does not.`.trim();
}
