//! A guard's process, as a headless run has it.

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
    /// When it froze, and when it will wake.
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

    /// A frozen process takes what fits into its sockets, and gets to that when it wakes.
    pub(crate) fn has_room(&self) -> bool {
        self.frozen.is_none() || self.mailbox.len() < MAX_QUEUED_BATCHES
    }

    pub(crate) fn open_mailbox(&mut self, now: Tick) -> Delivery {
        let delivery = self.fault_injector.pass(now, self.mailbox.drain(..).flatten().collect());
        self.agent.count_lost(delivery.lost);
        delivery
    }
}
