//! The byte budget, as a token bucket. A message may exceed the balance, and sending then pauses until it is positive.

use posse_common::units::Scale;

use crate::constants::{BUDGET_BURST, BUDGET_RESERVE};

#[derive(Clone, Copy, Debug)]
pub(super) struct TokenBucket {
    bytes_per_tick: f32,
    balance: f32,
    /// The greatest balance, unless one tick's bytes are more.
    burst: f32,
    /// The balance that retransmissions leave for news.
    reserve: f32,
}

impl TokenBucket {
    pub(super) fn new(bytes_per_tick: f32, balance: f32, scale: Scale) -> Self {
        let [burst, reserve] = [BUDGET_BURST, BUDGET_RESERVE]
            .map(|time| bytes_per_tick * (time.0 / scale.tick_seconds()) as f32);
        Self { bytes_per_tick, balance, burst, reserve }
    }

    pub(super) fn refill(&mut self, ticks: u64) {
        self.balance =
            (self.balance + self.bytes_per_tick * ticks as f32).min(self.burst.max(self.bytes_per_tick));
    }

    pub(super) fn spend(&mut self, bytes: usize) {
        self.balance -= bytes as f32;
    }

    pub(super) fn balance(self) -> f32 {
        self.balance
    }

    pub(super) fn is_above_reserve(self) -> bool {
        self.balance > self.reserve
    }
}
