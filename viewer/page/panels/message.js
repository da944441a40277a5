// A guard's belief before and after one message.

/** @import { Frame, Happening } from "../types.js" */
/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
import { complain, fetchFrame } from "../api.js";
import { find, onClick, setText } from "../dom.js";
import { drawMiniature } from "../map/miniature.js";
import { deed } from "../words.js";

export class MessageCard {
  #card = find("message");
  /** @type {{ happening: Happening, frames: (Frame | null)[] } | null} */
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
  async open(happening) {
    try {
      const frames = await Promise.all([
        fetchFrame(happening.tick - 1),
        this.#firstFrameFrom(happening.tick),
      ]);
      this.#shown = { happening, frames };
      this.#card.hidden = false;
      this.choices.set({ isComparing: false });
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
    const { happening, frames } = this.#shown;
    const { guard, note } = happening;
    setText(
      find("message-title"),
      `${guard} ${deed({ ...happening, note: { ...note, detail: "" } }, scene.targets.length > 1)}`,
    );
    setText(
      find("message-detail"),
      `Message ${note.id}, ${note.detail}. The change includes what he himself sensed meanwhile.`,
    );
    const target = scene.targets.findIndex(({ name }) => name === note.subject);
    ["before", "after"].forEach((id, index) => {
      const frame = frames[index];
      if (frame)
        drawMiniature(find(id, HTMLCanvasElement), level, frame, { ...this.choices.now, guard, target });
      setText(find(`${id}-caption`), `His belief ${id}, at tick ${frame?.tick}`);
    });
  }
}
