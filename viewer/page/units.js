// Lengths, places and times as the scenario would write them: in cells and ticks, or in metres and seconds.

/** @import { Point, Scene } from "./types.js" */

const DEFAULT_TICK_SECONDS = 0.1;

/**
 * @param {Scene} scene
 * @param {number} cells
 */
export function lengthText({ shows_units, survey }, cells) {
  return shows_units ? `${Math.round(cells * (survey?.resolution ?? 1))} m` : `${Math.round(cells)} cells`;
}

/**
 * Metres are in the map's own frame, so that they can be pasted into the scenario.
 * @param {Scene} scene
 * @param {Point} point
 */
export function placeText({ shows_units, survey, grid }, point) {
  if (!shows_units) return `${point.x.toFixed(1)}, ${point.y.toFixed(1)}`;
  let { x, y } = point;
  if (survey) {
    const across = point.x * survey.resolution;
    const up = (grid.height - point.y) * survey.resolution;
    x = survey.x + across * Math.cos(survey.yaw) - up * Math.sin(survey.yaw);
    y = survey.y + across * Math.sin(survey.yaw) + up * Math.cos(survey.yaw);
  }
  return `${x.toFixed(1)} m, ${y.toFixed(1)} m`;
}

/**
 * @param {Scene} scene
 * @param {number} ticks
 */
export function durationText({ shows_units, grid }, ticks) {
  if (!shows_units) return `${ticks} ticks`;
  return `${Number((ticks * (grid.scale?.tick_seconds ?? DEFAULT_TICK_SECONDS)).toFixed(3))} s`;
}
