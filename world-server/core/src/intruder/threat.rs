//! The evading bot's memory of the guards it has seen, and the danger that they pose to each cell (an influence map).

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Grid;
use posse_common::sensor::FieldOfView;
use posse_scene::Evasion;

use super::action::{is_behind, off_axis};
use crate::constants::{PROXIMITY_RANGE, RANGE_MARGIN, STALK_DISTANCE, THREAT_MEMORY};
use crate::physics::Guard;

/// The bot widens a guard's view cone by this many degrees on each side, since guards turn.
const ANGLE_MARGIN: f32 = 15.0;
/// The danger of a point that a guard would see after turning, relative to that of a point inside the cone.
const OUTSIDE_CONE_WEIGHT: f32 = 0.12;
/// From this visibility, the bot takes it that a guard facing it has seen it.
const PLAIN_VIEW: f32 = 0.5;
/// The danger that proximity adds at a guard's own position.
const PROXIMITY_WEIGHT: f32 = 4.0;

/// The share of its usual range at which an intruder sees a guard in pitch darkness.
const RANGE_IN_DARKNESS: f32 = 0.4;
/// The same for a guard whose torch is lit, in any light.
const RANGE_OF_A_TORCH: f32 = 2.0;

/// Whether an intruder at `here`, who sees `sight` cells in every direction in full light, can see `guard`.
pub(super) fn can_see(grid: &Grid, here: Point, guard: &Guard, sight: f32) -> bool {
    let there = guard.position();
    let by_light = 1.0 - (1.0 - RANGE_IN_DARKNESS) * (1.0 - grid.light(there.cell()));
    let range = sight * if guard.sensors().torch().is_some() { RANGE_OF_A_TORCH } else { by_light };
    here.distance(there) <= range && grid.visibility(here.cell(), there.cell()) > 0.0
}

/// The guards that the bot remembers, by their index in the squad.
#[derive(Debug, Default)]
pub(super) struct Threats(BTreeMap<usize, Threat>);

impl Threats {
    /// Records the guards visible from `here`, and forgets those that are visibly harmless or long unseen.
    pub(super) fn update(&mut self, grid: &Grid, here: Point, guards: &[Guard], kit: &Evasion, now: u64) {
        for (index, guard) in guards.iter().enumerate() {
            if !can_see(grid, here, guard, kit.sight) {
                continue;
            }
            let view = guard.sensors().field_of_view();
            let has_legs = guard.has_legs();
            if guard.is_conscious() && (has_legs || view.is_some()) {
                let is_vulnerable = has_legs && kit.knock_outs > 0;
                self.0.insert(
                    index,
                    Threat {
                        pose: guard.pose(),
                        view,
                        torch: guard.sensors().torch(),
                        has_legs,
                        is_vulnerable,
                        last_seen: now,
                    },
                );
            } else {
                self.0.remove(&index);
            }
        }
        self.0.retain(|_, threat| now - threat.last_seen <= grid.scale().ticks(THREAT_MEMORY));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The summed danger of `cell`. Standing in one guard's unobstructed view scores about 1.
    pub(super) fn danger(&self, grid: &Grid, cell: Cell) -> f32 {
        self.0.values().fold(0.0, |sum, threat| sum + threat.danger(grid, cell.centre()))
    }

    /// The index and position of the nearest guard that the bot can stalk from `here`, if no guard can see `here`.
    pub(super) fn victim(
        &self,
        grid: &Grid,
        here: Point,
        strike_range: f32,
        now: u64,
    ) -> Option<(usize, Point)> {
        let is_unseen =
            self.0.values().all(|threat| !threat.faces(here) || threat.exposure(grid, here) == 0.0);
        if !is_unseen {
            return None;
        }
        self.0
            .iter()
            .filter(|(_, threat)| {
                threat.last_seen == now && threat.can_be_stalked_from(grid, here, strike_range)
            })
            .map(|(&index, threat)| (index, threat.pose.position))
            .min_by_key(|&(_, position)| here.distance(position).to_bits())
    }

    /// Whether a guard that can walk has `here` in plain view now.
    pub(super) fn is_in_plain_view(&self, grid: &Grid, here: Point, now: u64) -> bool {
        let sees = |threat: &Threat| {
            let is_in_cone = threat.view.is_some_and(|view| {
                off_axis(threat.pose, here) <= view.angle / 2.0
                    && threat.pose.position.distance(here) <= view.range
            });
            is_in_cone && threat.exposure(grid, here) >= PLAIN_VIEW
        };
        self.0.values().any(|threat| threat.has_legs && threat.last_seen == now && sees(threat))
    }

    /// The remembered position of the nearest guard that can walk.
    pub(super) fn nearest_mobile(&self, here: Point) -> Option<Point> {
        let mobile = self.0.values().filter(|threat| threat.has_legs);
        mobile.map(|threat| threat.pose.position).min_by_key(|&position| here.distance(position).to_bits())
    }
}

/// One guard, as the bot last saw that guard.
#[derive(Clone, Copy, Debug)]
struct Threat {
    pose: Pose,
    view: Option<FieldOfView>,
    /// The beam of its torch, if that was lit.
    torch: Option<FieldOfView>,
    has_legs: bool,
    /// Whether the guard can walk and the bot had a knock-out left.
    is_vulnerable: bool,
    /// The time of the sighting, on the bot's own tick count.
    last_seen: u64,
}

impl Threat {
    fn faces(&self, point: Point) -> bool {
        self.view.is_some_and(|view| off_axis(self.pose, point) <= view.angle / 2.0 + ANGLE_MARGIN)
    }

    fn is_vulnerable_from(&self, point: Point) -> bool {
        self.is_vulnerable && is_behind(self.pose, point)
    }

    fn can_be_stalked_from(&self, grid: &Grid, point: Point, strike_range: f32) -> bool {
        self.is_vulnerable_from(point)
            && point.distance(self.pose.position) <= strike_range + grid.scale().cells(STALK_DISTANCE)
            && grid.is_unobstructed(point, self.pose.position)
    }

    /// The visibility of `point` if the guard faced it, from 0 to 1. Foliage and darkness lower this, so the
    /// bot hides in them.
    fn exposure(&self, grid: &Grid, point: Point) -> f32 {
        let in_range = self.view.is_some_and(|view| {
            self.pose.position.distance(point) <= view.range + grid.scale().cells(RANGE_MARGIN)
        });
        if !in_range {
            return 0.0;
        }
        let eye = self.pose.position;
        let is_in_beam = self.torch.is_some_and(|beam| eye.distance(point) <= beam.range);
        grid.visibility(eye.cell(), point.cell())
            * if is_in_beam { 1.0 } else { grid.conspicuity(eye, point) }
    }

    fn danger(&self, grid: &Grid, point: Point) -> f32 {
        let proximity =
            if self.has_legs && !self.is_vulnerable_from(point) && !grid.is_hiding_place(point.cell()) {
                (1.0 - self.pose.position.distance(point) / grid.scale().cells(PROXIMITY_RANGE)).max(0.0)
            } else {
                0.0
            };
        let cone_weight = if self.faces(point) { 1.0 } else { OUTSIDE_CONE_WEIGHT };
        self.exposure(grid, point) * cone_weight + PROXIMITY_WEIGHT * proximity
    }
}
