//! The intruders, as guards' sensors need them.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::sensor::{Quarry, Sound};
use posse_common::units::Scale;
use serde::{Deserialize, Serialize};

use crate::pose::MAX_SNAP;

/// Where the sensors are told that an intruder is who is outside the level.
const NOWHERE: Point = Point::new(-1e6, -1e6);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Target {
    pub(super) quarry: Quarry,
    /// Where the game has the intruder, which may be off the floor.
    pub(super) position: Option<Point>,
    pub(super) is_at_large: bool,
}

impl Target {
    pub(super) fn new() -> Self {
        Self { quarry: Quarry::at(NOWHERE), position: None, is_at_large: true }
    }

    pub(super) fn is_on_floor(&self) -> bool {
        self.quarry.position != NOWHERE
    }

    /// Begins a tick.
    pub(super) fn move_to(&mut self, position: Option<Point>, is_running: bool, grid: &Grid) {
        let on_floor = position.and_then(|position| on_floor(position, grid));
        match on_floor {
            Some(point) if self.is_on_floor() => self.quarry.move_to(point),
            _ => self.quarry = Quarry::at(on_floor.unwrap_or(NOWHERE)),
        }
        self.position = position;
        self.quarry.noises.clear();
        self.quarry.footfall =
            if is_running { grid.scale().chance_from(Scale::DEFAULT, Sound::RUNNING) as f32 } else { 0.0 };
    }
}

/// `point` if it is on the floor, and otherwise the nearest floor in the play area, unless that is far off.
pub(super) fn on_floor(point: Point, grid: &Grid) -> Option<Point> {
    if grid.is_walkable(point.cell()) {
        return Some(point);
    }
    let reach = grid.scale().cells(MAX_SNAP);
    grid.floor_near(point, reach)?;
    grid.nearest_in_play(point).filter(|floor| floor.distance(point) <= reach)
}
