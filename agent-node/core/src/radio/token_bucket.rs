//! The byte budget, as a token bucket. A message may exceed the balance, and sending then pauses until it is positive.

/// The burst: the ticks of budget that can be saved up.
const BURST_TICKS: f32 = 20.0;
/// The ticks of budget that retransmissions leave for news.
const RESERVE_TICKS: f32 = 5.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct TokenBucket {
    bytes_per_tick: f32,
    balance: f32,
}

impl TokenBucket {
    pub(super) fn new(bytes_per_tick: f32, balance: f32) -> Self {
        Self { bytes_per_tick, balance }
    }

    pub(super) fn refill(&mut self, ticks: u64) {
        self.balance =
            (self.balance + self.bytes_per_tick * ticks as f32).min(self.bytes_per_tick * BURST_TICKS);
    }

    pub(super) fn spend(&mut self, bytes: usize) {
        self.balance -= bytes as f32;
    }

    pub(super) fn balance(self) -> f32 {
        self.balance
    }

    pub(super) fn is_above_reserve(self) -> bool {
        self.balance > self.bytes_per_tick * RESERVE_TICKS
    }
}
