//! The world's tick loop. This task owns the world and alone decides when a tick opens and closes.

use std::time::Duration;

use posse_common::ids::GuardId;
use posse_common::observation::Wanted;
use posse_runtime::metrics::TickMeter;
use posse_runtime::topic;
use posse_world_core::{Order, Outcome};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use crate::files::Files;
use crate::guard_connections::GuardConnections;
use crate::observer::ObserverRequest;
use crate::observer_hub::ObserverHub;
use crate::service::GuardRequest;
use crate::tick_rate::TickRate;
use crate::{controls, supervisor_signals};

pub(crate) struct Clock {
    pub(crate) connections: GuardConnections,
    pub(crate) guard_requests: mpsc::Receiver<GuardRequest>,
    pub(crate) observer_requests: mpsc::Receiver<ObserverRequest>,
    pub(crate) rate: TickRate,
    pub(crate) observers: ObserverHub,
    pub(crate) files: Files,
    pub(crate) meter: TickMeter,
    /// What the guards are asked to report when there are no watchers.
    pub(crate) wanted: Wanted,
}

impl Clock {
    /// Runs ticks until the run reaches a limit. The future is safe to cancel at any await.
    pub(crate) async fn run(&mut self, squad_timeout: Duration) -> anyhow::Result<()> {
        self.await_squad(squad_timeout).await;
        let mut start = Instant::now();
        let mut was_watched = false;
        while !self.connections.referee.is_over() {
            if self.rate.is_paused() {
                self.wait_while_paused().await;
                start = Instant::now();
            }
            let is_watched = self.observers.has_watchers();
            if was_watched && !is_watched {
                self.on_last_watcher_left();
            }
            was_watched = is_watched;
            // After a stall the clock does not catch up with a burst of ticks, which would make every guard late.
            if let Some(earliest) = Instant::now().checked_sub(self.rate.period() / 2) {
                start = start.max(earliest);
            }
            let opened = Instant::now();
            self.open_tick();
            let busy = opened.elapsed();
            self.collect_replies(start).await;
            self.close_tick(busy)?;
            start = (start + self.rate.period()).min(Instant::now());
        }
        Ok(())
    }

    async fn await_squad(&mut self, squad_timeout: Duration) {
        while self.connections.count() == 0 {
            if !self.serve_between_ticks().await {
                break;
            }
        }
        let deadline = Instant::now() + squad_timeout;
        while !self.connections.missing().is_empty() {
            if timeout_at(deadline, self.serve_between_ticks()).await != Ok(true) {
                let missing = self.connections.missing().join(",");
                tracing::warn!(target: topic::WORLD, event = "squad.incomplete", guard = GuardId::WORLD, tick = 0, missing);
                return;
            }
        }
    }

    async fn wait_while_paused(&mut self) {
        self.publish_frame();
        while self.rate.is_paused() {
            if !self.serve_between_ticks().await {
                break;
            }
        }
    }

    /// Runs when the last watcher leaves. Releases the steered intruder, and discards reports that would go stale.
    fn on_last_watcher_left(&mut self) {
        let _always_allowed = self.connections.referee.obey(Order::Release);
        if !self.wanted.report {
            self.connections.referee.forget_reports();
        }
    }

    fn open_tick(&mut self) {
        self.rate.count_tick();
        let wanted = self.observers.plan_tick(&self.rate, self.connections.count(), self.wanted);
        self.connections.referee.want(wanted);
        self.connections.open_tick();
        let world = self.connections.referee.world();
        if world.is_played() && world.outcome().is_some_and(|outcome| outcome != Outcome::Restart) {
            self.rate.pause(true);
            self.rate.log(world.tick());
        }
    }

    async fn collect_replies(&mut self, start: Instant) {
        // Yield, so that the gRPC tasks run even when there is no reply to wait for.
        tokio::task::yield_now().await;
        while self.connections.lockstep && self.connections.referee.is_waiting() {
            if !self.serve_one().await {
                break;
            }
        }
        loop {
            let is_answered = !self.connections.referee.is_waiting();
            let deadline = start + self.rate.period();
            // Publish early, so that a player does not wait for the end of the tick to see the frame.
            if is_answered && self.observers.is_frame_due() {
                self.publish_frame();
            }
            let is_done = is_answered && self.rate.is_paused() || Instant::now() >= deadline;
            if is_done || timeout_at(deadline, self.serve_one()).await != Ok(true) {
                break;
            }
        }
        for _ in 0..self.guard_requests.len() + self.observer_requests.len() {
            self.serve_one().await;
        }
    }

    fn close_tick(&mut self, busy: Duration) -> anyhow::Result<()> {
        let late = self.connections.referee.close_tick();
        let world = self.connections.referee.world();
        let summary = self.connections.referee.summary();
        self.meter.record(busy, late, summary.counters);
        metrics::counter!("posse_actions_total").absolute(summary.actions);
        metrics::gauge!("posse_guards_up").set(self.connections.count() as f64);
        supervisor_signals::emit(&world.setup().faults, world.tick())?;
        if self.observers.is_frame_due() {
            self.publish_frame();
        }
        self.gather_events();
        self.files.append(&self.connections.referee)
    }

    fn publish_frame(&mut self) {
        self.gather_events();
        self.observers.publish_frame(&self.connections.referee, &self.rate);
    }

    fn gather_events(&mut self) {
        let world = self.connections.take_events();
        let notes = self.connections.referee.take_notes();
        self.observers.buffer_events(&world, &notes);
        self.files.note(&world, &notes);
    }

    /// Handles one request and publishes a frame, since no tick is coming that would show the request's effect.
    async fn serve_between_ticks(&mut self) -> bool {
        let is_serving = self.serve_one().await;
        self.publish_frame();
        is_serving
    }

    /// Handles the next request from a guard or a watcher. Returns false if the gRPC server has stopped.
    async fn serve_one(&mut self) -> bool {
        tokio::select! {
            request = self.guard_requests.recv() => {
                let Some(request) = request else { return false };
                self.connections.handle(request);
            }
            request = self.observer_requests.recv() => {
                let Some(request) = request else { return false };
                self.handle_observer(request);
            }
        }
        true
    }

    /// Handles a watcher's request. The response is discarded if the watcher has stopped waiting.
    fn handle_observer(&mut self, request: ObserverRequest) {
        match request {
            ObserverRequest::Watch(answer) => {
                let subscription = self.observers.subscribe(&self.connections.referee, &self.rate);
                let _ = answer.send(subscription);
            }
            ObserverRequest::Control(order, answer) => {
                let response = controls::execute(order, &mut self.connections.referee, &mut self.rate);
                let _ = answer.send(response);
            }
        }
    }
}
