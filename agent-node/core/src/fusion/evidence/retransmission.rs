//! Retransmission: a guard repeats its own evidence in the following ticks, more often the more its peers are seen to miss.

use posse_common::evidence::Evidence;
use posse_common::ids::Tick;
use posse_common::message::{Payload, SendReason};
use posse_common::spec::Invalid;

use crate::fusion::FusionContext;
use crate::snapshot::{SavedState, stored};

const MAX_REPEATS: u32 = 3;
/// The guard makes one repeat fewer for each span of this many ticks in which no peer missed a message.
const QUIET_TICKS: u64 = 60;

#[derive(Debug, Default)]
pub(in crate::fusion) struct Retransmitter {
    pending: Vec<Pending>,
    /// When a peer was last seen to miss a message, and the number of repeats from then on.
    last_loss: (Tick, u32),
}

#[derive(Clone, Debug)]
struct Pending {
    evidence: Evidence,
    first_sent: Tick,
    repeats_left: u32,
}

impl Retransmitter {
    /// A peer that was in range has missed a message, in spite of any repeats.
    pub(in crate::fusion) fn note_loss(&mut self, now: Tick) {
        // Several peers may report one loss.
        if now > self.last_loss.0 {
            self.last_loss = (now, (self.repeats(now) + 1).min(MAX_REPEATS));
        }
    }

    fn repeats(&self, now: Tick) -> u32 {
        let (tick, repeats) = self.last_loss;
        u64::from(repeats).saturating_sub(now.since(tick) / QUIET_TICKS) as u32
    }

    /// Plans the repeats of evidence that is first sent in this tick.
    pub(in crate::fusion) fn schedule(&mut self, evidence: &Evidence, context: &FusionContext<'_>) {
        let repeats_left = self.repeats(context.tick);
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

    pub(in crate::fusion) fn save(&self, state: &mut SavedState) {
        let save = |Pending { evidence, first_sent, repeats_left }| stored::Retransmission {
            evidence,
            first_sent,
            repeats_left,
        };
        state.put_unchecked(
            stored::RETRANSMISSIONS,
            &self.pending.iter().cloned().map(save).collect::<Vec<_>>(),
        );
        state.put_unchecked(stored::LAST_LOSS, &self.last_loss);
    }

    pub(in crate::fusion) fn restore(state: &SavedState) -> Result<Self, Invalid> {
        let stored: Vec<stored::Retransmission> = state.get(stored::RETRANSMISSIONS)?.unwrap_or_default();
        let restore = |stored::Retransmission { evidence, first_sent, repeats_left }| Pending {
            evidence,
            first_sent,
            repeats_left,
        };
        let last_loss = state.get(stored::LAST_LOSS)?.unwrap_or_default();
        Ok(Self { pending: stored.into_iter().map(restore).collect(), last_loss })
    }
}
