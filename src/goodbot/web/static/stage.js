// The canvas on which a world appears: a scene drawn by its module in scenes/, or a streamed picture.

import { sharpContext } from "./dom.js";

/** @typedef {[number, number]} Point */
/** @typedef {{kind: string, width: number, height: number, movable?: Record<string, Point | null>, movable_width?: number, [key: string]: any}} Scene */
/** @typedef {(context: CanvasRenderingContext2D, scene: any) => void} Painter A scene module's `draw`, in the scene's own units. */

export class Stage {
  /**
   * @param {HTMLCanvasElement} canvas with the class `stage`
   * @param {(item: string, position: Point | null) => void} [onPlace] called as the person drags a movable item
   */
  constructor(canvas, onPlace) {
    this.canvas = canvas;
    this.onPlace = onPlace;
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Map<string, Painter>} */
    this.painters = new Map();
    /** @type {string | null} */
    this.dragged = null;
    this.repaint = () => {};
    new ResizeObserver(() => this.repaint()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint());
    canvas.addEventListener("pointerdown", (event) => this.grab(event));
    canvas.addEventListener("pointermove", (event) => this.drag(event));
    canvas.addEventListener("lostpointercapture", () => {
      this.dragged = null;
    });
  }

  /** Fetch a kind's module, so that `paint` can draw it at once. @param {string} kind */
  async load(kind) {
    if (!this.painters.has(kind)) this.painters.set(kind, (await import(`./scenes/${kind}.js`)).draw);
  }

  /** Draw a scene, fetching its module first if need be. @param {Scene} scene */
  async draw(scene) {
    await this.load(scene.kind);
    this.paint(scene);
  }

  /** Draw a scene whose kind is loaded. @param {Scene} scene */
  paint(scene) {
    this.scene = scene;
    this.canvas.classList.toggle("movable", Boolean(this.onPlace && scene.movable));
    this.repaint = () => this.painters.get(scene.kind)?.(this.context(scene), scene);
    this.repaint();
  }

  /** @param {ImageBitmap} picture */
  paintPicture(picture) {
    this.repaint = () => this.context(picture).drawImage(picture, 0, 0);
    this.repaint();
  }

  /** @param {{width: number, height: number}} size */
  context({ width, height }) {
    this.canvas.style.setProperty("--aspect", String(width / height));
    return sharpContext(this.canvas, width);
  }

  /** The nearest item comes to the pointer. With none in the scene, the first one is added. @param {PointerEvent} event */
  grab(event) {
    const items = Object.entries(this.scene?.movable ?? {});
    if (!this.onPlace || items.length === 0) return;
    const [x, y] = this.pointAt(event);
    if (x > (this.scene?.movable_width ?? x)) return;
    const distance = (/** @type {Point | null} */ at) => (at ? Math.hypot(at[0] - x, at[1] - y) : Number.MAX_VALUE);
    this.dragged = items.reduce((best, item) => (distance(item[1]) < distance(best[1]) ? item : best))[0];
    this.canvas.setPointerCapture(event.pointerId);
    this.drag(event);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (this.dragged !== null) this.onPlace?.(this.dragged, this.pointAt(event));
  }

  /** @param {PointerEvent} event @returns {Point} */
  pointAt(event) {
    const box = this.canvas.getBoundingClientRect();
    return this.inside([
      ((event.clientX - box.left) / box.width) * (this.scene?.width ?? 1),
      ((event.clientY - box.top) / box.height) * (this.scene?.height ?? 1),
    ]);
  }

  /** The nearest point of the scene. @param {Point} point @returns {Point} */
  inside([x, y]) {
    const clamp = (/** @type {number} */ value, size = 1) => Math.min(Math.max(value, 0), size * 0.999);
    return [clamp(x, this.scene?.width), clamp(y, this.scene?.height)];
  }
}
