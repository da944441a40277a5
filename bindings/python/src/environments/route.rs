//! The shortest way to an intruder's goal, by the floor plan alone.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;

/// The walking distances to the latest goals. They serve for as long as those and the floor plan stay the same.
#[derive(Default)]
pub(super) struct Route {
    planned_for: Option<(u64, Vec<Cell>)>,
    distances: Vec<f32>,
}

impl Route {
    /// The distance in cells to the nearest of `goals`, and the next point on the way. `None` if there is no way.
    pub(super) fn next(&mut self, plan: &Grid, here: Point, goals: &[Point]) -> Option<(f32, Point)> {
        let key = (plan.layout_revision(), goals.iter().map(|goal| goal.cell()).collect::<Vec<_>>());
        if self.planned_for.as_ref() != Some(&key) {
            self.distances = plan.walking_distances(&key.1);
            self.planned_for = Some(key);
        }
        if let Some(&goal) = goals.iter().find(|goal| goal.cell() == here.cell()) {
            return Some((here.distance(goal), goal));
        }
        let neighbours = here.cell().steps(|cell| plan.is_walkable(cell));
        let by_way_of = |(cell, _): (Cell, bool)| {
            (here.distance(cell.centre()) + self.distances[plan.bounds().offset_of(cell)], cell.centre())
        };
        let best = neighbours.map(by_way_of).min_by(|first, second| first.0.total_cmp(&second.0));
        best.filter(|(distance, _)| distance.is_finite())
    }
}
