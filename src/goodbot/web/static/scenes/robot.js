// The TurtleBot: the room from above if it is simulated, the camera's picture, and the features.

import { colour } from "../dom.js";
import { say } from "../words.js";

/** @typedef {[number, number]} Point */
/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/**
 * @typedef {object} RobotScene
 * @property {number} width
 * @property {number} height
 * @property {string} picture a JPEG in base64
 * @property {number} picture_aspect
 * @property {number[][][]} features by item, scale (far first) and window
 * @property {string[]} colours of the ball and the cylinder
 * @property {[number, number, number]} [robot] x, y and heading
 * @property {Record<string, Point | null>} [movable]
 */

const ITEMS = ["ball", "cylinder"];
const SCALES = ["far", "middle", "near"];
const RINGS_M = [0.7, 1.3];
const HALF_VIEW = (34.5 * Math.PI) / 180;
const ROBOT_RADIUS_M = 0.17;
const MARKER_RADIUS_M = 0.09;
const GAP = 0.15;
const LINE = 0.26;

/** @param {CanvasRenderingContext2D} context @param {RobotScene} scene */
export function draw(context, scene) {
  if (scene.robot) {
    const [left, width] = [scene.height + GAP, scene.width - scene.height - GAP];
    const bottom = width / scene.picture_aspect;
    drawRoom(context, scene, scene.robot);
    drawPicture(context, scene.picture, [left, 0, width, bottom]);
    drawFeatures(context, scene, [left, bottom, width, scene.height - bottom]);
  } else {
    const width = Math.min(scene.height * scene.picture_aspect, 0.6 * scene.width);
    drawPicture(context, scene.picture, [0, 0, width, width / scene.picture_aspect]);
    drawFeatures(context, scene, [width + GAP, 0, scene.width - width - GAP, scene.height]);
  }
}

/** @param {CanvasRenderingContext2D} context @param {RobotScene} scene @param {[number, number, number]} robot */
function drawRoom(context, scene, [x, y, heading]) {
  const side = scene.height;
  context.save();
  context.beginPath();
  context.rect(0, 0, side, side);
  context.clip();
  context.fillStyle = colour("floor");
  context.fill();
  context.strokeStyle = colour("wall");
  context.lineWidth = 0.08;
  context.stroke();

  context.beginPath();
  context.moveTo(x, y);
  context.arc(x, y, 2 * side, -heading - HALF_VIEW, -heading + HALF_VIEW);
  context.fillStyle = `color-mix(in srgb, ${colour("accent")} 12%, transparent)`;
  context.fill();

  context.lineWidth = 0.012;
  context.strokeStyle = colour("muted");
  context.setLineDash([0.06, 0.06]);
  for (const radius of RINGS_M) context.stroke(circle([x, y], radius));
  context.setLineDash([]);
  for (const radius of RINGS_M) write(context, `${radius} m`, x, y + radius + 0.13, "center");

  context.fillStyle = colour("accent");
  context.fill(circle([x, y], ROBOT_RADIUS_M));
  context.fillStyle = colour("on-accent");
  context.beginPath();
  for (const turn of [0, 2.4, -2.4]) {
    context.lineTo(x + 0.13 * Math.cos(heading + turn), y - 0.13 * Math.sin(heading + turn));
  }
  context.fill();

  ITEMS.forEach((item, index) => {
    const at = scene.movable?.[item];
    if (!at) return;
    context.fillStyle = scene.colours[index];
    context.fill(circle(at, MARKER_RADIUS_M));
    write(context, item, at[0], at[1] + (index ? -0.22 : 0.24), "center");
  });
  context.restore();
}

/** @type {ImageBitmap | null} */
let shown = null;
let wanted = "";

/**
 * Decoding takes a moment, so the last picture stands in until this one is ready.
 * @param {CanvasRenderingContext2D} context @param {string} picture @param {Box} box
 */
async function drawPicture(context, picture, box) {
  if (shown) context.drawImage(shown, ...box);
  wanted = picture;
  const bytes = Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
  const decoded = await createImageBitmap(new Blob([bytes]));
  shown?.close();
  shown = decoded;
  if (wanted === picture) context.drawImage(decoded, ...box);
}

/** @param {CanvasRenderingContext2D} context @param {RobotScene} scene @param {Box} box */
function drawFeatures(context, scene, [left, top, width, height]) {
  const labels = 0.7;
  const block = height / ITEMS.length;
  const rowHeight = (block - 1.5 * LINE) / SCALES.length;
  scene.features.forEach((scales, item) => {
    write(context, `What it sees of the ${ITEMS[item]}`, left, top + item * block + LINE, "left");
    scales.forEach((windows, scale) => {
      const y = top + item * block + 1.5 * LINE + scale * rowHeight;
      const cell = (width - labels) / windows.length;
      write(context, SCALES[scale], left, y + rowHeight / 2, "left");
      windows.forEach((strength, column) => {
        context.fillStyle = `color-mix(in srgb, ${scene.colours[item]} ${100 * strength}%, ${colour("floor")})`;
        context.fillRect(left + labels + column * cell, y, cell - 0.03, rowHeight - 0.03);
      });
    });
  });
}

/** @param {Point} centre @param {number} radius */
function circle([x, y], radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/**
 * Browsers space a font badly at a fraction of a pixel, so the text is set large and scaled down.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} x @param {number} y
 * @param {CanvasTextAlign} align
 */
function write(context, text, x, y, align) {
  context.save();
  context.translate(x, y);
  context.scale(0.01, 0.01);
  Object.assign(context, { font: "17px system-ui, sans-serif", textAlign: align, textBaseline: "middle" });
  context.fillStyle = colour("muted");
  context.fillText(say(text), 0, 0);
  context.restore();
}
