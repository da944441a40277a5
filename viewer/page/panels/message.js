// What one message did to a guard, with the guard's belief before and after.

/** @import { Delivery, Frame, Happening } from "../types.js" */
/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
import { complain, fetchFrame } from "../api.js";
import { find, make, onClick, setText } from "../dom.js";
import { drawMiniature } from "../map/miniature.js";
import { deed } from "../words.js";
import { effects, journey } from "./effect.js";

/**
 * @typedef {object} Account
 * @property {string} title
 * @property {string} detail
 * @property {string[]} effects
 * @property {string | undefined} target the name of the target that the message is about
 */

/** The events of a guard whose reply was late are in a later frame, so this many more are read. */
const LATE_TICKS = 6;

export class MessageCard {
  #card = find("message");
  /** @type {{ guard: string, account: Account, frames: (Frame | null)[] } | null} */
  #shown = null;

  /**
   * @param {Session} session
   * @param {Choices} choices
   */
  constructor(session, choices) {
    this.session = session;
    this.choices = choices;
    onClick("message-close", () => this.close());
    session.on(["scene"], () => this.close());
    // The panel would cover the map that the user is about to play on.
    onClick("play", () => this.close());
    choices.on(() => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#card);
  }

  /** Returns whether the panel was open. */
  close() {
    const wasOpen = this.#shown !== null;
    this.#shown = null;
    this.#card.hidden = true;
    return wasOpen;
  }

  /** @param {Happening} happening */
  openEvent(happening) {
    const { guard, tick, note } = happening;
    this.#open(guard, tick, () => ({
      title: `${guard} ${deed({ ...happening, note: { ...note, detail: "" } }, this.#hasSeveralTargets)}`,
      detail: `Message ${note.id}, ${note.detail}.`,
      effects: [],
      target: note.subject,
    }));
  }

  /** @param {Delivery} delivery */
  openDelivery(delivery) {
    const { id, label, from, to, tick } = delivery;
    this.#open(to, tick, (frames) => ({
      title: `From ${from} to ${to}: ${label}`,
      detail: journey(delivery),
      effects: effects(delivery, frames, this.#hasSeveralTargets).map((phrase) => `${to} ${phrase}.`),
      target: frames[1]?.events.find(({ note }) => note.id === id)?.note.subject,
    }));
  }

  get #hasSeveralTargets() {
    return (this.session.scene?.targets.length ?? 0) > 1;
  }

  /**
   * @param {string} guard
   * @param {number} tick
   * @param {(frames: (Frame | null)[]) => Account} describe
   */
  async #open(guard, tick, describe) {
    try {
      const later = Array.from({ length: LATE_TICKS }, (_, index) => fetchFrame(tick + 1 + index));
      const frames = await Promise.all([fetchFrame(tick - 1), this.#firstFrameFrom(tick), ...later]);
      this.#shown = { guard, account: describe(frames), frames };
      this.#card.hidden = false;
      this.choices.set(this.choices.now.view === "beliefs" ? { view: "map" } : {});
    } catch (error) {
      complain(error);
    }
  }

  /**
   * Fetches the first frame at or after `tick`. A fast world has no frame for some ticks.
   * @param {number} tick
   */
  async #firstFrameFrom(tick) {
    for (let ahead = 0; ; ahead = 2 * ahead + 1) {
      const frame = await fetchFrame(tick + ahead);
      if (!frame || frame.tick >= tick || tick + ahead >= this.session.lastTick) return frame;
    }
  }

  #draw() {
    const { level, scene } = this.session;
    if (!this.#shown || !level || !scene) return;
    const { guard, account, frames } = this.#shown;
    setText(find("message-title"), account.title);
    setText(find("message-detail"), `${account.detail} The pictures include what ${guard} sensed meanwhile.`);
    find("message-effects").replaceChildren(...account.effects.map((text) => make("li", "", text)));
    const index = scene.targets.findIndex(({ name }) => name === account.target);
    const target = index < 0 ? null : index;
    ["before", "after"].forEach((id, index) => {
      const frame = frames[index];
      if (frame)
        drawMiniature(find(id, HTMLCanvasElement), level, frame, { ...this.choices.now, guard, target });
      setText(find(`${id}-caption`), `${guard}'s belief ${id}, at tick ${frame?.tick}`);
    });
  }
}
