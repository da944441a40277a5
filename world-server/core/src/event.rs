//! The events that the world reports for logs, recordings and statistics.

use std::fmt;

use posse_common::geometry::Point;
use posse_common::grid::{Fixture, FixtureKind};
use posse_common::ids::{GuardId, Incarnation, Round};
use posse_common::observation::Tuning;

/// One event in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A guard joined or rejoined.
    Joined {
        /// The guard that joined.
        guard: GuardId,
        /// The number of times that the guard has joined.
        incarnation: Incarnation,
    },
    /// A guard's process disconnected, leaving the body in place.
    Down {
        /// The guard that went down.
        guard: GuardId,
        /// The position of the body.
        at: Point,
    },
    /// A guard genuinely detected a target that the guard had not detected recently.
    Detected {
        /// The guard that made the detection.
        guard: GuardId,
        /// The target's name.
        target: String,
        /// The kind of sensor, or `touch` for physical contact.
        sensor: String,
        /// The target's true position.
        at: Point,
    },
    /// A guard caught a target.
    Captured {
        /// The guard that made the capture.
        guard: GuardId,
        /// The target's name.
        target: String,
    },
    /// A noise came from something other than a target.
    Noise {
        /// The noise's position.
        at: Point,
    },
    /// A guard was told where a target is.
    TippedOff {
        /// The guard that was told.
        guard: GuardId,
        /// The target's name.
        target: String,
        /// The point that the tip names, which may be wrong.
        at: Point,
    },
    /// A guard was knocked out, by a target's strike from behind or by an observer's command.
    KnockedOut {
        /// The guard that was knocked out.
        guard: GuardId,
        /// The name of the target that struck the guard, or `None` for a command.
        target: Option<String>,
        /// The position of the body.
        at: Point,
    },
    /// A guard that was knocked out regained consciousness.
    Woke {
        /// The guard that woke.
        guard: GuardId,
        /// The guard that did the reviving, or `None` if the knock-out expired.
        reviver: Option<GuardId>,
    },
    /// A guard picked up an object.
    Collected {
        /// The guard that picked the object up.
        guard: GuardId,
        /// The object's kind.
        kind: String,
        /// How many objects of any kind are still on the floor.
        left: usize,
    },
    /// A door opened or closed.
    Swung {
        /// The door's name.
        door: String,
        /// The centre of the door.
        at: Point,
        /// Whether the door is now open.
        open: bool,
        /// The guard that moved it, if one did.
        guard: Option<GuardId>,
        /// The name of the target that moved it, if one did.
        target: Option<String>,
    },
    /// A lamp was switched on or off.
    Switched {
        /// The lamp's name.
        lamp: String,
        /// The lamp's position.
        at: Point,
        /// Whether the lamp is now lit.
        is_lit: bool,
        /// The guard that switched it, if one did.
        guard: Option<GuardId>,
        /// The name of the target that switched it, if one did.
        target: Option<String>,
    },
    /// A guard opened a locker.
    LockerOpened {
        /// The locker's name.
        locker: String,
        /// The locker's position.
        at: Point,
        /// The guard.
        guard: GuardId,
    },
    /// A target took its loot.
    Stolen {
        /// The loot's name.
        loot: String,
        /// Where the loot was.
        at: Point,
        /// The target's name.
        target: String,
    },
    /// An observer overrode guards' settings.
    Tuned {
        /// The guard that was tuned, or `None` for the whole squad.
        guard: Option<GuardId>,
        /// The new values.
        tuning: Tuning,
    },
    /// A round started, and the targets entered.
    RoundStarted {
        /// The round's number.
        round: Round,
    },
    /// A round ended: no target is left at large, time ran out, or an observer restarted it.
    RoundEnded {
        /// The round's number.
        round: Round,
        /// How the round ended.
        outcome: Outcome,
        /// The guard that made the last capture, if the outcome is a capture.
        captor: Option<GuardId>,
        /// The length of the round.
        ticks: u64,
    },
}

impl Event {
    /// The event's name in the log, such as `guard.down`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Joined { .. } => "guard.joined",
            Self::Down { .. } => "guard.down",
            Self::Detected { .. } => "target.detected",
            Self::Captured { .. } => "target.captured",
            Self::Noise { .. } => "noise.made",
            Self::TippedOff { .. } => "guard.tipped_off",
            Self::KnockedOut { .. } => "guard.knocked_out",
            Self::Woke { .. } => "guard.woke",
            Self::Collected { .. } => "object.collected",
            Self::Swung { open: true, .. } => "door.opened",
            Self::Swung { open: false, .. } => "door.closed",
            Self::Switched { is_lit: true, .. } => "lamp.on",
            Self::Switched { is_lit: false, .. } => "lamp.off",
            Self::LockerOpened { .. } => "locker.opened",
            Self::Stolen { .. } => "loot.taken",
            Self::Tuned { .. } => "guard.tuned",
            Self::RoundStarted { .. } => "round.started",
            Self::RoundEnded { .. } => "round.ended",
        }
    }

    /// The event of a fixture's change of state, with the guard or the target that caused it. A locker swings shut and
    /// loot comes back without one.
    pub(crate) fn of_switch(
        fixture: &Fixture,
        is_on: bool,
        cause: Option<(Option<GuardId>, Option<String>)>,
    ) -> Option<Self> {
        let (name, at) = (fixture.name.clone(), fixture.centre());
        let (guard, target) = cause.unwrap_or_default();
        match fixture.kind {
            FixtureKind::Door { .. } | FixtureKind::RemoteDoor => {
                Some(Self::Swung { door: name, at, open: is_on, guard, target })
            }
            FixtureKind::Lamp { .. } => Some(Self::Switched { lamp: name, at, is_lit: is_on, guard, target }),
            FixtureKind::Locker if is_on => Some(Self::LockerOpened { locker: name, at, guard: guard? }),
            FixtureKind::Loot if !is_on => Some(Self::Stolen { loot: name, at, target: target? }),
            FixtureKind::Locker | FixtureKind::Loot | FixtureKind::Vent => None,
        }
    }
}

/// How a round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Every target was caught.
    Capture,
    /// At least one target escaped.
    Escape,
    /// The round reached its tick limit.
    Timeout,
    /// An observer ended the round.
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
