// What the user has chosen to look at.

/**
 * @typedef {object} Chosen
 * @property {string | null} guard
 * @property {number | null} target `null` for every target
 * @property {"heat" | "particles" | "none"} style
 * @property {boolean} showsTruth
 * @property {boolean} showsRoutes
 * @property {boolean} showsRadio
 * @property {"map" | "beliefs" | "traffic"} view
 * @property {boolean} isMakingNoise
 */

export class Choices extends EventTarget {
  /** @type {Readonly<Chosen>} */
  now = {
    guard: null,
    target: null,
    style: "heat",
    showsTruth: true,
    showsRoutes: true,
    showsRadio: true,
    view: "map",
    isMakingNoise: false,
  };

  /** @param {Partial<Chosen>} changes */
  set(changes) {
    this.now = { ...this.now, ...changes };
    this.dispatchEvent(new Event("change"));
  }

  /** @param {() => void} listener */
  on(listener) {
    this.addEventListener("change", listener);
  }
}
