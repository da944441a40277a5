//! What the game has told the squad since the last tick, and the [`Sample`] of it that each tick gets.
//!
//! A tick depends on its sample alone, and not on the frames in which its work is done.

use std::collections::BTreeMap;

use posse_common::briefing::Kit;
use posse_common::geometry::{self, Point};
use posse_common::grid::FixtureId;
use posse_common::ids::GuardId;
use posse_common::observation::Reading;
use posse_common::sensor::Sound;
use posse_common::spec::Spec;
use posse_common::tip::Tip;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::handles::{Guard, Intruder};
use crate::pose::Pose;
use crate::track::Track;

/// The most calls that can wait for one tick, apart from those that place bodies or report sight.
const MAX_COMMANDS: usize = 4096;

/// What the engine's own ray casts say that a guard sees of an intruder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sight {
    /// The guard's own cone decides, on the level's grid.
    ByGrid,
    /// The guard cannot see the intruder.
    Hidden,
    /// This much of the intruder is in view, from 0 to 1. The guard's awareness fills accordingly.
    Exposed(f32),
    /// The guard has seen the intruder, and its awareness is full at once.
    Seen,
}

/// Who changed a door, a lamp or some loot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A guard who sees the change takes it for a clue.
    Intruder,
    /// Guards expect the change, as they do one by a timer or by a member of staff.
    Routine,
}

/// Whether a guard is on its feet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Condition {
    Awake,
    KnockedOut,
    Dead,
}

/// A guard who joins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recruit {
    pub(crate) id: GuardId,
    pub(crate) pose: geometry::Pose,
    pub(crate) kit: Kit,
    pub(crate) true_sensors: Vec<Spec>,
}

/// Something that only one guard is told.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Percept {
    Tip(Tip),
    Heard(Point),
    Reading(Reading),
}

/// One of the game's calls, in cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Command {
    Join(Guard, Box<Recruit>),
    Leave(Guard),
    SetCondition(Guard, Condition),
    WalkFrom(Guard, geometry::Pose),
    Tell(Guard, Percept),
    Switch(FixtureId, bool, Cause),
    Noise(Sound),
    Retire(Intruder),
    NewRound,
}

/// The game at one instant, in cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) commands: Vec<Command>,
    /// The guards that the game moves.
    pub(crate) poses: BTreeMap<Guard, geometry::Pose>,
    /// Each intruder's position, once it has been placed, and whether it runs.
    pub(crate) intruders: Vec<(Option<Point>, bool)>,
    pub(crate) sights: BTreeMap<(Guard, Intruder), Sight>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct IntruderInput {
    pub(crate) track: Option<Track>,
    pub(crate) is_running: bool,
}

/// The engine's latest word on what one guard sees of one intruder.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SightReport {
    latest: Sight,
    /// What the last tick got.
    sampled: Sight,
    /// The clearest view since then, if it was clearer than that. A view between two ticks must not be lost.
    unsampled: Sight,
    ticks_left: u64,
    /// A report lasts through its own frame, however long that is.
    is_of_this_frame: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Input {
    commands: Vec<Command>,
    /// The guards that the game moves.
    pub(crate) guards: BTreeMap<Guard, Track>,
    pub(crate) intruders: Vec<IntruderInput>,
    sights: BTreeMap<(Guard, Intruder), SightReport>,
}

impl Input {
    pub(crate) fn new(intruders: usize) -> Self {
        Self {
            commands: Vec::new(),
            guards: BTreeMap::new(),
            intruders: vec![IntruderInput::default(); intruders],
            sights: BTreeMap::new(),
        }
    }

    pub(crate) fn push(&mut self, command: Command) -> Result<(), Error> {
        if self.commands.len() >= MAX_COMMANDS {
            return Err(Error::invalid(format!(
                "{MAX_COMMANDS} calls are waiting for the next tick; call `update`"
            )));
        }
        self.commands.push(command);
        Ok(())
    }

    /// The report lapses after `ticks`, so that a guard does not see through walls if the game stops reporting.
    pub(crate) fn report_sight(&mut self, pair: (Guard, Intruder), sight: Sight, ticks: u64) {
        let unreported = SightReport {
            latest: sight,
            sampled: Sight::ByGrid,
            unsampled: Sight::ByGrid,
            ticks_left: 0,
            is_of_this_frame: true,
        };
        let report = self.sights.entry(pair).or_insert(unreported);
        report.latest = sight;
        report.ticks_left = ticks;
        report.is_of_this_frame = true;
        if sight.clarity() > report.sampled.clarity().max(report.unsampled.clarity()) {
            report.unsampled = sight;
        }
    }

    /// Takes an intruder's body out of the level.
    pub(crate) fn remove_intruder(&mut self, intruder: Intruder) {
        self.intruders[intruder.index()].track = None;
        self.sights.retain(|&(_, seen), _| seen != intruder);
    }

    /// Takes the sample that is `share` of the way through a frame of `seconds`. `locate` puts a pose into cells.
    pub(crate) fn sample(
        &mut self,
        share: f64,
        seconds: f64,
        locate: impl Fn(Pose) -> geometry::Pose,
    ) -> Sample {
        let mut sights = BTreeMap::new();
        self.sights.retain(|_, report| report.ticks_left > 0 || report.is_of_this_frame);
        for (&pair, report) in &mut self.sights {
            let unsampled = std::mem::replace(&mut report.unsampled, Sight::ByGrid);
            report.sampled =
                if unsampled.clarity() > report.latest.clarity() { unsampled } else { report.latest };
            sights.insert(pair, report.sampled);
            report.ticks_left = report.ticks_left.saturating_sub(1);
        }
        let sample = |track: &Track| track.sample(share, seconds, &locate);
        let intruder =
            |input: &IntruderInput| (input.track.map(|track| sample(&track).position), input.is_running);
        Sample {
            commands: std::mem::take(&mut self.commands),
            poses: self.guards.iter().map(|(&guard, track)| (guard, sample(track))).collect(),
            intruders: self.intruders.iter().map(intruder).collect(),
            sights,
        }
    }

    pub(crate) fn end_frame(&mut self) {
        let intruders = self.intruders.iter_mut().filter_map(|intruder| intruder.track.as_mut());
        for track in self.guards.values_mut().chain(intruders) {
            track.end_frame();
        }
        for report in self.sights.values_mut() {
            report.is_of_this_frame = false;
        }
    }
}

impl Sight {
    fn clarity(self) -> f32 {
        match self {
            Self::ByGrid | Self::Hidden => 0.0,
            Self::Exposed(exposure) => exposure,
            Self::Seen => f32::INFINITY,
        }
    }
}
