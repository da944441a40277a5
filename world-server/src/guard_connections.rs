//! The table of connected guards, which maps each guard to its gRPC stream.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use posse_common::ids::{GuardId, Identity, Tick};
use posse_common::limits::{MAX_GUARDS, MAX_TEXT_BYTES};
use posse_proto::v1::{self, join::Who, play_response::Kind};
use posse_world_core::{Event, JoinError, Referee};
use tonic::{Code, Status};

use crate::log::log_event;
use crate::service::{GuardRequest, LatestTick, Outbound};

/// The referee, and the stream of each connected guard.
pub(crate) struct GuardConnections {
    pub(crate) referee: Referee,
    pub(crate) lockstep: bool,
    pub(crate) latest_tick: LatestTick,
    streams: BTreeMap<GuardId, Outbound>,
    recruits: BTreeMap<String, GuardId>,
    /// The events that have been logged but not yet returned by `take_events`.
    events: Vec<(Tick, Event)>,
}

impl GuardConnections {
    pub(crate) fn new(referee: Referee, lockstep: bool) -> Self {
        Self {
            referee,
            lockstep,
            latest_tick: LatestTick::default(),
            streams: BTreeMap::new(),
            recruits: BTreeMap::new(),
            events: Vec::new(),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.streams.len()
    }

    /// Returns the names of the scenario's guards that are not connected.
    pub(crate) fn missing(&self) -> Vec<&str> {
        let squad = self.referee.world().setup().guards.iter().map(|guard| &guard.id);
        squad.filter(|guard| !self.streams.contains_key(guard)).map(GuardId::as_str).collect()
    }

    pub(crate) fn handle(&mut self, request: GuardRequest) {
        match request {
            // The stream's task outlives its gRPC call, so the response always arrives.
            GuardRequest::Join { who, outbound, response } => {
                let identity = self.join(who, outbound);
                let _ = response.send(identity);
            }
            GuardRequest::Reply { from, tick, reply } => self.referee.reply(&from, tick, *reply),
            GuardRequest::Left { guard } => {
                self.streams.remove(&guard);
                self.referee.leave(&guard);
            }
        }
        self.log_events();
    }

    /// Steps the world and sends out the observations.
    pub(crate) fn open_tick(&mut self) {
        let observations = self.referee.open_tick();
        let tick = self.referee.world().tick();
        self.latest_tick.store(tick.0, Ordering::Relaxed);
        for (guard, observation) in observations {
            self.send(&guard, Kind::Observation((tick, &observation).into()));
        }
        self.log_events();
    }

    /// Returns the world's events since the last call.
    pub(crate) fn take_events(&mut self) -> Vec<(Tick, Event)> {
        self.log_events();
        std::mem::take(&mut self.events)
    }

    /// Sends a `Farewell` on every stream.
    pub(crate) fn send_farewell(&self, run_finished: bool) {
        for guard in self.streams.keys() {
            self.send(guard, Kind::Farewell(v1::Farewell { run_finished }));
        }
    }

    fn join(&mut self, who: Who, outbound: Outbound) -> Result<Identity, Status> {
        let guard = match who {
            Who::Guard(name) => {
                name.parse::<GuardId>().map_err(|bad| Status::invalid_argument(bad.to_string()))?
            }
            Who::RecruitKey(key) => self.recruit(key)?,
        };
        let briefing = self.referee.join(&guard).map_err(refusal)?;
        self.streams.insert(guard.clone(), outbound);
        let radio_faults =
            self.referee.world().setup().faults.iter().filter(|fault| fault.victim().is_none());
        let faults = radio_faults.map(Into::into).collect();
        let wire = v1::Briefing { lockstep: self.lockstep, faults, ..(&briefing).into() };
        self.send(&guard, Kind::Briefing(wire));
        Ok(briefing.identity)
    }

    fn recruit(&mut self, key: String) -> Result<GuardId, Status> {
        if key.len() > MAX_TEXT_BYTES {
            return Err(Status::invalid_argument(format!(
                "a recruit key has at most {MAX_TEXT_BYTES} bytes"
            )));
        }
        if let Some(known) = self.recruits.get(&key) {
            return Ok(known.clone());
        }
        let guard = self.referee.world().next_recruit();
        if self.referee.world().guards().count() < MAX_GUARDS {
            self.recruits.insert(key, guard.clone());
        }
        Ok(guard)
    }

    /// Sends a message, or drops it if the stream is full, so that the world never waits. The ticks that the guard
    /// misses count in `late_actions`.
    fn send(&self, guard: &GuardId, kind: Kind) {
        if let Some(stream) = self.streams.get(guard) {
            let _ = stream.try_send(Ok(v1::PlayResponse { kind: Some(kind) }));
        }
    }

    fn log_events(&mut self) {
        for (tick, event) in self.referee.take_events() {
            log_event(tick, &event);
            self.events.push((tick, event));
        }
    }
}

fn refusal(error: JoinError) -> Status {
    match error {
        JoinError::Unknown(_) => posse_proto::refusal(Code::NotFound, error),
        JoinError::AlreadyUp(_) => Status::already_exists(error.to_string()),
        _ => Status::resource_exhausted(error.to_string()),
    }
}
