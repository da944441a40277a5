//! The checker's rules, and what it reports.

use std::fmt;

use posse_common::ids::Tick;
use serde::Serialize;

/// An invariant that the checker enforces, named for its violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
#[non_exhaustive]
pub enum Rule {
    /// A `move` layer has no holder who can reach it, although the faults have stopped.
    LayerLost,
    /// Two guards run one `move` layer.
    LayerRunTwice,
    /// A `move` layer changes hands long after the faults have stopped.
    LayerRestless,
    /// One belief holds one piece of evidence twice.
    EvidenceCountedTwice,
    /// A belief's weights are not a distribution, or a particle is not in free space.
    BeliefMalformed,
    /// A guard accepts a message twice, outside its lifetime, or from another run or a superseded incarnation.
    MessageMisheard,
    /// A body does something other than its guard's one action.
    ActionMisheard,
    /// A body is too fast, or in or through a wall.
    PhysicsBroken,
    /// A queue or table is over its limit.
    LimitExceeded,
    /// A guard drops a message without counting it.
    DropUncounted,
    /// The world or a guard panicked.
    Crashed,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LayerLost => "layer-lost",
            Self::LayerRunTwice => "layer-run-twice",
            Self::LayerRestless => "layer-restless",
            Self::EvidenceCountedTwice => "evidence-counted-twice",
            Self::BeliefMalformed => "belief-malformed",
            Self::MessageMisheard => "message-misheard",
            Self::ActionMisheard => "action-misheard",
            Self::PhysicsBroken => "physics-broken",
            Self::LimitExceeded => "limit-exceeded",
            Self::DropUncounted => "drop-uncounted",
            Self::Crashed => "crashed",
        })
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.to_string()
    }
}

/// The first time that a run broke a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The rule that was broken.
    pub rule: Rule,
    /// The tick at which it was broken.
    pub tick: Tick,
    /// What went wrong, in words.
    pub detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at tick {}: {}", self.rule, self.tick, self.detail)
    }
}

/// What the checker has found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// The last tick that the checker has seen.
    pub tick: Tick,
    /// The first rule that was broken.
    pub violation: Option<Violation>,
    /// The hand-overs of `move` layers that began.
    pub hand_overs: u64,
    /// The hand-overs that a fault hit while they were in progress.
    pub hand_overs_hit: u64,
    /// Whether the squad's radio and settings guarantee that it recovers once the faults stop.
    pub must_recover: bool,
    /// Whether the checker saw the squad recover after the last fault, and stay recovered.
    pub has_recovered: bool,
    /// Whether the checker has nothing more to wait for, so that the run may stop.
    pub is_final: bool,
}

/// The rule that a record breaks, if any, with a description.
pub(super) type Verdict = Result<(), (Rule, String)>;

pub(super) fn require(holds: bool, rule: Rule, detail: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err((rule, detail())) }
}
