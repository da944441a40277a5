//! In a crowd, routine broadcasts wait for company, since a batch costs far more to carry than a message in it.

use std::sync::Arc;

use posse_common::evidence::Level;
use posse_common::ids::Tick;
use posse_common::limits::MAX_BATCH;
use posse_common::message::{Message, Payload};
use posse_common::observation::Reach;
use posse_common::team::Intent;

use super::Radio;

impl Radio {
    /// The broadcasts that leave in this tick: all of them, or none.
    pub(super) fn take_broadcasts(&mut self, reach: &Reach) -> Vec<Arc<Message>> {
        let can_wait =
            |message: &Arc<Message>| self.tick.since(message.tick) < self.linger && is_routine(message);
        let has_room = self.broadcasts.len() + self.addressed.len() < MAX_BATCH / 2;
        // On a schedule, he might be off the air by the time that they were due.
        if self.peers.are_a_crowd(reach)
            && self.schedule.is_none()
            && has_room
            && self.broadcasts.iter().all(can_wait)
        {
            return Vec::new();
        }
        let mut due = std::mem::take(&mut self.broadcasts);
        for message in due.iter_mut().filter(|message| message.tick < self.tick) {
            bring_up_to_date(Arc::make_mut(message), self.tick);
        }
        due
    }
}

/// A check-in has no age, so one that had waited would pass for newer than it is.
fn is_routine(message: &Message) -> bool {
    match &message.payload {
        Payload::Evidence(evidence) => evidence.patches.iter().all(|patch| patch.background == Level(0)),
        Payload::Claim(news) => {
            news.origin.is_some() || news.claim.is_none_or(|claim| claim.intent == Intent::Search)
        }
        _ => false,
    }
}

/// With its old tick it would be due at once, and its effect would depend on who steps first.
fn bring_up_to_date(message: &mut Message, now: Tick) {
    let waited = u32::try_from(now.since(std::mem::replace(&mut message.tick, now))).unwrap_or(u32::MAX);
    match &mut message.payload {
        Payload::Evidence(evidence) => evidence.age = evidence.age.saturating_add(waited),
        Payload::Claim(news) => news.age = news.age.saturating_add(waited),
        _ => {}
    }
}
