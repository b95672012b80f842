// Finding and making elements. Text always goes in as text, never as markup.

import { say } from "./words.js";

/** @param {string} id @returns {HTMLElement} */
export function element(id) {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`The page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Change an element's text only if it differs, so that a screen reader does not repeat it. @param {string} id @param {string} text */
export function setText(id, text) {
  const target = element(id);
  if (target.textContent !== say(text)) target.textContent = text;
}

/** One of the colours in style.css, for drawing on a canvas. @param {string} name such as "good" */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Match a canvas's pixels to its size on screen, clear it, and return a context in which it is `width` units wide.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 */
export function sharpContext(canvas, width = canvas.clientWidth) {
  const pixels = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(canvas.width / width, canvas.width / width);
  return context;
}
