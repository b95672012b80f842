// Plays a recorded lesson back, with its presses on a timeline.

import { colour, element, make, setText, sharpContext } from "../dom.js";
import { Link } from "../link.js";
import { Stage } from "../stage.js";
import { kindOf } from "../teach/presses.js";
import { Screen } from "../teach/screen.js";
import { showAction } from "../teach/status.js";

const RECENT_S = 1;
const THUMB_PX = 8;

const screen = new Screen(new Stage(/** @type {HTMLCanvasElement} */ (element("stage"))));
const position = /** @type {HTMLInputElement} */ (element("position"));
const speed = /** @type {HTMLSelectElement} */ (element("speed"));
const canvas = /** @type {HTMLCanvasElement} */ (element("presses"));

/** @type {{shown_at_s: (number | null)[], episode_starts: number[], presses: {at_s: number, value: number, undone: boolean}[]}} */
let lesson = { shown_at_s: [], episode_starts: [], presses: [] };
/** @type {number[]} When each step came; one that was never shown counts as coming with the one before. */
let times = [];
let [asked, awaited, playing, lastMs] = [-1, false, false, 0];

const link = new Link({
  hello(hello) {
    lesson = hello;
    let latestS = 0;
    times = lesson.shown_at_s.map((atS) => {
      latestS = atS ?? latestS;
      return latestS;
    });
    position.max = String(Math.max(latestS, lesson.presses.at(-1)?.at_s ?? 0));
    screen.numberNames = hello.number_names;
    [asked, awaited] = [-1, false];
    document.title = hello.title;
    setText("title", hello.title);
    if (times.length === 0) setText("action", "This lesson has no steps yet.");
    element("link").hidden = true;
    drawPresses();
  },
  frame(frame, jpeg) {
    awaited = false;
    screen.accept(frame, jpeg);
  },
});

element("play").onclick = () => {
  if (position.valueAsNumber >= Number(position.max) - 1e-6) position.value = "0";
  setPlaying(!playing);
};
new ResizeObserver(drawPresses).observe(canvas);
requestAnimationFrame(repaint);

/** @param {boolean} now */
function setPlaying(now) {
  playing = now;
  setText("play", playing ? "Pause" : "Play");
}

/** @param {number} clockMs */
function repaint(clockMs) {
  requestAnimationFrame(repaint);
  if (playing) {
    const nextS = position.valueAsNumber + (Number(speed.value) * (clockMs - lastMs)) / 1000;
    position.value = String(nextS);
    if (nextS >= Number(position.max)) setPlaying(false);
  }
  lastMs = clockMs;
  const nowS = position.valueAsNumber + 1e-6;
  const step = Math.max(
    times.findLastIndex((atS) => atS <= nowS),
    0,
  );
  if (step !== asked && !awaited && link.greeted && times.length) {
    [asked, awaited] = [step, true];
    link.send({ type: "seek", step });
  }
  const frame = screen.draw();
  if (frame) {
    showAction(frame, "They chose");
    element("diverged").hidden = !frame.numbers;
  }
  const episode = lesson.episode_starts.findLastIndex((start) => start <= step) + 1;
  setText("clock", `${nowS.toFixed(1)} s · episode ${episode} · step ${step}`);
  const recent = lesson.presses.filter(({ at_s, undone }) => !undone && at_s <= nowS && nowS < at_s + RECENT_S);
  const marks = recent.map(({ value }) => kindOf(value));
  element("recent").replaceChildren(
    ...marks.map(({ style, mark, word }) => make("span", { className: `badge ${style}` }, `${mark} ${word}`)),
  );
}

function drawPresses() {
  const context = sharpContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const x = (/** @type {number} */ atS) => THUMB_PX + ((width - 2 * THUMB_PX) * atS) / (Number(position.max) || 1);
  context.fillStyle = colour("line");
  context.fillRect(0, height / 2, width, 1);
  for (const start of lesson.episode_starts) context.fillRect(x(times[start]), 0, 1, height);
  for (const { at_s, value, undone } of lesson.presses) {
    context.globalAlpha = undone ? 0.25 : 1;
    context.fillStyle = colour(kindOf(value).style);
    context.fillRect(x(at_s) - 1, height / 2, 2, -Math.sign(value) * height * (Math.abs(value) >= 4 ? 0.5 : 0.28));
  }
  canvas.ariaLabel = `${lesson.presses.length} presses on a timeline`;
}
