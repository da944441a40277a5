//! Keeping score.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, Tick};
use posse_common::reply::{Counters, Reply};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::event::{Event, Outcome};
use crate::world::World;

/// What a run came to. `--json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The seed that repeats it.
    pub seed: u64,
    /// Ticks played.
    pub ticks: u64,
    /// Rounds that ended.
    pub rounds: u32,
    /// Those that ended in capture.
    pub captures: u32,
    /// Those that ended in escape.
    pub escapes: u32,
    /// When a guard first really sensed a target.
    pub first_detection_tick: Option<Tick>,
    /// When a guard first caught one.
    pub capture_tick: Option<Tick>,
    /// Guards knocked out.
    pub knock_outs: u32,
    /// Objects still on the floor.
    pub objects_left: usize,
    /// The layers in all starting stacks together, a group counting as one.
    pub layers_specified: usize,
    /// When a layer last came to a guard who had asked for one.
    pub last_transfer_tick: Option<Tick>,
    /// The guards' own totals, over all their incarnations.
    #[serde(flatten)]
    pub counters: Counters,
    /// Actions due from guards who were up.
    pub actions: u64,
    /// Those that missed their tick.
    pub late_actions: u64,
    /// A hash of every body at every tick and, in lockstep, of every belief and stack.
    pub state_hash: String,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) summary: Summary,
    /// The latest totals of each guard's present incarnation. Earlier ones are already in the summary.
    running: BTreeMap<GuardId, Counters>,
    hash: u64,
}

impl Ledger {
    pub(crate) fn note_event(&mut self, tick: Tick, event: &Event) {
        let summary = &mut self.summary;
        match event {
            Event::Detected { .. } => {
                summary.first_detection_tick = summary.first_detection_tick.or(Some(tick))
            }
            Event::Captured { .. } => summary.capture_tick = summary.capture_tick.or(Some(tick)),
            Event::RoundEnded { outcome, .. } => {
                summary.rounds += 1;
                summary.captures += u32::from(*outcome == Outcome::Capture);
                summary.escapes += u32::from(*outcome == Outcome::Escape);
            }
            Event::Down { guard, .. } => summary.counters += self.running.remove(guard).unwrap_or_default(),
            Event::KnockedOut { .. } => summary.knock_outs += 1,
            _ => {}
        }
    }

    pub(crate) fn note_counters(&mut self, tick: Tick, guard: &GuardId, counters: Counters) {
        if self.running.insert(guard.clone(), counters).unwrap_or_default().transfers < counters.transfers {
            self.summary.last_transfer_tick = Some(tick);
        }
    }

    pub(crate) fn note_tick(&mut self, world: &World, replies: &BTreeMap<GuardId, Reply>) {
        let poses = world.guards().flat_map(|(_, pose, _)| [pose.position.x, pose.position.y, pose.heading]);
        let targets = world.target_positions().flat_map(|position| [position.x, position.y]);
        let mut bytes: Vec<u8> = poses.chain(targets).flat_map(f32::to_le_bytes).collect();
        bytes.extend(replies.values().filter_map(|reply| reply.digest).flat_map(u64::to_le_bytes));
        self.hash = xxh3_64_with_seed(&bytes, self.hash);
        (self.summary.ticks, self.summary.objects_left) = (world.tick().0, world.objects().len());
    }

    pub(crate) fn summary(&self, seed: u64) -> Summary {
        let mut summary = Summary { seed, state_hash: format!("{:016x}", self.hash), ..self.summary.clone() };
        self.running.values().for_each(|&counters| summary.counters += counters);
        summary
    }
}
