//! The linear opinion pool of Klaas et al.: the prior is a mixture of the guard's own belief and its peers' samples.

use posse_common::message::{Message, Payload};

use super::belief::Belief;
use super::context::GuardModel;
use super::rule::Receipt;

/// Resamples the belief from (own + Σ trustₘ · sampleₘ) / (1 + Σ trustₘ), over the senders m of samples in `messages`.
pub(super) fn mix_samples(belief: &mut Belief, messages: &[&Message], guard: GuardModel<'_>) {
    let samples: Vec<&Message> = messages.iter().copied().filter(|message| is_sample(message)).collect();
    if samples.is_empty() {
        return;
    }
    let mut mixture = belief.filter().particles().clone();
    for from_one_peer in samples.chunk_by(|a, b| a.from.guard == b.from.guard) {
        // A peer's later sample already contains the earlier one.
        let latest = from_one_peer[from_one_peer.len() - 1];
        let trust = guard.settings.belief.trust_of(&latest.from.guard);
        if let Payload::Belief(sample) = &latest.payload
            && trust > 0.0
        {
            mixture.append_scaled(&belief.propagate_sample(guard.grid, sample, latest.tick), trust);
        }
    }
    if mixture.len() > belief.filter().particles().len() {
        belief.filter_mut().resample_from_unchecked(&mixture);
    }
}

/// A sample does not say what its sender sensed, so every sample counts as a lead.
pub(super) fn note_samples_as_leads(belief: &mut Belief, messages: &[&Message]) {
    if messages.iter().any(|message| is_sample(message)) {
        belief.filter_mut().note_lead();
    }
}

/// The receipt for a sample that [`mix_samples`] has been given.
pub(super) fn receipt_for_sample(message: &Message, guard: GuardModel<'_>) -> Receipt {
    if guard.settings.belief.trust_of(&message.from.guard) > 0.0 { Receipt::Located } else { Receipt::Used }
}

fn is_sample(message: &Message) -> bool {
    matches!(message.payload, Payload::Belief(_))
}
