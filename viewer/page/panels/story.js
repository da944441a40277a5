// The recent history of the chosen guard or of the squad: a list of events, and the chart of surprise.

/** @import { Happening, Story } from "../types.js" */
/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
import { fetchStory } from "../api.js";
import { find, make, setText, syncList } from "../dom.js";
import { css } from "../map/colour.js";
import { deed } from "../words.js";
import { drawSurprise, STORY_TICKS } from "./surprise.js";

const MAX_ENTRIES = 300;
/** A history with gaps is fetched again at most once in this time. */
const REFETCH_MS = 1000;

export class StoryPanel {
  /** @type {Story} */
  #story = { surprise: [], events: [] };
  /** The guard whose history is shown. The empty name stands for the squad. */
  #name = "";
  #fetched = { count: 0, at: 0 };
  #feed = find("feed");

  /**
   * @param {Session} session
   * @param {Choices} choices
   * @param {(happening: Happening) => void} onOpen
   */
  constructor(session, choices, onOpen) {
    this.session = session;
    this.choices = choices;
    this.onOpen = onOpen;
    this.#feed.dataset.empty = "Nothing lately.";
    session.on(["frame"], () => this.#onFrame());
    choices.on(() => (this.#name === (choices.now.guard ?? "") ? this.#show(true) : this.#refetch()));
    this.#feed.addEventListener("pointerleave", () => this.#show(true));
    new ResizeObserver(() => this.#show(false)).observe(find("surprise"));
  }

  #onFrame() {
    const { frame, previous, hasSkipped, freshEvents } = this.session;
    if (!frame) return;
    const report = frame.guards.find((guard) => guard.name === this.#name)?.report;
    const isRecent = (/** @type {number} */ tick) => tick <= frame.tick && tick >= frame.tick - STORY_TICKS;
    const surprise = this.#story.surprise.filter(([tick]) => isRecent(tick) && tick !== frame.tick);
    if (report)
      surprise.push([
        frame.tick,
        report.tau,
        report.beliefs.map((belief) => [belief.target, belief.surprise]),
      ]);
    const events = this.#story.events.concat(
      previous ? freshEvents.filter((event) => this.#concerns(event)) : [],
    );
    this.#story = { surprise, events: events.filter((event) => isRecent(event.tick)) };
    this.#show(false);
    if (!previous || (hasSkipped && performance.now() - this.#fetched.at > REFETCH_MS)) this.#refetch();
  }

  /**
   * Single messages are left to the diagram, and the squad's list leaves out all routine traffic.
   * @param {Happening} happening
   */
  #concerns({ guard, note }) {
    if (note.event?.startsWith("message.")) return false;
    return this.#name
      ? guard === this.#name
      : !/^belief\.|^layer\.(requested|offered|refused|released)|^peer\./.test(note.event ?? "");
  }

  async #refetch() {
    const [name, tick, count] = [
      this.choices.now.guard ?? "",
      this.session.frame?.tick ?? 0,
      this.#fetched.count + 1,
    ];
    if (name !== this.#name) this.#story = { surprise: [], events: [] };
    [this.#name, this.#fetched] = [name, { count, at: performance.now() }];
    this.#show(true);
    // The status in the header already reports a lost connection.
    const story = await fetchStory(name, tick).catch(() => null);
    if (!story || count !== this.#fetched.count) return;
    this.#story = {
      surprise: story.surprise.concat(this.#story.surprise.filter(([later]) => later > tick)),
      events: story.events
        .filter((event) => this.#concerns(event))
        .concat(this.#story.events.filter((event) => event.tick > tick)),
    };
    this.#show(this.session.isStill || !this.#feed.hasChildNodes());
  }

  /** @param {boolean} mustList otherwise the list holds still under the pointer, so that it can be clicked */
  #show(mustList) {
    const { scene, frame } = this.session;
    if (!scene || !frame) return;
    const canvas = find("surprise", HTMLCanvasElement);
    if (this.#name) drawSurprise(canvas, scene, this.#story, frame.tick, this.choices.now.target);
    if (!mustList && this.#feed.matches(":hover")) return;
    const title = find("feed-title");
    if (title.childElementCount === 0) title.append(make("span"), " ", make("small"));
    setText(title.children[0], this.#name ? "Messages" : "Events");
    setText(title.children[1], this.#name ? "click one for before and after" : "click one to rewind to it");
    const entries = this.#story.events.slice(-MAX_ENTRIES).reverse();
    syncList(
      this.#feed,
      entries,
      (entry) => this.#name + JSON.stringify(entry),
      (entry) => this.#entry(entry),
    );
  }

  /** @param {Happening} happening */
  #entry(happening) {
    const [{ frame, level }, { guard, note, tick }] = [this.session, happening];
    const isOwn =
      this.#name !== "" || note.event === "round.ended" || (!guard && note.event !== "guard.tuned");
    const who = make("b", "", isOwn ? "" : `${guard || "The squad"} `);
    if (level && frame && guard)
      who.style.color = css(level.guardColour(frame.guards.findIndex(({ name }) => name === guard)));
    const arrow = { "belief.sent": "↑ ", "belief.received": "↓ " }[note.event ?? ""] ?? "";
    const entry = make(
      "button",
      "entry",
      make("small", "", String(tick)),
      make("span", "", who, arrow + deed(happening, (frame?.targets.length ?? 0) > 1)),
    );
    entry.dataset.event = note.event;
    entry.addEventListener("click", (event) => {
      if (event.detail > 0) entry.blur();
      this.onOpen(happening);
    });
    return entry;
  }
}
