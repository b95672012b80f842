// A line chart of values by episode.

import { colour, sharpContext } from "./dom.js";
import { say } from "./words.js";

const MARGIN = { left: 44, right: 8, top: 10, bottom: 20 };
const MOST_DOTS = 60;
export const STYLES = [
  { colour: "accent", dashes: [] },
  { colour: "bad", dashes: [7, 4] },
  { colour: "good", dashes: [2, 4] },
  { colour: "great", dashes: [9, 3, 2, 3] },
  { colour: "muted", dashes: [14, 4] },
];

/** @param {HTMLCanvasElement} canvas @param {number[][]} lines each from episode 1 on */
export function drawLines(canvas, lines) {
  const context = sharpContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const all = lines.flat();
  context.font = "12px system-ui, sans-serif";
  context.fillStyle = colour("muted");
  context.textBaseline = "middle";
  if (all.length === 0) {
    context.textAlign = "center";
    context.fillText(say("This fills in as episodes finish."), width / 2, height / 2);
    return;
  }
  const [low, high] = [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))];
  const count = Math.max(...lines.map((values) => values.length));
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const x = (/** @type {number} */ index) => left + 6 + ((right - left - 6) * index) / Math.max(count - 1, 1);
  const y = (/** @type {number} */ value) =>
    bottom - (bottom - top) * (high > low ? (value - low) / (high - low) : 0.5);
  context.fillText(say("episode 1"), left, height - 6);
  context.textAlign = "right";
  if (count > 1) context.fillText(String(count), right, height - 6);
  for (const value of new Set([low, high])) {
    context.fillStyle = colour("muted");
    context.fillText(short(value), left - 6, y(value));
    context.fillStyle = colour("line");
    context.fillRect(left, y(value), right - left, 1);
  }
  context.lineWidth = 2;
  context.lineJoin = "round";
  for (const [line, values] of lines.entries()) {
    const style = STYLES[line % STYLES.length];
    context.strokeStyle = context.fillStyle = colour(style.colour);
    context.setLineDash(style.dashes);
    context.beginPath();
    for (const [index, value] of values.entries()) context.lineTo(x(index), y(value));
    context.stroke();
    for (const [index, value] of count <= MOST_DOTS ? values.entries() : []) {
      context.beginPath();
      context.arc(x(index), y(value), 3, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/** Where every episode scores the same, as in a maze, progress shows in the steps taken. @param {number[]} rewards */
export function showsInSteps(rewards) {
  return rewards.length > 1 && rewards.every((reward) => reward === rewards[0]);
}

/** @param {number} value */
export function short(value) {
  return String(Number(value.toPrecision(3)));
}
