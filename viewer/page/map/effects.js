// Short animations that outlast their tick: messages in flight, noises, detections and barks.

/** @import { Happening, Point } from "../types.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Labels } from "./symbols.js" */
import { bark } from "../words.js";
import { css } from "./colour.js";
import { dot, ring, square, stroke } from "./symbols.js";

/** @type {Map<string | undefined, number>} */
const LIFE_MS = new Map([
  ["belief.received", 600],
  ["layer.accepted", 1600],
  ["layer.reclaimed", 1600],
  ["alarm.answered", 1200],
  ["noise.made", 1200],
  ["target.detected", 900],
  ["guard.barked", 1800],
]);
/** Beyond this many, further radio messages are not drawn. */
const MAX_EFFECTS = 60;
/** While the picture is paused, the effects of its tick stop at this fraction of their animation. */
const HELD_AT = 0.7;

export class Effects {
  /** @type {{ happening: Happening, born: number, life: number, progress: number }[]} */
  #active = [];
  isMoving = false;

  clear() {
    this.#active = [];
  }

  /**
   * @param {Happening[]} happenings
   * @param {string | null} chosen the guard whose messages are always drawn
   */
  add(happenings, chosen) {
    for (const happening of happenings) {
      const { guard, note } = happening;
      const life = LIFE_MS.get(note.event);
      const isRoutine = note.event === "belief.received" && guard !== chosen && note.peer !== chosen;
      if (life && this.#active.length < (isRoutine ? 1 : 2) * MAX_EFFECTS) {
        this.#active.push({ happening, born: performance.now(), life, progress: 0 });
      }
    }
  }

  /** @param {number | null} heldTick the tick shown, if the picture is standing still */
  advance(heldTick) {
    for (const effect of this.#active) {
      const progress = (performance.now() - effect.born) / effect.life;
      effect.progress = effect.happening.tick === heldTick ? Math.min(progress, HELD_AT) : progress;
    }
    this.#active = this.#active.filter(({ progress }) => progress < 1);
    this.isMoving = this.#active.some(({ progress }) => progress !== HELD_AT);
  }

  /** @param {Picture} picture */
  draw(picture) {
    const { pen, camera, level, chosen, radius } = picture;
    for (const { happening, progress } of this.#active) {
      const { note, position } = happening;
      if (note.peer && chosen.showsRadio) drawFlight(picture, happening, progress);
      if (!position || (note.event === "target.detected" && !chosen.showsTruth)) continue;
      const reach = note.event === "noise.made" ? Math.max(4 * camera.scale, 30) : 3.5 * radius;
      for (const share of [1, 0.55])
        ring(
          pen,
          camera.toScreen(position),
          reach * share * progress,
          css(level.palette.light, 1 - progress),
          2,
        );
    }
  }

  /**
   * @param {Picture} picture
   * @param {Labels} labels
   */
  label(picture, labels) {
    const speakers = new Set();
    for (const { happening, progress } of this.#active.toReversed()) {
      const { guard, note } = happening;
      const speaker = locate(picture, guard);
      if (note.event === "guard.barked" && speaker && !speakers.has(guard)) {
        speakers.add(guard);
        labels.add(
          speaker.at,
          1.5 * picture.radius + 12,
          bark(note.detail ?? ""),
          css(picture.level.palette.light),
          true,
        );
      }
      const arc =
        note.event?.startsWith("layer.") && picture.chosen.showsRadio ? arcOf(picture, happening) : null;
      if (arc) labels.add(arc.point(ease(progress)), 8, note.subject ?? "", css(picture.level.palette.light));
    }
  }
}

/** @param {number} progress */
const ease = (progress) => 1 - (1 - progress) ** 1.5;

/**
 * @param {Picture} picture
 * @param {string | undefined} name
 */
function locate({ frame, camera, level, bodies }, name) {
  const index = frame.guards.findIndex((guard) => guard.name === name);
  return index < 0 ? null : { at: camera.toScreen(bodies.guards[index]), colour: level.guardColour(index) };
}

/**
 * The arc from the peer to the guard. Arcs in opposite directions bend apart.
 * @param {Picture} picture
 * @param {Happening} happening
 */
function arcOf(picture, { guard, note }) {
  const [from, to] = [locate(picture, note.peer), locate(picture, guard)];
  if (!from || !to) return null;
  const [dx, dy] = [to.at.x - from.at.x, to.at.y - from.at.y];
  /** @type {(share: number) => Point} */
  const point = (share) => {
    const bulge = 0.5 * share * (1 - share);
    return { x: from.at.x + dx * share + dy * bulge, y: from.at.y + dy * share - dx * bulge };
  };
  return { point, colour: from.colour };
}

/**
 * @param {Picture} picture
 * @param {Happening} happening
 * @param {number} progress
 */
function drawFlight(picture, happening, progress) {
  const arc = arcOf(picture, happening);
  if (!arc) return;
  const [{ pen, level, chosen }, head, isLayer] = [
    picture,
    ease(progress),
    happening.note.event?.startsWith("layer."),
  ];
  const concernsChosen =
    chosen.guard === null || [happening.guard, happening.note.peer].includes(chosen.guard);
  const isRoutine = happening.note.event === "belief.received";
  const tail = isRoutine ? Math.max(0, head - 0.3) : 0;
  pen.globalAlpha = (concernsChosen ? 1 : 0.25) * Math.min(1, 5 * (1 - progress));
  pen.beginPath();
  for (let step = 0; step <= 10; step++) {
    const { x, y } = arc.point(tail + ((head - tail) * step) / 10);
    pen.lineTo(x, y);
  }
  stroke(pen, css(arc.colour, isRoutine ? 0.55 : 0.9), isRoutine ? 1.25 : 3);
  if (isLayer) square(pen, arc.point(head), 5, css(level.palette.light));
  else dot(pen, arc.point(head), 2.5, css(arc.colour));
  pen.globalAlpha = 1;
}
