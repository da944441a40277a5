// The camera, which converts between the map's cells and a canvas's CSS pixels.

/** @import { Point } from "../types.js" */

const MAX_SCALE = 80;

export class Camera {
  /** Pixels per cell. */
  scale = 1;
  /** The place on the map that is in the middle of the canvas. */
  centre = { x: 0, y: 0 };
  width = 1;
  height = 1;

  /**
   * Creates a camera that shows the whole map.
   * @param {HTMLElement} canvas
   * @param {{ width: number, height: number }} map
   * @param {number} [margin] in pixels
   */
  static fitting(canvas, map, margin = 0) {
    const camera = new Camera();
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    const scale = Math.min(
      (camera.width - 2 * margin) / map.width,
      (camera.height - 2 * margin) / map.height,
    );
    camera.scale = Math.min(Math.max(scale, 1e-3), MAX_SCALE);
    camera.centre = { x: map.width / 2, y: map.height / 2 };
    return camera;
  }

  /** @param {Point} place */
  toScreen({ x, y }) {
    return {
      x: (x - this.centre.x) * this.scale + this.width / 2,
      y: (y - this.centre.y) * this.scale + this.height / 2,
    };
  }

  /** @param {Point} pixel */
  toMap({ x, y }) {
    return {
      x: (x - this.width / 2) / this.scale + this.centre.x,
      y: (y - this.height / 2) / this.scale + this.centre.y,
    };
  }

  /**
   * Zooms, keeping the place under `pixel` where it is.
   * @param {number} scale
   * @param {Point} pixel
   */
  zoomTo(scale, pixel) {
    const before = this.toMap(pixel);
    this.scale = Math.min(scale, MAX_SCALE);
    const after = this.toMap(pixel);
    this.centre = { x: this.centre.x + before.x - after.x, y: this.centre.y + before.y - after.y };
  }

  /**
   * Stretches an image over some cells.
   * @param {CanvasRenderingContext2D} context
   * @param {HTMLCanvasElement} image
   * @param {{ left?: number, top?: number, width: number, height: number }} cells
   * @param {boolean} [isSmooth] by default, only if it is shrunk
   */
  cover(context, image, { left = 0, top = 0, width, height }, isSmooth = width * this.scale < image.width) {
    const corner = this.toScreen({ x: left, y: top });
    context.imageSmoothingEnabled = isSmooth;
    context.drawImage(image, corner.x, corner.y, width * this.scale, height * this.scale);
  }
}
