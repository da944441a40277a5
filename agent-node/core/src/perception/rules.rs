//! A guard's alert settings in ticks, with the defaults filled in.

use posse_common::settings::{AlertSettings, StimulusWeights};
use posse_common::units::Scale;

use crate::constants::{ALARM_INTERVAL, BARK_COOLDOWN, CHASING_FOR, SEARCHING_FOR, SUSPICIOUS_FOR, WARY_FOR};

const INVESTIGATORS: usize = 2;
const RESPONDERS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct AlertRules {
    pub(crate) suspicious_for: u64,
    pub(crate) chasing_for: u64,
    pub(crate) searching_for: u64,
    pub(crate) wary_for: u64,
    pub(crate) call_takes: u64,
    pub(crate) bark_cooldown: u64,
    pub(crate) investigators: usize,
    pub(crate) responders: usize,
    pub(crate) weights: StimulusWeights,
    pub(crate) scale: Scale,
}

impl AlertRules {
    pub(crate) fn new(settings: &AlertSettings, scale: Scale) -> Self {
        let call_takes = settings.call_takes.unwrap_or(0);
        // A stimulus that expired during its own call would reach nobody.
        let shortest = call_takes + scale.timeout(ALARM_INTERVAL);
        Self {
            suspicious_for: settings.suspicious_for.unwrap_or(scale.ticks(SUSPICIOUS_FOR)).max(shortest),
            chasing_for: settings.chasing_for.unwrap_or(scale.timeout(CHASING_FOR)),
            searching_for: settings.searching_for.unwrap_or(scale.ticks(SEARCHING_FOR)).max(shortest),
            wary_for: settings.wary_for.unwrap_or(scale.ticks(WARY_FOR)),
            call_takes,
            bark_cooldown: settings.bark_cooldown.unwrap_or(scale.ticks(BARK_COOLDOWN)),
            investigators: settings.investigators.unwrap_or(INVESTIGATORS),
            responders: settings.responders.unwrap_or(RESPONDERS),
            weights: settings.weights.unwrap_or_default(),
            scale,
        }
    }
}
