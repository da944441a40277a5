//! The task that owns the world, and the only place that looks at the time.

use std::time::Duration;

use posse_common::ids::GuardId;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use crate::output::TraceFile;
use crate::seats::Seats;
use crate::service::Call;

pub(crate) struct Clock {
    pub(crate) seats: Seats,
    pub(crate) calls: mpsc::Receiver<Call>,
    pub(crate) period: Duration,
    pub(crate) trace: Option<TraceFile>,
}

impl Clock {
    /// Returns when the run reaches a limit. It is safe to drop between any two awaits.
    pub(crate) async fn run(&mut self, patience: Duration) -> anyhow::Result<()> {
        self.await_squad(patience).await;
        let mut deadline = Instant::now();
        while !self.seats.referee.is_over() {
            self.seats.open_tick();
            // After a stall the clock does not race to catch up, which would make everybody late.
            deadline = (deadline + self.period).max(Instant::now() + self.period / 2);
            self.collect_replies(deadline).await;
            self.seats.referee.close_tick();
            self.trace.as_mut().map_or(Ok(()), |trace| trace.append(&self.seats.referee))?;
        }
        Ok(())
    }

    async fn await_squad(&mut self, patience: Duration) {
        while self.seats.are_empty() && self.serve_one().await {}
        let deadline = Instant::now() + patience;
        while !self.seats.absentees().is_empty() {
            if timeout_at(deadline, self.serve_one()).await != Ok(true) {
                let missing = self.seats.absentees().join(",");
                return tracing::warn!(event = "squad.incomplete", guard = GuardId::WORLD, tick = 0, missing);
            }
        }
    }

    async fn collect_replies(&mut self, deadline: Instant) {
        // Lets the server run even when there is nothing to wait for.
        tokio::task::yield_now().await;
        while self.seats.lockstep && self.seats.referee.is_waiting() && self.serve_one().await {}
        while Instant::now() < deadline && timeout_at(deadline, self.serve_one()).await == Ok(true) {}
        for _ in 0..self.calls.len() {
            self.serve_one().await;
        }
    }

    /// Handles the next call, or returns false if the server has gone.
    async fn serve_one(&mut self) -> bool {
        self.calls.recv().await.map(|call| self.seats.handle(call)).is_some()
    }
}
