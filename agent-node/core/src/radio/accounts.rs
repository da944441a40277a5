//! Accounting for the messages that go no further. Each is counted and logged in one place, so the two always agree.

use std::sync::Arc;

use posse_common::ids::GuardId;
use posse_common::message::Message;
use posse_common::reply::Counters;
use posse_common::traffic::Discard;

use crate::event::{Event, MessageStep};

/// The guard's totals, and this tick's events.
pub(crate) struct Accounts<'a> {
    pub(crate) counters: &'a mut Counters,
    pub(crate) events: &'a mut Vec<Event>,
}

impl Accounts<'_> {
    pub(crate) fn discard_incoming(&mut self, message: &Arc<Message>, cause: Discard) {
        self.discard(message, Some(&message.from.guard), cause);
    }

    /// `peer` is the guard at the other end. A broadcast that never left has none.
    pub(crate) fn discard(&mut self, message: &Arc<Message>, peer: Option<&GuardId>, cause: Discard) {
        cause.count(self.counters);
        self.events.push(Event::message(message, peer, MessageStep::Discarded(cause)));
    }
}
