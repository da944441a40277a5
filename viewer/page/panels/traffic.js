// The sequence diagram of the latest messages. The viewer draws it, with the code of `posse traffic --svg`.

/** @import { Delivery } from "../types.js" */
/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
import { fetchTraffic } from "../api.js";
import { find, onClick, press, setText } from "../dom.js";

const REFETCH_MS = 400;
/** A diagram that is scrolled to within this many pixels of its end follows new messages. */
const END_SLACK = 30;
/** The kinds of message behind each switch. @type {Record<string, string[]>} */
const SWITCHES = {
  beliefs: ["belief"],
  layers: ["layer"],
  alarms: ["alarm"],
  routine: ["check-in", "claim", "holders", "map", "catch-up"],
};

export class TrafficPanel {
  #panel = find("traffic");
  #switchedOn = new Set(["beliefs", "layers", "alarms"]);
  /** What the shown diagram was fetched for. */
  #shown = { choice: "", tick: -1 };
  #isFetching = false;
  #isPointedAt = false;

  /**
   * @param {Session} session
   * @param {Choices} choices
   * @param {(delivery: Delivery) => void} onOpen
   */
  constructor(session, choices, onOpen) {
    this.session = session;
    this.choices = choices;
    this.onOpen = onOpen;
    for (const name of Object.keys(SWITCHES)) onClick(`kind-${name}`, () => this.#toggle(name));
    session.on(["frame", "change"], () => this.#refresh());
    choices.on(() => this.#refresh());
    this.#panel.addEventListener("pointerenter", () => this.#point(true));
    this.#panel.addEventListener("pointerleave", () => this.#point(false));
    this.#panel.addEventListener("scroll", () => this.#pinNames());
    this.#panel.addEventListener("click", ({ target }) => this.#open(target));
    this.#panel.addEventListener("keydown", ({ key, target }) => key === "Enter" && this.#open(target));
    this.#refresh();
  }

  /** @param {string} name */
  #toggle(name) {
    if (!this.#switchedOn.delete(name)) this.#switchedOn.add(name);
    this.#refresh();
  }

  /** @param {boolean} isPointedAt */
  #point(isPointedAt) {
    this.#isPointedAt = isPointedAt;
    this.#refresh();
  }

  /** Whether the diagram stands still while the run goes on, so that an arrow can be read and clicked. */
  get #isHeld() {
    const { scrollTop, clientHeight, scrollHeight } = this.#panel;
    const isScrolledBack = scrollTop + clientHeight < scrollHeight - END_SLACK;
    const hasFocus = this.#panel.querySelector(":focus-visible") !== null;
    return !this.session.isStill && (this.#isPointedAt || isScrolledBack || hasFocus);
  }

  /** Fetches one diagram at a time, and always the latest that is wanted. */
  async #refresh() {
    for (const name of Object.keys(SWITCHES)) press(`kind-${name}`, this.#switchedOn.has(name));
    const [{ frame, scene }, { view, guard }] = [this.session, this.choices.now];
    if (view !== "traffic" || !frame) return;
    setText(find("traffic-hint"), this.#isHeld ? "Held, so that you can click an arrow" : "Click an arrow");
    const kinds = [...this.#switchedOn].flatMap((name) => SWITCHES[name]);
    // The guards' replies to a tick may come after its first frame.
    const choice = JSON.stringify([scene?.run, guard, kinds, this.session.isStill && frame.events.length]);
    const isWanted = () =>
      choice !== this.#shown.choice || (frame.tick !== this.#shown.tick && !this.#isHeld);
    if (this.#isFetching || !isWanted()) return;
    this.#isFetching = true;
    // The status in the header already reports a lost connection.
    const svg = await fetchTraffic(guard ?? "", kinds, frame.tick).catch(() => "");
    if (svg && isWanted()) {
      this.#shown = { choice, tick: frame.tick };
      this.#show(svg);
    }
    setTimeout(() => {
      this.#isFetching = false;
      this.#refresh();
    }, REFETCH_MS);
  }

  /** @param {string} svg in which the viewer has escaped every name */
  #show(svg) {
    const diagram = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    for (const head of diagram.querySelectorAll(".head")) head.setAttribute("tabindex", "0");
    this.#panel.replaceChildren(diagram);
    // It shrinks a little to fit, and beyond that it scrolls sideways.
    const width = Number(diagram.getAttribute("width"));
    Object.assign(diagram.style, { width: `clamp(${0.7 * width}px, 100%, ${width}px)`, height: "auto" });
    this.#panel.scrollTop = this.#panel.scrollHeight;
    this.#pinNames();
  }

  /** Keeps the guards' names in view above their lifelines. */
  #pinNames() {
    const diagram = this.#panel.querySelector("svg");
    const names = diagram?.querySelector(".names");
    if (!diagram || !(names instanceof SVGGraphicsElement) || diagram.clientWidth === 0) return;
    const scrolled = (this.#panel.scrollTop * diagram.viewBox.baseVal.width) / diagram.clientWidth;
    names.setAttribute("transform", `translate(0 ${Math.max(0, scrolled - names.getBBox().y)})`);
  }

  /** @param {EventTarget | null} target */
  #open(target) {
    const head = target instanceof Element ? target.closest(".head") : null;
    if (!(head instanceof SVGElement) || !(head.parentNode instanceof SVGElement)) return;
    const { id = "", label = "", from = "", sent } = head.parentNode.dataset;
    const { to = "", tick, fate, problem = "" } = head.dataset;
    const outcome = /** @type {Delivery["fate"]} */ (fate);
    this.onOpen({ id, label, from, to, sent: Number(sent), tick: Number(tick), fate: outcome, problem });
  }
}
