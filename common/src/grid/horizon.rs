//! How far sight can go from one eye. Among walls that is not far, and then most particles need no ray at all.
//!
//! A ray of slope s is in row `round(k * s)` after k columns, so each wall closes an interval of slopes for good.

use super::Grid;
use crate::geometry::{Cell, turn_between};

/// Within this many cells, the direction from cell to cell may differ much from that between two points in them.
const NEAR: f32 = 8.0;
/// Beyond that it differs by fewer degrees than this.
const SKEW: f32 = 12.0;
/// A wall closes this much less than it might, so that rounding never hides a cell.
const SLACK: f32 = 1e-5;
const MAX_GAPS: usize = 32;

/// For each eighth of a turn from +x, a step along its longer axis and one along its shorter.
const OCTANTS: [[(i32, i32); 2]; 8] = [
    [(1, 0), (0, 1)],
    [(0, 1), (1, 0)],
    [(0, 1), (-1, 0)],
    [(-1, 0), (0, 1)],
    [(-1, 0), (0, -1)],
    [(0, -1), (-1, 0)],
    [(0, -1), (1, 0)],
    [(1, 0), (0, -1)],
];

impl Grid {
    /// A distance beyond which no point of a wedge from `eye` is visible, if looking at `budget` cells finds one.
    pub(crate) fn horizon(&self, eye: Cell, heading: f32, opening: f32, mut budget: usize) -> Option<f32> {
        let mut furthest = 0;
        for (octant, axes) in OCTANTS.into_iter().enumerate() {
            if turn_between(heading, 45.0 * octant as f32 + 22.5).abs() <= opening / 2.0 + 22.5 + SKEW {
                furthest = furthest.max(self.cast_shadows(eye, axes, &mut budget)?);
            }
        }
        Some(((furthest as f32).sqrt() + 1.5).max(NEAR))
    }

    /// The square of the distance to the furthest cell of one octant that may be visible.
    fn cast_shadows(&self, eye: Cell, [major, minor]: [(i32, i32); 2], budget: &mut usize) -> Option<i32> {
        let (mut gaps, mut next) = (&mut [(0.0_f32, 1.0_f32); MAX_GAPS], &mut [(0.0, 0.0); MAX_GAPS]);
        let (mut count, mut furthest, mut step) = (1, 0, 0);
        while count > 0 {
            step += 1;
            let (width, mut found) = (1.0 / step as f32, 0);
            for &(low, high) in &gaps[..count] {
                let (first, last) = ((low * step as f32 + 0.49) as i32, (high * step as f32 + 0.51) as i32);
                *budget = budget.checked_sub((last - first + 1) as usize)?;
                let mut was_open = false;
                for row in first..=last {
                    let cell = eye.shifted(step * major.0 + row * minor.0, step * major.1 + row * minor.1);
                    let (from, to) = (
                        low.max((row as f32 - 0.5) * width - SLACK),
                        high.min((row as f32 + 0.5) * width + SLACK),
                    );
                    let is_open = self.terrain(cell).occlusion() < 100 && from <= to;
                    if is_open {
                        found += usize::from(!was_open);
                        let gap = next.get_mut(found - 1)?;
                        *gap = (if was_open { gap.0 } else { from }, to);
                        furthest = furthest.max(step * step + row * row);
                    }
                    was_open = is_open;
                }
            }
            std::mem::swap(&mut gaps, &mut next);
            count = found;
        }
        Some(furthest)
    }
}
