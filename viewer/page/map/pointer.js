// Dragging, zooming and clicking on the big map.

/** @import { Point } from "../types.js" */
/** @import { Stage } from "./stage.js" */

/** A press that moves further than this many pixels is a drag. */
const SLOP = 4;
/** A click within this many pixels of a guard selects that guard. */
const PICK_RADIUS = 16;

export class Pointer {
  /** @type {Point | null} */
  #pixel = null;
  /** @type {{ pixel: Point, centre: Point, isDrag: boolean } | null} */
  #press = null;

  /**
   * @param {Stage} stage
   * @param {(place: Point, guard: string | null) => void} onClick
   */
  constructor(stage, onClick) {
    this.stage = stage;
    const { canvas } = stage;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#press = { pixel: pixelOf(event), centre: stage.camera.centre, isDrag: false };
    });
    canvas.addEventListener("pointermove", (event) => this.#move(pixelOf(event)));
    canvas.addEventListener("pointerup", (event) => {
      if (this.#press?.isDrag === false)
        onClick(stage.camera.toMap(pixelOf(event)), this.#guardAt(pixelOf(event)));
      this.#press = null;
    });
    canvas.addEventListener("pointerleave", () => {
      this.#pixel = null;
    });
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      stage.zoom(Math.exp(-pixels / 400), pixelOf(event));
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
  }

  /** The pointer's position in cells, if it is over the map. Not cached, since the camera may have moved. */
  get place() {
    return this.#pixel && this.stage.camera.toMap(this.#pixel);
  }

  /** @param {Point} pixel */
  #move(pixel) {
    const [{ stage }, press] = [this, this.#press];
    this.#pixel = pixel;
    const aims =
      stage.choices.now.isMakingNoise || stage.session.frame?.targets.some((target) => target.player);
    stage.canvas.style.cursor = aims ? "crosshair" : this.#guardAt(pixel) === null ? "grab" : "pointer";
    if (!press) return;
    const [dx, dy] = [pixel.x - press.pixel.x, pixel.y - press.pixel.y];
    press.isDrag ||= Math.hypot(dx, dy) > SLOP;
    if (press.isDrag)
      stage.panTo({
        x: press.centre.x - dx / stage.camera.scale,
        y: press.centre.y - dy / stage.camera.scale,
      });
  }

  /** @param {Point} pixel */
  #guardAt(pixel) {
    const { camera, bodies, session } = this.stage;
    const pixels = bodies?.guards.map((pose) => camera.toScreen(pose)) ?? [];
    const distances = pixels.map(({ x, y }) => Math.hypot(x - pixel.x, y - pixel.y));
    const nearest = Math.min(...distances);
    return nearest <= PICK_RADIUS ? (session.frame?.guards[distances.indexOf(nearest)]?.name ?? null) : null;
  }
}

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });
