//! Peer reputation: a CUSUM test for each source, with a timed quarantine.
//!
//! A source that says where the target is, in a tick when the guard's own sensors find nothing, is charged with the
//! surprise of that miss. Without the quarantine, one liar could hold a guard at an empty place for ever.

use posse_common::ids::{GuardId, Tick};
use posse_common::message::Message;
use posse_common::units::Scale;

use crate::constants::FORGIVEN_SURPRISE;
use crate::filter::surprise;
use crate::snapshot::stored;

/// Odds of about a million to one against a source, in nats.
const THRESHOLD: f64 = 14.0;
/// One miss counts for at most this many nats, so that a quarantine takes several.
const MAX_SURPRISE: f64 = 3.0;

/// A sender, with the origin that it names. Blaming either alone would let a liar ruin an honest guard's reputation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Source {
    sender: GuardId,
    origin: GuardId,
}

impl Source {
    pub(super) fn of(message: &Message) -> Self {
        Self { sender: message.from.guard.clone(), origin: message.origin().clone() }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct PeerReputation {
    /// The source that last said in this tick where the target is.
    informant: Option<Source>,
    /// The cumulative sum against each source, in nats.
    sums: Vec<(Source, f64)>,
    /// The last tick of each quarantine.
    quarantined: Vec<(Source, Tick)>,
}

impl PeerReputation {
    pub(super) fn begin_tick(&mut self, now: Tick, scale: Scale) {
        self.informant = None;
        self.quarantined.retain(|&(_, last_tick)| now <= last_tick);
        self.sums.retain_mut(|(_, sum)| {
            *sum -= scale.per_tick(FORGIVEN_SURPRISE);
            *sum > 0.0
        });
    }

    pub(super) fn is_quarantined(&self, source: &Source) -> bool {
        self.quarantined.iter().any(|(quarantined, _)| quarantined == source)
    }

    pub(super) fn note_location_from(&mut self, source: Source) {
        self.informant = Some(source);
    }

    /// Charges this tick's informant with a non-detection that had this marginal likelihood. A quarantine that this
    /// causes lasts `until` that tick, and its sender is returned.
    pub(super) fn note_miss(&mut self, likelihood: f64, until: Tick) -> Option<GuardId> {
        let informant = self.informant.as_ref()?;
        let position = self.sums.iter().position(|(source, _)| source == informant);
        let earlier = position.map_or(0.0, |position| self.sums.remove(position).1);
        let sum = earlier + surprise(likelihood).min(MAX_SURPRISE);
        if sum > THRESHOLD {
            self.quarantined.push((informant.clone(), until));
            return self.informant.take().map(|source| source.sender);
        }
        self.sums.push((informant.clone(), sum));
        None
    }

    /// Forgets every sum, and ends every quarantine.
    pub(super) fn clear(&mut self) {
        self.sums.clear();
        self.quarantined.clear();
    }

    pub(super) fn save(&self) -> stored::Reputation {
        stored::Reputation {
            sums: self
                .sums
                .iter()
                .cloned()
                .map(|(source, sum)| (source.sender, source.origin, sum))
                .collect(),
            quarantined: self
                .quarantined
                .iter()
                .cloned()
                .map(|(source, tick)| (source.sender, source.origin, tick))
                .collect(),
        }
    }

    pub(super) fn restore(stored: stored::Reputation) -> Self {
        Self {
            informant: None,
            sums: stored
                .sums
                .into_iter()
                .map(|(sender, origin, sum)| (Source { sender, origin }, sum))
                .collect(),
            quarantined: stored
                .quarantined
                .into_iter()
                .map(|(sender, origin, tick)| (Source { sender, origin }, tick))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(sender: &str, origin: &str) -> Source {
        Source { sender: sender.parse().unwrap(), origin: origin.parse().unwrap() }
    }

    /// In each of `ticks`, `informant` gives a location and the guard then misses with `likelihood`.
    fn contradict(
        reputation: &mut PeerReputation,
        informant: &Source,
        ticks: std::ops::Range<u64>,
        likelihood: f64,
    ) {
        for tick in ticks.map(Tick) {
            reputation.begin_tick(tick, Scale::DEFAULT);
            reputation.note_location_from(informant.clone());
            reputation.note_miss(likelihood, tick + 600);
        }
    }

    #[test]
    fn it_takes_five_flat_contradictions_or_more_and_the_quarantine_then_ends_on_time() {
        let (mut reputation, liar) = (PeerReputation::default(), source("bob", "bob"));
        // After n of them the sum is 3n − 0.25 (n − 1), which is 14 for five and passes it for six.
        contradict(&mut reputation, &liar, 1..6, 0.0);
        assert!(!reputation.is_quarantined(&liar));
        contradict(&mut reputation, &liar, 6..7, 0.0);
        reputation.begin_tick(Tick(606), Scale::DEFAULT);
        assert!(reputation.is_quarantined(&liar));
        reputation.begin_tick(Tick(607), Scale::DEFAULT);
        assert!(!reputation.is_quarantined(&liar));
    }

    #[test]
    fn misses_that_the_belief_expects_are_forgiven() {
        let (mut reputation, honest) = (PeerReputation::default(), source("bob", "bob"));
        contradict(&mut reputation, &honest, 1..5000, 0.8);
        assert!(!reputation.is_quarantined(&honest));
    }

    #[test]
    fn a_miss_is_charged_only_in_a_tick_when_the_source_spoke() {
        let (mut reputation, bob) = (PeerReputation::default(), source("bob", "bob"));
        contradict(&mut reputation, &bob, 1..2, 0.0);
        for tick in (2..50).map(Tick) {
            reputation.begin_tick(tick, Scale::DEFAULT);
            reputation.note_miss(0.0, tick + 600);
        }
        assert!(!reputation.is_quarantined(&bob));
    }

    #[test]
    fn a_liar_who_names_another_origin_does_not_ruin_that_guard_and_a_sighting_clears_all() {
        let (mut reputation, forged) = (PeerReputation::default(), source("liar", "ada"));
        contradict(&mut reputation, &forged, 1..7, 0.0);
        assert!(reputation.is_quarantined(&forged));
        assert!(
            !reputation.is_quarantined(&source("ada", "ada"))
                && !reputation.is_quarantined(&source("cy", "ada"))
        );
        reputation.clear();
        assert!(!reputation.is_quarantined(&forged));
    }
}
