//! The world's tick loop. This task owns the world and alone decides when a tick opens and closes.

use std::time::Duration;

use posse_common::ids::GuardId;
use posse_common::observation::Wanted;
use posse_runtime::metrics::TickMeter;
use posse_world_core::{Order, Outcome};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use crate::audience::Audience;
use crate::files::Files;
use crate::observer::Visit;
use crate::pace::Pace;
use crate::seats::Seats;
use crate::service::Call;
use crate::{controls, cues};

pub(crate) struct Clock {
    pub(crate) seats: Seats,
    pub(crate) calls: mpsc::Receiver<Call>,
    pub(crate) visits: mpsc::Receiver<Visit>,
    pub(crate) pace: Pace,
    pub(crate) audience: Audience,
    pub(crate) files: Files,
    pub(crate) meter: TickMeter,
    /// What the guards are asked to report when there are no watchers.
    pub(crate) wanted: Wanted,
}

impl Clock {
    /// Runs ticks until the run reaches a limit. The future is safe to cancel at any await.
    pub(crate) async fn run(&mut self, patience: Duration) -> anyhow::Result<()> {
        self.await_squad(patience).await;
        let mut start = Instant::now();
        let mut was_watched = false;
        while !self.seats.referee.is_over() {
            if self.pace.is_paused() {
                self.sit_out_pause().await;
                start = Instant::now();
            }
            let is_watched = self.audience.is_present();
            if was_watched && !is_watched {
                self.tidy_after_audience();
            }
            was_watched = is_watched;
            // After a stall the clock does not catch up with a burst of ticks, which would make every guard late.
            if let Some(earliest) = Instant::now().checked_sub(self.pace.period() / 2) {
                start = start.max(earliest);
            }
            let opened = Instant::now();
            self.open_tick();
            let busy = opened.elapsed();
            self.collect_replies(start).await;
            self.close_tick(busy)?;
            start = (start + self.pace.period()).min(Instant::now());
        }
        Ok(())
    }

    async fn await_squad(&mut self, patience: Duration) {
        while self.seats.taken() == 0 {
            if !self.serve_between_ticks().await {
                break;
            }
        }
        let deadline = Instant::now() + patience;
        while !self.seats.absentees().is_empty() {
            if timeout_at(deadline, self.serve_between_ticks()).await != Ok(true) {
                let missing = self.seats.absentees().join(",");
                tracing::warn!(event = "squad.incomplete", guard = GuardId::WORLD, tick = 0, missing);
                return;
            }
        }
    }

    async fn sit_out_pause(&mut self) {
        self.show();
        while self.pace.is_paused() {
            if !self.serve_between_ticks().await {
                break;
            }
        }
    }

    /// Runs when the last watcher leaves. Releases the steered intruder, and discards reports that would go stale.
    fn tidy_after_audience(&mut self) {
        let _always_allowed = self.seats.referee.obey(Order::Release);
        if !self.wanted.report {
            self.seats.referee.forget_reports();
        }
    }

    fn open_tick(&mut self) {
        self.pace.count_tick();
        let wanted = self.audience.plan_tick(&self.pace, self.wanted);
        self.seats.referee.want(wanted);
        self.seats.open_tick();
        let world = self.seats.referee.world();
        if world.is_played() && world.outcome().is_some_and(|outcome| outcome != Outcome::Restart) {
            self.pace.pause(true);
            self.pace.log(world.tick());
        }
    }

    async fn collect_replies(&mut self, start: Instant) {
        // Yield, so that the gRPC tasks run even when there is no reply to wait for.
        tokio::task::yield_now().await;
        while self.seats.lockstep && self.seats.referee.is_waiting() {
            if !self.serve_one().await {
                break;
            }
        }
        loop {
            let is_answered = !self.seats.referee.is_waiting();
            let deadline = start + self.pace.period();
            // Publish early, so that a player does not wait for the end of the tick to see the frame.
            if is_answered && self.audience.is_owed() {
                self.show();
            }
            let is_done = is_answered && self.pace.is_paused() || Instant::now() >= deadline;
            if is_done || timeout_at(deadline, self.serve_one()).await != Ok(true) {
                break;
            }
        }
        for _ in 0..self.calls.len() + self.visits.len() {
            self.serve_one().await;
        }
    }

    fn close_tick(&mut self, busy: Duration) -> anyhow::Result<()> {
        let late = self.seats.referee.close_tick();
        let world = self.seats.referee.world();
        let summary = self.seats.referee.summary();
        self.meter.note(busy, late, summary.counters);
        metrics::counter!("posse_actions_total").absolute(summary.actions);
        metrics::gauge!("posse_guards_up").set(self.seats.taken() as f64);
        cues::give(&world.setup().faults, world.tick())?;
        if self.audience.is_owed() {
            self.show();
        }
        self.gather_events();
        self.files.append(&self.seats.referee)
    }

    fn show(&mut self) {
        self.gather_events();
        self.audience.show(&self.seats.referee, &self.pace);
    }

    fn gather_events(&mut self) {
        let world = self.seats.take_events();
        let notes = self.seats.referee.take_notes();
        self.audience.note(&world, &notes);
        self.files.note(&world, &notes);
    }

    /// Handles one request and publishes a frame, since no tick is coming that would show the request's effect.
    async fn serve_between_ticks(&mut self) -> bool {
        let is_serving = self.serve_one().await;
        self.show();
        is_serving
    }

    /// Handles the next request from a guard or a watcher. Returns false if the gRPC server has stopped.
    async fn serve_one(&mut self) -> bool {
        tokio::select! {
        request = self.calls.recv() => {
            let Some(request) = request else { return false };
            self.seats.handle(request);
        }
        visit = self.visits.recv() => {
            let Some(visit) = visit else { return false };
            self.receive(visit);
        }
        }
        true
    }

    /// Handles a watcher's request. The response is discarded if the watcher has stopped waiting.
    fn receive(&mut self, visit: Visit) {
        match visit {
            Visit::Watch(answer) => {
                let subscription = self.audience.admit(&self.seats.referee, &self.pace);
                let _ = answer.send(subscription);
            }
            Visit::Control(order, answer) => {
                let response = controls::carry_out(order, &mut self.seats.referee, &mut self.pace);
                let _ = answer.send(response);
            }
        }
    }
}
