// Which frame is shown: the present of a live world, or any tick of its past or of a recording.

/** @import { Frame, Mark, News, Scene } from "./types.js" */
import { complain, fetchFrame, fetchNews, fetchOpening, LoginError } from "./api.js";
import { toast } from "./dom.js";
import { Level } from "./map/level.js";

const RETRY_MS = 700;
/** Playback fetches frames no more often than this. */
const PLAYBACK_MS = 33;

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Fires `scene` for a new run, `frame` for a new picture, and `change` for anything else. */
export class Session extends EventTarget {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Level | null} */
  level = null;
  isLive = true;
  canKill = false;
  isConnected = false;
  needsLink = false;
  isCutOff = false;
  firstTick = 0;
  lastTick = 0;
  /** @type {Mark[]} */
  marks = [];
  /** The world's present. @type {Frame | null} */
  newest = null;
  /** @type {Frame | null} */
  frame = null;
  /** The frame before, unless the picture jumped. @type {Frame | null} */
  previous = null;
  /** Whether frames, and so their events, have been skipped since `previous`. */
  hasSkipped = false;
  isFollowing = true;
  isPlayingBack = false;
  playbackSpeed = 1;
  /** The tick to show while not following the live world. It has a fractional part during playback. */
  cursor = 0;
  #isFetching = false;
  #playback = 0;

  /** Stays connected for as long as the page is open. */
  async run() {
    for (;;) {
      try {
        await this.#open();
        await this.#follow();
      } catch (error) {
        if (error instanceof LoginError && !this.needsLink) toast(error.message);
        this.needsLink = error instanceof LoginError;
        this.isConnected = false;
        this.#fire("change");
        await sleep(RETRY_MS);
      }
    }
  }

  /** @param {number} tick */
  seek(tick) {
    this.isFollowing = false;
    this.isPlayingBack = false;
    this.#moveCursor(tick);
  }

  goLive() {
    if (!this.isLive || !this.newest) return;
    this.isFollowing = true;
    this.isPlayingBack = false;
    this.#show(this.newest, false, true);
  }

  async playBack() {
    if (this.cursor >= this.lastTick && !this.isLive) this.#moveCursor(this.firstTick);
    this.isPlayingBack = true;
    const playback = ++this.#playback;
    for (
      let then = performance.now();
      this.isPlayingBack && playback === this.#playback;
      await sleep(PLAYBACK_MS)
    ) {
      const now = performance.now();
      this.#moveCursor(this.cursor + ((now - then) / 1000) * this.tickRate);
      then = now;
      if (this.cursor < this.lastTick) continue;
      if (this.isLive) this.goLive();
      else this.seek(this.lastTick);
    }
  }

  /** The speed of the picture, in ticks per second. */
  get tickRate() {
    return this.isFollowing
      ? (this.newest?.tick_rate ?? 1)
      : (this.scene?.tick_rate ?? 1) * this.playbackSpeed;
  }

  /** Whether the picture is standing still. */
  get isStill() {
    return !this.isConnected || (this.isFollowing ? (this.newest?.paused ?? true) : !this.isPlayingBack);
  }

  /** Whether the page shows the live world's present, so that orders can act on it. */
  get isPresent() {
    return this.isLive && this.isFollowing && this.isConnected;
  }

  /**
   * @param {("scene" | "frame" | "change")[]} kinds
   * @param {() => void} listener
   */
  on(kinds, listener) {
    for (const kind of kinds) this.addEventListener(kind, listener);
  }

  async #open() {
    const opening = await fetchOpening();
    if (!opening.scene) throw new Error("the world has not answered");
    const isNew = opening.scene.run !== this.scene?.run;
    this.isLive = opening.live;
    this.canKill = opening.can_kill;
    this.isCutOff = opening.warning !== null;
    this.marks = opening.marks;
    [this.firstTick, this.lastTick] = [opening.first_tick, opening.last_tick];
    if (isNew) {
      [this.scene, this.level] = [opening.scene, new Level(opening.scene, opening.palette)];
      [this.frame, this.newest, this.isFollowing, this.cursor] = [null, null, this.isLive, 0];
      this.#fire("scene");
    }
    if (opening.warning) toast(opening.warning);
    if (this.isLive) return;
    this.isConnected = true;
    this.seek(this.cursor);
  }

  /** Returns when the viewer has another run or another recording. */
  async #follow() {
    /** @type {number | undefined} */
    let serial;
    for (;;) {
      const news = await fetchNews(serial, this.lastTick);
      if (news.run !== this.scene?.run) return;
      if (this.isLive) this.#take(news, serial !== news.serial - 1);
      serial = news.serial;
    }
  }

  /**
   * @param {News} news
   * @param {boolean} hasSkipped
   */
  #take(news, hasSkipped) {
    const wasConnected = this.isConnected;
    [this.isConnected, this.firstTick] = [news.connected, news.first_tick];
    const kept = this.marks.filter((mark) => mark.tick >= this.firstTick && mark.tick < this.lastTick);
    this.marks = kept.concat(news.marks.filter((mark) => mark.tick >= this.lastTick));
    if (news.frame) [this.newest, this.lastTick] = [news.frame, news.frame.tick];
    if (news.frame && this.isFollowing) this.#show(news.frame, wasConnected, hasSkipped);
    else this.#fire("change");
  }

  /** @param {number} tick */
  #moveCursor(tick) {
    this.cursor = Math.min(Math.max(tick, this.firstTick), this.lastTick);
    this.#fire("change");
    this.#catchUp();
  }

  /** Fetches one frame at a time, always the latest requested, so that dragging the timeline queues nothing. */
  async #catchUp() {
    if (this.#isFetching) return;
    this.#isFetching = true;
    try {
      for (
        let asked = this.frame?.tick;
        this.isConnected && !this.isFollowing && asked !== Math.floor(this.cursor);
      ) {
        asked = Math.floor(this.cursor);
        const frame = await fetchFrame(asked);
        const ahead = (frame?.tick ?? 0) - (this.frame?.tick ?? 0);
        if (!frame || this.isFollowing || ahead === 0) continue;
        this.#show(frame, ahead === 1 || (ahead > 0 && this.isPlayingBack), ahead !== 1);
      }
    } catch (error) {
      this.isPlayingBack = false;
      complain(error);
    }
    this.#isFetching = false;
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isContinuous
   * @param {boolean} hasSkipped
   */
  #show(frame, isContinuous, hasSkipped) {
    [this.previous, this.frame, this.hasSkipped] = [isContinuous ? this.frame : null, frame, hasSkipped];
    this.#fire("frame");
  }

  /** The shown frame's events, less those that it had when the same tick was last shown. */
  get freshEvents() {
    const seen = this.previous?.tick === this.frame?.tick ? this.previous?.events.length : 0;
    return this.frame?.events.slice(seen) ?? [];
  }

  /** @param {string} kind */
  #fire(kind) {
    this.dispatchEvent(new Event(kind));
  }
}
