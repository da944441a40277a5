//! What a guard did inside its last step, reported for the lab's invariant checker.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::message::Message;

/// The internals of one guard, between two steps.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// The messages that the guard's radio let through in the last step.
    pub heard: Vec<Arc<Message>>,
    /// What the guard fused into its beliefs in that step, in order for each target.
    pub fused: Vec<(TargetId, Fused)>,
    /// The number of received messages that the inbox holds until they are due.
    pub held: usize,
    /// The number of messages that this incarnation has written.
    pub written: u64,
    /// The number of written messages that have yet to be sent.
    pub waiting: usize,
    /// The length of the guard's longest table of each kind.
    pub tables: BTreeMap<Table, usize>,
}

/// One change to a belief that did not come from the guard's own sensors.
#[derive(Clone, Debug, PartialEq)]
pub enum Fused {
    /// The guard multiplied in the likelihood with this origin and sequence number.
    Evidence(GuardId, u64),
    /// The same for a likelihood that has no non-detections, or whose non-detections the guard left out.
    Sightings(GuardId, u64),
    /// The guard multiplied in what was new to it in a likelihood field.
    Field {
        /// The guard that sensed the evidence.
        origin: GuardId,
        /// The field holds none of the origin's non-detections from this tick on.
        end: Tick,
        /// The −ln likelihood that the guard multiplied in, summed over the tiles.
        applied_nats: f32,
        /// How much the guard's record of that origin grew, in the same unit.
        gained_nats: f32,
    },
    /// The guard replaced its belief with a peer's.
    CatchUp,
}

/// A kind of bounded table, named for what it has one entry for.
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
