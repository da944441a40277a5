// What is drawn under the bodies: sensors, routes, goals, objects, and the intruder's objective and exits.

/** @import { Layer, Outline, Rgb } from "../types.js" */
/** @import { Picture, Pose } from "./picture.js" */
/** @import { Sight } from "./sight.js" */
import { css } from "./colour.js";
import { dot, gem, line, ring, stroke } from "./symbols.js";

export const GOLD = "#ffd75e";
/** In a larger squad only the chosen guard's goal is drawn. */
const MAX_GOALS = 24;

/**
 * @param {Picture} picture
 * @param {Sight} sight
 */
export function drawSensors(picture, sight) {
  const { pen, camera, level, frame, chosen, bodies } = picture;
  sight.beginPicture();
  frame.guards.forEach((guard, index) => {
    if (!guard.up || guard.knocked_out) return;
    const [pose, isChosen] = [bodies.guards[index], guard.name === chosen.guard];
    guard.sensors.forEach((outline, place) => {
      if (outline.shape === "sight" || outline.shape === "torch")
        sight.draw(pen, camera, `${index}/${place}`, pose, outline, isChosen ? 0.36 : 0.24);
      else if (outline.shape !== "earshot" || isChosen || chosen.isMakingNoise)
        drawOutline(picture, pose, outline, level.guardColour(index));
    });
  });
}

/**
 * @param {Picture} picture
 * @param {Pose} pose
 * @param {Outline} outline
 * @param {Rgb} colour
 */
function drawOutline({ pen, camera, level }, pose, { shape, size }, colour) {
  const [centre, reach] = [camera.toScreen(pose), size * camera.scale];
  if (shape === "square") {
    pen.fillStyle = css(colour, 0.25);
    pen.fillRect(centre.x - reach / 2, centre.y - reach / 2, reach, reach);
  } else if (shape === "beam") {
    const ahead = (pose.heading * Math.PI) / 180;
    const along = (/** @type {number} */ cells) => ({
      x: pose.x + cells * Math.cos(ahead),
      y: pose.y + cells * Math.sin(ahead),
    });
    let length = 0;
    while (length < size && level.transparencyAt(along(length)) > 0) length += 0.25;
    line(pen, [centre, camera.toScreen(along(length))], css(colour), 2);
  } else {
    ring(pen, centre, reach, css(colour, 0.45), 1, shape === "earshot" ? [2, 5] : []);
  }
}

/** @param {Picture} picture */
export function drawRoutes(picture) {
  const { pen, camera, level, frame, chosen, bodies } = picture;
  frame.guards.forEach(({ name, up, report }, index) => {
    if (!up || !report) return;
    const [colour, isChosen] = [level.guardColour(index), name === chosen.guard];
    const opacity = isChosen ? 0.85 : chosen.guard === null ? 0.4 : 0.2;
    for (const layer of report.layers.flatMap((layer) => layer.parts ?? [layer]))
      drawRoute(picture, layer, css(colour, opacity));
    const goal = report.claim?.goal ?? (isChosen ? report.goal : null);
    if (!goal || (!isChosen && frame.guards.length > MAX_GOALS)) return;
    line(
      pen,
      [camera.toScreen(bodies.guards[index]), camera.toScreen(goal)],
      css(colour, 0.7),
      1.5,
      [1.5, 4],
    );
    drawGoal(pen, camera.toScreen(goal), css(colour));
  });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{ x: number, y: number }} centre
 * @param {string} colour
 */
export function drawGoal(pen, centre, colour) {
  ring(pen, centre, 6, colour);
  ring(pen, centre, 1, colour, 2);
}

/**
 * @param {Picture} picture
 * @param {Layer} layer
 * @param {string} colour
 */
function drawRoute({ pen, camera }, { places = [] }, colour) {
  const waypoints = places.map((place) => camera.toScreen(place));
  line(pen, places.length > 2 ? [...waypoints, waypoints[0]] : waypoints, colour, 1.25, [6, 5]);
  for (const waypoint of waypoints) ring(pen, waypoint, 2.5, colour);
}

/** @param {Picture} picture */
export function drawThings({ pen, camera, level, scene, frame, chosen, radius }) {
  for (const { position } of frame.objects)
    dot(pen, camera.toScreen(position), 0.45 * radius, css(level.palette.light));
  frame.targets.forEach(({ loot, exits, player }, index) => {
    const objective = scene.targets[index]?.objective;
    if (!objective || !(chosen.showsTruth || player)) return;
    const centre = camera.toScreen(objective);
    if (loot < 1) {
      gem(pen, centre, 1.3 * radius, GOLD, 5);
      pen.beginPath();
      pen.arc(centre.x, centre.y, 2 * radius, -Math.PI / 2, (2 * loot - 0.5) * Math.PI);
      stroke(pen, GOLD, 3);
    }
    for (const exit of exits)
      ring(pen, camera.toScreen(exit), 1.4 * radius, loot < 1 ? `${GOLD}70` : GOLD, 2, [4, 3]);
  });
}
