// What the robot says back: the rule as it understood it, the check, and what the person can do next.

import { make } from "../dom.js";

/** @typedef {import("./builder.js").Worded} Worded */
/** @typedef {{number: number, text: string, until: number, failed: boolean}} Line */
/**
 * @typedef {object} Answer
 * @property {"accepted" | "rejected" | "unclear" | "hint"} status
 * @property {string} reason
 * @property {Worded[]} understood
 * @property {Line[]} example
 * @property {string[]} notes
 * @property {Worded[]} candidates
 */
/** @typedef {{confirm: (rules: Worded[]) => void, propose: (rule: Worded) => void, retry: () => void}} Next */

const LOOKS = {
  accepted: ["good", "✓ That works. "],
  rejected: ["bad", "✕ That does not work. "],
  unclear: ["great", "I am not sure what you mean. "],
  hint: ["great", ""],
};

/** @param {Line[]} lines */
export function stepItems(lines) {
  return lines.map(({ number, text, failed }) =>
    make("li", { value: number, className: failed ? "failed" : "" }, failed ? `${text} ✕` : text),
  );
}

/** @param {Answer} answer @param {Next} next */
export function reply({ status, reason, understood, example, notes, candidates }, next) {
  const [look, headline] = LOOKS[status];
  /** @type {HTMLElement[]} */
  const parts = understood.map(({ words }) => make("p", { className: "rule" }, words));
  parts.push(make("p", { className: `banner ${look}` }, make("b", {}, headline), reason));
  if (example.length) parts.push(make("ol", { className: "steps" }, ...stepItems(example)));
  for (const note of notes)
    parts.push(make("p", { className: note.startsWith("Warning") ? "banner great" : "muted" }, note));
  if (status === "accepted") {
    const onclick = () => next.confirm(understood);
    const yes = make("button", { id: "confirm", type: "button", className: "primary", onclick }, "Yes, use it");
    const no = make("button", { type: "button", onclick: next.retry }, "That is not what I meant");
    parts.push(make("div", { className: "row" }, yes, no));
  }
  if (candidates.length && status !== "hint") parts.push(make("p", { className: "muted" }, "This would work:"));
  for (const candidate of candidates) {
    const onclick = () => next.propose(candidate);
    parts.push(make("button", { type: "button", className: "candidate", onclick }, candidate.words));
  }
  return parts;
}
