//! The send trigger of Klaas et al.: a message is due when the product of the marginal likelihoods of the guard's own
//! readings since its last message falls below tau. It can also go by the clock.

use posse_common::ids::Tick;
use posse_common::message::SendReason;

use crate::filter::surprise;
use crate::snapshot::stored;

/// Weights sum to 1 only within rounding, which a tau of 1 must not take for surprise. In nats.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub(super) enum TriggerSettings {
    OnSurprise { tau: f32, min_interval: u64 },
    Periodic(u64),
}

#[derive(Debug, Default)]
pub(super) struct SendTrigger {
    /// The sum of the surprises since the last message, in nats.
    surprise: f64,
    /// Whether any of those readings was a detection.
    has_detection: bool,
    /// Makes the trigger fire at the next poll.
    forced: Option<SendReason>,
    last_sent: Option<Tick>,
    surprise_when_sent: f64,
}

impl SendTrigger {
    pub(super) fn add_reading(&mut self, likelihood: f64, is_detection: bool) {
        self.surprise += surprise(likelihood);
        self.has_detection |= is_detection;
    }

    /// The surprise that was reached in `tick`, whether or not the trigger then fired.
    pub(super) fn surprise_at(&self, tick: Tick) -> f64 {
        if self.last_sent == Some(tick) { self.surprise_when_sent } else { self.surprise }
    }

    pub(super) fn force(&mut self, reason: SendReason) {
        self.forced.get_or_insert(reason);
    }

    pub(super) fn request(&mut self, tick: Tick, min_interval: u64) {
        if self.has_waited(tick, min_interval) {
            self.force(self.news());
        }
    }

    /// Why a message is due, if one is. Firing resets the sum.
    pub(super) fn poll(&mut self, tick: Tick, settings: TriggerSettings) -> Option<SendReason> {
        let reason = self.forced.or(self.cause(tick, settings))?;
        *self = Self { last_sent: Some(tick), surprise_when_sent: self.surprise, ..Self::default() };
        Some(reason)
    }

    fn cause(&self, tick: Tick, settings: TriggerSettings) -> Option<SendReason> {
        match settings {
            TriggerSettings::Periodic(period) => self.has_waited(tick, period).then_some(SendReason::Period),
            TriggerSettings::OnSurprise { tau, min_interval } => {
                let is_surprised = self.surprise > ROUNDING - libm::log(tau.into());
                (is_surprised && self.has_waited(tick, min_interval)).then_some(self.news())
            }
        }
    }

    fn has_waited(&self, tick: Tick, interval: u64) -> bool {
        self.last_sent.is_none_or(|last| tick.since(last) >= interval)
    }

    fn news(&self) -> SendReason {
        if self.has_detection { SendReason::Sighting } else { SendReason::Surprise }
    }

    pub(super) fn save(&self) -> stored::SendTrigger {
        let Self { surprise, has_detection, forced, last_sent, surprise_when_sent } = *self;
        stored::SendTrigger { surprise, has_detection, forced, last_sent, surprise_when_sent }
    }

    pub(super) fn restore(stored: stored::SendTrigger) -> Self {
        let stored::SendTrigger { surprise, has_detection, forced, last_sent, surprise_when_sent } = stored;
        Self { surprise, has_detection, forced, last_sent, surprise_when_sent }
    }
}
