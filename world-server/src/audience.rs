//! Those who watch. The world hands each frame over without waiting for any of them.

use std::sync::Arc;
use std::time::Duration;

use posse_common::observation::Wanted;
use posse_proto::v1::{Event, Frame};
use posse_world_core::Referee;
use tokio::sync::broadcast;
use tokio::time::Instant;

use crate::frame;
use crate::pace::Pace;

/// However fast the clock runs, frames and the reports in them come no more often than this.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);
/// A watcher who falls more than this many frames behind skips to the newest.
const BACKLOG: usize = 4;
/// The events in one frame. A very fast clock has more, and the earliest are left out.
const MAX_EVENTS: usize = 4096;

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
        Self { frames: broadcast::Sender::new(BACKLOG), events: Vec::new(), last_due: None, is_owed: false }
    }

    pub(crate) fn is_present(&self) -> bool {
        self.frames.receiver_count() > 0
    }

    /// The present frame, and those that follow it.
    pub(crate) fn admit(&self, referee: &Referee, pace: &Pace) -> (Frame, broadcast::Receiver<Arc<Frame>>) {
        (paced_frame(referee, pace, Vec::new()), self.frames.subscribe())
    }

    /// Decides whether the tick that is about to open gets a frame, and adds what that needs to `wanted`.
    pub(crate) fn plan_tick(&mut self, pace: &Pace, wanted: Wanted) -> Wanted {
        let is_slow = pace.is_paused() || pace.period() >= FRAME_INTERVAL;
        self.is_owed = self.is_present()
            && (is_slow || self.last_due.is_none_or(|last| last.elapsed() >= FRAME_INTERVAL));
        if self.is_owed {
            self.last_due = Some(Instant::now());
        }
        Wanted {
            report: wanted.report || self.is_owed,
            beliefs: wanted.beliefs || self.is_owed,
            notes: wanted.notes || self.is_present(),
            ..wanted
        }
    }

    pub(crate) fn is_owed(&self) -> bool {
        self.is_owed
    }

    pub(crate) fn note(&mut self, events: &[Event]) {
        self.events.extend_from_slice(events);
        let keep = if self.is_present() { MAX_EVENTS } else { 0 };
        self.events.drain(..self.events.len().saturating_sub(keep));
    }

    pub(crate) fn show(&mut self, referee: &Referee, pace: &Pace) {
        self.is_owed = false;
        if self.is_present() {
            let _nobody_left =
                self.frames.send(Arc::new(paced_frame(referee, pace, std::mem::take(&mut self.events))));
        }
    }
}

fn paced_frame(referee: &Referee, pace: &Pace, events: Vec<Event>) -> Frame {
    Frame { paused: pace.is_paused(), tick_rate: pace.tick_rate(), ..frame::frame(referee, events) }
}
