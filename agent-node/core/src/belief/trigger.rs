//! When to speak: once what he has sensed since he last spoke has become unlikely enough, or by the clock.

use posse_common::ids::Tick;
use posse_common::message::SendReason;
use posse_common::settings::BeliefSettings;
use serde::{Deserialize, Serialize};

/// Stands in for a likelihood of zero, whose logarithm would not serialise.
pub(super) const IMPOSSIBLE: f64 = 1e-300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trigger {
    /// Minus the logarithm of the running likelihood.
    surprise: f64,
    sensed: bool,
    prompted: Option<SendReason>,
    last_sent: Option<Tick>,
    /// The surprise that he had then.
    spent: f64,
}

impl Trigger {
    pub(super) fn note(&mut self, likelihood: f64, sensed: bool) {
        self.surprise -= libm::log(likelihood.clamp(IMPOSSIBLE, 1.0));
        self.sensed |= sensed;
    }

    /// The surprise that he reached in `tick`, whether or not he then spoke.
    pub(super) fn level(&self, tick: Tick) -> f64 {
        if self.last_sent == Some(tick) { self.spent } else { self.surprise }
    }

    pub(super) fn prompt(&mut self, reason: SendReason) {
        self.prompted.get_or_insert(reason);
    }

    /// Why he should speak now, if he should. Speaking starts the running likelihood afresh.
    pub(super) fn fire(&mut self, tick: Tick, settings: &BeliefSettings) -> Option<SendReason> {
        let interval = settings.period().unwrap_or(settings.min_interval);
        let rested = self.last_sent.is_none_or(|last| tick.since(last) >= interval);
        // Weights sum to 1 only within rounding, which a tau of 1 must not take for surprise.
        let surprised = self.surprise > 1e-5 - libm::log(settings.tau().into());
        let cause = if self.sensed { SendReason::Sighting } else { SendReason::Surprise };
        let cause = settings.period().map(|_| SendReason::Period).or(surprised.then_some(cause));
        let reason = self.prompted.or(cause.filter(|_| rested))?;
        *self = Self { last_sent: Some(tick), spent: self.surprise, ..Self::default() };
        Some(reason)
    }
}
