// Line of sight, as `Grid::visibility` computes it.

export const BLOCKED = 0x80;
/** The transparency of a cell, from 0 to 1, indexed by its terrain byte. */
export const TRANSPARENCY = Float64Array.from({ length: 256 }, (_, byte) => 1 - (byte & ~BLOCKED) / 100);

/**
 * The product of the transparencies on Bresenham's line, excluding the first cell. Both ends must be on the map.
 * @param {{ cells: Uint8Array, width: number }} level
 * @param {number} x
 * @param {number} y
 * @param {number} endX
 * @param {number} endY
 * @param {(x: number, y: number, visibility: number) => void} [onTheWay]
 */
export function visibility({ cells, width }, x, y, endX, endY, onTheWay) {
  const run = Math.abs(endX - x);
  const rise = Math.abs(endY - y);
  const stepX = Math.sign(endX - x) | 0;
  const stepY = Math.sign(endY - y) | 0;
  let error = run - rise;
  let product = 1;
  while (x !== endX || y !== endY) {
    const dx = 2 * error >= -rise ? stepX : 0;
    const dy = 2 * error <= run ? stepY : 0;
    const here = y * width + x;
    if (dx && dy && TRANSPARENCY[cells[here + dx]] + TRANSPARENCY[cells[here + dy * width]] === 0) return 0;
    error += (dy ? run : 0) - (dx ? rise : 0);
    x += dx;
    y += dy;
    product *= TRANSPARENCY[cells[y * width + x]];
    if (product === 0) return 0;
    onTheWay?.(x, y, product);
  }
  return product;
}
