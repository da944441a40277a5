// One guard's belief on a small map of its own.

/** @import { Frame } from "../types.js" */
/** @import { Chosen } from "../choices.js" */
/** @import { Level } from "./level.js" */
import { freshPen } from "../dom.js";
import { cloudsOf, drawHeat, drawParticles } from "./belief.js";
import { Camera } from "./camera.js";
import { css } from "./colour.js";
import { cross, dot, gem } from "./symbols.js";

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Level} level
 * @param {Frame} frame
 * @param {Chosen} chosen whose `guard` is the one to draw
 */
export function drawMiniature(canvas, level, frame, chosen) {
  const [pen, camera] = [freshPen(canvas), Camera.fitting(canvas, level)];
  level.show(frame, null);
  const clouds = cloudsOf(frame.guards, chosen.guard, chosen.target);
  if (chosen.style === "particles") drawParticles(pen, camera, level, clouds);
  else drawHeat(pen, camera, level, clouds, Math.min(Math.max(camera.width / 2, 64), 192));
  pen.globalCompositeOperation = "destination-over";
  camera.cover(pen, level.ground, level);
  pen.globalCompositeOperation = "source-over";

  const [index, radius] = [
    frame.guards.findIndex((guard) => guard.name === chosen.guard),
    Math.min(2 + camera.width / 150, 6),
  ];
  const guard = frame.guards[index];
  if (guard)
    (guard.up && !guard.knocked_out ? dot : cross)(
      pen,
      camera.toScreen(guard.position),
      radius,
      css(level.guardColour(index)),
    );
  const targets = frame.targets.filter((_, place) => chosen.showsTruth && (chosen.target ?? place) === place);
  for (const { position } of targets) {
    if (position) gem(pen, camera.toScreen(position), 1.2 * radius, css(level.palette.intruder));
  }
}
