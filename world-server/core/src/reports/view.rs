//! Read-only views of the guards and targets, for observers.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::geometry::{Point, Pose};
use posse_common::grid::{FixtureId, Grid};
use posse_common::ids::GuardId;
use posse_common::observation::Tuning;
use posse_common::sensor::Outline;

use crate::intruder::Intruder;
use crate::physics::Guard;

/// An observer's view of one guard at one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GuardView<'a> {
    /// The guard's name.
    pub id: &'a GuardId,
    /// The guard's position and heading.
    pub pose: Pose,
    /// Whether the guard's process is connected.
    pub up: bool,
    /// Whether the guard is knocked out.
    pub knocked_out: bool,
    /// Whether the guard can walk.
    pub has_legs: bool,
    /// The true coverage of the guard's sensors.
    pub sensors: Vec<Outline>,
    /// The settings that commands have overridden.
    pub tuning: Tuning,
    /// The number of items of each kind that the guard carries.
    pub inventory: &'a BTreeMap<String, u32>,
}

/// An observer's view of one target at one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TargetView<'a> {
    /// The target's position, unless the target is absent.
    pub position: Option<Point>,
    /// Whether the target has neither been caught nor escaped.
    pub at_large: bool,
    /// The guard that caught the target.
    pub captor: Option<&'a GuardId>,
    /// The fraction of the objective that the target has taken, from 0 to 1.
    pub loot: f32,
    /// The points at which the target can escape with the objective.
    pub exits: &'a [Point],
    /// The player's state, while a player controls the target.
    pub player: Option<PlayerView<'a>>,
}

/// The state of a played target that its player needs to see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayerView<'a> {
    /// The number of throws left in this round.
    pub throws: u32,
    /// The number of knock-outs left in this round.
    pub knock_outs: u32,
    /// Whether the target is running.
    pub running: bool,
    /// The guard that a strike would knock out now.
    pub victim: Option<&'a GuardId>,
    /// The door or the lamp that the player could work now.
    pub operable: Option<FixtureId>,
    /// The kinds of item that the target carries, such as keys.
    pub items: &'a BTreeSet<String>,
    /// The light where the target stands, from 0 to 1.
    pub light: f32,
}

impl<'a> GuardView<'a> {
    pub(crate) fn new(guard: &'a Guard, tuning: Tuning) -> Self {
        Self {
            id: guard.id(),
            pose: guard.pose(),
            up: guard.is_up(),
            knocked_out: guard.is_knocked_out(),
            has_legs: guard.has_legs(),
            sensors: guard.sensors().outlines().collect(),
            tuning,
            inventory: guard.inventory(),
        }
    }
}

impl<'a> TargetView<'a> {
    pub(crate) fn new(intruder: &'a Intruder, grid: &Grid, guards: &'a [Guard]) -> Self {
        let player = intruder.player().map(|player| PlayerView {
            throws: player.throws_left(),
            knock_outs: player.knock_outs_left(),
            running: player.is_running(),
            operable: intruder.operable(grid),
            items: intruder.items(),
            light: grid.light(intruder.position().cell()),
            victim: player.victim(grid, intruder.position(), guards).map(|index| guards[index].id()),
        });
        Self {
            position: intruder.position_if_present(),
            at_large: intruder.is_at_large(),
            captor: intruder.captor(),
            loot: intruder.loot(),
            exits: intruder.exits(),
            player,
        }
    }
}
