// View cones, shaded by the probability of a line of sight, as `Grid::visibility` computes it.

/** @import { Outline, Point } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Level } from "./level.js" */
/** @typedef {{ left: number, top: number, width: number, height: number }} Box */
/** @typedef {Box & { x: number, y: number, image: HTMLCanvasElement }} Glow all that can be seen from one cell */
import { paint, pixel } from "./colour.js";
import { visibility } from "./visibility.js";

/** Up to this many cells, each gets its own ray. With more, rays to the rim shade the cells that they cross. */
const EXACT_CELLS = 20000;
/** The time budget for computing cones in one picture. A cone that does not fit keeps its previous image. */
const BUDGET_MS = 6;
/** A cone over pitch darkness keeps this share of its opacity, so that it still shows which way its guard faces. */
const FAINTEST = 0.3;

export class Sight {
  /** @type {Map<string, Glow>} */
  #glows = new Map();
  #deadline = 0;
  /** @type {string | null} */
  #revision = null;
  /** Whether the last picture ran out of time. */
  isBehind = false;

  /** @param {Level} level */
  constructor(level) {
    this.level = level;
    this.shades = Uint32Array.from({ length: 256 }, (_, index) => pixel(level.palette.sight, index / 255));
  }

  beginPicture() {
    this.#deadline = performance.now() + BUDGET_MS;
    this.isBehind = false;
    if (this.#revision !== this.level.revision) this.#glows.clear();
    this.#revision = this.level.revision;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {string} key tells this sensor from all others
   * @param {Point & { heading: number }} eye
   * @param {Outline} outline
   * @param {number} brightness
   */
  draw(context, camera, key, eye, outline, brightness) {
    const [centre, reach] = [camera.toScreen(eye), outline.size * camera.scale];
    if (
      centre.x < -reach ||
      centre.y < -reach ||
      centre.x > camera.width + reach ||
      centre.y > camera.height + reach
    )
      return;
    const glow = this.#glow(key, Math.floor(eye.x), Math.floor(eye.y), outline);
    if (!glow) return;
    const [heading, half] = [eye.heading, outline.angle / 2].map((degrees) => (degrees * Math.PI) / 180);
    context.save();
    context.beginPath();
    context.moveTo(centre.x, centre.y);
    context.arc(centre.x, centre.y, reach, heading - half, heading + half);
    context.clip();
    // A sensor that sees all round would otherwise wash out the picture.
    context.globalAlpha = outline.angle < 360 ? brightness : 0.15 * brightness;
    camera.cover(context, glow.image, glow);
    context.restore();
  }

  /**
   * @param {string} key
   * @param {number} x
   * @param {number} y
   * @param {Outline} outline
   */
  #glow(key, x, y, outline) {
    const known = this.#glows.get(key);
    if (known?.x === x && known.y === y) return known;
    if (performance.now() > this.#deadline) {
      this.isBehind = true;
      return known;
    }
    const [reach, { level }] = [Math.ceil(outline.size) + 1, this];
    const [left, top] = [Math.max(0, x - reach), Math.max(0, y - reach)];
    const box = {
      left,
      top,
      width: Math.min(level.width, x + reach + 1) - left,
      height: Math.min(level.height, y + reach + 1) - top,
    };
    const fill = (/** @type {Uint32Array} */ pixels) =>
      light(level, x, y, box, (cellX, cellY, visibility) => {
        const dimming = outline.fade > 0 ? 1 + ((cellX - x) ** 2 + (cellY - y) ** 2) / outline.fade ** 2 : 1;
        const distance = Math.hypot(cellX - x, cellY - y);
        const shown = outline.shape === "torch" ? 1 : level.conspicuity(cellX, cellY, distance);
        pixels[(cellY - top) * box.width + cellX - left] =
          this.shades[Math.floor((255 * visibility * Math.max(shown, FAINTEST)) / dimming)];
      });
    const glow = { ...box, x, y, image: paint(box.width, box.height, fill, known?.image) };
    this.#glows.set(key, glow);
    return glow;
  }
}

/**
 * Reports the visibility from `x`, `y` of the cells in `box`.
 * @param {Level} level
 * @param {number} x
 * @param {number} y
 * @param {Box} box
 * @param {(x: number, y: number, visibility: number) => void} report
 */
function light(level, x, y, { left, top, width, height }, report) {
  const [right, bottom] = [left + width - 1, top + height - 1];
  for (let row = top; row <= bottom; row++) {
    if (width * height <= EXACT_CELLS) {
      for (let column = left; column <= right; column++)
        report(column, row, visibility(level, x, y, column, row));
      continue;
    }
    const step = row === top || row === bottom ? 1 : Math.max(1, width - 1);
    for (let column = left; column <= right; column += step) visibility(level, x, y, column, row, report);
  }
  report(x, y, 1);
}
