//! Counts the hand-overs of `move` layers that a fault hit while they were in progress. A test whose faults all miss
//! proves nothing.

use std::collections::BTreeMap;

use posse_agent_core::{Event, Exchange, ExchangeStep};
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::Transfer;
use posse_common::message::{Payload, Teaming};

use super::record::{GuardStep, Record};

/// A hand-over that has not ended after this many ticks has been given up.
const ABANDONED_AFTER: u64 = 10;

#[derive(Debug, Default)]
pub(super) struct FaultCoverage {
    /// The hand-overs in progress that no fault has hit, by request: the donor, and the tick of its offer.
    open: BTreeMap<MessageId, (GuardId, Tick)>,
    pub(super) begun: u64,
    pub(super) hit: u64,
}

impl FaultCoverage {
    pub(super) fn note(&mut self, now: Tick, record: &Record<'_>) {
        match record {
            Record::Stepped(stepped) => self.track_hand_overs(now, stepped),
            Record::Halted(guard) => {
                let interrupted = self
                    .open
                    .extract_if(.., |request, (donor, _)| donor == *guard || request.guard == **guard);
                self.hit += interrupted.count() as u64;
            }
            Record::Closed => self.open.retain(|_, (_, offered)| now.since(*offered) < ABANDONED_AFTER),
            _ => {}
        }
    }

    fn track_hand_overs(&mut self, now: Tick, stepped: &GuardStep<'_>) {
        for message in stepped.struck {
            if let Payload::Teaming(Teaming::Offer { request, .. } | Teaming::Accept { request, .. }) =
                &message.payload
            {
                self.hit += u64::from(self.open.remove(request).is_some());
            }
        }
        for message in stepped.sent() {
            if let Payload::Teaming(Teaming::Offer { request, layer }) = &message.payload
                && layer.transfer == Transfer::Move
            {
                self.open.insert(request.clone(), (stepped.guard().clone(), now));
                self.begun += 1;
            }
        }
        for event in &stepped.step.events {
            if let Event::Exchange(Exchange {
                step: ExchangeStep::Accepted | ExchangeStep::Declined,
                request,
                ..
            }) = event
            {
                self.open.remove(request);
            }
        }
    }
}
