// The guards, each with a small map of its belief: a column beside the big map, or a wall of tiles in its place.

/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
import { find, make, setText, syncList } from "../dom.js";
import { css } from "../map/colour.js";
import { drawMiniature } from "../map/miniature.js";
import { condition, occupation } from "../words.js";

/** The time budget for drawing small maps in one animation frame. */
const BUDGET_MS = 3;
/** On the wall: the narrowest tile, and what a tile needs besides its map, in pixels. */
const TILE = { least: 150, across: 20, down: 40 };

export class Roster {
  #list = find("roster");
  /** The canvases on screen. @type {Set<HTMLCanvasElement>} */
  #visible = new Set();
  /** Those that are out of date, longest waiting first. @type {Set<HTMLCanvasElement>} */
  #stale = new Set();
  #watcher = new IntersectionObserver((entries) => this.#onScroll(entries));
  #isScheduled = false;

  /**
   * @param {Session} session
   * @param {Choices} choices
   */
  constructor(session, choices) {
    this.session = session;
    this.choices = choices;
    session.on(["scene"], () => {
      this.#watcher.disconnect();
      this.#visible.clear();
      this.#list.replaceChildren();
    });
    session.on(["frame"], () => this.#update());
    choices.on(() => this.#update());
    new ResizeObserver(() => this.#update()).observe(this.#list);
  }

  #update() {
    const [{ frame, level }, chosen] = [this.session, this.choices.now];
    if (!frame || !level) return;
    const names = frame.guards.map((guard) => guard.name);
    syncList(this.#list, names, String, (name) =>
      this.#tile(name, css(level.guardColour(names.indexOf(name)))),
    );
    frame.guards.forEach((guard, index) => {
      const [tile, [state, tone]] = [this.#list.children[index], condition(guard)];
      tile.setAttribute("aria-pressed", String(guard.name === chosen.guard));
      setText(tile.children[2], occupation(guard));
      setText(tile.children[3], state);
      tile.children[3].setAttribute("data-tone", tone);
    });
    const aspect = Math.min(Math.max(level.width / level.height, chosen.view === "beliefs" ? 0.6 : 1.3), 2.5);
    this.#list.style.setProperty("--aspect", String(aspect));
    if (chosen.view === "beliefs") this.#layOutWall(names.length, aspect);
    this.#invalidate(this.#visible);
  }

  /**
   * Picks the number of columns that gives the largest tiles.
   * @param {number} count
   * @param {number} aspect
   */
  #layOutWall(count, aspect) {
    const [width, height] = [this.#list.offsetWidth - TILE.across, this.#list.offsetHeight - TILE.across];
    const size = (/** @type {number} */ columns) =>
      Math.min(width / columns - TILE.across, (height / Math.ceil(count / columns) - TILE.down) * aspect);
    const options = Array.from(
      { length: Math.max(1, Math.floor(width / TILE.least)) },
      (_, index) => index + 1,
    );
    const best = options.reduce((best, columns) => (size(columns) > size(best) ? columns : best));
    const fits = size(best) >= TILE.least - TILE.across;
    this.#list.style.setProperty("--columns", String(fits ? best : options.length));
    this.#list.style.setProperty("--tile", fits ? `${Math.floor(size(best)) + TILE.across / 2}px` : "1fr");
  }

  /**
   * @param {string} name
   * @param {string} colour
   */
  #tile(name, colour) {
    const canvas = make("canvas");
    canvas.dataset.guard = name;
    const tile = make(
      "button",
      "guard",
      canvas,
      make("strong", "clipped", name),
      make("span", "doing clipped"),
      make("small", "state clipped"),
    );
    tile.title = name;
    tile.style.setProperty("--colour", colour);
    tile.addEventListener("click", (event) => {
      if (event.detail > 0) tile.blur();
      this.choices.set({ guard: this.choices.now.guard === name ? null : name });
    });
    this.#watcher.observe(canvas);
    return tile;
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #onScroll(entries) {
    for (const { target, isIntersecting } of entries) {
      this.#visible[isIntersecting ? "add" : "delete"](/** @type {HTMLCanvasElement} */ (target));
    }
    this.#invalidate(this.#visible);
  }

  /** @param {Iterable<HTMLCanvasElement>} canvases */
  #invalidate(canvases) {
    for (const canvas of canvases) this.#stale.add(canvas);
    if (this.#isScheduled || this.#stale.size === 0) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => this.#drawSome());
  }

  #drawSome() {
    const [{ frame, level }, chosen] = [this.session, this.choices.now];
    const deadline = performance.now() + BUDGET_MS * (chosen.view === "beliefs" ? 3 : 1);
    for (const canvas of this.#stale) {
      this.#stale.delete(canvas);
      if (frame && level && canvas.clientWidth > 0)
        drawMiniature(canvas, level, frame, { ...chosen, guard: canvas.dataset.guard ?? null });
      if (performance.now() > deadline) break;
    }
    this.#isScheduled = false;
    this.#invalidate([]);
  }
}
