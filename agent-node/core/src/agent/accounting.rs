//! The events that account for every message: those that left, those that arrived, and those that the transport lost.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::message::{Batch, Message};
use posse_common::traffic::Discard;

use super::Agent;
use crate::event::{Event, MessageStep};
use crate::radio::Accounts;

impl Agent {
    /// Counts a batch that the transport could not deliver. The next step has an event for each of its messages.
    pub fn report_undelivered(&mut self, batch: &Batch, cause: Discard) {
        for message in &batch.messages {
            self.pending_accounts().discard(message, Some(&batch.to), cause);
        }
    }

    /// Counts the messages that injected faults kept from the guard. The next step has an event for each.
    #[doc(hidden)]
    pub fn report_lost(&mut self, messages: &[Arc<Message>]) {
        for message in messages {
            self.pending_accounts().discard_incoming(message, Discard::Fault);
        }
    }

    fn pending_accounts(&mut self) -> Accounts<'_> {
        Accounts { counters: &mut self.counters, events: &mut self.pending_events }
    }

    /// Adds the events of the messages that arrived and left. The radio's own events end at `position`.
    pub(super) fn report_messages(&self, outbox: &[Batch], events: &mut Vec<Event>, position: usize) {
        self.report_receipts(events, position);
        report_departures(outbox, events);
    }

    /// Inserts a receipt at `position`, ahead of whatever the message caused, for each message that the radio let in. One
    /// that the fusion rule went on to discard has that event instead, so that each message has one outcome.
    fn report_receipts(&self, events: &mut Vec<Event>, position: usize) {
        let is_discarded = |message: &Arc<Message>| {
            let is_about_it =
                |event: &Event| matches!(event, Event::Message(it) if Arc::ptr_eq(&it.message, message));
            events[position..].iter().any(is_about_it)
        };
        let kept = self.heard.iter().filter(|message| !is_discarded(message));
        let receipts: Vec<Event> = kept
            .map(|message| Event::message(message, Some(&message.from.guard), MessageStep::Received))
            .collect();
        events.splice(position..position, receipts);
    }
}

/// Adds an event for each receiver of each message, in the order in which the messages were written.
fn report_departures(outbox: &[Batch], events: &mut Vec<Event>) {
    let mut by_sequence = BTreeMap::<u64, Vec<Event>>::new();
    for Batch { to, messages } in outbox {
        for message in messages {
            let copies = by_sequence.entry(message.sequence).or_default();
            copies.push(Event::message(
                message,
                Some(to),
                MessageStep::Sent { copy: copies.len() as u32 + 1 },
            ));
        }
    }
    events.extend(by_sequence.into_values().flatten());
}
