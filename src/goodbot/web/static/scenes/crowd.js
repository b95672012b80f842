// A square seen from above, in metres: a robot, its goal, and people walking.

import { colour } from "../dom.js";

/** @typedef {[x: number, y: number, vx: number, vy: number]} Mover */
/** @typedef {{width: number, height: number, goal: [number, number], robot: Mover, people: Mover[], time: number}} Crowd */

const COATS = ["#d9480f", "#2b8a3e", "#ae3ec9", "#c2255c", "#0c8599", "#b08900"];

/** @param {CanvasRenderingContext2D} context @param {Crowd} crowd */
export function draw(context, { width, height, goal, robot, people, time }) {
  context.fillStyle = colour("floor");
  context.fillRect(0, 0, width, height);
  context.fillStyle = colour("line");
  for (let x = 1; x < width; x++) context.fillRect(x - 0.01, 0, 0.02, height);
  for (let y = 1; y < height; y++) context.fillRect(0, y - 0.01, width, 0.02);

  context.save();
  context.translate(...goal);
  oval(context, 0, 0, 0.4, 0.4, colour("good-soft"));
  context.fillStyle = colour("good");
  context.fill(new Path2D("M-.15 .25 V-.3 L.25 -.16 L-.1 -.02 V.25 Z"));
  context.restore();

  people.forEach((person, index) => {
    facing(context, person, () => {
      const stride = 0.2 * Math.min(1, Math.hypot(person[2], person[3])) * Math.sin(7 * time + index);
      for (const side of [-1, 1]) oval(context, side * stride, side * 0.1, 0.12, 0.06, colour("wall"));
      oval(context, 0, 0, 0.14, 0.26, COATS[index % COATS.length]);
      oval(context, 0.03, 0, 0.11, 0.1, "#e9c4a0");
      oval(context, 0, 0, 0.1, 0.1, "#4a3426");
    });
  });
  context.globalAlpha = 0.2;
  oval(context, robot[0], robot[1], 0.26, 0.26, colour("accent"));
  context.globalAlpha = 1;
  facing(context, robot, () => {
    oval(context, 0, 0, 0.2, 0.2, colour("accent"));
    for (const side of [-1, 1]) oval(context, 0.09, side * 0.075, 0.045, 0.045, colour("on-accent"));
  });
}

/** Draw at a mover, with x the way that it is going. @param {CanvasRenderingContext2D} context @param {Mover} mover @param {() => void} paint */
function facing(context, [x, y, vx, vy], paint) {
  context.save();
  context.translate(x, y);
  context.rotate(Math.atan2(vy, vx));
  paint();
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} long @param {number} wide @param {string} fill */
function oval(context, x, y, long, wide, fill) {
  context.fillStyle = fill;
  context.beginPath();
  context.ellipse(x, y, long, wide, 0, 0, 2 * Math.PI);
  context.fill();
}
