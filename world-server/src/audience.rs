//! Those who watch. The world hands each frame over without waiting for any of them.

use std::sync::Arc;
use std::time::Duration;

use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_FRAME_EVENTS, MAX_QUEUED_FRAMES, MAX_WATCHERS};
use posse_common::observation::Wanted;
use posse_common::reply::Note;
use posse_proto::v1::{Event, Frame};
use posse_world_core::{Event as WorldEvent, Referee};
use tokio::sync::broadcast;
use tokio::time::Instant;
use tonic::Status;

use crate::frame;
use crate::pace::Pace;

/// However fast the clock runs, frames and the reports in them come no more often than this.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);

/// The present frame, and those that follow it.
pub(crate) type Admission = (Frame, broadcast::Receiver<Arc<Frame>>);

pub(crate) struct Audience {
    frames: broadcast::Sender<Arc<Frame>>,
    /// What has happened since the last frame.
    events: Vec<Event>,
    last_due: Option<Instant>,
    /// The open tick should get a frame, and has not had it.
    is_owed: bool,
}

impl Audience {
    pub(crate) fn new() -> Self {
        Self {
            frames: broadcast::Sender::new(MAX_QUEUED_FRAMES),
            events: Vec::new(),
            last_due: None,
            is_owed: false,
        }
    }

    pub(crate) fn is_present(&self) -> bool {
        self.frames.receiver_count() > 0
    }

    pub(crate) fn admit(&self, referee: &Referee, pace: &Pace) -> Result<Admission, Status> {
        if self.frames.receiver_count() >= MAX_WATCHERS {
            return Err(Status::resource_exhausted(format!("the world already has {MAX_WATCHERS} watchers")));
        }
        Ok((paced_frame(referee, pace, Vec::new()), self.frames.subscribe()))
    }

    /// Decides whether the tick that is about to open gets a frame, and adds what that needs to `wanted`.
    pub(crate) fn plan_tick(&mut self, pace: &Pace, mut wanted: Wanted) -> Wanted {
        let is_slow = pace.is_paused() || pace.period() >= FRAME_INTERVAL;
        self.is_owed = self.is_present()
            && (is_slow || self.last_due.is_none_or(|last| last.elapsed() >= FRAME_INTERVAL));
        if self.is_owed {
            self.last_due = Some(Instant::now());
        }
        wanted.report |= self.is_owed;
        wanted.beliefs |= self.is_owed;
        wanted.notes |= self.is_present();
        wanted
    }

    pub(crate) fn is_owed(&self) -> bool {
        self.is_owed
    }

    /// A very fast clock has more events than a frame holds, and the earliest are left out.
    pub(crate) fn note(&mut self, world: &[(Tick, WorldEvent)], notes: &[(Tick, GuardId, Note)]) {
        if !self.is_present() {
            self.events.clear();
            return;
        }
        self.events.extend(frame::events(world, notes));
        self.events.drain(..self.events.len().saturating_sub(MAX_FRAME_EVENTS));
    }

    pub(crate) fn show(&mut self, referee: &Referee, pace: &Pace) {
        self.is_owed = false;
        if self.is_present() {
            let events = std::mem::take(&mut self.events);
            let frame = paced_frame(referee, pace, events);
            let _nobody_left = self.frames.send(Arc::new(frame));
        }
    }
}

fn paced_frame(referee: &Referee, pace: &Pace, events: Vec<Event>) -> Frame {
    Frame { paused: pace.is_paused(), tick_rate: pace.tick_rate(), ..frame::frame(referee, events) }
}
