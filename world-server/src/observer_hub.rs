//! Broadcasts frames to watchers, the clients of the observer service. The world never waits for a watcher.

use std::sync::Arc;
use std::time::Duration;

use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_FRAME_EVENTS, MAX_QUEUED_FRAMES, MAX_WATCHERS};
use posse_common::observation::Wanted;
use posse_common::reply::Note;
use posse_proto::v1::{Event, Frame};
use posse_recording::frame;
use posse_world_core::{Event as WorldEvent, Referee};
use tokio::sync::broadcast;
use tokio::time::Instant;
use tonic::Status;

use crate::tick_rate::TickRate;

/// The minimum time between frames, and so between the guards' reports in them, at any tick rate.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);

/// Watchers get every message of a squad up to this size. A larger squad's would crowd the other events out of a frame.
const MAX_GUARDS_WATCHED_IN_FULL: usize = 32;

/// The current frame, and a receiver for the frames that follow.
pub(crate) type Subscription = (Frame, broadcast::Receiver<Arc<Frame>>);

pub(crate) struct ObserverHub {
    frames: broadcast::Sender<Arc<Frame>>,
    /// The events since the last frame.
    events: Vec<Event>,
    last_due: Option<Instant>,
    /// Whether the open tick needs a frame that has not been sent yet.
    is_frame_due: bool,
}

impl ObserverHub {
    pub(crate) fn new() -> Self {
        Self {
            frames: broadcast::Sender::new(MAX_QUEUED_FRAMES),
            events: Vec::new(),
            last_due: None,
            is_frame_due: false,
        }
    }

    pub(crate) fn has_watchers(&self) -> bool {
        self.frames.receiver_count() > 0
    }

    pub(crate) fn subscribe(&self, referee: &Referee, rate: &TickRate) -> Result<Subscription, Status> {
        if self.frames.receiver_count() >= MAX_WATCHERS {
            return Err(Status::resource_exhausted(format!("the world already has {MAX_WATCHERS} watchers")));
        }
        Ok((build_frame(referee, rate, Vec::new()), self.frames.subscribe()))
    }

    /// Decides whether the next tick gets a frame, and returns `wanted` plus what the watchers need from the guards.
    pub(crate) fn plan_tick(&mut self, rate: &TickRate, guards: usize, mut wanted: Wanted) -> Wanted {
        let is_slow = rate.is_paused() || rate.period() >= FRAME_INTERVAL;
        self.is_frame_due = self.has_watchers()
            && (is_slow || self.last_due.is_none_or(|last| last.elapsed() >= FRAME_INTERVAL));
        if self.is_frame_due {
            self.last_due = Some(Instant::now());
        }
        wanted.report |= self.is_frame_due;
        wanted.beliefs |= self.is_frame_due;
        wanted.notes |= self.has_watchers();
        wanted.messages |= self.has_watchers() && guards <= MAX_GUARDS_WATCHED_IN_FULL;
        wanted
    }

    pub(crate) fn is_frame_due(&self) -> bool {
        self.is_frame_due
    }

    /// Buffers events for the next frame. A very fast clock produces more events than a frame holds. Single
    /// messages are then dropped, and if that is not enough, the earliest events.
    pub(crate) fn buffer_events(&mut self, world: &[(Tick, WorldEvent)], notes: &[(Tick, GuardId, Note)]) {
        if !self.has_watchers() {
            self.events.clear();
            return;
        }
        self.events.extend(frame::events(world, notes));
        fit_into_frame(&mut self.events);
    }

    pub(crate) fn publish_frame(&mut self, referee: &Referee, rate: &TickRate) {
        self.is_frame_due = false;
        if self.has_watchers() {
            let events = std::mem::take(&mut self.events);
            let frame = build_frame(referee, rate, events);
            let _nobody_left = self.frames.send(Arc::new(frame));
        }
    }
}

fn fit_into_frame(events: &mut Vec<Event>) {
    if events.len() > MAX_FRAME_EVENTS {
        events.retain(|event| event.note.as_ref().is_none_or(|note| note.message.is_none()));
        events.drain(..events.len().saturating_sub(MAX_FRAME_EVENTS));
    }
}

fn build_frame(referee: &Referee, pace: &TickRate, events: Vec<Event>) -> Frame {
    Frame { paused: pace.is_paused(), tick_rate: pace.tick_rate(), ..frame::frame(referee, events) }
}

#[cfg(test)]
mod tests {
    use posse_proto::v1;

    use super::*;

    #[test]
    fn a_flood_of_messages_does_not_push_a_death_out_of_a_frame() {
        let event = |note: v1::Note| Event { note: Some(note), ..Event::default() };
        let death = event(v1::Note { event: "guard.down".to_owned(), ..Default::default() });
        let message = event(v1::Note { message: Some(Default::default()), ..Default::default() });
        let mut events = [vec![death.clone()], vec![message; MAX_FRAME_EVENTS]].concat();
        fit_into_frame(&mut events);
        assert_eq!(events, [death]);
    }
}
