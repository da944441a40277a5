// The marks on the map, in pixels. The legend draws the same ones.

/** @import { Point } from "../types.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

const INK = "#0b0e14";

/**
 * @param {Pen} pen
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} [width]
 * @param {number[]} [dashes]
 */
export function line(pen, points, colour, width = 1.5, dashes = []) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  stroke(pen, colour, width, dashes);
}

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 * @param {number} [width]
 * @param {number[]} [dashes]
 */
export function ring(pen, { x, y }, radius, colour, width = 1.5, dashes = []) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  stroke(pen, colour, width, dashes);
}

/**
 * Draws a ring that fills clockwise from the top.
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 * @param {number} share from 0 to 1
 */
export function gauge(pen, centre, radius, colour, share) {
  ring(pen, centre, radius, `${INK}b0`, 5);
  pen.beginPath();
  pen.arc(centre.x, centre.y, radius, -Math.PI / 2, 2 * Math.PI * (share - 0.25));
  stroke(pen, colour, 3);
}

/**
 * Strokes the pen's path.
 * @param {Pen} pen
 * @param {string} colour
 * @param {number} width
 * @param {number[]} [dashes]
 */
export function stroke(pen, colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.lineJoin = "round";
  pen.setLineDash(dashes);
  pen.stroke();
}

/**
 * Fills the pen's path, with a dark outline that makes it visible on any background.
 * @param {Pen} pen
 * @param {string} colour
 */
function badge(pen, colour) {
  pen.closePath();
  stroke(pen, INK, 3);
  pen.fillStyle = colour;
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 */
export function dot(pen, { x, y }, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  badge(pen, colour);
}

/**
 * Draws a teardrop that points along `heading`, in degrees.
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 * @param {number} heading
 */
export function walker(pen, { x, y }, radius, colour, heading) {
  const ahead = (heading * Math.PI) / 180;
  pen.beginPath();
  pen.arc(x, y, radius, ahead + 0.9, ahead - 0.9);
  pen.lineTo(x + 1.6 * radius * Math.cos(ahead), y + 1.6 * radius * Math.sin(ahead));
  badge(pen, colour);
}

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 */
export function square(pen, { x, y }, radius, colour) {
  pen.beginPath();
  pen.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius / 3);
  badge(pen, colour);
}

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 * @param {number} [points] a diamond has none, and a star five
 */
export function gem(pen, { x, y }, radius, colour, points = 0) {
  const corners = points ? 2 * points : 4;
  pen.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const [turn, reach] = [(2 * Math.PI * corner) / corners, points && corner % 2 ? 0.45 * radius : radius];
    pen.lineTo(x + reach * Math.sin(turn), y - reach * Math.cos(turn));
  }
  badge(pen, colour);
}

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 */
export function cross(pen, { x, y }, radius, colour) {
  for (const [ink, width] of /** @type {const} */ ([
    [INK, 6],
    [colour, 3],
  ])) {
    for (const rise of [radius, -radius])
      line(
        pen,
        [
          { x: x - radius, y: y - rise },
          { x: x + radius, y: y + rise },
        ],
        ink,
        width,
      );
  }
}

/** Text labels on the map. Each is placed near its anchor where it covers no other label, or is left out. */
export class Labels {
  /** @type {{ x: number, y: number, width: number, height: number }[]} */
  #taken = [];

  /**
   * @param {Pen} pen
   * @param {{ width: number, height: number }} bounds
   * @param {number} size of the letters, in pixels
   */
  constructor(pen, bounds, size) {
    this.pen = pen;
    this.bounds = bounds;
    this.height = size + 5;
    pen.font = `600 ${size}px system-ui, sans-serif`;
    pen.textBaseline = "middle";
  }

  /**
   * @param {Point} centre
   * @param {number} radius
   */
  keepClear({ x, y }, radius) {
    this.#taken.push({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });
  }

  /**
   * @param {Point} anchor
   * @param {number} clearance
   * @param {string} text
   * @param {string} colour
   * @param {boolean} [isSpeech] dark on `colour`, and above by choice
   */
  add({ x, y }, clearance, text, colour, isSpeech = false) {
    const { pen, height, bounds } = this;
    if (x < 0 || y < 0 || x > bounds.width || y > bounds.height) return;
    const width = pen.measureText(text).width + 8;
    const centred = Math.max(0, Math.min(x - width / 2, bounds.width - width));
    const upright = [
      { x: centred, y: y + clearance },
      { x: centred, y: y - clearance - height },
    ];
    const beside = [
      { x: x + clearance, y: y - height / 2 },
      { x: x - clearance - width, y: y - height / 2 },
    ];
    const boxes = [...(isSpeech ? upright.reverse() : upright), ...beside].map((corner) => ({
      ...corner,
      width,
      height,
    }));
    const box = boxes.find((box) => this.#isFree(box));
    if (!box) return;
    this.#taken.push(box);
    pen.beginPath();
    pen.roundRect(box.x, box.y, width, height, isSpeech ? height / 2 : 4);
    pen.fillStyle = isSpeech ? colour : `${INK}c0`;
    pen.fill();
    pen.fillStyle = isSpeech ? INK : colour;
    pen.fillText(text, box.x + 4, box.y + height / 2 + 0.5);
  }

  /** @param {{ x: number, y: number, width: number, height: number }} box */
  #isFree({ x, y, width, height }) {
    const isInside = x >= 0 && y >= 0 && x + width <= this.bounds.width && y + height <= this.bounds.height;
    return (
      isInside &&
      this.#taken.every(
        (other) =>
          x >= other.x + other.width ||
          other.x >= x + width ||
          y >= other.y + other.height ||
          other.y >= y + height,
      )
    );
  }
}
