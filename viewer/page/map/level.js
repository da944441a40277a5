// The map: what each cell is made of, and how it is drawn.

/** @import { Door, Palette, Point, Scene } from "../types.js" */
/** @import { Camera } from "./camera.js" */
import { blend, css, paint, pixel } from "./colour.js";

const BLOCKED = 0x80;
const WALL = BLOCKED | 100;
/** The transparency of a cell, from 0 to 1, indexed by its terrain byte. */
export const TRANSPARENCY = Float64Array.from({ length: 256 }, (_, byte) => 1 - (byte & ~BLOCKED) / 100);
/** Foliage and wall edges are drawn from this many pixels per cell. */
const DETAIL_SCALE = 7;

/** @param {string} base64 */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export class Level {
  /**
   * @param {Scene} scene
   * @param {Palette} palette
   */
  constructor({ grid }, palette) {
    this.width = grid.width;
    this.height = grid.height;
    this.palette = palette;
    /** The terrain bytes with every door open. */
    this.plan = decode(grid.cells);
    this.cells = this.plan.slice();
    /** Which doors are closed in `cells`. Data derived from `cells` is valid for one revision only. */
    this.revision = "";
    const inPlay = this.#playArea(grid.play_area);
    this.cellsInPlay = inPlay.reduce((count, cell) => count + cell, 0);
    this.ground = this.#image((isBlocked, occlusion) =>
      pixel(
        isBlocked
          ? blend(palette.water, palette.wall, occlusion)
          : blend(palette.floor, palette.foliage, occlusion),
        1,
      ),
    );
    /** An image that is opaque wherever an intruder cannot be. */
    this.outOfPlay = paint(this.width, this.height, (pixels) => {
      const opaque = pixel(palette.wall, 1);
      for (let index = 0; index < pixels.length; index++) pixels[index] = inPlay[index] ? 0 : opaque;
    });
  }

  /**
   * 1 for each cell that a flood fill from `seeds` reaches. With no seeds, every walkable cell is in play.
   * @param {{ x: number, y: number }[]} seeds
   */
  #playArea(seeds) {
    if (seeds.length === 0) return this.plan.map((cell) => (cell & BLOCKED ? 0 : 1));
    const reached = new Uint8Array(this.plan.length);
    const open = seeds.map(({ x, y }) => Math.floor(y) * this.width + Math.floor(x));
    for (let index = open.pop(); index !== undefined; index = open.pop()) {
      if (reached[index] !== 0 || this.plan[index] & BLOCKED) continue;
      reached[index] = 1;
      open.push(index - this.width, index + this.width);
      if (index % this.width > 0) open.push(index - 1);
      if (index % this.width < this.width - 1) open.push(index + 1);
    }
    return reached;
  }

  /** @param {Door[]} doors */
  swing(doors) {
    const closed = doors.filter((door) => !door.open);
    const revision = closed.map((door) => door.name).join("\n");
    if (revision === this.revision) return;
    this.revision = revision;
    this.cells.set(this.plan);
    for (const { x, y, width, height } of closed) {
      for (let row = y; row < Math.min(y + height, this.height); row++)
        this.cells.fill(WALL, row * this.width + x, row * this.width + x + width);
    }
  }

  /** @param {number} index a guard's place in the roster */
  guardColour(index) {
    return this.palette.guards[Math.max(0, index) % this.palette.guards.length];
  }

  /**
   * The share of sight that passes through a cell.
   * @param {number} x
   * @param {number} y
   */
  transparency(x, y) {
    if (x < 0 || y < 0 || x >= this.width || y >= this.height) return 0;
    return TRANSPARENCY[this.cells[y * this.width + x]];
  }

  /** @param {Point} point */
  transparencyAt({ x, y }) {
    return this.transparency(Math.floor(x), Math.floor(y));
  }

  /**
   * Draws the terrain that goes above the heat map. Foliage is dotted, so that colour is not its only cue.
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   */
  drawDetail(context, camera) {
    if (camera.scale < DETAIL_SCALE) return;
    const [leaves, edges, { scale }] = [new Path2D(), new Path2D(), camera];
    const [first, last] = [camera.toMap({ x: 0, y: 0 }), camera.toMap({ x: camera.width, y: camera.height })];
    for (let y = Math.max(0, Math.floor(first.y)); y < Math.min(this.height, last.y); y++) {
      for (let x = Math.max(0, Math.floor(first.x)); x < Math.min(this.width, last.x); x++) {
        const [corner, clear] = [camera.toScreen({ x, y }), this.transparency(x, y)];
        if (clear === 0 && this.transparency(x, y - 1) > 0) edges.rect(corner.x, corner.y, scale, 1.5);
        if (clear === 0 || clear === 1) continue;
        const radius = scale * (0.04 + 0.15 * (1 - clear));
        for (const along of [0.25 * scale, 0.75 * scale]) {
          leaves.moveTo(corner.x + along + radius, corner.y + along);
          leaves.arc(corner.x + along, corner.y + along, radius, 0, 2 * Math.PI);
        }
      }
    }
    context.fillStyle = "rgb(84 176 120 / 70%)";
    context.fill(leaves);
    context.fillStyle = css(this.palette.light, 0.25);
    context.fill(edges);
  }

  /** @param {(isBlocked: boolean, occlusion: number) => number} shader */
  #image(shader) {
    const byByte = Uint32Array.from({ length: 256 }, (_, byte) =>
      shader(byte >= BLOCKED, 1 - TRANSPARENCY[byte]),
    );
    return paint(this.width, this.height, (pixels) => {
      for (let index = 0; index < pixels.length; index++) pixels[index] = byByte[this.cells[index]];
    });
  }
}
