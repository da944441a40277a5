//! Divides the game's time into ticks.
//!
//! Each tick samples the game in the middle of its period. Scripts favour round times, and the middle is furthest from
//! those, so that a frame seldom holds both a scripted event and a sample.

use serde::{Deserialize, Serialize};

/// Times are whole nanoseconds, so that no error builds up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    now: u64,
    period: u64,
}

impl Clock {
    pub(crate) fn new(tick_seconds: f64) -> Self {
        Self { now: 0, period: nanoseconds(tick_seconds) }
    }

    /// Moves on by `seconds`, but past at most `most` samples. Returns how far through that time each sample is, from 0 to 1.
    pub(crate) fn advance(&mut self, seconds: f64, most: u64) -> impl Iterator<Item = f64> + use<> {
        let Self { now: start, period } = *self;
        let first = self.time_of(self.samples() + 1);
        self.now = start.saturating_add(nanoseconds(seconds)).min(first + most * period - 1);
        let end = self.now;
        (first..=end).step_by(period as usize).map(move |time| (time - start) as f64 / (end - start) as f64)
    }

    /// How much of the period after the sample of `tick` has passed, from 0 to 1.
    pub(crate) fn progress(&self, tick: u64) -> f64 {
        (self.now.saturating_sub(self.time_of(tick)) as f64 / self.period as f64).min(1.0)
    }

    pub(crate) fn seconds_to_next_sample(&self) -> f64 {
        (self.time_of(self.samples() + 1) - self.now) as f64 / 1e9
    }

    /// The number of samples so far.
    pub(crate) fn samples(&self) -> u64 {
        (self.now + self.period / 2) / self.period
    }

    fn time_of(&self, tick: u64) -> u64 {
        (tick * self.period).saturating_sub(self.period / 2)
    }
}

fn nanoseconds(seconds: f64) -> u64 {
    (seconds * 1e9).round() as u64
}
