// The lunar lander. Its main flame grows and reddens with the engine's power.

import { colour } from "../dom.js";

/** @typedef {import("../stage.js").Point} Point */
/**
 * @typedef {object} Lander
 * @property {number} width
 * @property {number} height
 * @property {Point[]} ground
 * @property {Point[]} pad
 * @property {Point[][]} bodies
 * @property {Point} centre
 * @property {number} angle anticlockwise
 * @property {number} power 0, or from 0.5 to 1
 * @property {number} side
 */

/** @param {CanvasRenderingContext2D} context @param {Lander} lander */
export function draw(context, { width, height, ground, pad, bodies, centre, angle, power, side }) {
  /** @param {number[][]} points @param {string} fill */
  const shape = (points, fill) => {
    context.fillStyle = fill;
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.fill();
  };
  context.fillStyle = colour("floor");
  context.fillRect(0, 0, width, height);

  context.save();
  context.translate(...centre);
  context.rotate(-angle);
  if (power > 0) {
    const heat = 2 * power - 1;
    const [wide, long] = [0.15 + 0.3 * heat, 0.6 + 2.6 * heat];
    context.fillStyle = `hsl(${45 - 45 * heat} 95% 52%)`;
    context.fill(
      new Path2D(`M${-wide} .3 Q${-wide} ${0.3 + long / 2} 0 ${0.3 + long} Q${wide} ${0.3 + long / 2} ${wide} .3`),
    );
  }
  if (side) {
    context.scale(Math.sign(side), 1);
    context.fillStyle = "#f59f00";
    context.fill(new Path2D(`M-.5 -.35 L${-0.6 - 0.5 * Math.abs(side)} -.25 L-.5 -.15`));
  }
  context.restore();

  shape([...ground, [width, height], [0, height]], colour("wall"));
  for (const [x, y] of pad) {
    context.fillStyle = colour("good");
    context.fill(new Path2D(`M${x - 0.04} ${y} v-1.4 l.8 .25 l-.72 .25 V${y} Z`));
  }
  for (const corners of bodies) shape(corners, colour("accent"));
}
