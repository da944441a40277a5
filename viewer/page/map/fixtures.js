// The marks of doors, lamps, lockers and vents.

/** @import { Fixture, Palette } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Level } from "./level.js" */
/** @typedef {{ x: number, y: number, width: number, height: number }} Rectangle in pixels */
import { blend, css } from "./colour.js";
import { dot, ring } from "./symbols.js";

/**
 * Draws the fixtures that the level is showing. One that a guard is wrong about has a dashed ring.
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Level} level
 */
export function drawFixtures(pen, camera, level) {
  for (const fixture of level.fixtures.filter((one) => level.isKnown(one))) {
    const [width, height] = [fixture.width * camera.scale, fixture.height * camera.scale];
    const area = { ...camera.toScreen(fixture), width, height };
    drawFixture(pen, area, fixture, level.isOn(fixture), level.palette);
    if (level.isMistaken(fixture))
      ring(pen, middle(area), 0.5 * Math.max(width, height) + 5, css(level.palette.lock), 2, [3, 3]);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Rectangle} area
 * @param {Pick<Fixture, "kind" | "key">} fixture
 * @param {boolean} isOn
 * @param {Palette} palette
 */
export function drawFixture(pen, area, { kind, key }, isOn, palette) {
  const { x, y, width, height } = area;
  const side = Math.min(width, height);
  const mark = Math.max(2, 0.22 * side);
  const fill = (/** @type {string} */ colour) => {
    pen.fillStyle = colour;
    pen.fillRect(x, y, width, height);
  };
  if (kind === "door" || kind === "remote-door") {
    fill(css(palette.door, isOn ? 0.25 : 1));
    if (key) dot(pen, middle(area), mark, css(palette.lock));
  } else if (kind === "locker") {
    fill(css(palette.locker, isOn ? 0.3 : 1));
    pen.fillStyle = css(palette.background);
    pen.fillRect(x + width / 2 - 0.75, y + 0.15 * height, 1.5, 0.7 * height);
  } else if (kind === "vent") {
    fill(css(palette.vent));
    pen.fillStyle = css(blend(palette.wall, palette.light, 0.3));
    for (let along = 0.25 * side; along < Math.max(width, height); along += 0.5 * side) {
      if (width >= height) pen.fillRect(x + along - 0.75, y + 0.15 * height, 1.5, 0.7 * height);
      else pen.fillRect(x + 0.15 * width, y + along - 0.75, 0.7 * width, 1.5);
    }
  } else if (kind === "lamp" && isOn) {
    ring(pen, middle(area), 1.6 * mark, css(palette.sight, 0.35), 1.2 * mark);
    dot(pen, middle(area), mark, css(palette.light));
  } else if (kind === "lamp") {
    ring(pen, middle(area), mark, css(palette.wall), 1.5);
  }
}

/** @param {Rectangle} area */
const middle = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
