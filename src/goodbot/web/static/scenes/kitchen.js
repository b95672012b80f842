// A kitchen, one unit to a square, with the robot's tray along the bottom.

import { colour } from "../dom.js";
import { ALARM, coveringOf, robot, STATIONS, TICK } from "./kitchen/fittings.js";
import { box, paint, pictureOf } from "./kitchen/food.js";
import { layer } from "./layer.js";

/** @typedef {[x: number, y: number]} Square */
/** @typedef {[x: number, y: number, name: string]} Placed */
/**
 * @typedef {object} Kitchen
 * @property {number} width
 * @property {number} height one more than the rows, for the tray
 * @property {Square[]} floor
 * @property {Placed[]} coverings
 * @property {Placed[]} stations
 * @property {Placed[]} items
 * @property {Placed[]} gone where something stood in training
 * @property {Square[]} route the robot's way in the last step
 * @property {Square | null} target
 * @property {string[]} tray
 * @property {string[]} delivered
 * @property {string | null} trouble
 * @property {number} [progress] how far along its route the robot is, from 0 to 1
 * @property {Kitchen} [before] the kitchen as it stays until the robot arrives
 */

/** @param {CanvasRenderingContext2D} context @param {Kitchen} scene */
export function draw(context, scene) {
  const progress = scene.progress ?? 1;
  const kitchen = progress < 1 ? (scene.before ?? scene) : scene;
  context.scale(0.01, 0.01);
  context.translate(50, 50);
  layer(context, [scene.floor], (room) => drawRoom(room, scene));
  for (const [x, y, name] of kitchen.items) labelled(context, x, y, pictureOf(name), name);
  for (const [x, y, name] of scene.gone) {
    context.globalAlpha = 0.25;
    place(context, x, y - 0.12, pictureOf(name), 0.9);
    context.globalAlpha = 1;
    label(context, x, y, `no ${name}`, "#7d0f08");
  }
  drawRobot(context, scene, progress);
  drawTray(context, kitchen, scene.height - 1);
}

/** @param {CanvasRenderingContext2D} context @param {Kitchen} scene */
function drawRoom(context, scene) {
  paint(context, [["#c99e6b", box(-50, -50, 100 * scene.width, 100 * (scene.height - 1), 12)]]);
  for (const [x, y] of scene.floor)
    place(context, x, y, [[(x + y) % 2 ? "#e6ecef" : "#f7f9fa", box(-50, -50, 100.5, 100.5, 0)]]);
  for (const [x, y, name] of scene.coverings) place(context, x, y, coveringOf(name));
  const floor = new Set(scene.floor.map(String));
  for (const [x, y] of scene.floor) {
    if (!floor.has(String([x, y - 1]))) place(context, x, y, [["#8f6739", box(-50, -50, 100.5, 9, 0)]]);
  }
  for (const [x, y, name] of scene.stations) labelled(context, x, y, STATIONS[name], name);
}

/** @param {CanvasRenderingContext2D} context @param {Kitchen} scene @param {number} progress */
function drawRobot(context, { route, target, trouble, delivered, stations }, progress) {
  const along = progress * (route.length - 1);
  const [from, to] = [route[Math.floor(along)], route[Math.ceil(along)]];
  const [x, y] = [0, 1].map((axis) => from[axis] + (to[axis] - from[axis]) * (along % 1));
  const arrived = progress >= 1;
  const [aimX, aimY] = arrived && target ? target : to;
  place(context, x, y, robot([Math.sign(aimX - x), Math.sign(aimY - y)], arrived && Boolean(trouble)), 0.92);
  if (arrived && trouble) place(context, (target ?? to)[0] + 0.3, (target ?? to)[1] - 0.28, ALARM);
  const hatch = stations.find(([, , name]) => name === "delivery hatch");
  if (arrived && hatch && delivered.length) place(context, hatch[0] + 0.3, hatch[1] - 0.28, TICK);
}

/** @param {CanvasRenderingContext2D} context @param {Kitchen} kitchen @param {number} row */
function drawTray(context, { width, tray, delivered, before }, row) {
  paint(context, [[colour("floor"), box(-50, 100 * row - 44, 100 * width, 94, 12)]]);
  const served = delivered.length > (before?.delivered.length ?? 0);
  const names = served ? delivered : tray;
  const scale = Math.min(1, (width - 1) / Math.max(1, names.length));
  label(context, 0, row - 0.28, served ? "Delivered:" : "My tray:", colour("muted"));
  names.forEach((name, index) => {
    place(context, 1 + index * scale, row - 0.1, pictureOf(name), 0.8 * scale);
    label(context, 1 + index * scale, row, name, colour("ink"), 94 * scale);
  });
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {import("./kitchen/food.js").Picture} picture */
function place(context, x, y, picture, scale = 1) {
  context.save();
  context.translate(100 * x, 100 * y);
  context.scale(scale, scale);
  paint(context, picture);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {import("./kitchen/food.js").Picture} picture @param {string} name */
function labelled(context, x, y, picture, name) {
  place(context, x, y - 0.14, picture, 0.9);
  label(context, x, y, name, "#2b1a06");
}

/** A name under a square's picture, on two lines if need be. @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {string} text @param {string} ink */
function label(context, x, y, text, ink, width = 94) {
  context.font = "600 15px system-ui, sans-serif";
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillStyle = ink;
  const cut = context.measureText(text).width > width ? text.lastIndexOf(" ") : -1;
  const lines = cut > 0 ? [text.slice(0, cut), text.slice(cut + 1)] : [text];
  for (const [index, line] of lines.entries()) {
    context.fillText(line, 100 * x, 100 * y + 38 - 7 * lines.length + 15 * index, width);
  }
}
