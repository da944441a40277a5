//! Faults that a scenario schedules. `docs/faults.md` describes them.

use serde::{Deserialize, Serialize};

use crate::ids::{GuardId, Tick};
use crate::limits::MESSAGE_LIFETIME_TICKS;
use crate::spec::{Invalid, within};
use crate::units::Dimension;

/// The longest delay that a fault can add, in ticks. With the radio's own delay added, a message still arrives before
/// it expires.
#[doc(hidden)]
pub const LONGEST_DELAY: u64 = MESSAGE_LIFETIME_TICKS / 2;

/// One scheduled fault. A process fault happens at the end of `tick`. A radio fault affects the messages sent in the
/// `ticks` ticks that begin with `tick`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Fault {
    /// Ends a guard's process.
    Kill {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The guard whose process is affected.
        guard: GuardId,
    },
    /// Starts a new process for a guard, after ending its current process if there is one.
    Restart {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The guard whose process is affected.
        guard: GuardId,
        /// Whether the guard's checkpoint is lost.
        #[serde(default)]
        blank: bool,
    },
    /// Freezes a guard's process.
    Pause {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The fault's duration, in ticks.
        #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
        ticks: u64,
        /// The guard whose process is affected.
        guard: GuardId,
    },
    /// Cuts some guards off from the rest.
    Partition {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The fault's duration, in ticks.
        #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
        ticks: u64,
        /// The guards on one side of the partition.
        guards: Vec<GuardId>,
        /// Whether the listed guards still receive from the rest, so that only their sending is cut.
        #[serde(default)]
        one_way: bool,
        /// The link is down for this many ticks, then up for as many, and so on.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
        flap: Option<u64>,
    },
    /// Loses messages.
    Loss {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The fault's duration, in ticks.
        #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
        ticks: u64,
        /// The probability that a message is lost.
        #[schemars(range(min = 0, max = 1))]
        chance: f32,
    },
    /// Delivers messages twice.
    Duplication {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The fault's duration, in ticks.
        #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
        ticks: u64,
        /// The probability that a message is delivered twice.
        #[schemars(range(min = 0, max = 1))]
        chance: f32,
    },
    /// Delays each message by a random time, so that messages overtake one another.
    Reordering {
        /// The tick at which the fault begins.
        #[schemars(with = "u64", range(min = 1), extend("dimension" = Dimension::Duration))]
        tick: Tick,
        /// The fault's duration, in ticks.
        #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
        ticks: u64,
        /// The longest delay of a message, in ticks.
        #[schemars(range(min = 1, max = LONGEST_DELAY), extend("dimension" = Dimension::Duration))]
        delay: u64,
    },
}

impl Fault {
    /// The fault's first tick, and its duration in ticks.
    #[doc(hidden)]
    pub fn span(&self) -> (Tick, u64) {
        match *self {
            Self::Kill { tick, .. } | Self::Restart { tick, .. } => (tick, 1),
            Self::Pause { tick, ticks, .. }
            | Self::Partition { tick, ticks, .. }
            | Self::Loss { tick, ticks, .. }
            | Self::Duplication { tick, ticks, .. }
            | Self::Reordering { tick, ticks, .. } => (tick, ticks),
        }
    }

    /// The first tick after the fault.
    #[doc(hidden)]
    pub fn end(&self) -> Tick {
        let (start, ticks) = self.span();
        start + ticks
    }

    /// Whether the fault is active at `tick`.
    #[doc(hidden)]
    pub fn covers(&self, tick: Tick) -> bool {
        (self.span().0..self.end()).contains(&tick)
    }

    /// The guard whose process is affected, or `None` for a radio fault.
    #[doc(hidden)]
    pub fn victim(&self) -> Option<&GuardId> {
        match self {
            Self::Kill { guard, .. } | Self::Restart { guard, .. } | Self::Pause { guard, .. } => Some(guard),
            _ => None,
        }
    }

    /// Checks everything but the guards' names.
    pub fn validate(&self) -> Result<(), Invalid> {
        // The protocol carries ticks as doubles, so they must stay well below 2^53.
        let positive = |key, value: u64| within(key, value, 1..=1_000_000_000_000);
        positive("tick", self.span().0.0)?;
        positive("ticks", self.span().1)?;
        match self {
            Self::Partition { guards, .. } if guards.is_empty() => {
                Err(Invalid::new("name the guards who are cut off").under("guards"))
            }
            Self::Partition { flap, .. } => positive("flap", flap.unwrap_or(1)),
            Self::Loss { chance, .. } | Self::Duplication { chance, .. } => {
                within("chance", *chance, 0.0..=1.0)
            }
            Self::Reordering { delay, .. } => within("delay", *delay, 1..=LONGEST_DELAY),
            _ => Ok(()),
        }
    }
}
