// The timeline, with a lane for each kind of mark.

/** @import { Session } from "../session.js" */
import { find, freshPen, make } from "../dom.js";
import { durationText } from "../units.js";

const LANES = [
  { name: "detections", colour: "#f0e442", events: ["target.detected"] },
  { name: "messages", colour: "#56b4e9", events: ["belief.sent"] },
  { name: "transfers", colour: "#00be8c", events: ["layer.accepted", "layer.reclaimed"] },
  { name: "deaths, knock-outs", colour: "#ff8a4c", events: ["guard.down", "guard.knocked_out"] },
];
const LANE_OF = new Map(LANES.flatMap((lane, index) => lane.events.map((event) => [event, index])));
/** The minimum distance between two labels on the axis, in pixels. */
const LABEL_SPACING = 70;

export class Timeline {
  #canvas = find("marks", HTMLCanvasElement);
  #slider = find("scrub", HTMLInputElement);
  #isScheduled = false;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    for (const { name, colour } of LANES)
      find("lanes").appendChild(make("span", "", name)).style.color = colour;
    this.#slider.addEventListener("input", () => session.seek(this.#slider.valueAsNumber));
    this.#slider.addEventListener("pointerup", () => this.#slider.blur());
    session.on(["frame", "change"], () => this.#schedule());
    new ResizeObserver(() => this.#schedule()).observe(this.#canvas);
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      this.#draw();
    });
  }

  #draw() {
    const { scene, firstTick, lastTick, marks, isFollowing, cursor } = this.session;
    const now = isFollowing ? lastTick : Math.floor(cursor);
    Object.assign(this.#slider, { min: firstTick, max: lastTick, value: now });
    const [pen, width, lane] = [
      freshPen(this.#canvas),
      this.#canvas.clientWidth,
      this.#canvas.clientHeight / (LANES.length + 1),
    ];
    const xOf = (/** @type {number} */ tick) =>
      Math.round(((width - 2) * (tick - firstTick)) / Math.max(1, lastTick - firstTick));
    pen.fillStyle = "#0b0e14";
    for (const index of LANES.keys()) pen.fillRect(0, index * lane + 1, width, lane - 2);

    // An hour has far more marks than pixels.
    const lastDrawn = new Map();
    for (const { tick, event } of marks) {
      const [x, index] = [xOf(tick), LANE_OF.get(event)];
      if (lastDrawn.get(event) === x) continue;
      lastDrawn.set(event, x);
      pen.fillStyle = index === undefined ? "#5c677e" : LANES[index].colour;
      if (index === undefined) pen.fillRect(x, 0, 1, LANES.length * lane);
      else pen.fillRect(x, index * lane + 3, event === "belief.sent" ? 1 : 2, lane - 6);
    }

    const rough = Math.max(1, ((lastTick - firstTick) * LABEL_SPACING) / width);
    const step =
      [1, 2, 5, 10]
        .map((digit) => digit * 10 ** Math.floor(Math.log10(rough)))
        .find((step) => step >= rough) ?? 1;
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "bottom";
    pen.fillStyle = "#98a4b8";
    for (let tick = Math.ceil(firstTick / step) * step; tick <= lastTick; tick += step) {
      const label = scene?.shows_units ? durationText(scene, tick) : String(tick);
      const wide = pen.measureText(label).width;
      const left = Math.min(Math.max(xOf(tick) - wide / 2, 0), width - wide);
      pen.fillText(label, left, (LANES.length + 1) * lane);
    }
    pen.fillStyle = "#fff";
    pen.fillRect(xOf(now), 0, 2, LANES.length * lane);
  }
}
