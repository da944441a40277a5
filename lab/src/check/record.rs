//! The history of a run, which is the checker's input.

use std::sync::Arc;

use posse_agent_core::audit::Audit;
use posse_agent_core::{Agent, Step};
use posse_common::ids::GuardId;
use posse_common::message::Message;
use posse_common::observation::Observation;
use posse_common::reply::{Action, Counters};

/// One entry of a run's history.
pub(crate) enum Record<'a> {
    /// A tick has begun, and the world has moved its bodies.
    Opened,
    /// A guard has taken its step.
    Stepped(GuardStep<'a>),
    /// A guard's action has gone to the world.
    Acted { guard: &'a GuardId, action: &'a Action },
    /// The tick has ended: every guard that could reply has replied.
    Closed,
    /// The guard has written a checkpoint.
    Saved(&'a GuardId),
    /// The guard's process is dead or frozen.
    Halted(&'a GuardId),
    /// The guard has a new incarnation, from its last checkpoint if it `remembers`.
    Started { guard: &'a GuardId, remembers: bool },
}

/// One step of one guard.
pub(crate) struct GuardStep<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) observation: &'a Observation,
    /// The number of messages that the guard was handed.
    pub(crate) arrived: usize,
    /// The guard's counters before the step.
    pub(crate) counted: Counters,
    /// The messages for the guard that a fault lost, repeated or held back.
    pub(crate) struck: &'a [Arc<Message>],
    pub(crate) step: &'a Step,
    pub(crate) audit: &'a Audit,
}

impl GuardStep<'_> {
    pub(super) fn guard(&self) -> &GuardId {
        &self.agent.briefing().identity.guard
    }

    /// Each message that the guard sent, once for each receiver.
    pub(super) fn sent(&self) -> impl Iterator<Item = &Arc<Message>> {
        self.step.outbox.iter().flat_map(|batch| &batch.messages)
    }
}
