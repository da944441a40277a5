//! A peer who keeps insisting on a place where the guard can see that there is nobody is not listened to for a while.
//! Otherwise one liar could keep him there for ever.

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

/// A sender, and the origin that he names. Blaming either alone would let a liar ruin an honest guard's name.
type Source = (GuardId, GuardId);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Credit {
    /// Who last said in this tick where the target is.
    informant: Option<Source>,
    /// How much looking has told against each.
    against: Vec<(Source, f64)>,
    /// Until when each is ignored.
    disgraced: Vec<(Source, Tick)>,
}

impl Credit {
    pub(super) fn begin(&mut self, now: Tick) {
        self.informant = None;
        self.disgraced.retain(|(_, until)| now < *until);
        self.against.retain_mut(|(_, nats)| {
            *nats -= FORGIVEN;
            *nats > 0.0
        });
    }

    pub(super) fn heeds(&self, source: &Source) -> bool {
        self.disgraced.iter().all(|(disgraced, _)| disgraced != source)
    }

    pub(super) fn note_informant(&mut self, source: &Source) {
        self.informant = Some(source.clone());
    }

    /// He has sensed nothing, and that had this likelihood.
    pub(super) fn note_nothing(&mut self, now: Tick, likelihood: f64) {
        let Some(informant) = &self.informant else { return };
        let before: f64 =
            self.against.extract_if(.., |(source, _)| source == informant).map(|(_, nats)| nats).sum();
        match before + (-libm::log(likelihood.clamp(IMPOSSIBLE, 1.0))).min(STRONGEST_LOOK) {
            nats if nats > REFUTED => self.disgraced.push((informant.clone(), now + DISGRACE_TICKS)),
            nats => self.against.push((informant.clone(), nats)),
        }
    }

    /// He has seen the target after all, so the fault may have been in his own eyes.
    pub(super) fn pardon(&mut self) {
        self.against.clear();
        self.disgraced.clear();
    }
}
