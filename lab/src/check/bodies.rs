//! Checks that a guard's body does no more than its one action asked and keeps to its speed and turn rate, and that no
//! body passes through a wall. No guard is ever in a vent, a locker or a closed door.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round, TargetId};
use posse_common::reply::Action;
use posse_world_core::World;

use super::findings::{Rule, Verdict, require};
use super::record::Record;

/// The tolerance for rounding errors, in cells or degrees.
const TOLERANCE: f32 = 0.01;
/// A move is tested against walls at this many points for each cell of its length.
const PROBES_PER_CELL: f32 = 20.0;

#[derive(Debug, Default)]
pub(super) struct Bodies {
    grid: Option<Arc<Grid>>,
    poses: BTreeMap<GuardId, Pose>,
    /// What each guard's own process asked for in the last tick.
    actions: BTreeMap<GuardId, Action>,
    targets: BTreeMap<(Round, TargetId), Point>,
}

impl Bodies {
    pub(super) fn note(&mut self, world: &World, record: &Record<'_>) -> Verdict {
        match record {
            Record::Opened => {
                // Doors open and close after bodies move, so moves are checked against the last tick's map.
                let before = self.grid.replace(world.grid().clone()).unwrap_or(world.setup().grid.clone());
                // Both checks update the stored positions, so the second runs even if the first fails.
                let guards = self.check_guards(world, &before);
                let targets = self.check_targets(world, &before);
                guards?;
                targets
            }
            Record::Acted { guard, action } => {
                self.actions.insert((*guard).clone(), (*action).clone());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn check_guards(&mut self, world: &World, last_map: &Grid) -> Verdict {
        let setup = world.setup();
        let mut actions = std::mem::take(&mut self.actions);
        if world.has_just_reset() {
            self.poses.clear();
            actions.clear();
        }
        // Recruits come after the squad.
        let kits = setup.guards.iter().chain(std::iter::repeat(&setup.recruit)).map(|guard| &guard.kit);
        for ((guard, to, _), kit) in world.guards().zip(kits) {
            let from = self.poses.insert(guard.clone(), to).unwrap_or(to);
            let is_lawful = from.position.distance(to.position) <= kit.body.top_speed() + TOLERANCE
                && angle(from.heading, to.heading) <= kit.body.turn_rate + TOLERANCE
                && avoids_walls([last_map, world.grid()], from.position, to.position)
                && !world.grid().is_enclosed(to.position.cell());
            let what = || format!("{guard} went from {from:?} to {to:?}");
            require(is_lawful, Rule::PhysicsBroken, what)?;
            let action = actions.remove(guard).unwrap_or_default();
            require(is_part_of(&action, from, to), Rule::ActionMisheard, || {
                format!("{} for {action:?}", what())
            })?;
        }
        Ok(())
    }

    fn check_targets(&mut self, world: &World, last_map: &Grid) -> Verdict {
        let present = world.at_large().filter_map(|(id, position)| Some(((world.round(), id), position?)));
        let before = std::mem::replace(&mut self.targets, present.collect());
        for (key, &to) in &self.targets {
            let from = before.get(key).copied().unwrap_or(to);
            require(avoids_walls([last_map, world.grid()], from, to), Rule::PhysicsBroken, || {
                format!("target {} went from {from} to {to}", key.1)
            })?;
        }
        Ok(())
    }
}

/// Whether the move from `from` to `to` is all or part of `action`. A wall or a speed limit may cut a move short, but
/// the body must not overshoot or go the other way.
fn is_part_of(action: &Action, from: Pose, to: Pose) -> bool {
    let goal = action.move_to.unwrap_or(from.position);
    let facing = action.face.unwrap_or(from.heading);
    let between = |start: f32, end: f32, value| {
        (start.min(end) - TOLERANCE..=start.max(end) + TOLERANCE).contains(&value)
    };
    between(from.position.x, goal.x, to.position.x)
        && between(from.position.y, goal.y, to.position.y)
        && angle(from.heading, to.heading) + angle(to.heading, facing)
            <= angle(from.heading, facing) + TOLERANCE
}

/// The angle between two headings, from 0 to 180 degrees.
fn angle(first: f32, second: f32) -> f32 {
    let apart = (first - second).rem_euclid(360.0);
    apart.min(360.0 - apart)
}

/// Whether a move crosses only walkable cells of the last tick's map, and ends on one of the present map. It may graze
/// a corner.
fn avoids_walls([grid, now]: [&Grid; 2], from: Point, to: Point) -> bool {
    let is_floor = |x, y| grid.is_walkable(Point::new(x, y).cell());
    let probes = (from.distance(to) * PROBES_PER_CELL).ceil() as u32;
    now.is_walkable(to.cell())
        && (0..probes).map(|probe| probe as f32 / probes as f32).all(|share| {
            let x = from.x + (to.x - from.x) * share;
            let y = from.y + (to.y - from.y) * share;
            [-TOLERANCE, TOLERANCE]
                .iter()
                .any(|dx| [-TOLERANCE, TOLERANCE].iter().any(|dy| is_floor(x + dx, y + dy)))
        })
}
