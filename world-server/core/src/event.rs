//! What happened in the world that is worth a line in the log.

use std::fmt;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Incarnation, Round};
use posse_common::observation::Tuning;

/// One thing that happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A guard joined, or came back.
    Joined {
        /// Who.
        guard: GuardId,
        /// How many times he has joined.
        incarnation: Incarnation,
    },
    /// A guard's process went away, and his body slumped.
    Down {
        /// Who.
        guard: GuardId,
        /// Where he lies.
        at: Point,
    },
    /// A guard really sensed a target that he had not sensed for a while.
    Detected {
        /// Who.
        guard: GuardId,
        /// The target's name.
        target: String,
        /// The kind of sensor, or `touch` if he walked into it.
        sensor: String,
        /// Where the target is.
        at: Point,
    },
    /// A guard caught a target.
    Captured {
        /// Who.
        guard: GuardId,
        /// The target's name.
        target: String,
    },
    /// Something that is no target made a noise.
    Noise {
        /// Where.
        at: Point,
    },
    /// A target struck a guard from behind, or somebody who watches knocked him out.
    KnockedOut {
        /// Who was struck.
        guard: GuardId,
        /// The name of the target that struck him.
        target: Option<String>,
        /// Where he lies.
        at: Point,
    },
    /// A guard who was knocked out came round.
    Woke {
        /// Who.
        guard: GuardId,
        /// Who woke him, unless he did so by himself.
        reviver: Option<GuardId>,
    },
    /// A guard picked up an object.
    Collected {
        /// Who.
        guard: GuardId,
        /// Its kind.
        kind: String,
        /// How many objects of any kind are still on the floor.
        left: usize,
    },
    /// A door opened or closed.
    Swung {
        /// Its name.
        door: String,
        /// Its middle.
        at: Point,
        /// Whether it is now open.
        open: bool,
    },
    /// Somebody who watches changed settings.
    Tuned {
        /// Whose, or everybody's.
        guard: Option<GuardId>,
        /// The new values.
        tuning: Tuning,
    },
    /// The targets entered.
    RoundStarted {
        /// Which round.
        round: Round,
    },
    /// No target is left at large, or time ran out.
    RoundEnded {
        /// Which round.
        round: Round,
        /// How it ended.
        outcome: Outcome,
        /// Who made the last capture, if it ended in one.
        captor: Option<GuardId>,
        /// How long it took.
        ticks: u64,
    },
}

impl Event {
    /// Its name in the log, such as `guard.down`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Joined { .. } => "guard.joined",
            Self::Down { .. } => "guard.down",
            Self::Detected { .. } => "target.detected",
            Self::Captured { .. } => "target.captured",
            Self::Noise { .. } => "noise.made",
            Self::KnockedOut { .. } => "guard.knocked_out",
            Self::Woke { .. } => "guard.woke",
            Self::Collected { .. } => "object.collected",
            Self::Swung { open: true, .. } => "door.opened",
            Self::Swung { open: false, .. } => "door.closed",
            Self::Tuned { .. } => "guard.tuned",
            Self::RoundStarted { .. } => "round.started",
            Self::RoundEnded { .. } => "round.ended",
        }
    }
}

/// How a round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Every target was caught.
    Capture,
    /// A target got out.
    Escape,
    /// Time ran out.
    Timeout,
    /// Somebody who watches ended it.
    Restart,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Capture => "capture",
            Self::Escape => "escape",
            Self::Timeout => "timeout",
            Self::Restart => "restart",
        })
    }
}
