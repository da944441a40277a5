// The map: what each cell is made of, and how it is drawn.

/** @import { Fixture, Frame, Palette, Point, Scene } from "../types.js" */
/** @import { Camera } from "./camera.js" */
import { blend, css, paint, pixel } from "./colour.js";
import { lightField } from "./light.js";
import { BLOCKED, TRANSPARENCY } from "./visibility.js";

const WALL = BLOCKED | 100;
/** The terrain of a closed door that opens by hand, of a locker and of a vent. */
const ENCLOSED = 100;
/** Darkness hides nobody within the first of these distances, in metres, and hides fully beyond the second. */
const [FELT_WITHIN, HIDDEN_BEYOND] = [1, 3];
/** The side of a block of seen cells, and the bytes that describe one. */
const [BLOCK_SIDE, BLOCK_BYTES] = [8, 12];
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
  constructor({ grid, map_unknown }, palette) {
    this.width = grid.width;
    this.height = grid.height;
    this.palette = palette;
    this.isUnknown = map_unknown;
    this.cellMetres = grid.scale?.cell_metres ?? 1;
    this.lighting = grid.lighting;
    /** @type {Fixture[]} */
    this.fixtures = grid.fixtures;
    /** The terrain bytes without the fixtures. */
    this.plan = decode(grid.cells);
    for (const fixture of this.fixtures) this.#cover(this.plan, fixture, 0);
    this.cells = this.plan.slice();
    /** The light in each cell, unless all are fully lit. @type {Float32Array | null} */
    this.light = null;
    /** 1 for each cell that the chosen guard has seen, if it has no floor plan. @type {Uint8Array | null} */
    this.seen = null;
    /** The fixtures that are shown out of their usual state. @type {Set<string>} */
    this.unusual = new Set();
    /** Those that truly are. @type {Set<string>} */
    this.trulyUnusual = new Set();
    /** Data derived from `cells` and `light` is valid for one revision only. @type {string | null} */
    this.revision = null;
    /** The same for `ground`. */
    this.look = "";
    this.inPlay = this.#playArea(grid.play_area);
    this.cellsInPlay = this.inPlay.reduce((count, cell) => count + cell, 0);
    this.ground = this.#paintGround();
    /** An image that is opaque wherever an intruder cannot be. */
    this.outOfPlay = this.#paintOutOfPlay();
  }

  /** For all that a guard knows, an intruder can be on any ground that it has not seen. */
  #paintOutOfPlay() {
    return paint(this.width, this.height, (pixels) => {
      const opaque = pixel(this.palette.wall, 1);
      for (let index = 0; index < pixels.length; index++)
        pixels[index] = this.inPlay[index] || this.seen?.[index] === 0 ? 0 : opaque;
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

  /**
   * Takes on the state of the map in `frame`, or else what `guard` takes it to be.
   * @param {Frame} frame
   * @param {string | null} guard
   */
  show(frame, guard) {
    const idea = frame.guards.find(({ name }) => name === guard)?.report;
    const closed = frame.doors.filter((door) => !door.open).map((door) => door.name);
    // A recording from before there were fixtures has its doors in its frames alone.
    const isOld = frame.doors.length > 0 && this.fixtures.every((fixture) => "open" in fixture);
    const asFixture = { kind: "remote-door", usually_on: true, key: "", radius: 0, brightness: 0 };
    if (isOld) this.fixtures = frame.doors.map((door) => ({ ...door, ...asFixture }));
    this.trulyUnusual = new Set(isOld ? closed : frame.unusual);
    this.unusual = idea && !isOld ? new Set(idea.unusual) : this.trulyUnusual;
    const revision = [...this.unusual].join("\n");
    if (revision !== this.revision) this.#furnish();
    this.revision = revision;
    const seen = this.isUnknown && idea ? (idea.seen ?? "") : null;
    const look = `${this.lighting ? revision : ""}\n${seen}`;
    if (look === this.look) return;
    this.look = look;
    this.seen = seen === null ? null : this.#unpackSeen(decode(seen));
    if (this.isUnknown) this.outOfPlay = this.#paintOutOfPlay();
    this.ground = this.#paintGround();
  }

  /** @param {Fixture} fixture */
  isOn({ name, usually_on }) {
    return usually_on !== this.unusual.has(name);
  }

  /** @param {Fixture} fixture */
  isMistaken({ name }) {
    return this.unusual.has(name) !== this.trulyUnusual.has(name);
  }

  /** @param {Fixture} fixture */
  isKnown({ x, y, width, height }) {
    const corners = [y * this.width + x, (y + height - 1) * this.width + x + width - 1];
    return corners.some((index) => this.seen?.[index] !== 0);
  }

  /**
   * The door, locker or vent at a place.
   * @param {Point} place
   */
  fixtureAt({ x, y }) {
    const covers = (/** @type {Fixture} */ one) =>
      x >= one.x && y >= one.y && x < one.x + one.width && y < one.y + one.height;
    return this.fixtures.find((fixture) => isTerrain(fixture) && covers(fixture));
  }

  /**
   * How well the light lets an eye make out a body in a cell, as `Grid::conspicuity` computes it.
   * @param {number} x
   * @param {number} y
   * @param {number} distance in cells
   */
  conspicuity(x, y, distance) {
    const light = this.light?.[y * this.width + x] ?? 1;
    const nearness = (HIDDEN_BEYOND - distance * this.cellMetres) / (HIDDEN_BEYOND - FELT_WITHIN);
    return light + (1 - light) * Math.min(Math.max(nearness, 0), 1);
  }

  #furnish() {
    this.cells.set(this.plan);
    for (const fixture of this.fixtures.filter((one) => !this.isOn(one)))
      this.#cover(this.cells, fixture, fixture.kind === "remote-door" ? WALL : ENCLOSED);
    const lamps = this.fixtures.filter((fixture) => fixture.kind === "lamp" && this.isOn(fixture));
    this.light = this.lighting && lightField(this, this.lighting, lamps);
  }

  /**
   * @param {Uint8Array} cells
   * @param {Fixture} fixture
   * @param {number} terrain
   */
  #cover(cells, fixture, terrain) {
    const { x, y, width, height } = fixture;
    for (let row = y; isTerrain(fixture) && row < Math.min(y + height, this.height); row++)
      cells.fill(terrain, row * this.width + x, row * this.width + x + width);
  }

  /** @param {Uint8Array} bytes a report's `seen` */
  #unpackSeen(bytes) {
    const seen = new Uint8Array(this.plan.length);
    for (let start = 0; start + BLOCK_BYTES <= bytes.length; start += BLOCK_BYTES) {
      const [x, y] = [0, 2].map((offset) => bytes[start + offset] + 256 * bytes[start + offset + 1]);
      for (let row = 0; row < BLOCK_SIDE; row++) {
        for (let column = 0; column < BLOCK_SIDE; column++)
          if ((bytes[start + 4 + row] >> column) & 1) seen[(y + row) * this.width + x + column] = 1;
      }
    }
    return seen;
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
        const [corner, clear] = [camera.toScreen({ x, y }), TRANSPARENCY[this.plan[y * this.width + x]]];
        if (this.seen?.[y * this.width + x] === 0) continue;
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

  #paintGround() {
    const { palette, plan, light, seen } = this;
    const colourOf = (/** @type {number} */ byte, /** @type {number} */ level) => {
      const [clear, opaque] =
        byte >= BLOCKED ? [palette.water, palette.wall] : [palette.floor, palette.foliage];
      const bare = blend(clear, opaque, 1 - TRANSPARENCY[byte]);
      return pixel(blend(bare, palette.lamplight, byte === WALL ? 0 : 0.7 * level), 1);
    };
    /** By terrain byte and light in percent. @type {number[]} */
    const colours = [];
    const unseen = pixel(palette.unseen, 1);
    return paint(this.width, this.height, (pixels) => {
      for (let index = 0; index < pixels.length; index++) {
        const percent = light ? Math.round(100 * light[index]) : 0;
        const key = 256 * percent + plan[index];
        colours[key] ??= colourOf(plan[index], percent / 100);
        pixels[index] = seen?.[index] === 0 ? unseen : colours[key];
      }
    });
  }
}

/** @param {Fixture} fixture */
const isTerrain = ({ kind }) => kind !== "lamp" && kind !== "loot";
