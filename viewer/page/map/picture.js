// The state that the map's top layer draws, interpolated between two ticks.

/** @import { Frame, Guard, Point, Scene, Target } from "../types.js" */
/** @import { Chosen } from "../choices.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Level } from "./level.js" */

/**
 * @typedef {object} Picture
 * @property {CanvasRenderingContext2D} pen
 * @property {Camera} camera
 * @property {Level} level
 * @property {Scene} scene
 * @property {Frame} frame
 * @property {Chosen} chosen
 * @property {Bodies} bodies
 * @property {number} radius of a body, in pixels
 */

/** @typedef {Point & { heading: number }} Pose */
/** @typedef {{ guards: Pose[], targets: (Point | null)[] }} Bodies in the order of the frame's lists */

/**
 * Where the bodies are, `share` of the way from `start` to `frame`.
 * @param {Bodies | null} start
 * @param {Frame} frame
 * @param {number} share
 * @returns {Bodies}
 */
export function glide(start, frame, share) {
  const between = (/** @type {Point} */ from, /** @type {Point} */ to) => ({
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
  });
  const pose = (/** @type {Guard} */ { position, heading }, /** @type {number} */ index) => {
    const from = start?.guards[index] ?? { ...position, heading };
    const turn = ((((heading - from.heading) % 360) + 540) % 360) - 180;
    return { ...between(from, position), heading: from.heading + turn * share };
  };
  const place = (/** @type {Target} */ { position }, /** @type {number} */ index) =>
    position && between(start?.targets[index] ?? position, position);
  return { guards: frame.guards.map(pose), targets: frame.targets.map(place) };
}
