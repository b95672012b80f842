// The researcher's page: who is where, and how each condition is doing.

import { element, make, setText } from "../dom.js";
import { drawLines, STYLES, short, showsInSteps } from "../lines.js";
import { Link, showProblem } from "../link.js";

/** @typedef {Record<string, any>} Row */

const KEY_MARKS = ["───", "╌╌╌", "┈┈┈", "─·─", "── ─"];
const PRESENCE = { here: "● here", waiting: "◐ waiting", away: "○ away" };

const invitation = /** @type {HTMLInputElement} */ (element("invitation"));
invitation.onfocus = () => invitation.select();
/** @type {Map<string, string>} What each part last showed, so that an unchanged one keeps its focus and selection. */
const drawn = new Map();

const link = new Link({
  hello(hello) {
    document.title = hello.title;
    setText("title", hello.title);
    invitation.value = hello.invitation;
    element("link").hidden = false;
  },
  overview(study) {
    showProblem(study.problem);
    const count = (/** @type {(person: Row) => boolean} */ test) => study.people.filter(test).length;
    const finished = count((person) => person.stage === "done");
    const [here, waiting] = ["here", "waiting"].map((presence) => count((person) => person.presence === presence));
    const totals = `${study.people.length} consented · ${here} here · ${waiting} waiting · ${finished} finished`;
    setText("totals", `${totals} · ${study.withdrawals} withdrew`);
    element("noticed").hidden = study.notices.length === 0;
    if (changed("notices", study.notices))
      element("notices").replaceChildren(...study.notices.map((/** @type {string} */ text) => make("li", {}, text)));
    showConditions(study);
    showPeople(study);
    if (changed("curves", study.curves)) showCurves(study);
  },
});

/** @param {string} part @param {unknown} data */
function changed(part, data) {
  const before = drawn.get(part);
  return drawn.set(part, JSON.stringify(data)).get(part) !== before;
}

/** @param {string} id @param {string[]} headings @param {(string | Node[])[][]} rows */
function showTable(id, headings, rows) {
  const cell = (/** @type {string | Node[]} */ part) => make("td", {}, ...(typeof part === "string" ? [part] : part));
  const table = make(
    "table",
    { id },
    make("thead", {}, make("tr", {}, ...headings.map((heading) => make("th", {}, heading)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map(cell)))),
  );
  if (changed(id, table.textContent)) element(id).replaceWith(table);
}

/** @param {Row} lesson */
function feedbackIn(lesson) {
  const what = { teach: "presses", calibrate: "ratings", repair: "corrections" }[/** @type {"teach"} */ (lesson.verb)];
  return { what, count: lesson[what] };
}

/** @param {Row} study */
function showConditions({ conditions, people, lessons }) {
  const tasks = new Map(lessons.map((/** @type {Row} */ lesson) => [lesson.task, feedbackIn(lesson).what]));
  const rows = conditions.map((/** @type {string} */ condition) => {
    /** @type {Row[]} */
    const members = people.filter((/** @type {Row} */ person) => person.condition === condition);
    const names = new Set(members.map((person) => person.participant));
    const means = [...tasks.keys()].map((task) => {
      /** @type {Row[]} */
      const own = lessons.filter((/** @type {Row} */ lesson) => lesson.task === task && names.has(lesson.participant));
      return own.length ? short(own.reduce((sum, lesson) => sum + feedbackIn(lesson).count, 0) / own.length) : "";
    });
    const finished = members.filter((person) => person.stage === "done");
    return [condition, String(members.length), String(finished.length), ...means];
  });
  const headings = [...tasks].map(([task, what]) => `${task}: mean ${what}`);
  showTable("conditions", ["Condition", "People", "Finished", ...headings], rows);
}

/** @param {Row} study */
function showPeople({ people, lessons, connections, checks }) {
  const byPerson = (/** @type {Row[]} */ rows) => Map.groupBy(rows, (row) => row.participant);
  const [taught, links, failures] = [lessons, connections, checks].map(byPerson);
  const rows = people.toReversed().map((/** @type {Row} */ person) => {
    const name = person.participant;
    const own = links.get(name)?.[0];
    const trips = own?.round_trip_ms != null && [own.round_trip_ms, own.slowest_round_trip_ms].map(Math.round);
    const playbacks = (taught.get(name) ?? [])
      .filter((lesson) => lesson.verb === "teach")
      .map(({ lesson, task, presses }) => {
        const href = `../playback/${location.search}&lesson=${lesson}`;
        return make("a", { href, target: "_blank" }, `${task} (${presses})`);
      });
    return [
      name,
      person.condition,
      person.stage,
      PRESENCE[/** @type {"here"} */ (person.presence)],
      trips ? `${trips[0]} ms, at worst ${trips[1]}` : "",
      String(person.reconnections),
      String(failures.get(name)?.[0].failed ?? 0),
      playbacks,
      [make("button", { type: "button", ariaLabel: `Erase ${name}`, onclick: () => erase(name) }, "Erase")],
    ];
  });
  const headings = ["Participant", "Condition", "Stage", "Presence", "Round trip", "Reconnections", "Checks failed"];
  showTable("people", [...headings, "Play back (presses)", "On request"], rows);
}

/** @param {string} participant */
function erase(participant) {
  if (confirm(`Erase everything about ${participant}? This cannot be undone.`))
    link.send({ type: "erase", participant });
}

/** @param {Row} study */
function showCurves({ conditions, curves }) {
  element("curves").replaceChildren();
  for (const [task, points] of Map.groupBy(/** @type {Row[]} */ (curves), (point) => point.task)) {
    const measure = showsInSteps(points.map((point) => point.reward)) ? "steps" : "reward";
    const title = `${task}: mean ${measure === "steps" ? "steps" : "score"} in each episode`;
    const canvas = make("canvas", { role: "img", ariaLabel: title });
    const keys = conditions.map((/** @type {string} */ condition, /** @type {number} */ index) => {
      const key = make("span", { className: "key" }, `${KEY_MARKS[index % STYLES.length]} ${condition}`);
      key.style.color = `var(--${STYLES[index % STYLES.length].colour})`;
      return key;
    });
    element("curves").append(make("section", { className: "card" }, make("h2", {}, title), canvas, ...keys));
    const lines = conditions.map((/** @type {string} */ condition) =>
      points.filter((point) => point.condition === condition).map((point) => point[measure]),
    );
    new ResizeObserver(() => drawLines(canvas, lines)).observe(canvas);
  }
}
