// The operator's view: for each limit, its figures and a chart of the interval narrowing.

import { colour, element, make, setText, sharpContext } from "../dom.js";

/**
 * @typedef {object} Result
 * @property {string} name
 * @property {[number, number]} range
 * @property {[count: number, estimate: number, low: number, high: number][]} history
 * @property {[value: number, rating: number][]} answers
 * @property {[estimate: string, low: string, high: string, safe: string]} words
 * @property {number} safe_value
 * @property {number} safe_share
 * @property {number} ratings
 * @property {number} raters
 * @property {boolean} converged
 * @property {string | null} problem
 * @property {string} verdict
 */

const MARGIN = { left: 48, right: 12, top: 10, bottom: 22 };

/** @type {(() => void)[]} */
let charts = [];
const redraw = () => {
  for (const chart of charts) chart();
};
new ResizeObserver(redraw).observe(element("limits"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

/** @param {{limits: Result[], obstacle: string | null}} results */
export function showResults({ limits, obstacle }) {
  charts = [];
  element("limits").replaceChildren(...limits.map(card));
  /** @type {HTMLButtonElement} */ (element("download")).disabled = obstacle !== null;
  setText("obstacle", limits.some(({ problem }) => problem) ? "" : (obstacle ?? ""));
  redraw();
}

/** @param {Result} result */
function card(result) {
  const [estimate, low, high, safe] = result.words.map((words) => (result.ratings && !result.problem ? words : "–"));
  const figures = [
    ["Fine on average at", estimate],
    ["95% interval", low === "–" ? low : `${low} to ${high}`],
    [safe === "–" ? "Shield" : `Shield: ${Math.round(100 * result.safe_share)}% rate it fine or safer`, safe],
    [`Ratings, from ${result.raters} ${result.raters === 1 ? "rater" : "raters"}`, String(result.ratings)],
  ].map(([term, value]) => make("div", {}, make("dt", { className: "muted" }, term), make("dd", {}, value)));
  const canvas = make("canvas", { role: "img", ariaLabel: "The estimate and its interval after each rating" });
  charts.push(() => draw(canvas, result));
  const mood = result.problem ? "bad" : result.converged ? "good" : "great";
  const key =
    "Line and band: the estimate and its interval. Dashes: the shield. Answers: ✕ unsafe, ● fine, ○ cautious.";
  return make(
    "section",
    { className: "card", ariaLabel: result.name },
    make("h2", {}, result.name),
    make("dl", {}, ...figures),
    canvas,
    make("p", { className: "muted" }, key),
    make("p", { className: `verdict ${mood}` }, result.verdict),
  );
}

/** @param {HTMLCanvasElement} canvas @param {Result} result */
function draw(canvas, { range, history, answers, ratings, safe_value, problem }) {
  const context = sharpContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const most = Math.max(ratings, 10);
  const x = (/** @type {number} */ count) => left + ((right - left) * count) / most;
  const y = (/** @type {number} */ value) => bottom - ((bottom - top) * (value - range[0])) / (range[1] - range[0]);
  /** @param {number[][]} points */
  const trace = (points) => {
    context.beginPath();
    for (const [count, value] of points) context.lineTo(x(count), y(value));
  };

  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  context.textAlign = "right";
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const value = range[0] + share * (range[1] - range[0]);
    context.fillStyle = colour("line");
    context.fillRect(left, y(value), right - left, 1);
    context.fillStyle = colour("muted");
    context.fillText(String(Number(value.toPrecision(3))), left - 6, y(value));
  }
  context.fillText(`${most} ratings`, right, height - 6);
  context.fillText("0", left + 3, height - 6);

  context.fillStyle = context.strokeStyle = colour("accent");
  context.globalAlpha = 0.2;
  trace([...history.map(([n, , low]) => [n, low]), ...history.map(([n, , , high]) => [n, high]).reverse()]);
  context.fill();
  context.globalAlpha = 1;
  context.lineWidth = 2;
  trace(history);
  context.stroke();
  if (ratings && !problem) {
    context.setLineDash([6, 5]);
    context.strokeStyle = colour("ink");
    trace([0, most].map((count) => [count, safe_value]));
    context.stroke();
  }

  const fine = (element("scale").children.length + 1) / 2;
  context.textAlign = "center";
  answers.forEach(([value, rating], index) => {
    const [mark, name] = rating < fine ? ["✕", "bad"] : rating > fine ? ["○", "great"] : ["●", "good"];
    context.fillStyle = colour(name);
    context.fillText(mark, x(index + 1), y(value));
  });
}
