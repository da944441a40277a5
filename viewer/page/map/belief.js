// Draws beliefs, as particles or as a heat map (a kernel density estimate).

/** @import { Belief, Guard } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Level } from "./level.js" */
/** @typedef {{ points: Float32Array, guard: number }} Cloud x and y by turns, and its holder's place in the roster */
import { blend, css, paint, pixel } from "./colour.js";
import { decode } from "./level.js";

/** The brightest colour stands for at least this many times the uniform density, so a uniform belief is dim. */
const LEAST_PEAK = 4;
/** The most particles drawn as dots. More would cost time and show nothing new. */
const MAX_DOTS = 12000;

/** @type {WeakMap<Belief, Float32Array>} */
const unpacked = new WeakMap();
/** @type {WeakMap<Level, Uint32Array>} */
const ramps = new WeakMap();
const heatImage = document.createElement("canvas");

/**
 * Jitters each particle within its lattice square, so that equal particles do not hide one another.
 * @param {Belief} belief
 */
function unpack(belief) {
  const bytes = decode(belief.gaps);
  const points = new Float32Array(2 * bytes.length);
  let [count, number, shift] = [0, 0, 0];
  for (const byte of bytes) {
    number += (byte & 0x7f) << shift;
    shift = byte & 0x80 ? shift + 7 : 0;
    if (shift > 0) continue;
    const row = Math.floor(number / belief.columns);
    points[2 * count] = (number - row * belief.columns + ((count * 773) & 1023) / 1025) / belief.per_cell;
    points[2 * count + 1] = (row + ((count * 583) & 1023) / 1025) / belief.per_cell;
    count++;
  }
  const whole = points.subarray(0, 2 * count);
  unpacked.set(belief, whole);
  return whole;
}

/**
 * @param {Guard[]} guards
 * @param {string | null} name one guard's, or everybody's
 * @param {number | null} target one target's, or every target's
 * @returns {Cloud[]}
 */
export function cloudsOf(guards, name, target) {
  return guards.flatMap((guard, index) =>
    (name === null || guard.name === name ? (guard.report?.beliefs ?? []) : [])
      .filter((belief) => target === null || belief.target === target)
      .map((belief) => ({ points: unpacked.get(belief) ?? unpack(belief), guard: index })),
  );
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Level} level
 * @param {Cloud[]} clouds
 */
export function drawParticles(context, camera, level, clouds) {
  const stride = 2 * Math.ceil(clouds.reduce((sum, cloud) => sum + cloud.points.length / 2, 1) / MAX_DOTS);
  const [size, corner] = [Math.min(Math.max(camera.scale / 6, 1.3), 4), camera.toScreen({ x: 0, y: 0 })];
  for (const { points, guard } of clouds) {
    context.fillStyle = css(level.guardColour(guard), clouds.length > 2 ? 0.6 : 0.9);
    for (let index = 0; index < points.length; index += stride) {
      const [x, y] = [corner.x + points[index] * camera.scale, corner.y + points[index + 1] * camera.scale];
      context.fillRect(x - size / 2, y - size / 2, size, size);
    }
  }
}

/**
 * The canvas must be clear, since the last step erases everything outside the play area.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Level} level
 * @param {Cloud[]} clouds
 * @param {number} detail the most lattice points along the map's longer side
 */
export function drawHeat(context, camera, level, clouds, detail) {
  if (clouds.length === 0) return;
  // A wide blur needs no fine lattice.
  const blur = bandwidth(clouds);
  const perCell = Math.min(detail / Math.max(level.width, level.height), 4, 3 / blur);
  const [columns, rows] = [Math.ceil(level.width * perCell), Math.ceil(level.height * perCell)];
  let density = new Float32Array(columns * rows);
  for (const { points } of clouds) {
    const share = (perCell * perCell) / (clouds.length * (points.length / 2));
    for (let index = 0; index < points.length; index += 2) {
      density[Math.floor(points[index + 1] * perCell) * columns + Math.floor(points[index] * perCell)] +=
        share;
    }
  }
  // Three box blurs of radius r are nearly a Gaussian with a deviation of r.
  const radius = Math.max(1, Math.round(blur * perCell));
  for (let pass = 0; pass < 3; pass++)
    density = blurAndTranspose(blurAndTranspose(density, columns, radius), rows, radius);
  const peak = density.reduce((most, value) => Math.max(most, value), LEAST_PEAK / level.cellsInPlay);
  const ramp = rampOf(level);
  const fill = (/** @type {Uint32Array} */ pixels) => {
    for (let index = 0; index < pixels.length; index++)
      pixels[index] = ramp[Math.floor(255 * Math.sqrt(density[index] / peak))];
  };
  camera.cover(
    context,
    paint(columns, rows, fill, heatImage),
    { width: columns / perCell, height: rows / perCell },
    true,
  );
  context.globalCompositeOperation = "destination-out";
  camera.cover(context, level.outOfPlay, level);
  context.globalCompositeOperation = "source-over";
}

/**
 * The colour of heat, from 0 to 1.
 * @param {Level} level
 * @param {number} heat
 */
export function heatColour({ palette }, heat) {
  const along = heat * heat * (palette.heat.length - 1);
  const step = Math.min(Math.floor(along), palette.heat.length - 2);
  return blend(palette.heat[step], palette.heat[step + 1], along - step);
}

/** @param {number} heat */
export const heatOpacity = (heat) => 0.9 * heat * (0.5 + 0.5 * heat);

/** @param {Level} level */
function rampOf(level) {
  const shade = (/** @type {number} */ heat) => pixel(heatColour(level, heat), heatOpacity(heat));
  const ramp = ramps.get(level) ?? Uint32Array.from({ length: 256 }, (_, index) => shade(index / 255));
  ramps.set(level, ramp);
  return ramp;
}

/**
 * The kernel bandwidth in cells. It grows with the clouds' standard deviation, so that a tight belief stays sharp and a
 * wide one is not speckled.
 * @param {Cloud[]} clouds
 */
function bandwidth(clouds) {
  let [count, sumX, sumY, squares] = [0, 0, 0, 0];
  for (const { points } of clouds) {
    for (let index = 0; index < points.length; index += 2, count++) {
      sumX += points[index];
      sumY += points[index + 1];
      squares += points[index] ** 2 + points[index + 1] ** 2;
    }
  }
  const spread = Math.sqrt(squares / count - (sumX / count) ** 2 - (sumY / count) ** 2) || 0;
  return Math.max(spread / 14, Math.min(spread / 5, 1), 0.4);
}

/**
 * @param {Float32Array} values
 * @param {number} columns
 * @param {number} radius
 */
function blurAndTranspose(values, columns, radius) {
  const [rows, blurred, sums] = [
    values.length / columns,
    new Float32Array(values.length),
    new Float64Array(columns + 1),
  ];
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) sums[x + 1] = sums[x] + values[y * columns + x];
    for (let x = 0; x < columns; x++) {
      const from = Math.max(0, x - radius);
      const to = Math.min(columns, x + radius + 1);
      blurred[x * rows + y] = (sums[to] - sums[from]) / (to - from);
    }
  }
  return blurred;
}
