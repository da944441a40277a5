/** @import { Rgb } from "../types.js" */

/**
 * @param {Rgb} colour
 * @param {number} [opacity]
 */
export const css = ([red, green, blue], opacity = 1) => `rgb(${red} ${green} ${blue} / ${opacity})`;

/**
 * @param {Rgb} from
 * @param {Rgb} to
 * @param {number} share
 */
export const blend = (from, to, share) =>
  /** @type {Rgb} */ (from.map((value, channel) => Math.round(value + (to[channel] - value) * share)));

/**
 * A colour as one element of a `Uint32Array` over an image's bytes.
 * @param {Rgb} colour
 * @param {number} opacity
 */
export const pixel = (colour, opacity) =>
  new Uint32Array(Uint8ClampedArray.of(...colour, 255 * opacity).buffer)[0];

/**
 * An image, from a function that fills in its pixels.
 * @param {number} width
 * @param {number} height
 * @param {(pixels: Uint32Array) => void} fill
 * @param {HTMLCanvasElement} [canvas] one to use again
 */
export function paint(width, height, fill, canvas = document.createElement("canvas")) {
  const image = new ImageData(width, height);
  fill(new Uint32Array(image.data.buffer));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
