// Guards and targets, with their names.

/** @import { Guard } from "../types.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Labels } from "./symbols.js" */
import { css } from "./colour.js";
import { GOLD } from "./plans.js";
import { cross, gem, ring, square, walker } from "./symbols.js";

/** In a larger squad, names wait until the map is zoomed in to this many pixels a cell. */
const CROWD = { guards: 16, scale: 6 };

/** @type {Record<string, string>} */
const SIGNS = { suspicious: " ?", searching: " ?", chasing: " !" };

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
    if (guard.name === chosen.guard || victims.includes(guard.name))
      ring(pen, centre, 1.9 * radius, css(level.palette.light));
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
    labels.add(
      camera.toScreen(bodies.guards[index]),
      clearance,
      caption(frame.guards[index]),
      css(level.guardColour(index)),
    );
  }
}

/** @param {Guard} guard */
function caption({ name, up, knocked_out, device, report }) {
  if (!up || knocked_out) return `${name}, ${up ? "knocked out" : "down"}`;
  return name + (device ? "" : (SIGNS[report?.alert ?? ""] ?? ""));
}
