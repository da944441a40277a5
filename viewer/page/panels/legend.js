// The key to the map, drawn with the map's own marks.

/** @import { Rgb } from "../types.js" */
/** @import { Level } from "../map/level.js" */
import { find, make, pen as penOf } from "../dom.js";
import { heatColour, heatOpacity } from "../map/belief.js";
import { METER_COLOURS } from "../map/bodies.js";
import { css } from "../map/colour.js";
import { drawFixture } from "../map/fixtures.js";
import { drawGoal, GOLD } from "../map/plans.js";
import { cross, dot, gauge, gem, line, ring, square, walker } from "../map/symbols.js";

const [WIDTH, HEIGHT] = [26, 16];
const MIDDLE = { x: WIDTH / 2, y: HEIGHT / 2 };
const ACROSS = [
  { x: 1, y: MIDDLE.y },
  { x: WIDTH - 5, y: MIDDLE.y },
];

/** @param {Level} level */
export function showLegend(level) {
  const [{ palette }, guard] = [level, css(level.guardColour(1))];
  /** @type {(shade: (share: number) => string) => (pen: CanvasRenderingContext2D) => void} */
  const swatch = (shade) => (pen) => {
    for (let x = 0; x < WIDTH - 3; x++) {
      pen.fillStyle = shade((x + 1) / (WIDTH - 3));
      pen.fillRect(x, 3, 1, HEIGHT - 6);
    }
  };
  const plain = (/** @type {Rgb} */ colour) => swatch(() => css(colour));
  /** @type {Record<string, (pen: CanvasRenderingContext2D) => void>} */
  const entries = {
    guard: (pen) => walker(pen, MIDDLE, 5, guard, 0),
    device: (pen) => square(pen, MIDDLE, 5, guard),
    "down or out": (pen) => cross(pen, MIDDLE, 4, guard),
    awareness: (pen) => gauge(pen, MIDDLE, 5.5, METER_COLOURS.glimpsed, 0.7),
    "radio call": (pen) => gauge(pen, MIDDLE, 5.5, METER_COLOURS.call, 0.7),
    intruder: (pen) => gem(pen, MIDDLE, 7, css(palette.intruder)),
    objective: (pen) => gem(pen, MIDDLE, 7, GOLD, 5),
    item: (pen) => dot(pen, MIDDLE, 3, css(palette.light)),
    exit: (pen) => ring(pen, MIDDLE, 6, GOLD, 2, [4, 3]),
    "belief, faint to sure": swatch((heat) => css(heatColour(level, heat), heatOpacity(heat))),
    sight: swatch((share) => css(palette.sight, 0.4 * share)),
    wall: plain(palette.wall),
    door: plain(palette.door),
    ...fixtureEntries(level),
    foliage: plain(palette.foliage),
    "water, glass": plain(palette.water),
    route: (pen) => line(pen, ACROSS, guard, 1.25, [6, 5]),
    goal: (pen) => [
      line(pen, [ACROSS[0], MIDDLE], guard, 1.5, [1.5, 3]),
      drawGoal(pen, { ...MIDDLE, x: WIDTH - 7 }, guard),
    ],
    earshot: (pen) => ring(pen, MIDDLE, 6.5, guard, 1, [2, 3]),
    message: (pen) => [line(pen, ACROSS, guard, 1.25), dot(pen, ACROSS[1], 2.5, guard)],
    transfer: (pen) => [line(pen, ACROSS, guard, 3), square(pen, ACROSS[1], 4, css(palette.light))],
  };
  const items = Object.entries(entries).map(([name, draw]) => {
    const canvas = Object.assign(make("canvas"), { width: 2 * WIDTH, height: 2 * HEIGHT });
    penOf(canvas).scale(2, 2);
    draw(penOf(canvas));
    return make("li", "", canvas, name);
  });
  const signs = ["? suspicious", "?? searching", "! chasing"].map((sign) => make("li", "", sign));
  find("legend").replaceChildren(...items, ...signs);
}

/**
 * An entry for each kind of fixture that the level has, besides plain doors.
 * @param {Level} level
 */
function fixtureEntries({ fixtures, palette }) {
  const area = { x: 6, y: 2, width: 12, height: 12 };
  /** @type {Record<string, (pen: CanvasRenderingContext2D) => void>} */
  const entries = {};
  for (const fixture of fixtures) {
    const name = fixture.key ? "locked door" : fixture.kind;
    if (!["door", "remote-door", "loot"].includes(name))
      entries[name] = (pen) => drawFixture(pen, area, fixture, name === "lamp", palette);
  }
  if (fixtures.length > 0)
    entries["guard is mistaken"] = (pen) => ring(pen, MIDDLE, 6, css(palette.lock), 2, [3, 3]);
  return entries;
}
