//! The tick loop of one incarnation of a guard: reads observations, sends actions and radio messages, and writes
//! checkpoints in the background.

use std::time::{Duration, Instant};

use posse_agent_core::{Agent, Step};
use posse_common::fault_injector::FaultInjector;
use posse_common::ids::{Round, Tick};
use posse_common::observation::Observation;
use posse_proto::v1::{self, play_response::Kind};
use posse_runtime::metrics::TickMeter;
use posse_runtime::net::cause;
use posse_runtime::topic;
use tokio::task::JoinHandle;

use crate::checkpoint::Checkpoint;
use crate::connector::Joined;
use crate::log::{log_event, logs_every_message};
use crate::mesh::PeerLinks;
use crate::world_link::WorldLink;

/// The ticks between checkpoints. A change of layers is saved at once.
const CHECKPOINT_INTERVAL: u64 = 10;
const LAG_WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// The reason that a session ended.
pub(crate) enum SessionEnd {
    RunFinished,
    WorldStopped,
    WorldLost(String),
    /// The world had dropped the guard without the guard noticing, and has accepted a new join.
    Rejoined(Box<Joined>),
}

/// The round and the tick at which a state was saved.
pub(crate) type SavedAt = (Round, Tick);

/// One incarnation of a guard, from its briefing to the end of its stream to the world.
pub(crate) struct Session {
    pub(crate) agent: Agent,
    pub(crate) tick: Tick,

    fault_injector: FaultInjector,
    meter: TickMeter,
    checkpoint: Option<Checkpoint>,
    /// The tick of the last checkpoint that was begun.
    saved_tick: Tick,
    /// The names of the layers in that checkpoint.
    saved_layers: Vec<String>,
    writing: Option<JoinHandle<anyhow::Result<()>>>,
    write_failed: bool,
    warned_of_lag: Option<Instant>,
}

impl Session {
    pub(crate) fn new(agent: Agent, checkpoint: Option<Checkpoint>, fault_injector: FaultInjector) -> Self {
        Self {
            agent,
            tick: Tick::default(),
            fault_injector,
            meter: TickMeter::default(),
            checkpoint,
            saved_tick: Tick::default(),
            saved_layers: Vec::new(),
            writing: None,
            write_failed: false,
            warned_of_lag: None,
        }
    }

    /// Runs the tick loop until the stream ends. If the agent's state was restored, `restored_from` is when that state
    /// was saved.
    pub(crate) async fn run(
        &mut self,
        world: &mut WorldLink,
        mut peers: PeerLinks,
        mut restored_from: Option<SavedAt>,
    ) -> SessionEnd {
        loop {
            let (wire, skipped) = match world.next().await {
                Ok((Kind::Observation(wire), skipped)) => (wire, skipped),
                Ok((Kind::Farewell(v1::Farewell { run_finished: true }), _)) => {
                    return SessionEnd::RunFinished;
                }
                Ok((Kind::Farewell(_), _)) => return SessionEnd::WorldStopped,
                Ok((Kind::Briefing(_), _)) => {
                    return SessionEnd::WorldLost("it sent a second briefing".to_owned());
                }
                Err(status) => return SessionEnd::WorldLost(cause(&status)),
            };
            let is_late = *world.latest_tick.borrow() > wire.tick;
            self.tick = Tick(wire.tick);
            let mut observation = match Observation::try_from(wire) {
                Ok(observation) => observation,
                Err(problem) => {
                    return SessionEnd::WorldLost(format!("it sent a bad observation: {problem}"));
                }
            };
            observation.wanted.messages |= logs_every_message();
            if let Some(saved_at) = restored_from.take() {
                self.log_restored(saved_at, observation.round);
            }
            self.log_skipped(skipped);
            let began = Instant::now();

            let step = self.step(&observation, &mut peers);
            self.meter.record(began.elapsed(), skipped + u64::from(is_late), step.reply.counters);
            // In lockstep the reply ends the tick, so it follows the messages.
            world.hold_reply((self.tick, &step.reply).into());
            peers.send(step.outbox).await;
            world.release_reply();
            self.save_if_due().await;
        }
    }

    fn step(&mut self, observation: &Observation, peers: &mut PeerLinks) -> Step {
        let delivery = self.fault_injector.pass(self.tick, peers.take_inbox(self.tick));
        self.agent.report_lost(&delivery.lost);
        for (batch, cause) in peers.take_undelivered() {
            self.agent.report_undelivered(&batch, cause);
        }
        let perceived = self.agent.perceive(self.tick, observation, delivery.delivered, &[]);
        let step = self.agent.respond(perceived, observation, None);
        for event in &step.events {
            log_event(self.agent.briefing(), self.tick, event);
        }
        step
    }

    fn log_skipped(&mut self, skipped: u64) {
        // The warning is rate-limited, since a guard that cannot keep up with the clock would fill the log.
        if skipped > 0 && self.warned_of_lag.is_none_or(|warned| warned.elapsed() >= LAG_WARNING_INTERVAL) {
            self.warned_of_lag = Some(Instant::now());
            let guard = &self.agent.briefing().identity.guard;
            tracing::warn!(target: topic::PROCESS, event = "guard.lagged", %guard, tick = self.tick.0, skipped);
        }
    }

    /// Writes a final checkpoint and waits for the write to finish.
    pub(crate) async fn finish(&mut self) {
        self.await_write().await;
        // A session that has run no tick since its last checkpoint, or none at all, has nothing new to save.
        if self.tick > self.saved_tick {
            self.begin_write();
            self.await_write().await;
        }
    }

    fn layer_names(&self) -> Vec<String> {
        self.agent.layers().map(|layer| layer.name.clone()).collect()
    }

    fn log_restored(&self, (saved_round, from): SavedAt, round: Round) {
        let belief = if saved_round == round { "kept" } else { "outdated" };
        let guard = &self.agent.briefing().identity.guard;
        let layers = self.layer_names().join(",");
        tracing::info!(target: topic::PROCESS, event = "guard.restored", %guard, tick = self.tick.0, age = self.tick.since(from), belief, layers);
    }

    /// Starts a checkpoint if one is due and no write is in progress. A slow disk therefore makes checkpoints rarer and
    /// never delays a tick.
    async fn save_if_due(&mut self) {
        // The seed staggers checkpoints, so that the guards on one machine do not all write at once.
        let is_scheduled =
            self.tick.0 % CHECKPOINT_INTERVAL == self.agent.briefing().seed.0 % CHECKPOINT_INTERVAL;
        let due = is_scheduled
            || self.tick.since(self.saved_tick) >= CHECKPOINT_INTERVAL
            || self.layer_names() != self.saved_layers;
        if due && self.writing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.await_write().await;
            self.begin_write();
        }
    }

    fn begin_write(&mut self) {
        self.saved_tick = self.tick;
        self.saved_layers = self.layer_names();
        if let Some(checkpoint) = self.checkpoint.clone() {
            let snapshot = self.agent.snapshot();
            self.writing = Some(tokio::task::spawn_blocking(move || checkpoint.write(&snapshot)));
        }
    }

    /// Waits for the checkpoint write in progress. Only the first of consecutive failures is logged.
    async fn await_write(&mut self) {
        let Some(writing) = self.writing.take() else { return };
        let failure = writing.await.map_err(Into::into).flatten().err();
        if let Some(error) = &failure
            && !self.write_failed
        {
            let guard = &self.agent.briefing().identity.guard;
            tracing::warn!(target: topic::PROCESS, event = "checkpoint.failed", %guard, tick = self.tick.0, reason = format!("{error:#}"));
        }
        self.write_failed = failure.is_some();
    }
}
