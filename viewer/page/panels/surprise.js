// Surprise against tau. The scale is logarithmic, since a sighting is a thousand times as surprising as an empty room.

/** @import { Point, Scene, Story } from "../types.js" */
import { freshPen } from "../dom.js";
import { dot, line } from "../map/symbols.js";
import { durationText } from "../units.js";

export const STORY_TICKS = 200;
/** The ends of the scale, in nats. */
const [LEAST, MOST] = [0.001, 20];
const COLOURS = { surprise: "#6cbff0", tau: "#f2b134", axis: "#98a4b8", ground: "#0b0e14" };

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {Story} story
 * @param {number} now the tick at the right edge
 * @param {number | null} target one target's surprise, or the greatest
 */
export function drawSurprise(canvas, scene, { surprise, events }, now, target) {
  const [pen, width, height] = [freshPen(canvas), canvas.clientWidth - 62, canvas.clientHeight - 14];
  /** @type {(tick: number, nats: number) => Point} */
  const plot = (tick, nats) => ({
    x: (width - 4) * (1 - (now - tick) / STORY_TICKS),
    y:
      height -
      3 -
      ((height - 6) * Math.log(Math.min(Math.max(nats, LEAST), MOST) / LEAST)) / Math.log(MOST / LEAST),
  });
  const greatest = (/** @type {[number, number][]} */ byTarget) =>
    Math.max(0, ...byTarget.filter(([about]) => target === null || about === target).map(([, nats]) => nats));
  const curve = new Map(surprise.map(([tick, , byTarget]) => [tick, plot(tick, greatest(byTarget))]));
  const threshold = surprise.map(([tick, tau]) => plot(tick, -Math.log(tau)));

  pen.fillStyle = COLOURS.ground;
  pen.fillRect(0, 0, width, height);
  line(pen, threshold, COLOURS.tau, 1.25, [4, 3]);
  line(pen, [...curve.values()], COLOURS.surprise);
  for (const { tick, note } of events) {
    const point = curve.get(tick);
    if (point && note.event === "belief.sent" && !/^(relay|repeat)/.test(note.detail ?? ""))
      dot(pen, point, 2.5, "#fff");
  }

  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.fillStyle = COLOURS.tau;
  const last = threshold.at(-1);
  if (last) pen.fillText(`tau ${surprise.at(-1)?.[1]}`, width + 5, Math.min(Math.max(last.y, 7), height - 5));
  pen.fillStyle = COLOURS.axis;
  pen.fillText(`${durationText(scene, STORY_TICKS)} ago`, 0, height + 8);
  pen.fillText("● sent", width + 5, height + 8);
  pen.fillText(`${MOST} nats`, 3, 7);
  pen.fillText(String(LEAST), 3, height - 6);
  pen.fillText("now", width - pen.measureText("now").width, height + 8);
}
