//! What a guard did inside his last step, for a checker that takes nothing else on trust.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::ids::{GuardId, TargetId};
use posse_common::message::Message;

/// One guard, between two steps.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// The messages that his radio let through in the last step.
    pub heard: Vec<Arc<Message>>,
    /// What went into his beliefs in that step, in order for each target.
    pub fused: Vec<(TargetId, Fused)>,
    /// Messages that he holds until they are due.
    pub held: usize,
    /// Messages that this incarnation has written.
    pub written: u64,
    /// Those of them that have yet to leave.
    pub waiting: usize,
    /// The length of his longest table of each kind.
    pub tables: BTreeMap<Table, usize>,
}

/// One change to a belief that did not come straight from his sensors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fused {
    /// He multiplied in the evidence of this origin and sequence.
    Evidence(GuardId, u64),
    /// He took a peer's whole belief.
    CatchUp,
}

/// What a table has an entry for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    /// Each guard.
    Guards,
    /// Each layer of one stack.
    Layers,
    /// Each `move` layer of the run.
    Records,
    /// Each message from one sender.
    MessageSequences,
    /// Each piece of evidence.
    EvidenceSequences,
}

impl Audit {
    pub(crate) fn note(&mut self, table: Table, length: usize) {
        let longest = self.tables.entry(table).or_default();
        *longest = length.max(*longest);
    }
}
