//! Overflow: in a crowd, a guard's own non-detections go out a second time, to the nearby guards that the broadcast did
//! not reach. That doubles the traffic, where relaying by every receiver would multiply it by `max_peers`.

use std::sync::Arc;

use posse_common::evidence::Evidence;
use posse_common::ids::{GuardId, Tick};
use posse_common::message::{Message, Payload};

/// The ticks for which a broadcast waits for a tick in which the radio is free.
const MAX_WAIT: u64 = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct Overflow {
    /// Each broadcast with the guards that it has yet to go to, oldest first.
    pub(super) waiting: Vec<(Arc<Message>, Vec<GuardId>)>,
}

impl Overflow {
    /// Queues those of `broadcasts` that are the guard's own evidence and that nobody will relay.
    pub(super) fn add(&mut self, broadcasts: &[Arc<Message>], unreached: &[GuardId]) {
        for message in broadcasts.iter().filter(|_| !unreached.is_empty()) {
            if matches!(message.payload, Payload::Evidence(Evidence { origin: None, hops_left: 0, .. })) {
                self.waiting.push((message.clone(), unreached.to_vec()));
            }
        }
    }

    pub(super) fn expire(&mut self, now: Tick) {
        self.waiting.retain(|(message, _)| now.since(message.tick) <= MAX_WAIT);
    }
}
