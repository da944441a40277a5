// The big map. It has several canvases, so that each is redrawn only as often as it changes.

/** @import { Point } from "../types.js" */
/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
/** @import { Bodies } from "./picture.js" */
import { find, freshPen } from "../dom.js";
import { cloudsOf, drawHeat, drawParticles } from "./belief.js";
import { drawBodies, drawNames } from "./bodies.js";
import { Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { drawFixtures } from "./fixtures.js";
import { glide } from "./picture.js";
import { drawRoutes, drawSensors, drawThings } from "./plans.js";
import { Sight } from "./sight.js";
import { Labels } from "./symbols.js";

const MARGIN = 8;
const HEAT_DETAIL = 256;
/** A live world sends at most ten frames a second. */
const SHORTEST_LIVE_GLIDE_MS = 100;
/** While a player controls the intruder, the map has at least this many pixels per cell. */
const PLAYING_SCALE = 9;

export class Stage {
  canvas = find("actors", HTMLCanvasElement);
  camera = new Camera();
  /** @type {Bodies | null} */
  bodies = null;
  #effects = new Effects();
  /** @type {Sight | null} */
  #sight = null;
  /** @type {{ start: Bodies | null, began: number, lasts: number }} */
  #glide = { start: null, began: 0, lasts: 1 };
  #stale = { ground: true, belief: true };
  /** The look of the level that the ground canvas has. */
  #look = "";
  #isScheduled = false;
  #isFitted = true;

  /**
   * @param {Session} session
   * @param {Choices} choices
   */
  constructor(session, choices) {
    this.session = session;
    this.choices = choices;
    session.on(["scene"], () => {
      this.#sight = session.level && new Sight(session.level);
      this.fit();
    });
    session.on(["frame"], () => this.#onFrame());
    session.on(["change"], () => this.#schedule());
    choices.on(() => this.#redrawAll());
    new ResizeObserver(() => this.#onResize()).observe(this.canvas);
  }

  fit() {
    if (this.session.level) this.camera = Camera.fitting(this.canvas, this.session.level, MARGIN);
    this.#isFitted = true;
    this.#redrawAll();
  }

  /**
   * @param {number} factor
   * @param {Point} [pixel]
   */
  zoom(factor, pixel = { x: this.camera.width / 2, y: this.camera.height / 2 }) {
    const { level } = this.session;
    if (!level) return;
    const scale = this.camera.scale * factor;
    if (scale <= Camera.fitting(this.canvas, level, MARGIN).scale) return this.fit();
    this.camera.zoomTo(scale, pixel);
    this.panTo(this.camera.centre);
  }

  /** @param {Point} place */
  panTo({ x, y }) {
    const { width = 0, height = 0 } = this.session.level ?? {};
    this.camera.centre = { x: Math.min(Math.max(x, 0), width), y: Math.min(Math.max(y, 0), height) };
    this.#isFitted = false;
    this.#redrawAll();
  }

  /** @param {Point} place */
  closeIn(place) {
    if (this.camera.scale >= PLAYING_SCALE) return;
    this.camera.scale = 1.5 * PLAYING_SCALE;
    this.panTo(place);
  }

  #onResize() {
    if (this.canvas.clientWidth === 0) return;
    [this.camera.width, this.camera.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    if (this.#isFitted) this.fit();
    else this.#redrawAll();
  }

  #onFrame() {
    const { frame, previous, tickRate, isFollowing, freshEvents } = this.session;
    if (!frame) return;
    if (!previous) this.#effects.clear();
    this.#effects.add(freshEvents, this.choices.now.guard);
    // Interpolate from where the bodies are drawn now, so that an early frame causes no jump.
    const targets = previous?.round === frame.round ? this.bodies?.targets : [];
    const start = previous && this.bodies && { guards: this.bodies.guards, targets: targets ?? [] };
    const lasts = this.session.isStill
      ? 120
      : Math.max(1100 / tickRate, isFollowing ? SHORTEST_LIVE_GLIDE_MS : 1);
    this.#glide = { start, began: performance.now(), lasts };
    this.#stale.belief = true;
    this.#schedule();
  }

  #redrawAll() {
    this.#stale = { ground: true, belief: true };
    this.#schedule();
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      if (this.#draw()) this.#schedule();
    });
  }

  /** Returns whether anything is still moving. */
  #draw() {
    const [{ level, scene, frame, isStill }, chosen, sight] = [this.session, this.choices.now, this.#sight];
    if (!level || !scene || !frame || !sight || chosen.view !== "map") return false;
    const share = Math.min(1, (performance.now() - this.#glide.began) / this.#glide.lasts);
    const bodies = glide(this.#glide.start, frame, share);
    this.bodies = bodies;
    this.#followPlayer(bodies.targets[frame.targets.findIndex((target) => target.player)]);
    const { camera } = this;
    level.show(frame, chosen.guard);
    if (this.#stale.ground || this.#look !== level.look) {
      this.#look = level.look;
      camera.cover(freshPen(find("ground", HTMLCanvasElement)), level.ground, level);
      level.drawDetail(freshPen(find("detail", HTMLCanvasElement)), camera);
    }
    if (this.#stale.belief) {
      const pen = freshPen(find("belief", HTMLCanvasElement));
      const clouds = chosen.style === "none" ? [] : cloudsOf(frame.guards, chosen.guard, chosen.target);
      if (chosen.style === "heat") drawHeat(pen, camera, level, clouds, HEAT_DETAIL);
      else drawParticles(pen, camera, level, clouds);
    }
    this.#stale = { ground: false, belief: false };

    const radius = Math.min(Math.max(0.5 * camera.scale, 4), 13);
    const picture = { pen: freshPen(this.canvas), camera, level, scene, frame, chosen, bodies, radius };
    const labels = new Labels(picture.pen, camera, camera.width > 1100 ? 13 : 11);
    this.#effects.advance(isStill ? frame.tick : null);
    drawFixtures(picture.pen, camera, level);
    drawSensors(picture, sight);
    if (chosen.showsRoutes) drawRoutes(picture);
    drawThings(picture);
    this.#effects.draw(picture);
    drawBodies(picture, labels);
    drawNames(picture, labels);
    this.#effects.label(picture, labels);
    return share < 1 || this.#effects.isMoving || sight.isBehind;
  }

  /**
   * Keeps a player in the middle of a map that is zoomed in.
   * @param {Point | null | undefined} place
   */
  #followPlayer(place) {
    if (!place || this.#isFitted || !this.session.isPresent || this.session.isStill) return;
    const { centre, scale, width, height } = this.camera;
    const near = (/** @type {number} */ value, /** @type {number} */ goal, /** @type {number} */ side) =>
      Math.min(Math.max(value, goal - side / 6 / scale), goal + side / 6 / scale);
    const wanted = { x: near(centre.x, place.x, width), y: near(centre.y, place.y, height) };
    if (wanted.x !== centre.x || wanted.y !== centre.y) this.panTo(wanted);
  }
}
