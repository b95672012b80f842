// Clicking a rule together, as one small form for each kind of shield.

import { make } from "../dom.js";

/** @typedef {{words: string, rule: Record<string, any>}} Worded */
/**
 * @typedef {object} Choices
 * @property {Record<string, any>} trigger when a refinement applies
 * @property {string | null} missing
 * @property {string[]} items
 * @property {string[]} actions
 * @property {Worded[]} bans
 * @property {string[]} features what a condition may test, in a world whose rules need one
 */
/** @typedef {(rule: Record<string, any>) => void} Propose */

const MOST_STEPS = 20;

/** @param {Choices} choices @param {Propose} propose */
export function builder(choices, propose) {
  const forms = [refinement(choices, propose), ban(choices, propose)];
  return choices.missing ? [alternative(choices, propose), ...forms] : forms;
}

/** @param {Choices} choices @param {Propose} propose */
function alternative({ missing, items }, propose) {
  const item = menu("Item to use", items);
  return form(`Instead of ${missing}, use`, [item], () => {
    propose({ kind: "alternative", item: missing, use: item.value });
  });
}

/** @param {Choices} choices @param {Propose} propose */
function refinement({ trigger, actions, features }, propose) {
  const steps = [menu("Step 1", actions)];
  const more = make("button", { type: "button" }, "+ then");
  const fewer = make("button", { type: "button", ariaLabel: "Remove the last step", hidden: true }, "−");
  more.onclick = () => {
    if (steps.length === MOST_STEPS) return;
    steps.push(menu(`Step ${steps.length + 1}`, actions));
    more.before(steps[steps.length - 1]);
    fewer.hidden = false;
  };
  fewer.onclick = () => {
    steps.pop()?.remove();
    fewer.hidden = steps.length === 1;
  };
  const when = condition(features);
  return form("Do this instead", [steps[0], more, fewer, ...when.parts], () => {
    propose({ kind: "refine", ...trigger, ...when.read(), do: steps.map((step) => step.value) });
  });
}

/** @param {Choices} choices @param {Propose} propose */
function ban({ bans, features }, propose) {
  const deeds = bans.map(({ words }) => words.replace(/^Never |\.$/g, ""));
  const deed = menu("What never to do", deeds);
  const when = condition(features);
  return form("Never", [deed, ...when.parts], () => propose({ ...bans[deed.selectedIndex].rule, ...when.read() }));
}

/** @param {string[]} features */
function condition(features) {
  if (features.length === 0) return { parts: [], read: () => ({}) };
  const feature = menu("Observation", features);
  const test = menu("Comparison", [">", "<", ">=", "<=", "="]);
  const value = make("input", { type: "number", step: "any", value: "0", required: true, ariaLabel: "Number" });
  return {
    parts: [make("span", {}, "when"), feature, test, value],
    read: () => ({ where: [{ feature: feature.value, test: test.value, value: value.valueAsNumber }] }),
  };
}

/** @param {string} label @param {string[]} names */
function menu(label, names) {
  return make("select", { ariaLabel: label }, ...names.map((name) => make("option", { value: name }, name)));
}

/** @param {string} legend @param {HTMLElement[]} parts @param {() => void} submit */
function form(legend, parts, submit) {
  const row = make("div", { className: "row" }, ...parts, make("button", { type: "submit" }, "Check"));
  const made = make("form", {}, make("fieldset", {}, make("legend", {}, legend), row));
  made.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return made;
}
