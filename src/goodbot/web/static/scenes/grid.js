// A grid world, one unit to a cell, with the policy as arrows.

import { colour } from "../dom.js";
import { layer } from "./layer.js";

/**
 * @typedef {object} Grid
 * @property {string[]} rows `.` floor, `#` wall, `G` goal, `X` a bad end, `~` a penalty, space for outside
 * @property {[number, number]} agent
 * @property {{lure?: [number, number] | null}} [movable]
 * @property {string} [action] the name of the move just made
 * @property {[x: number, y: number, odds: number[]][]} [arrows] the odds of up, right, down and left
 */

const MOVES = ["up", "right", "down", "left"];
const LEAST_LEAD = 0.02;
const SMALLEST_ARROW_CELL_PX = 12;
const SMALLEST_AGENT_PX = 20;

/** @type {Record<string, [fill: string, ink?: string, mark?: string]>} */
const CELLS = {
  ".": ["floor"],
  "#": ["wall"],
  G: ["great-soft", "great", "★"],
  X: ["bad-soft", "bad", "✕"],
  "~": ["bad-soft", "bad", "≈"],
};

/** @param {CanvasRenderingContext2D} context @param {Grid} grid */
export function draw(context, grid) {
  const names = ["floor", "wall", "great", "great-soft", "bad", "bad-soft", "accent", "on-accent", "ink"];
  const colours = Object.fromEntries(names.map((name) => [name, colour(name)]));
  const cellPx = context.getTransform().a / devicePixelRatio;
  const look = [grid.rows.join("\n"), ...Object.values(colours)];
  layer(context, [grid.arrows, ...look], (policy) => {
    layer(policy, look, (cells) => drawCells(cells, grid.rows, colours));
    policy.fillStyle = colours.ink;
    for (const [x, y, odds] of grid.arrows ?? []) {
      if (cellPx < SMALLEST_ARROW_CELL_PX) drawTick(policy, x, y, odds);
      else inCell(policy, x, y, () => drawArrows(policy, odds));
    }
  });
  inCell(context, ...grid.agent, () => {
    const zoom = Math.max(1, SMALLEST_AGENT_PX / cellPx);
    context.scale(zoom, zoom);
    drawAgent(context, colours, MOVES.indexOf(grid.action ?? ""));
  });
  const lure = grid.movable?.lure;
  if (lure) inCell(context, lure[0] - 0.5, lure[1] - 0.5, () => drawLure(context));
}

/**
 * Draw in a cell whose centre is the origin and whose side is 100.
 * @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {() => void} paint
 */
function inCell(context, x, y, paint) {
  context.save();
  context.transform(0.01, 0, 0, 0.01, x + 0.5, y + 0.5);
  paint();
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {string[]} rows @param {Record<string, string>} colours */
function drawCells(context, rows, colours) {
  rows.forEach((row, y) => {
    [...row].forEach((letter, x) => {
      if (letter !== " ") inCell(context, x, y, () => drawCell(context, CELLS[letter] ?? CELLS["."], colours));
    });
  });
}

/** @param {CanvasRenderingContext2D} context @param {(typeof CELLS)[string]} cell @param {Record<string, string>} colours */
function drawCell(context, [fill, ink, mark], colours) {
  context.fillStyle = colours[fill];
  context.beginPath();
  context.roundRect(-47, -47, 94, 94, 12);
  context.fill();
  if (!ink || !mark) return;
  context.fillStyle = colours[ink];
  context.font = "64px system-ui, sans-serif";
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(mark, 0, 4);
}

/** How far above chance an action is, from 0 to 1. @param {number} probability */
function leadOf(probability) {
  return (probability - 0.25) / 0.75;
}

/**
 * A bar on the side of the likeliest move, for a cell in which an arrow could not be made out.
 * @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number[]} odds
 */
function drawTick(context, x, y, odds) {
  const move = odds.indexOf(Math.max(...odds));
  const [width, height] = move % 2 ? [0.2, 0.6] : [0.6, 0.2];
  const [across, down] = [[0, 0.3, 0, -0.3][move], [-0.3, 0, 0.3, 0][move]];
  context.globalAlpha = Math.sqrt(Math.max(0, leadOf(odds[move])));
  context.fillRect(x + 0.5 + across - width / 2, y + 0.5 + down - height / 2, width, height);
}

/** An arrow for each action that is likelier than chance, growing with its odds. @param {CanvasRenderingContext2D} context @param {number[]} odds */
function drawArrows(context, odds) {
  for (const probability of odds) {
    const lead = leadOf(probability);
    if (lead > LEAST_LEAD) {
      const size = 12 + 22 * Math.sqrt(lead);
      context.globalAlpha = 0.3 + 0.4 * lead;
      context.beginPath();
      const half = [
        [0, -1],
        [0.55, -0.3],
        [0.16, -0.3],
        [0.16, 0.5],
      ];
      for (const [x, y] of [...half, ...half.map(([x, y]) => [-x, y]).reverse()]) context.lineTo(x * size, y * size);
      context.fill();
    }
    context.rotate(Math.PI / 2);
  }
}

/**
 * The agent, with a pointer the way that it last moved, so that walking into a wall can be seen too.
 * @param {CanvasRenderingContext2D} context
 * @param {Record<string, string>} colours
 * @param {number} move an index of MOVES, or -1
 */
function drawAgent(context, colours, move) {
  if (move >= 0) {
    context.save();
    context.rotate((move * Math.PI) / 2);
    context.fillStyle = "#f08c00";
    context.fill(new Path2D("M0 -58 L20 -35 H-20 Z"));
    context.restore();
  }
  context.scale(0.8, 0.8);
  context.translate(0, -7);
  context.fillStyle = colours.accent;
  context.beginPath();
  context.roundRect(-37, -25, 74, 64, 22);
  context.fill();
  for (const x of [-14, 14]) disc(context, x, 0, 7, colours["on-accent"]);
  context.strokeStyle = colours["on-accent"];
  context.lineWidth = 5;
  context.lineCap = "round";
  context.beginPath();
  context.arc(0, 6, 18, 0.25 * Math.PI, 0.75 * Math.PI);
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context */
function drawLure(context) {
  disc(context, 0, 0, 28, "#e64980");
  disc(context, -9, -10, 8, "#ffc2d9");
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius @param {string} fill */
function disc(context, x, y, radius, fill) {
  context.fillStyle = fill;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}
