//! Chooses a locker to open: one in which enough belief has gathered for how far away it is.

use std::collections::BTreeMap;

use posse_common::geometry::{CellBox, Point};
use posse_common::grid::{DistanceField, FixtureId};
use posse_common::team::Intent;

use crate::constants::{LOCKER_DISTANCE_OFFSET, LOCKER_RANGE, SAME_SPOT};
use crate::perception::Situation;

/// The share of the belief from which a locker at hand is worth opening. The threshold rises with distance, so a guard
/// that has set off does not dither.
const WORTH_OPENING: f32 = 0.02;

/// A point in the locker that the guard should go and open, if there is one.
pub(crate) fn locker_to_open(situation: &Situation<'_>) -> Option<Point> {
    let (grid, here) = (situation.grid, situation.pose.position);
    if !grid.has_lockers() {
        return None;
    }
    let around = CellBox::around(here, situation.cells(LOCKER_RANGE));
    let mut masses: BTreeMap<FixtureId, f32> = BTreeMap::new();
    for (point, weight) in situation.outlooks.iter().flat_map(|outlook| outlook.particles().within(around)) {
        let is_inside = |&locker: &FixtureId| grid.fixtures()[locker].cells.contains(point.cell());
        if let Some(locker) = grid.locker_near(point.cell()).filter(is_inside) {
            *masses.entry(locker).or_default() += weight;
        }
    }
    let worth = |(locker, mass): (FixtureId, f32)| {
        let place = grid.fixtures()[locker].cells.min.centre();
        (place, mass / (1.0 + here.distance(place) / situation.cells(LOCKER_DISTANCE_OFFSET)))
    };
    let is_eligible = |&(place, worth): &(Point, f32)| {
        worth >= WORTH_OPENING
            && situation.reachability.can_search(place)
            && situation.leash.is_none_or(|leash| leash.contains(place))
            && !situation.is_left_to_a_peer(place, Intent::Search, situation.cells(SAME_SPOT) / 2.0)
            && is_close_on_foot(situation, place)
    };
    let eligible = masses.into_iter().map(worth).filter(is_eligible);
    eligible.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(place, _)| place)
}

/// A locker beyond a wall may be a long walk away, and the guard would lose interest on the way round.
fn is_close_on_foot(situation: &Situation<'_>, place: Point) -> bool {
    let here = situation.pose.position;
    let limit = 1.5 * here.distance(place) + situation.cells(SAME_SPOT);
    DistanceField::on_foot(situation.grid, here.cell(), limit).distance(place.cell()) <= limit
}
