//! What the parts of a guard's response work with during one tick.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Tick};
use posse_common::observation::Reach;

use crate::constants::SAME_INCIDENT;
use crate::perception::AlertRules;

#[derive(Clone, Copy)]
pub(crate) struct ResponseContext<'a> {
    pub(crate) tick: Tick,
    pub(crate) me: &'a GuardId,
    pub(crate) position: Point,
    pub(crate) grid: &'a Grid,
    /// Empty while the guard is off the air.
    pub(crate) reach: &'a Reach,
    pub(crate) rules: &'a AlertRules,
}

impl ResponseContext<'_> {
    pub(crate) fn is_same_incident(&self, place: Point, other: Point) -> bool {
        place.distance(other) <= self.rules.scale.cells(SAME_INCIDENT)
    }
}
