//! The statistics of a run, and the state hash that shows whether two runs were identical.

use std::collections::BTreeMap;

use posse_common::geometry::{Point, Pose};
use posse_common::ids::{GuardId, Tick};
use posse_common::reply::{Counters, Reply};
use posse_common::units::Scale;
use posse_scene::{Limits, Setup, Until};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::event::{Event, Outcome};

/// The results of a run, which `--json` prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The seed that reproduces the run.
    pub seed: u64,
    /// Ticks played.
    pub ticks: u64,
    /// Rounds that ended.
    pub rounds: u32,
    /// Rounds that ended in capture.
    pub captures: u32,
    /// Rounds that ended in escape.
    pub escapes: u32,
    /// The tick of the first genuine detection of a target.
    pub first_detection_tick: Option<Tick>,
    /// The tick of the first capture.
    pub capture_tick: Option<Tick>,
    /// The number of times that a guard was knocked out.
    pub knock_outs: u32,
    /// Objects still on the floor.
    pub objects_left: usize,
    /// The total number of layers in the guards' initial stacks. A group counts as one layer.
    pub layers_specified: usize,
    /// The tick of the latest transfer of a layer to a guard that had requested one.
    pub last_transfer_tick: Option<Tick>,
    /// The guards' own totals, over all their incarnations.
    #[serde(flatten)]
    pub counters: Counters,
    /// Actions due from guards that were up.
    pub actions: u64,
    /// Actions that missed their tick.
    pub late_actions: u64,
    /// A hash of every body at every tick and, in lockstep, of every belief and stack.
    pub state_hash: String,
    /// The results in metres and seconds, if the scenario is written in those.
    #[serde(flatten)]
    pub physical: Option<PhysicalSummary>,
}

/// The scale of a run, and its times in simulated seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PhysicalSummary {
    /// The size of a cell and the length of a tick.
    #[serde(flatten)]
    pub scale: Scale,
    /// The time played.
    pub seconds: f64,
    /// The time of the first genuine detection of a target.
    pub first_detection_seconds: Option<f64>,
    /// The time of the first capture.
    pub capture_seconds: Option<f64>,
}

/// Accumulates a run's [`Summary`].
#[derive(Debug)]
pub(crate) struct RunStats {
    summary: Summary,
    /// The latest totals of each guard's current incarnation. Those of earlier incarnations are already in `summary`.
    live_counters: BTreeMap<GuardId, Counters>,
    state_hash: u64,
    /// The scale, if results are to be given in metres and seconds.
    scale: Option<Scale>,
}

impl RunStats {
    pub(crate) fn new(setup: &Setup) -> Self {
        let summary = Summary {
            seed: setup.seed.0,
            layers_specified: setup.guards.iter().map(|guard| guard.kit.layers.len()).sum(),
            ..Summary::default()
        };
        Self {
            summary,
            live_counters: BTreeMap::new(),
            state_hash: 0,
            scale: setup.shows_units.then(|| setup.scale()),
        }
    }

    pub(crate) fn record_event(&mut self, tick: Tick, event: &Event) {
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
            Event::Down { guard, .. } => {
                summary.counters += self.live_counters.remove(guard).unwrap_or_default()
            }
            Event::KnockedOut { .. } => summary.knock_outs += 1,
            _ => {}
        }
    }

    pub(crate) fn record_counters(&mut self, tick: Tick, guard: &GuardId, counters: Counters) {
        let previous = self.live_counters.insert(guard.clone(), counters).unwrap_or_default();
        if previous.transfers < counters.transfers {
            self.summary.last_transfer_tick = Some(tick);
        }
    }

    pub(crate) fn record_actions(&mut self, on_time: u64, late: u64) {
        self.summary.actions += on_time + late;
        self.summary.late_actions += late;
    }

    pub(crate) fn record_tick(&mut self, tick: Tick, objects_left: usize) {
        self.summary.ticks = tick.0;
        self.summary.objects_left = objects_left;
    }

    /// Chains one tick's state into the state hash: `hash = xxh3(state, seed = hash)`.
    pub(crate) fn hash_state(
        &mut self,
        guards: impl Iterator<Item = Pose>,
        targets: impl Iterator<Item = Point>,
        replies: &BTreeMap<GuardId, Reply>,
    ) {
        let poses = guards.flat_map(|pose| [pose.position.x, pose.position.y, pose.heading]);
        let positions = targets.flat_map(|position| [position.x, position.y]);
        let digests = replies.values().filter_map(|reply| reply.digest);
        let mut bytes: Vec<u8> = poses.chain(positions).flat_map(f32::to_le_bytes).collect();
        bytes.extend(digests.flat_map(u64::to_le_bytes));
        self.state_hash = xxh3_64_with_seed(&bytes, self.state_hash);
    }

    /// Whether the run has reached any of the limits that end it.
    pub(crate) fn has_reached(&self, limits: Limits) -> bool {
        let summary = &self.summary;
        let has_happened = match limits.until {
            Some(Until::Detection) => summary.first_detection_tick.is_some(),
            Some(Until::Capture) => summary.capture_tick.is_some(),
            _ => false,
        };
        has_happened
            || limits.ticks.is_some_and(|ticks| summary.ticks >= ticks)
            || limits.rounds.is_some_and(|rounds| summary.rounds >= rounds)
    }

    pub(crate) fn summary(&self) -> Summary {
        let mut summary = self.summary.clone();
        summary.state_hash = format!("{:016x}", self.state_hash);
        summary.physical = self.scale.map(|scale| {
            let seconds = |tick: Tick| scale.seconds(tick.0 as f64);
            PhysicalSummary {
                scale,
                seconds: seconds(Tick(summary.ticks)),
                first_detection_seconds: summary.first_detection_tick.map(seconds),
                capture_seconds: summary.capture_tick.map(seconds),
            }
        });
        for &counters in self.live_counters.values() {
            summary.counters += counters;
        }
        summary
    }
}
