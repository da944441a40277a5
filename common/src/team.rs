//! What guards tell one another about themselves, so that they can act as a team.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ability::Abilities;
use crate::geometry::{Point, Pose};
use crate::ids::{GuardId, Tick};

/// A routine sign of life.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct CheckIn {
    /// Where the sender is.
    pub pose: Pose,
    /// Where he is going, if that concerns the others.
    pub claim: Option<Claim>,
    /// The names of his layers that are work, or that can be transferred.
    pub duties: Vec<String>,
    /// What he can do and has with him.
    pub abilities: Abilities,
    /// He would go and look for a comrade who fell silent.
    pub answers_silence: bool,
    /// The tick of his next check-in. Until then, silence means nothing.
    pub next: Tick,
    /// The receiver is overdue, and should check in at once.
    pub wants_answer: bool,
    /// When the holders of `move` layers were last heard of, for listeners who are out of their reach.
    pub vouches: Vec<(GuardId, Tick)>,
    /// A hash of his holder records, by which peers find out that theirs differ.
    pub records_digest: u64,
}

/// A goal that others should leave to its claimant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// Why he is going there.
    pub intent: Intent,
    /// The place.
    pub goal: Point,
}

/// Why a guard claims a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Intent {
    /// He will clear it.
    Search,
    /// He thinks that a target is there.
    Chase,
    /// It is a way out, and he will block it.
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
    /// How many more times it may be relayed.
    pub hops_left: u32,
    /// Where the claimant was.
    pub position: Point,
    /// His claim, or none if he gives up the last.
    pub claim: Option<Claim>,
}

/// Another guard, as he lately described himself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comrade<'a> {
    /// His name.
    pub id: &'a GuardId,
    /// Where he was.
    pub position: Point,
    /// What he has claimed.
    pub claim: Option<Claim>,
}

impl<'a> Comrade<'a> {
    /// The guard `id`, at `position`.
    pub fn new(id: &'a GuardId, position: Point, claim: Option<Claim>) -> Self {
        Self { id, position, claim }
    }
}

/// How alarmed a guard is. It follows from his belief.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Alert {
    /// No place stands out.
    #[default]
    Calm,
    /// One does, but he is not sure.
    Suspicious,
    /// He was sure, and the trail is still warm.
    Searching,
    /// He is sure.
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
