// The part of a scene that seldom changes, drawn once and then copied.

/** @type {WeakMap<HTMLCanvasElement, {copy: HTMLCanvasElement, key: unknown[]}>} */
const layers = new WeakMap();

/**
 * Put on a canvas what `paint` draws, which is run again only when a value in `inputs`, or the size, has changed.
 * A canvas has one layer, and a layer may have one of its own.
 * @param {CanvasRenderingContext2D} context
 * @param {unknown[]} inputs
 * @param {(context: CanvasRenderingContext2D) => void} paint
 */
export function layer(context, inputs, paint) {
  const { canvas } = context;
  if (!canvas.width || !canvas.height) return;
  const transform = context.getTransform();
  const key = [canvas.width, canvas.height, String(transform), ...inputs];
  const kept = layers.get(canvas);
  const copy = kept?.copy ?? document.createElement("canvas");
  if (!kept || key.some((value, index) => value !== kept.key[index])) {
    [copy.width, copy.height] = [canvas.width, canvas.height];
    const inner = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
    inner.setTransform(transform);
    paint(inner);
    layers.set(canvas, { copy, key });
  }
  context.resetTransform();
  context.drawImage(copy, 0, 0);
  context.setTransform(transform);
}
