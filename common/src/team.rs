//! What guards tell one another about themselves, so that they can act as a team.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ability::Abilities;
use crate::geometry::{Point, Pose};
use crate::ids::{GuardId, Tick};

/// A periodic heartbeat, with the sender's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct CheckIn {
    /// The sender's pose.
    pub pose: Pose,
    /// The sender's claim, if its goal concerns other guards.
    pub claim: Option<Claim>,
    /// The names of the sender's layers that are work or can be transferred.
    pub duties: Vec<String>,
    /// The sender's actions and items.
    pub abilities: Abilities,
    /// Whether the sender would go and look for a silent peer.
    pub answers_silence: bool,
    /// Whether the sender radios its stimuli as alarms. If not, peers take its sharp beliefs for reports.
    #[serde(default)]
    pub raises_alarms: bool,
    /// The tick of the sender's next check-in. Peers do not suspect the sender before then.
    pub next: Tick,
    /// Whether the receiver's check-in is overdue, so that it should check in at once.
    pub wants_answer: bool,
    /// The tick at which each holder of a `move` layer was last heard from, for receivers out of that holder's reach.
    pub vouches: Vec<(GuardId, Tick)>,
    /// A hash of the sender's holder records, by which a peer detects that its own differ (anti-entropy).
    pub records_digest: u64,
}

/// A goal that others should leave to its claimant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// Why the claimant is going to the goal.
    pub intent: Intent,
    /// The claimed point.
    pub goal: Point,
}

/// Why a guard claims a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Intent {
    /// The guard will search the place.
    Search,
    /// The guard believes that a target is there.
    Chase,
    /// The place is an escape route, and the guard will block it.
    Cover,
}

/// News of a changed claim, which cannot wait for the next check-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Announcement {
    /// The claimant, if the sender is only relaying it.
    pub origin: Option<GuardId>,
    /// Ticks between the claimant's message and this one.
    pub age: u32,
    /// How many more times this may be relayed.
    pub hops_left: u32,
    /// The claimant's position.
    pub position: Point,
    /// The claimant's new claim, or `None` if it gives up its last claim.
    pub claim: Option<Claim>,
}

/// A peer's most recently reported state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comrade<'a> {
    /// The peer's name.
    pub id: &'a GuardId,
    /// The peer's last reported position.
    pub position: Point,
    /// The peer's claim.
    pub claim: Option<Claim>,
}

impl<'a> Comrade<'a> {
    /// The guard `id`, at `position`.
    pub fn new(id: &'a GuardId, position: Point, claim: Option<Claim>) -> Self {
        Self { id, position, claim }
    }
}

/// A guard's alert level, which follows from the stimuli that it has perceived or been told of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Alert {
    /// Nothing has happened lately.
    #[default]
    Calm,
    /// Something is worth a look, such as a noise or a glimpse.
    Suspicious,
    /// The guard knows that a target is about, and does not have it in sight.
    Searching,
    /// The guard has just seen a target, or is responding to a peer that has.
    Chasing,
}

impl fmt::Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Calm => "calm",
            Self::Suspicious => "suspicious",
            Self::Searching => "searching",
            Self::Chasing => "chasing",
        })
    }
}
