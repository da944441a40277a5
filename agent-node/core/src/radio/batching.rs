//! Batching, as in Nagle's algorithm. With more than `max_peers` guards in range, low-priority broadcasts wait for up to
//! `linger` ticks to share a batch, since a batch costs far more to carry than a message in it.

use posse_common::evidence::PatchKind;
use posse_common::ids::Tick;
use posse_common::message::{Message, Payload};
use posse_common::team::Intent;

/// Whether `message` may stay in the queue beyond `now`.
pub(super) fn can_wait(message: &Message, now: Tick, linger: u64) -> bool {
    now.since(message.tick) < linger && is_low_priority(&message.payload)
}

/// Gives a message that has waited the present tick, and adds the wait to its age.
/// With its old tick it would be due at once, and its effect would depend on which guard steps first.
pub(super) fn restamp(message: &mut Message, now: Tick) {
    let waited = u32::try_from(now.since(message.tick)).unwrap_or(u32::MAX);
    message.tick = now;
    match &mut message.payload {
        Payload::Evidence(evidence) => evidence.age = evidence.age.saturating_add(waited),
        Payload::Claim(announcement) => announcement.age = announcement.age.saturating_add(waited),
        _ => {}
    }
}

/// A check-in has no age, so one that had waited would pass for newer than it is.
fn is_low_priority(payload: &Payload) -> bool {
    match payload {
        Payload::Evidence(evidence) => {
            evidence.patches.iter().all(|patch| patch.kind() == PatchKind::NegativeInformation)
        }
        Payload::Claim(announcement) => {
            announcement.origin.is_some()
                || announcement.claim.is_none_or(|claim| claim.intent == Intent::Search)
        }
        _ => false,
    }
}
