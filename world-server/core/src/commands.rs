//! The commands that observers and players send to the world, and the queue of those that wait for the next tick.

use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::limits::{MAX_PENDING_NOISES, MAX_TIPS};
use posse_common::observation::Tuning;
use posse_common::sensor::Sound;
use posse_common::spec::Invalid;
use posse_common::tip::Tip;

/// A command from an observer or a player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Makes a noise at the next tick.
    Noise {
        /// The noise's position and loudness.
        sound: Sound,
        /// The name of the target that listeners attribute the noise to. The default is the first target at large.
        target: Option<String>,
    },
    /// Tells one guard, at the next tick, that a target is near a point.
    Tip {
        /// The guard's name.
        guard: String,
        /// The target's name. The default is the first target at large.
        target: Option<String>,
        /// The point.
        at: Point,
        /// How near, in cells. The default is 4 m.
        radius: Option<f32>,
        /// The probability that the tip is true. The default is 0.9.
        confidence: Option<f32>,
    },
    /// Knocks a guard out at once.
    KnockOut {
        /// The guard's name.
        guard: String,
        /// How long the guard stays unconscious.
        ticks: u64,
    },
    /// Overrides guards' settings.
    Tune {
        /// The guard's name, or `None` for the whole squad.
        guard: Option<String>,
        /// The new values.
        tuning: Tuning,
    },
    /// Gives a player control of the named target, or of the first that is present, in this round and later ones.
    Play(Option<String>),
    /// Returns the played target to its plan.
    Release,
    /// Sets the played target's movement until the next such order.
    Steer {
        /// The direction in degrees, or `None` to stand still.
        heading: Option<f32>,
        /// Whether to run, which is faster than sneaking but audible.
        running: bool,
    },
    /// Makes the played target throw a noise towards this point.
    Throw(Point),
    /// Makes the played target knock out a guard that it can reach from behind.
    Strike,
    /// Makes the played target open or close the door, or switch the lamp, that is within its reach.
    Operate,
    /// Opens or closes a door at the next tick. Closing waits until no body is in the doorway.
    Door {
        /// The door's name.
        name: String,
        /// True to open the door, and false to close it.
        open: bool,
    },
    /// Switches a lamp at the next tick.
    Lamp {
        /// The lamp's name.
        name: String,
        /// True to switch the lamp on, and false to switch it off.
        is_lit: bool,
    },
    /// Ends the round at the next tick.
    Restart,
}

/// Why an order was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The order names something that does not exist, or has a value out of range.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The order cannot be carried out in the world's current state.
    #[error("{0}")]
    NotNow(String),
}

impl Refusal {
    pub(crate) fn not_now(reason: impl Into<String>) -> Self {
        Self::NotNow(reason.into())
    }
}

/// The effects of commands that wait for a later phase of the next tick.
#[derive(Debug, Default)]
pub(crate) struct PendingCommands {
    /// Each noise, with the index of the intruder that listeners attribute it to.
    noises: Vec<(Sound, usize)>,

    tips: Vec<(GuardId, Tip)>,
    restart: bool,
}

impl PendingCommands {
    /// Queues a thrown noise. An intruder's allowance of throws bounds the number of these.
    pub(crate) fn add_noise(&mut self, sound: Sound, intruder: usize) {
        self.noises.push((sound, intruder));
    }

    /// Queues an observer's noise, unless the queue is full.
    pub(crate) fn try_add_noise(&mut self, sound: Sound, intruder: usize) -> Result<(), Refusal> {
        if self.noises.len() >= MAX_PENDING_NOISES {
            return Err(Refusal::not_now("too many noises are waiting for the next tick"));
        }
        self.add_noise(sound, intruder);
        Ok(())
    }

    /// Queues a tip-off, unless the guard has too many waiting.
    pub(crate) fn try_add_tip(&mut self, guard: &GuardId, tip: Tip) -> Result<(), Refusal> {
        if self.tips.iter().filter(|(other, _)| other == guard).count() >= MAX_TIPS {
            return Err(Refusal::not_now("too many tips are waiting for the next tick"));
        }
        self.tips.push((guard.clone(), tip));
        Ok(())
    }

    pub(crate) fn take_tips(&mut self) -> Vec<(GuardId, Tip)> {
        std::mem::take(&mut self.tips)
    }

    pub(crate) fn set_restart(&mut self, restart: bool) {
        self.restart = restart;
    }

    pub(crate) fn take_noises(&mut self) -> Vec<(Sound, usize)> {
        std::mem::take(&mut self.noises)
    }

    pub(crate) fn take_restart(&mut self) -> bool {
        std::mem::take(&mut self.restart)
    }
}
