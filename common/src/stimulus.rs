//! Stimuli: the events that raise a guard's alert level, and the alarms by which guards radio them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::ids::{GuardId, Tick};
use crate::team::Alert;

/// What caught a guard's attention. Of two that call for one alert level, the later kind takes precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StimulusKind {
    /// A peer has stopped answering its radio.
    Silence,
    /// A footstep, or something that sounds like one.
    Noise,
    /// A trail.
    Scent,
    /// A door is not as it should be, and no comrade is known to have moved it.
    Door,
    /// The same of a lamp.
    Lamp,
    /// A detection by any other sensor that is not visual, such as a tripwire.
    Signal,
    /// A tip-off.
    Tip,
    /// The guard sees something, and its awareness meter is not yet full.
    Glimpse,
    /// Loot is missing.
    Theft,
    /// A peer is lying on the ground.
    Body,
    /// The guard has woken from a knock-out.
    Blow,
    /// The guard sees a target clearly.
    Sighting,
}

impl fmt::Display for StimulusKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Noise => "noise",
            Self::Scent => "scent",
            Self::Signal => "signal",
            Self::Tip => "tip",
            Self::Door => "door",
            Self::Lamp => "lamp",
            Self::Theft => "theft",
            Self::Silence => "silence",
            Self::Glimpse => "glimpse",
            Self::Body => "body",
            Self::Blow => "blow",
            Self::Sighting => "sighting",
        })
    }
}

/// One event that a guard perceived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stimulus {
    /// What it was.
    pub kind: StimulusKind,
    /// The alert level that it calls for.
    pub alert: Alert,
    /// Where the witness takes it to have been.
    pub at: Point,
    /// When it was perceived.
    pub tick: Tick,
    /// The guard that perceived it.
    pub witness: GuardId,
    /// The guard that was found, if it is a body.
    pub fallen: Option<GuardId>,
}

impl Stimulus {
    /// Creates a stimulus that is about no fallen guard.
    pub fn new(kind: StimulusKind, alert: Alert, at: Point, tick: Tick, witness: GuardId) -> Self {
        Self { kind, alert, at, tick, witness, fallen: None }
    }
}

/// A radioed stimulus, with the guards that respond to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Alarm {
    /// The stimulus, which the sender may itself have had by radio.
    pub stimulus: Stimulus,
    /// The responders that the sender knows of. A sender that does not list itself is not responding.
    pub responders: Vec<Responder>,
    /// How many more times this may be relayed.
    pub hops_left: u32,
}

/// A guard that has said that it responds to a stimulus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Responder {
    /// The guard.
    pub guard: GuardId,
    /// Where it was.
    pub position: Point,
    /// When it said so.
    pub tick: Tick,
}
