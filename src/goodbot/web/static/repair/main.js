// The repair page: it shows the failure, takes an answer, and asks for confirmation before a rule is used.

import { element, make, setText } from "../dom.js";
import { Link, showProblem } from "../link.js";
import { builder } from "./builder.js";
import { Film } from "./film.js";
import { reply, stepItems } from "./reply.js";

/** @typedef {import("./builder.js").Worded} Worded */

const text = /** @type {HTMLInputElement} */ (element("text"));
/** @type {import("./reply.js").Line[]} */
let lines = [];
let shown = "";

const film = new Film((taken) => {
  const current = taken ? lines.findIndex((line) => line.until >= taken) : -1;
  [...element("steps").children].forEach((item, index) => {
    item.ariaCurrent = index === current ? "step" : null;
  });
});

const link = new Link({
  state: showState,
  answer(answer) {
    element("reply").replaceChildren(...reply(answer, next));
    document.getElementById("confirm")?.focus();
    element("reply").scrollIntoView({ block: "nearest" });
  },
  refused: () => element("reply").replaceChildren(),
});

/** @type {import("./reply.js").Next} */
const next = {
  confirm: (rules) => ask({ type: "confirm", rules: rules.map(({ rule }) => rule) }),
  propose: ({ rule }) => ask({ type: "propose", rules: [rule] }),
  retry() {
    element("reply").replaceChildren();
    text.select();
  },
};

/** @param {import("../link.js").Message} message */
function ask(message) {
  showProblem(null);
  element("reply").replaceChildren(make("p", { className: "muted" }, "Checking…"));
  link.deliver(message);
}

/** @param {any} state @param {Uint8Array<ArrayBuffer>} pictures */
function showState(state, pictures) {
  // A reconnection sends the same state again, which must not wipe what the person is typing.
  const summary = JSON.stringify([state.rules, state.reason]);
  if (summary === shown) return;
  shown = summary;

  const { failure, sound } = state;
  lines = state.lines;
  element("all").hidden = false;
  setText("title", `Repair ${state.title}`);
  const done = state.rules.length ? "Repaired. Thank you!" : "There is nothing to repair.";
  const plea = state.rules.length
    ? "With your rules I still fail. Can you help again?"
    : "I failed to complete my task. Can you help?";
  setText("lead", failure ? plea : sound ? done : "I cannot finish this task.");
  setText("story-title", failure ? "I executed the following actions until the failure" : "What I do now");
  element("steps").replaceChildren(...stepItems(lines));
  setText("outcome", failure ? failure.summary : state.reason);
  element("outcome").className = `banner ${sound ? "good" : "bad"}`;
  element("contents").replaceChildren(...state.contents.map(badge));
  element("in-force").hidden = element("download").hidden = state.rules.length === 0;
  element("rules").replaceChildren(...state.rules.map(ruleItem));
  element("finish").classList.toggle("primary", sound);
  element("reply").replaceChildren();
  element("asking").hidden = !failure;
  if (failure) {
    setText("question", failure.question);
    element("builder").replaceChildren(...builder(state.choices, (rule) => next.propose({ rule, words: "" })));
    text.value = "";
  }
  (failure ? text : element("lead")).focus({ preventScroll: Boolean(failure) });
  film.load(state.frames, pictures);
}

/** @param {string} name */
function badge(name) {
  return make("li", { className: "badge" }, name);
}

/** @param {Worded} worded */
function ruleItem({ words, rule }) {
  const onclick = () => ask({ type: "remove", rules: [rule] });
  const remove = make("button", { type: "button", ariaLabel: `Remove: ${words}`, onclick }, "Remove");
  return make("li", {}, make("div", { className: "row" }, make("span", {}, words), remove));
}

// An Enter that is held down after typing must not go on to confirm a rule that nobody has read.
element("reply").onkeydown = (event) => !(event.repeat && event.key === "Enter");
element("answer").onsubmit = (event) => {
  event.preventDefault();
  ask({ type: "say", text: text.value.toWellFormed() });
};
for (const type of ["suggest", "download", "finish"]) element(type).onclick = () => link.send({ type });
