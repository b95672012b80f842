// A questionnaire. Each answer is saved as it is given, so a reload loses none.

import { make } from "../dom.js";

/**
 * @typedef {object} Question
 * @property {string} name
 * @property {string} text
 * @property {string[]} options
 * @property {[string, string] | null} ends
 * @property {boolean} is_scale
 * @property {boolean} optional
 * @property {string | null} answer
 */

const MAX_TEXT = 2000;
const TYPING_PAUSE_MS = 600;

/** @param {Question[]} questions @param {import("../link.js").Link} link */
export function questionFields(questions, link) {
  /** @type {Map<string, string>} */
  const typed = new Map();
  let timer = 0;
  const save = (/** @type {string} */ question, /** @type {string} */ text) =>
    link.deliver({ type: "answer", question, text: text.toWellFormed() });
  const saveTyping = () => {
    for (const [question, text] of typed) save(question, text);
    typed.clear();
  };
  addEventListener("pagehide", saveTyping);

  const elements = questions.map((question) => {
    const { name, text, options, ends, optional } = question;
    const answer = link.outbox.messages().findLast((unsaved) => unsaved.question === name)?.text ?? question.answer;
    const legend = make("legend", { dir: "auto" }, text, " ");
    if (optional) legend.append(make("span", { className: "muted" }, "(optional)"));
    const fieldset = make("fieldset", { className: "card" }, legend);
    if (options.length === 0) {
      const box = make("textarea", { name, rows: 3, maxLength: MAX_TEXT, required: !optional, ariaLabel: text });
      box.value = answer ?? "";
      box.oninput = () => {
        typed.set(name, box.value);
        clearTimeout(timer);
        timer = setTimeout(saveTyping, TYPING_PAUSE_MS);
      };
      fieldset.append(box);
      return fieldset;
    }
    const labels = options.map((value) => {
      const chosen = { checked: value === answer, onchange: () => save(name, value) };
      return make("label", {}, make("input", { type: "radio", name, value, required: !optional, ...chosen }), value);
    });
    fieldset.append(make("div", { className: question.is_scale ? "scale" : "" }, ...labels));
    if (ends) fieldset.append(make("div", { className: "ends muted" }, ...ends.map((end) => make("span", {}, end))));
    return fieldset;
  });
  return { elements, saveTyping };
}
