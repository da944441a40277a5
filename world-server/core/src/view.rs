//! The bodies, as those who watch are shown them.

use std::collections::BTreeMap;

use posse_common::geometry::{Point, Pose};
use posse_common::ids::GuardId;
use posse_common::observation::Tuning;
use posse_common::sensor::Outline;

use crate::intruder::Fate;
use crate::world::World;

/// One guard at one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GuardView<'a> {
    /// His name.
    pub id: &'a GuardId,
    /// Where he is.
    pub pose: Pose,
    /// Whether his process is connected.
    pub up: bool,
    /// Whether he is unconscious.
    pub knocked_out: bool,
    /// Whether he walks.
    pub has_legs: bool,
    /// What his sensors really cover.
    pub sensors: Vec<Outline>,
    /// The settings that somebody has changed.
    pub tuning: Tuning,
    /// How many he has of each kind of item.
    pub inventory: &'a BTreeMap<String, u32>,
}

/// One target at one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TargetView<'a> {
    /// Where it is, unless it is absent.
    pub position: Option<Point>,
    /// Whether it has been neither caught nor let out.
    pub at_large: bool,
    /// Who caught it.
    pub captor: Option<&'a GuardId>,
    /// How much of the objective it has taken, from 0 to 1.
    pub loot: f32,
    /// Where it can get out with the objective.
    pub exits: &'a [Point],
    /// Set while a player has it.
    pub player: Option<PlayerView<'a>>,
}

/// What a player needs to know.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayerView<'a> {
    /// The noises that he can still throw in this round.
    pub throws: u32,
    /// The guards that he can still knock out.
    pub knock_outs: u32,
    /// Whether he is running.
    pub running: bool,
    /// The guard whom a blow would knock out.
    pub victim: Option<&'a GuardId>,
}

impl World {
    /// Every guard, up or down.
    pub fn guard_views(&self) -> impl Iterator<Item = GuardView<'_>> {
        self.guards.iter().map(|guard| GuardView {
            id: &guard.setup.id,
            pose: guard.pose,
            up: guard.up,
            knocked_out: guard.out_until.is_some(),
            has_legs: guard.setup.kit.body.has_legs(),
            sensors: guard.outlines().collect(),
            tuning: guard.tuning.or(self.standing.tuning),
            inventory: &guard.inventory,
        })
    }

    /// Every target, once the first round has begun.
    pub fn target_views(&self) -> impl Iterator<Item = TargetView<'_>> {
        self.targets.iter().map(|target| TargetView {
            position: target.whereabouts(),
            at_large: target.is_at_large(),
            captor: match &target.fate {
                Some(Fate::CaughtBy(guard)) => Some(guard),
                _ => None,
            },
            loot: target.loot(),
            exits: target.exits(),
            player: target.player.as_ref().map(|player| PlayerView {
                throws: player.kit.throws,
                knock_outs: player.kit.knock_outs,
                running: player.is_running(),
                victim: player
                    .victim(&self.grid, target.position(), &self.guards)
                    .map(|index| &self.guards[index].setup.id),
            }),
        })
    }
}
