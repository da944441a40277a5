//! The stand-in for a guard's process in a headless run: the agent, its mailbox and its fault injector.

use std::sync::Arc;

use posse_agent_core::Agent;
use posse_common::fault::Fault;
use posse_common::fault_injector::{Delivery, FaultInjector};
use posse_common::ids::Tick;
use posse_common::limits::MAX_QUEUED_BATCHES;
use posse_common::message::Message;

#[derive(Debug)]
pub(crate) struct Process {
    pub(crate) agent: Agent,
    /// While the process is paused: the tick at which it froze, and the tick at which it will resume.
    pub(crate) frozen: Option<(Tick, Tick)>,
    /// The batches that have arrived since the guard's last step.
    pub(crate) mailbox: Vec<Vec<Arc<Message>>>,
    fault_injector: FaultInjector,
}

impl Process {
    pub(crate) fn new(agent: Agent, faults: &[Fault]) -> Self {
        let briefing = agent.briefing();
        let fault_injector = FaultInjector::new(faults, briefing.radio_seed, briefing.identity.guard.clone());
        Self { agent, frozen: None, mailbox: Vec::new(), fault_injector }
    }

    /// Whether the mailbox takes another batch. A frozen process buffers only what would fit into its sockets, and
    /// reads that when it resumes.
    pub(crate) fn has_room(&self) -> bool {
        self.frozen.is_none() || self.mailbox.len() < MAX_QUEUED_BATCHES
    }

    /// Empties the mailbox through the fault injector, and adds the lost messages to the guard's counters.
    pub(crate) fn open_mailbox(&mut self, now: Tick) -> Delivery {
        let delivery = self.fault_injector.pass(now, self.mailbox.drain(..).flatten().collect());
        self.agent.report_lost(&delivery.lost);
        delivery
    }
}
