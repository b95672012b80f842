// The teaching page: wires the server's messages and the person's commands to its parts.

import { element } from "../dom.js";
import { Link } from "../link.js";
import { Stage } from "../stage.js";
import { Curve } from "./curve.js";
import { listen } from "./inputs.js";
import { Items } from "./items.js";
import { Odds } from "./odds.js";
import { Presses } from "./presses.js";
import { Screen } from "./screen.js";
import { showAction, showLearned, showLesson, showMethods, showState, takesPresses } from "./status.js";
import { Timeline } from "./timeline.js";

const SPEEDS = [0.25, 0.5, 0.75, 1, 1.5, 2, 4, 8];
const ALIVE_EVERY_MS = { robot: 250, other: 1000 };
const UNANSWERED_LIMIT_MS = 6000;
const PLACE_EVERY_MS = 50;

/** @type {import("./status.js").Hello | null} */
let hello = null;
/** @type {import("./status.js").State | null} */
let state = null;
/** @type {Map<string, import("../stage.js").Point | null>} Where each dragged item is now, until that is sent. */
const placed = new Map();
let [aliveSentMs, placeSentMs, unanswered] = [0, 0, 0];

const timeline = new Timeline();
const stage = new Stage(/** @type {HTMLCanvasElement} */ (element("stage")), (item, at) => placed.set(item, at));
const screen = new Screen(stage);
const items = new Items(stage, (item, at) => placed.set(item, at));
const odds = new Odds(drive);
const presses = new Presses();
const curve = new Curve();

const link = new Link({
  hello(message) {
    const sameLesson = message.scope === hello?.scope;
    hello = message;
    unanswered = 0;
    timeline.join(Math.max(message.time_s, ...link.outbox.messages().map((unsaved) => unsaved.at_s ?? 0)), sameLesson);
    screen.numberNames = message.number_names;
    odds.reset(message.action_names, message.simulated ? [] : message.choices);
    curve.reset();
    if (!sameLesson) presses.reset();
    if (!sameLesson) showStopped(); // A new lesson is paused, even if Space comes before the server says so.
    showLesson(message);
    showMethods(message, (method) => link.send({ type: "new_lesson", method }));
  },
  state: setState,
  lost: showStopped,
  alive() {
    unanswered = 0;
  },
  frame: (frame, jpeg) => screen.accept(frame, jpeg),
  learned(message) {
    odds.show(message.odds);
    showLearned(message);
  },
  arrows: (message) => screen.setArrows(message.arrows),
  credit(message) {
    if (hello?.simulated) presses.flash(message.value);
    presses.addCredit(message);
  },
  undone: (message) => presses.undo(message.standing),
  episodes: (message) => curve.add(message.more),
});

const readGamepads = listen(
  {
    good: (clockMs) => press(1, clockMs),
    bad: (clockMs) => press(-1, clockMs),
    great: (clockMs) => press(4, clockMs),
    undo: () => hello && !hello.simulated && !link.ended && link.deliver({ type: "undo" }),
    run: () => setRunning(!state?.running),
    pause: () => setRunning(false),
    next: () => link.send({ type: "next" }),
    show: () => link.send({ type: "show" }),
    "new-episode": () => link.send({ type: "new_episode" }),
    "new-lesson": () => link.send({ type: "new_lesson" }),
    download: () => link.send({ type: "download" }),
    finish: () => link.send({ type: "finish" }),
    slower: () => setPace(-1, false),
    faster: () => setPace(1, false),
    wait: () => setPace(0, true),
  },
  drive,
);

addEventListener("blur", () => hello?.simulated || setRunning(false));
document.addEventListener("visibilitychange", () => document.hidden && setRunning(false));
requestAnimationFrame(repaint);

/** @param {import("./status.js").State} next */
function setState(next) {
  state = next;
  if (hello === null || link.ended) return;
  timeline.maxGapS = next.period_s + hello.max_gap_s;
  showState(hello, next);
}

function showStopped() {
  if (state) setState({ ...state, running: false, showing: false });
}

/** The page changes at once, so that a second tap does not repeat the first. @param {boolean} running */
function setRunning(running) {
  if (!state || !link.greeted) return;
  link.send({ type: running ? "start" : "pause" });
  setState({ ...state, running, showing: state.showing && running });
}

/** @param {number} notches faster @param {boolean} toggleWait */
function setPace(notches, toggleWait) {
  if (!state || !link.greeted || hello?.real_time) return;
  const pace = {
    speed: SPEEDS[SPEEDS.indexOf(state.speed) + notches] ?? state.speed,
    wait: state.wait !== toggleWait && !hello?.simulated,
  };
  link.send({ type: "pace", ...pace });
  setState({ ...state, ...pace });
}

/** @param {number} value @param {number} clockMs */
function press(value, clockMs) {
  if (!hello || !state || link.ended || !takesPresses(hello, state)) return;
  link.deliver({
    type: "press",
    value,
    at_s: timeline.at(clockMs),
    on_screen: timeline.onScreen,
    exact: !state.running || state.wait || timeline.stalled(clockMs),
    reports: timeline.reports,
  });
  presses.flash(value);
}

/** @param {number | null} choice */
function drive(choice) {
  if (!hello?.simulated && !document.body.classList.contains("no-take_over")) link.send({ type: "drive", choice });
}

/** Hidden pages get no repaints, so the server stops hearing `alive` when nobody can be watching. @param {number} clockMs */
function repaint(clockMs) {
  if (link.ended) return;
  requestAnimationFrame(repaint);
  readGamepads(clockMs);
  const frame = screen.draw();
  if (frame) {
    const report = timeline.drew(frame, performance.now());
    if (report) {
      link.send({ type: "shown", reports: [report] });
      presses.addStep(report[0], frame.action ?? "");
    }
    showAction(frame);
    odds.show(frame.odds);
    items.update();
  }
  if (placed.size && clockMs - placeSentMs > PLACE_EVERY_MS) {
    placeSentMs = clockMs;
    for (const [item, position] of placed) link.send({ type: "place", item, position });
    placed.clear();
  }
  const aliveEveryMs = ALIVE_EVERY_MS[hello?.real_time ? "robot" : "other"];
  if (link.greeted && clockMs - aliveSentMs > aliveEveryMs) {
    aliveSentMs = clockMs;
    link.send({ type: "alive" });
    if (++unanswered * aliveEveryMs > UNANSWERED_LIMIT_MS) link.restart();
  }
}
