//! A guard as the evading bot reckons with him.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Grid;
use posse_common::sensor::FieldOfView;

use crate::tricks::{is_behind, off_axis};

/// It keeps this many cells and degrees clear of a cone, since guards move.
const MARGIN: (f32, f32) = (2.0, 15.0);
/// Being where a guard would see it if he turned is this much of the danger of being in his cone.
const IF_HE_TURNS: f32 = 0.12;
/// Within this many cells a guard may walk into it, whichever way he faces.
const ELBOW_ROOM: f32 = 3.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watcher {
    pub(crate) pose: Pose,
    pub(crate) view: Option<FieldOfView>,
    pub(crate) walks: bool,
    /// It has a knock-out left for him.
    pub(crate) is_prey: bool,
    /// When it last saw him.
    pub(crate) seen: u64,
}

/// 1 is about as bad as standing in one guard's plain view.
pub(crate) fn danger(watchers: &BTreeMap<usize, Watcher>, grid: &Grid, cell: Cell) -> f32 {
    watchers.values().fold(0.0, |sum, watcher| sum + watcher.danger(grid, cell.centre()))
}

impl Watcher {
    pub(crate) fn faces(&self, point: Point) -> bool {
        self.view.is_some_and(|view| off_axis(self.pose, point) <= view.angle / 2.0 + MARGIN.1)
    }

    pub(crate) fn can_be_struck_from(&self, point: Point) -> bool {
        self.is_prey && is_behind(self.pose, point)
    }

    /// How well he would see `point` if he faced it. Foliage lowers that, which is why it hides there.
    pub(crate) fn exposure(&self, grid: &Grid, point: Point) -> f32 {
        let in_range =
            self.view.is_some_and(|view| self.pose.position.distance(point) <= view.range + MARGIN.0);
        if in_range { grid.visibility(self.pose.position.cell(), point.cell()) } else { 0.0 }
    }

    fn danger(&self, grid: &Grid, point: Point) -> f32 {
        let closeness = if self.walks && !self.can_be_struck_from(point) {
            (1.0 - self.pose.position.distance(point) / ELBOW_ROOM).max(0.0)
        } else {
            0.0
        };
        self.exposure(grid, point) * if self.faces(point) { 1.0 } else { IF_HE_TURNS } + 4.0 * closeness
    }
}
