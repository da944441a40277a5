// The light in each cell, as `Grid::light` computes it.

/** @import { Fixture, Lighting } from "../types.js" */
import { visibility } from "./visibility.js";

/**
 * @param {{ cells: Uint8Array, width: number, height: number }} level
 * @param {Lighting} lighting
 * @param {Fixture[]} lamps those that are lit
 */
export function lightField(level, { ambient, regions }, lamps) {
  const { width, height } = level;
  const light = new Float32Array(width * height).fill(ambient);
  for (const region of regions) {
    const right = Math.min(region.x + region.width, width);
    for (let y = region.y; y < Math.min(region.y + region.height, height); y++)
      light.fill(region.level, y * width + region.x, y * width + right);
  }
  for (const lamp of lamps) {
    const reach = Math.floor(lamp.radius);
    for (let y = Math.max(0, lamp.y - reach); y <= Math.min(height - 1, lamp.y + reach); y++) {
      for (let x = Math.max(0, lamp.x - reach); x <= Math.min(width - 1, lamp.x + reach); x++) {
        const falloff = 1 - ((x - lamp.x) ** 2 + (y - lamp.y) ** 2) / lamp.radius ** 2;
        if (falloff <= 0) continue;
        const added = lamp.brightness * falloff * visibility(level, lamp.x, lamp.y, x, y);
        light[y * width + x] = Math.min(1, light[y * width + x] + added);
      }
    }
  }
  return light;
}
