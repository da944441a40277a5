//! Blind retransmission: on a lossy radio a guard repeats its own evidence in the following ticks, with no acknowledgement.

use posse_common::evidence::Evidence;
use posse_common::ids::Tick;
use posse_common::message::{Payload, SendReason};

use crate::fusion::FusionContext;
use crate::snapshot::stored;

/// Evidence is repeated until the chance that every copy is lost is at most this.
const TOLERATED_LOSS: f32 = 0.05;
const MAX_REPEATS: u32 = 3;

#[derive(Debug, Default)]
pub(in crate::fusion) struct Retransmitter {
    pending: Vec<Pending>,
}

#[derive(Clone, Debug)]
struct Pending {
    evidence: Evidence,
    first_sent: Tick,
    repeats_left: u32,
}

impl Retransmitter {
    /// Plans the repeats of evidence that is first sent in this tick.
    pub(in crate::fusion) fn schedule(&mut self, evidence: &Evidence, context: &FusionContext<'_>) {
        let loss = context.guard.settings.radio.loss;
        let repeats_left =
            (1..=MAX_REPEATS).take_while(|&copies| loss.powi(copies as i32) > TOLERATED_LOSS).count() as u32;
        if repeats_left > 0 {
            self.pending.push(Pending { evidence: evidence.clone(), first_sent: context.tick, repeats_left });
        }
    }

    /// Under a byte budget news is worth more than repeats, so a repeat that does not fit is given up.
    pub(in crate::fusion) fn send_due(&mut self, context: &mut FusionContext<'_>) {
        self.pending.retain_mut(|pending| {
            let age = context.tick.since(pending.first_sent);
            if age >= context.guard.settings.belief.max_age || !context.has_spare_bytes() {
                return false;
            }
            let repeat = Evidence { age: age as u32, ..pending.evidence.clone() };
            context.broadcast(SendReason::Repeat, Payload::Evidence(repeat));
            pending.repeats_left = pending.repeats_left.saturating_sub(1);
            pending.repeats_left > 0
        });
    }

    pub(in crate::fusion) fn save(&self) -> Vec<stored::Retransmission> {
        let save = |Pending { evidence, first_sent, repeats_left }| stored::Retransmission {
            evidence,
            first_sent,
            repeats_left,
        };
        self.pending.iter().cloned().map(save).collect()
    }

    pub(in crate::fusion) fn restore(stored: Vec<stored::Retransmission>) -> Self {
        let restore = |stored::Retransmission { evidence, first_sent, repeats_left }| Pending {
            evidence,
            first_sent,
            repeats_left,
        };
        Self { pending: stored.into_iter().map(restore).collect() }
    }
}
