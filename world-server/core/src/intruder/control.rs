//! The interface of an intruder that a program controls: what the intruder perceives, and what it can do.

use std::collections::BTreeSet;

use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::GuardId;
use posse_common::sensor::FieldOfView;
use posse_common::spec::{Invalid, within};
use serde::{Deserialize, Serialize};

use super::target::Intruder;
use super::threat::can_see;
use crate::physics::Guard;

/// What a controlled intruder does until the next tick. The default is to stand still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IntruderCommand {
    /// The direction to move in, in degrees, or `None` to stand still.
    pub heading: Option<f32>,
    /// Whether to run, which is faster than sneaking but audible.
    pub running: bool,
    /// A point to throw a noise towards. Nothing happens if no throw is left.
    pub throw: Option<Point>,
    /// Whether to knock a guard out. Nothing happens unless [`IntruderObservation::victim`] names one.
    pub strike: bool,
    /// Whether to work the door or the lamp that [`IntruderObservation::operable`] names.
    #[serde(default)]
    pub operate: bool,
}

impl IntruderCommand {
    /// Sneaks in the direction of `heading`, in degrees.
    pub fn sneak(heading: f32) -> Self {
        Self { heading: Some(heading), ..Self::default() }
    }

    /// Runs in the direction of `heading`, in degrees.
    pub fn run(heading: f32) -> Self {
        Self { running: true, ..Self::sneak(heading) }
    }

    /// Checks that the heading is from -360 to 360, and that the point of a throw is finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("heading", self.heading.unwrap_or_default(), -360.0..=360.0)?;
        match self.throw {
            Some(aim) if !aim.x.is_finite() || !aim.y.is_finite() => {
                Err(Invalid::new(format!("{aim} is not a position")).under("throw"))
            }
            _ => Ok(()),
        }
    }
}

/// What a controlled intruder knows at one tick. It has the senses of the evading bot, and so does not cheat.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IntruderObservation {
    /// The intruder's position.
    pub position: Point,
    /// Whether the intruder has neither been caught nor escaped.
    pub at_large: bool,
    /// The position of the objective, in a heist.
    pub objective: Option<Point>,
    /// The fraction of the objective that the intruder has taken, from 0 to 1.
    pub loot: f32,
    /// The points at which the intruder can escape with the objective.
    pub exits: Vec<Point>,
    /// The number of throws left in this round.
    pub throws: u32,
    /// The number of knock-outs left in this round.
    pub knock_outs: u32,
    /// The guard that a strike would knock out now.
    pub victim: Option<GuardId>,
    /// The door or the lamp that the intruder could work now.
    pub operable: Option<String>,
    /// The light where the intruder stands, from 0 to 1.
    pub light: f32,
    /// The kinds of item that the intruder carries, such as keys.
    pub items: BTreeSet<String>,
    /// The guards and devices that are in line of sight and within `evasion.sight`, which darkness shortens and a lit torch
    /// lengthens.
    pub guards: Vec<SeenGuard>,
}

/// A guard that an intruder can see.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeenGuard {
    /// The guard's name.
    pub id: GuardId,
    /// The guard's position and heading.
    pub pose: Pose,
    /// Whether the guard is up and not knocked out.
    pub conscious: bool,
    /// The guard's view cone, if the guard has one.
    pub view: Option<FieldOfView>,
}

impl IntruderObservation {
    /// Returns `None` if no player or program controls `intruder`.
    pub(crate) fn of(intruder: &Intruder, grid: &Grid, guards: &[Guard]) -> Option<Self> {
        let player = intruder.player()?;
        let position = intruder.position();
        let visible = guards.iter().filter(|guard| can_see(grid, position, guard, player.sight()));
        Some(Self {
            position,
            at_large: intruder.is_at_large(),
            objective: intruder.objective(),
            loot: intruder.loot(),
            exits: intruder.exits().to_vec(),
            throws: player.throws_left(),
            knock_outs: player.knock_outs_left(),
            victim: player.victim(grid, position, guards).map(|index| guards[index].id().clone()),
            operable: intruder.operable(grid).map(|id| grid.fixtures()[id].name.clone()),
            light: grid.light(position.cell()),
            items: intruder.items().clone(),
            guards: visible.map(SeenGuard::new).collect(),
        })
    }
}

impl SeenGuard {
    fn new(guard: &Guard) -> Self {
        Self {
            id: guard.id().clone(),
            pose: guard.pose(),
            conscious: guard.is_conscious(),
            view: guard.sensors().field_of_view(),
        }
    }
}
