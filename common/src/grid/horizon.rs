//! An upper bound on the range of sight from one cell, by shadowcasting. Among walls the bound is short, and most
//! particles then need no ray.
//!
//! A ray of slope s is in row `round(k * s)` after k columns, so each wall blocks an interval of slopes from there on.

use super::Grid;
use crate::geometry::{Cell, turn_between};

/// Within this many cells, the bearing between two cells may differ greatly from that between two points in them.
const MIN_HORIZON: f32 = 8.0;
/// Beyond [`MIN_HORIZON`], the two bearings differ by less than this many degrees.
const MAX_ANGLE_ERROR: f32 = 12.0;
/// A wall's interval of slopes is narrowed by this much at each end, so that rounding never hides a visible cell.
const SLOPE_TOLERANCE: f32 = 1e-5;
const MAX_GAPS: usize = 32;

/// For each octant, starting from +x: the unit step along its major axis, and that along its minor axis.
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
    /// A distance in cells beyond which nothing is visible from `eye` in a wedge `opening` degrees wide
    /// around `heading`.
    ///
    /// Returns `None` if the search would visit more than `budget` cells or track more than [`MAX_GAPS`] gaps.
    pub(crate) fn horizon(&self, eye: Cell, heading: f32, opening: f32, mut budget: usize) -> Option<f32> {
        let mut furthest = 0;
        for (octant, axes) in OCTANTS.into_iter().enumerate() {
            if turn_between(heading, 45.0 * octant as f32 + 22.5).abs()
                <= opening / 2.0 + 22.5 + MAX_ANGLE_ERROR
            {
                furthest = furthest.max(self.cast_shadows(eye, axes, &mut budget)?);
            }
        }
        Some(((furthest as f32).sqrt() + 1.5).max(MIN_HORIZON))
    }

    /// The squared distance to the furthest cell of one octant that may be visible.
    fn cast_shadows(&self, eye: Cell, [major, minor]: [(i32, i32); 2], budget: &mut usize) -> Option<i32> {
        // A gap is an interval of slopes that no wall has closed yet.
        let mut gaps = &mut [(0.0_f32, 1.0_f32); MAX_GAPS];
        let mut next = &mut [(0.0, 0.0); MAX_GAPS];
        let mut count = 1;
        let mut furthest = 0;
        let mut step = 0;
        while count > 0 {
            step += 1;
            let width = 1.0 / step as f32;
            let mut found = 0;
            for &(low, high) in &gaps[..count] {
                let first = (low * step as f32 + 0.49) as i32;
                let last = (high * step as f32 + 0.51) as i32;
                *budget = budget.checked_sub((last - first + 1) as usize)?;
                let mut was_open = false;
                for row in first..=last {
                    let cell = eye.shifted(step * major.0 + row * minor.0, step * major.1 + row * minor.1);
                    let from = low.max((row as f32 - 0.5) * width - SLOPE_TOLERANCE);
                    let to = high.min((row as f32 + 0.5) * width + SLOPE_TOLERANCE);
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
