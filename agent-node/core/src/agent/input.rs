//! Checks what a game tells a guard, and mends what a physics engine gets slightly wrong.

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Grid;
use posse_common::ids::{TargetId, Tick};
use posse_common::observation::{Observation, Reading};
use posse_common::spec::Invalid;

use super::Agent;

/// A body that is moved out of a wall ends this far inside its new cell, so that rounding cannot put it back.
const MARGIN: f32 = 0.01;

impl Agent {
    pub(super) fn check_input(&self, tick: Tick, observation: &Observation) -> Result<(), Invalid> {
        if tick <= self.tick && !self.tracker.beliefs().is_empty() {
            return Err(Invalid::new(format!("ticks must rise, and {tick} is not after {}", self.tick)));
        }
        let pose = observation.pose;
        if !pose.position.is_finite() || !pose.heading.is_finite() {
            let problem = format!("{} with the heading {} is not a pose", pose.position, pose.heading);
            return Err(Invalid::new(problem).under("pose"));
        }
        for (index, reading) in observation.readings.iter().enumerate() {
            self.check_reading(reading).map_err(|problem| problem.under(format!("readings[{index}]")))?;
        }
        for (index, meter) in observation.awareness.iter().enumerate() {
            let checked = self.check_sensor(meter.sensor).and(self.check_target(meter.target));
            checked.map_err(|problem| problem.under(format!("awareness[{index}]")))?;
        }
        for (index, tip) in observation.tips.iter().enumerate() {
            self.check_target(tip.target).map_err(|problem| problem.under(format!("tips[{index}]")))?;
        }
        Ok(())
    }

    /// `observation` with the guard on the nearest ground that it can walk, if it is not on any. It could plan no path
    /// from where it is, and would see nothing from inside a wall.
    pub(super) fn moved_to_ground(&self, observation: &Observation) -> Option<Observation> {
        // A fixed device may be mounted anywhere.
        if !self.briefing.kit.body.has_legs() {
            return None;
        }
        let ground = self.ground(observation);
        if ground.is_walkable(observation.pose.position.cell()) {
            return None;
        }
        let mut moved = observation.clone();
        moved.pose.position = nearest_walkable(&ground, observation.pose.position)?;
        Some(moved)
    }

    fn check_reading(&self, Reading { sensor, target, values }: &Reading) -> Result<(), Invalid> {
        self.check_sensor(*sensor)?;
        self.check_target(*target)?;
        self.sensors[*sensor].check_reading(values).map_err(|problem| problem.under("values"))
    }

    fn check_sensor(&self, sensor: usize) -> Result<(), Invalid> {
        check_index("sensor", sensor, self.briefing.kit.sensors.len())
    }

    fn check_target(&self, target: TargetId) -> Result<(), Invalid> {
        check_index("target", target.index(), self.briefing.targets.len())
    }
}

fn check_index(key: &str, index: usize, count: usize) -> Result<(), Invalid> {
    if index < count {
        return Ok(());
    }
    Err(Invalid::new(format!("the briefing has {count}, so none has the index {index}")).under(key))
}

/// The nearest point of a walkable cell. A point off the map is first taken to its edge.
fn nearest_walkable(grid: &Grid, point: Point) -> Option<Point> {
    let start = nearest_in(grid.bounds(), point);
    let in_cell = |cell: Cell| nearest_in(CellBox { min: cell, max: cell }, start);
    let mut radius = 1.0;
    while radius < 4.0 * grid.diagonal() {
        let around = CellBox::around(start, radius).expanded(1).intersection(grid.bounds()).cells();
        let candidates = around.filter(|&cell| grid.is_walkable(cell)).map(in_cell);
        let nearest = candidates.min_by_key(|candidate| candidate.distance_squared(start).to_bits());
        // One in a corner of the box may be farther than one just outside a side.
        if nearest.is_some_and(|nearest| nearest.distance(start) <= radius) {
            return nearest;
        }
        radius *= 2.0;
    }
    None
}

fn nearest_in(CellBox { min, max }: CellBox, point: Point) -> Point {
    let clamp =
        |value: f32, first: i32, last: i32| value.clamp(first as f32 + MARGIN, (last + 1) as f32 - MARGIN);
    Point::new(clamp(point.x, min.x, max.x), clamp(point.y, min.y, max.y))
}
