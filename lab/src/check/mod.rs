//! The checker. It follows the history of a run, and keeps its own account of what must be true, so that it
//! shares no logic with the guards or the world. `docs/faults.md` states the rules.

mod beliefs;
mod bodies;
mod exposure;
mod layers;
mod messages;
mod recovery;

use std::fmt;
use std::sync::Arc;

use posse_agent_core::audit::Audit;
use posse_agent_core::{Agent, Step};
use posse_common::ids::{GuardId, Tick};
use posse_common::message::Message;
use posse_common::observation::Observation;
use posse_common::reply::Counters;
use posse_world_core::World;
use serde::Serialize;

use self::beliefs::Beliefs;
use self::bodies::Bodies;
use self::exposure::Exposure;
use self::layers::Layers;
use self::messages::Messages;

/// A promise that a run can break.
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
    /// A guard heeds a message twice, or one from another run or a superseded incarnation.
    MessageMisheard,
    /// A body does something other than its guard's one action.
    ActionMisheard,
    /// A body is too fast, or in or through a wall.
    PhysicsBroken,
    /// A queue or table is over its limit.
    LimitExceeded,
    /// A message is gone, and no counter says so.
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
    /// Which.
    pub rule: Rule,
    /// When.
    pub tick: Tick,
    /// How, in words.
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
    /// The last tick that it has seen.
    pub tick: Tick,
    /// The first rule that was broken.
    pub violation: Option<Violation>,
    /// The hand-overs of `move` layers that began.
    pub hand_overs: u64,
    /// Those that a fault hit while they were in progress.
    pub hand_overs_hit: u64,
    /// The squad has a radio and settings with which it must settle.
    pub must_recover: bool,
    /// It has watched the squad settle after the last fault, and stay settled.
    pub has_recovered: bool,
    /// It has nothing more to wait for.
    pub is_final: bool,
}

/// One entry of a run's history.
pub(crate) enum Record<'a> {
    /// The world has moved its bodies.
    Opened,
    Stepped(Turn<'a>),
    /// Every guard who could has answered.
    Closed,
    /// He has written a checkpoint.
    Saved(&'a GuardId),
    /// His process is dead or frozen.
    Halted(&'a GuardId),
    /// He has a new incarnation, from his last checkpoint if he `remembers`.
    Started {
        guard: &'a GuardId,
        remembers: bool,
    },
}

/// One step of one guard.
pub(crate) struct Turn<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) observation: &'a Observation,
    /// How many messages he was handed.
    pub(crate) arrived: usize,
    /// His counters before the step.
    pub(crate) counted: Counters,
    /// The messages for him that a fault lost, repeated or held back.
    pub(crate) struck: &'a [Arc<Message>],
    pub(crate) step: &'a Step,
    pub(crate) audit: &'a Audit,
}

impl Turn<'_> {
    fn guard(&self) -> &GuardId {
        &self.agent.briefing().identity.guard
    }

    /// Each message that he sent, once for each receiver.
    fn sent(&self) -> impl Iterator<Item = &Arc<Message>> {
        self.step.outbox.iter().flat_map(|batch| &batch.messages)
    }
}

/// A broken rule, and how.
type Verdict = Result<(), (Rule, String)>;

fn require(holds: bool, rule: Rule, detail: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err((rule, detail())) }
}

#[derive(Debug)]
pub(crate) struct Checker {
    beliefs: Beliefs,
    bodies: Bodies,
    layers: Layers,
    messages: Messages,
    exposure: Exposure,
    tick: Tick,
    violation: Option<Violation>,
}

impl Checker {
    pub(crate) fn new(world: &World) -> Self {
        let (beliefs, bodies, messages, exposure, tick, violation) = Default::default();
        Self { layers: Layers::new(world.setup()), beliefs, bodies, messages, exposure, tick, violation }
    }

    pub(crate) fn note(&mut self, world: &World, record: &Record<'_>) {
        self.tick = world.tick();
        self.exposure.note(self.tick, record);
        let verdicts = [
            self.beliefs.note(record),
            self.messages.note(self.tick, record),
            self.bodies.note(world, record),
            self.layers.note(world, record),
        ];
        if let Some((rule, detail)) = verdicts.into_iter().find_map(Result::err) {
            self.violation.get_or_insert(Violation { rule, tick: self.tick, detail });
        }
    }

    pub(crate) fn findings(&self) -> Findings {
        let recovery = &self.layers.recovery;
        Findings {
            tick: self.tick,
            violation: self.violation.clone(),
            hand_overs: self.exposure.begun,
            hand_overs_hit: self.exposure.hit,
            must_recover: recovery.is_promised(),
            has_recovered: self.violation.is_none() && recovery.is_complete(self.tick),
            is_final: self.violation.is_some() || recovery.is_over(self.tick),
        }
    }
}
