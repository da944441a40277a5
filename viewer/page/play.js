// Playing the intruder. The world keeps track of whether somebody is playing, so play survives a page reload.

/** @import { Fixture, Frame, Point, Scene, Target } from "./types.js" */
/** @import { Choices } from "./choices.js" */
/** @import { Level } from "./map/level.js" */
/** @import { Pointer } from "./map/pointer.js" */
/** @import { Stage } from "./map/stage.js" */
/** @import { Session } from "./session.js" */
import { order } from "./api.js";
import { find, onClick, onKey, setText } from "./dom.js";
import { lengthText } from "./units.js";

/** By the place of the key, so that they stay under one hand on any layout. @type {Record<string, [number, number]>} */
const MOVES = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};
/** With the pointer off the map, a noise is thrown this many cells ahead. */
const THROW_AHEAD = 10;
/** The rewind after a round starts this many ticks before its end. */
const REWIND_TICKS = 150;

export class Play {
  /** @type {Set<string>} */
  #held = new Set();
  #facing = { x: 1, y: 0 };
  #lastSteer = "";
  #round = 0;
  /** The last tick at which the player was at large. */
  #lastFree = 0;

  /**
   * @param {Session} session
   * @param {Choices} choices
   * @param {Stage} stage
   * @param {Pointer} pointer
   */
  constructor(session, choices, stage, pointer) {
    this.session = session;
    this.choices = choices;
    this.stage = stage;
    this.pointer = pointer;
    session.on(["frame", "change"], () => this.#update());
    onClick("play", () => (isAtLarge(session.newest) ? this.#stop() : this.#start()));
    onClick("leave", () => this.#stop());
    onClick("again", () => this.#start());
    onClick("rewind", () => this.#rewind());
    onKey((event) => this.#onKeyDown(event));
    addEventListener("keyup", (event) => {
      this.#held.delete(event.code);
      this.#steer(event.shiftKey);
    });
    addEventListener("blur", () => {
      this.#held.clear();
      this.#steer(false);
    });
  }

  /** The intruder, while the keys control it. */
  get intruder() {
    const { newest, isPresent } = this.session;
    return isPresent && isAtLarge(newest) ? played(newest) : undefined;
  }

  #start() {
    const { scene, newest } = this.session;
    const current = newest?.targets.findIndex((target) => target.player) ?? -1;
    // With several targets, a player can be out while the round goes on.
    if (current >= 0 && !newest?.outcome) order({ restart: {} });
    order({ play: scene?.targets[current >= 0 ? current : (this.choices.now.target ?? -1)]?.name ?? "" });
    order({ pause: false });
    this.session.goLive();
    this.choices.set({ view: "map", isMakingNoise: false });
  }

  #stop() {
    order({ release: {} });
    order({ pause: false });
    this.session.goLive();
  }

  #rewind() {
    const { newest } = this.session;
    if (!newest) return;
    this.session.seek(Math.max(newest.round_start, newest.tick - REWIND_TICKS));
    this.session.playBack();
    this.choices.set({ view: "beliefs", showsTruth: true });
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown({ code, shiftKey, repeat }) {
    const here = this.intruder?.position;
    // A key that is still down when the round ends must not go on to step or rewind the world.
    if (!here) return this.#held.has(code);
    if (code in MOVES) this.#held.add(code);
    else if (code === "KeyE" && !repeat) order({ strike: {} });
    else if (code === "KeyQ" && !repeat) order({ use: {} });
    else if (code === "KeyF" && !repeat) order({ throw: this.pointer.place ?? this.#ahead(here) });
    else if (code === "Escape") this.#stop();
    else if (!code.startsWith("Shift")) return false;
    this.#steer(shiftKey);
    return true;
  }

  /** @param {Point} here */
  #ahead(here) {
    return { x: here.x + THROW_AHEAD * this.#facing.x, y: here.y + THROW_AHEAD * this.#facing.y };
  }

  /** @param {boolean} running */
  #steer(running) {
    const [x, y] = [0, 1].map((axis) =>
      Math.sign([...this.#held].reduce((sum, code) => sum + MOVES[code][axis], 0)),
    );
    const isMoving = x !== 0 || y !== 0;
    const steer = isMoving ? { heading: (Math.atan2(y, x) * 180) / Math.PI, running } : {};
    if (isMoving) this.#facing = { x, y };
    if (!this.intruder || JSON.stringify(steer) === this.#lastSteer) return;
    this.#lastSteer = JSON.stringify(steer);
    order({ steer });
  }

  #update() {
    const { session, intruder } = this;
    const [target, { newest, isLive, isConnected, isPresent }] = [played(session.newest), session];
    Object.assign(find("play"), { hidden: !isLive, disabled: !isConnected });
    setText(find("play"), isAtLarge(newest) ? "Stop playing" : target ? "Play again" : "Play the intruder");
    find("hud").hidden = find("keys").hidden = !intruder;
    find("legend").hidden = Boolean(intruder);
    find("result").hidden = !target || !isPresent || Boolean(intruder) || newest?.outcome === "restart";
    if (newest && isAtLarge(newest)) this.#lastFree = newest.tick;
    if (!intruder) [this.#round, this.#lastSteer] = [0, "{}"];
    if (!newest || !target?.position) return;
    if (!intruder) return this.#showResult(newest, target);
    if (this.#round !== newest.round) this.stage.closeIn(target.position);
    this.#round = newest.round;
    this.#showHud(newest, target, target.position);
  }

  /**
   * @param {Frame} frame
   * @param {Target} target
   * @param {Point} here
   */
  #showHud(frame, { player, loot, exits }, here) {
    const { scene, level } = this.session;
    if (!scene || !level || !player) return;
    const seconds = Math.ceil((frame.round_start + scene.round_ticks - frame.tick) / frame.tick_rate);
    const objective = scene.targets[frame.targets.findIndex((target) => target.player)]?.objective;
    const nearest = exits.toSorted((one, other) => distance(here, one) - distance(here, other))[0];
    let mission = "Stay free";
    if (objective && loot === 1) mission = `Get out by an exit, ${directions(scene, here, nearest)}`;
    else if (objective && distance(here, objective) * (scene.grid.scale?.cell_metres ?? 1) <= 1)
      mission = `Stay here: ${Math.floor(100 * loot)}% taken`;
    else if (objective) mission = `Take the ★, ${directions(scene, here, objective)}`;
    setText(find("mission"), `${mission} · ${seconds} s`);

    const isHeard = frame.guards.some((guard) => guard.sensors.some((sensor) => sensor.shape === "earshot"));
    setText(find("running"), isHeard ? "run, and be heard" : "run; these guards are deaf");
    find("throwing").hidden = !isHeard;
    let [state, tone] = concealment(level, here, player.light);
    const operable = level.fixtures.find((fixture) => fixture.name === player.operable);
    find("using").hidden = !operable;
    if (operable) setText(find("use"), `${useVerb(operable, frame)} ${operable.name}`);
    setText(find("carried"), player.items.length > 0 ? `You have: ${player.items.join(", ")}` : "");
    if (player.running && isHeard) [state, tone] = ["Running: they can hear you", "alarm"];
    const watchful = frame.guards.filter((guard) => guard.up && !guard.knocked_out && guard.report);
    const awareness = Math.max(0, ...watchful.map((guard) => guard.report?.awareness ?? 0));
    if (awareness > 0) [state, tone] = [`Being noticed: ${Math.floor(100 * awareness)}%`, "wary"];
    if (watchful.some((guard) => guard.report?.alert === "chasing"))
      [state, tone] = ["Spotted: get out of sight", "alarm"];
    const caller = watchful.find((guard) => !guard.device && guard.report?.call !== null);
    if (caller) [state, tone] = [`${caller.name} is radioing the others`, "alarm"];
    if (player.victim) [state, tone] = [`E knocks out ${player.victim}`, "good"];
    setText(find("cover"), state);
    find("cover").dataset.tone = tone;
    setText(find("throws"), `×${player.throws}`);
    setText(find("blows"), `×${player.knock_outs}`);
  }

  /**
   * @param {Frame} frame
   * @param {Target} target
   */
  #showResult(frame, { captor, at_large, exits }) {
    const seconds = Math.round(
      (this.#lastFree + 2 - frame.round_start) / (this.session.scene?.tick_rate ?? 1),
    );
    const after = seconds > 0 ? ` after ${seconds} s` : "";
    let result = ["You got away", `You were out with the objective${after}.`];
    if (captor) result = ["Caught", `${captor} had you${after}.`];
    else if (at_large && exits.length > 0)
      result = ["Out of time", "You were never caught, but you did not get out with the objective."];
    else if (at_large) result = ["You stayed free", `The guards gave up${after}.`];
    setText(find("result-title"), result[0]);
    setText(find("result-story"), result[1]);
  }
}

/**
 * How well the player is hidden, and the tone in which to show it.
 * @param {Level} level
 * @param {Point} here
 * @param {number} light
 */
function concealment(level, here, light) {
  const inside = level.fixtureAt(here)?.kind;
  if (inside === "vent") return ["In a vent: out of sight and reach", "good"];
  if (inside === "locker") return ["In a locker: hidden until it is opened", "good"];
  const cover = inside ? 1 : level.transparencyAt(here);
  const hidden = Math.round(100 * (1 - cover * light));
  if (hidden === 0) return ["In the open", "wary"];
  return [
    `${cover < light ? "In foliage" : "In shadow"}: ${hidden}% hidden`,
    light < 0.5 || cover < 1 ? "good" : "wary",
  ];
}

/**
 * @param {Fixture} fixture
 * @param {Frame} frame
 */
function useVerb({ name, kind, usually_on }, frame) {
  const isOn = usually_on !== frame.unusual.includes(name);
  if (kind === "lamp") return isOn ? "switch off" : "switch on";
  return isOn ? "close" : "open";
}

/** @param {Frame | null} frame */
const played = (frame) => frame?.targets.find((target) => target.player);

/** @param {Frame | null} frame */
const isAtLarge = (frame) => !frame?.outcome && played(frame)?.at_large === true;

/**
 * @param {Point} one
 * @param {Point} other
 */
const distance = (one, other) => Math.hypot(other.x - one.x, other.y - one.y);

/**
 * @param {Scene} scene
 * @param {Point} here
 * @param {Point} there
 */
function directions(scene, here, there) {
  const octant = Math.round((4 * Math.atan2(there.y - here.y, there.x - here.x)) / Math.PI);
  return `${lengthText(scene, distance(here, there))} ${"→↘↓↙←↖↑↗".at(octant)}`;
}
