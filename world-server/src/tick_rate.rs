//! The world's tick rate, with its speed multiplier and its pause and single-step state.

use std::time::Duration;

use posse_common::ids::{GuardId, Tick};
use posse_common::spec::{Invalid, within};
use posse_runtime::topic;
use posse_scenario::Scenario;

#[derive(Debug)]
pub(crate) struct TickRate {
    /// Ticks a second when `speed` is 1.
    base_rate: f64,
    speed: f64,
    /// The ticks left until the clock pauses, or `None` if the clock runs freely.
    ticks_left: Option<u32>,
}

impl TickRate {
    pub(crate) fn new(tick_rate: f64, paused: bool) -> Self {
        Self { base_rate: tick_rate, speed: 1.0, ticks_left: paused.then_some(0) }
    }

    pub(crate) fn tick_rate(&self) -> f64 {
        (self.base_rate * self.speed).clamp(*Scenario::TICK_RATES.start(), *Scenario::TICK_RATES.end())
    }

    pub(crate) fn period(&self) -> Duration {
        Duration::from_secs_f64(1.0 / self.tick_rate())
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.ticks_left == Some(0)
    }

    pub(crate) fn pause(&mut self, paused: bool) {
        self.ticks_left = paused.then_some(0);
    }

    /// Lets the clock run `ticks` ticks and then pause. Steps that have not run yet accumulate.
    pub(crate) fn step(&mut self, ticks: u32) -> Result<(), Invalid> {
        within("ticks", ticks, 1..=u32::MAX)?;
        self.ticks_left = Some(self.ticks_left.unwrap_or(0).saturating_add(ticks));
        Ok(())
    }

    pub(crate) fn set_speed(&mut self, speed: f64) -> Result<(), Invalid> {
        within("speed", speed, 0.01..=100.0)?;
        self.speed = speed;
        Ok(())
    }

    pub(crate) fn log(&self, Tick(tick): Tick) {
        tracing::info!(
            target: topic::WORLD, event = "clock.changed",
            guard = GuardId::WORLD,
            tick,
            paused = self.is_paused(),
            tick_rate = self.tick_rate()
        );
    }

    pub(crate) fn count_tick(&mut self) {
        self.ticks_left = self.ticks_left.map(|left| left.saturating_sub(1));
    }
}
