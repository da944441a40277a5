// Guards and targets, with their names.

/** @import { Guard, Point } from "../types.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Labels } from "./symbols.js" */
import { css } from "./colour.js";
import { GOLD } from "./plans.js";
import { cross, gauge, gem, ring, square, walker } from "./symbols.js";

/** In a larger squad, names wait until the map is zoomed in to this many pixels a cell. */
const CROWD = { guards: 16, scale: 6 };

/** @type {Record<string, string>} */
const SIGNS = { suspicious: " ?", searching: " ??", chasing: " !" };

/** The level of an awareness meter from which the guard has glimpsed something. */
export const GLIMPSE = 0.3;
export const METER_COLOURS = { unnoticed: "#f2f4f8", glimpsed: "#ffc233", seen: "#ff5252", call: "#5cc8ff" };

/**
 * @param {Picture} picture
 * @param {Labels} labels
 */
export function drawBodies({ pen, camera, level, frame, chosen, bodies, radius }, labels) {
  const victims = frame.targets.map((target) => target.player?.victim);
  frame.guards.forEach((guard, index) => {
    const [centre, colour] = [camera.toScreen(bodies.guards[index]), css(level.guardColour(index))];
    if (!guard.up || guard.knocked_out) cross(pen, centre, 0.8 * radius, colour);
    else if (guard.device) square(pen, centre, 0.9 * radius, colour);
    else walker(pen, centre, radius, colour, bodies.guards[index].heading);
    drawMeters(pen, centre, radius, guard);
    if (guard.name === chosen.guard || victims.includes(guard.name))
      ring(pen, centre, 1.5 * radius, css(level.palette.light));
    labels.keepClear(centre, radius);
  });
  frame.targets.forEach(({ player, loot }, index) => {
    const place = bodies.targets[index];
    if (!place || !(chosen.showsTruth || player)) return;
    const centre = camera.toScreen(place);
    if (player?.running) ring(pen, centre, 2.6 * radius, css(level.palette.intruder, 0.5), 1.5, [2, 4]);
    gem(pen, centre, 1.35 * radius, css(level.palette.intruder));
    if (loot === 1) gem(pen, centre, 0.7 * radius, GOLD, 5);
    labels.keepClear(centre, radius);
  });
}

/**
 * Draws a guard's awareness meter, and outside that the progress of its radio call.
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {Guard} guard
 */
function drawMeters(pen, centre, radius, { up, knocked_out, report }) {
  if (!up || knocked_out || !report) return;
  const { awareness, call } = report;
  const { unnoticed, glimpsed, seen } = METER_COLOURS;
  const colour = awareness >= 1 ? seen : awareness >= GLIMPSE ? glimpsed : unnoticed;
  if (awareness > 0) gauge(pen, centre, 1.5 * radius + 4, colour, awareness);
  if (call !== null) gauge(pen, centre, 1.5 * radius + 9, METER_COLOURS.call, call);
}

/**
 * Names are placed in order of importance, since a name that finds no room is left out.
 * @param {Picture} picture
 * @param {Labels} labels
 */
export function drawNames({ camera, level, scene, frame, chosen, bodies, radius }, labels) {
  const clearance = 1.5 * radius + 2;
  frame.targets.forEach(({ player, captor }, index) => {
    const [place, name] = [bodies.targets[index], player ? "you" : scene.targets[index]?.name];
    if (!place || !(chosen.showsTruth || player)) return;
    labels.add(
      camera.toScreen(place),
      clearance,
      captor ? `${name}, caught` : name,
      css(level.palette.intruder),
    );
  });
  const isCrowded = frame.guards.length > CROWD.guards && camera.scale < CROWD.scale;
  const isChosen = (/** @type {number} */ index) => frame.guards[index].name === chosen.guard;
  const order = [...frame.guards.keys()].sort(
    (one, other) => Number(isChosen(other)) - Number(isChosen(one)),
  );
  for (const index of order.filter((index) => !isCrowded || isChosen(index))) {
    const { report } = frame.guards[index];
    const hasMeters = report && (report.awareness > 0 || report.call !== null);
    labels.add(
      camera.toScreen(bodies.guards[index]),
      hasMeters ? clearance + 10 : clearance,
      caption(frame.guards[index]),
      css(level.guardColour(index)),
    );
  }
}

/** @param {Guard} guard */
function caption({ name, up, knocked_out, device, report }) {
  if (!up || knocked_out) return `${name}, ${up ? "knocked out" : "down"}`;
  if (report && report.call !== null) return `${name}, radioing`;
  return name + (device ? "" : (SIGNS[report?.alert ?? ""] ?? ""));
}
