//! A peer who keeps insisting on a place where the guard can see that there is nobody is not listened to for a while.
//! Otherwise one liar could keep him there for ever.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, Tick};
use serde::{Deserialize, Serialize};

use super::trigger::IMPOSSIBLE;

/// Odds of a million to one against a peer's word, in nats.
const REFUTED: f64 = 14.0;
/// One look counts for no more than this, so that it takes several.
const STRONGEST_LOOK: f64 = 3.0;
/// The nats that are forgiven in each tick.
const FORGIVEN: f64 = 0.25;
const DISGRACE_TICKS: u64 = 600;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Credit {
    /// Who last said in this tick where the target is.
    informant: Option<GuardId>,
    /// How much looking has told against each.
    against: BTreeMap<GuardId, f64>,
    /// Until when each is ignored.
    disgraced: BTreeMap<GuardId, Tick>,
}

impl Credit {
    pub(super) fn begin(&mut self, now: Tick) {
        self.informant = None;
        self.disgraced.retain(|_, until| now < *until);
        self.against.retain(|_, nats| {
            *nats -= FORGIVEN;
            *nats > 0.0
        });
    }

    pub(super) fn heeds(&self, peer: &GuardId) -> bool {
        !self.disgraced.contains_key(peer)
    }

    pub(super) fn note_informant(&mut self, peer: &GuardId) {
        self.informant = Some(peer.clone());
    }

    /// He has sensed nothing, and that had this likelihood.
    pub(super) fn note_nothing(&mut self, now: Tick, likelihood: f64) {
        let Some(informant) = &self.informant else { return };
        let nats = self.against.entry(informant.clone()).or_default();
        *nats += (-libm::log(likelihood.clamp(IMPOSSIBLE, 1.0))).min(STRONGEST_LOOK);
        if *nats > REFUTED {
            self.against.remove(informant);
            self.disgraced.insert(informant.clone(), now + DISGRACE_TICKS);
        }
    }

    /// He has seen the target after all, so the fault may have been in his own eyes.
    pub(super) fn pardon(&mut self) {
        self.against.clear();
        self.disgraced.clear();
    }
}
