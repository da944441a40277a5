//! The source of the frames that the page shows: a live world or a recording.

use std::fs::File;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use posse_proto::v1::{Frame, Scene};
use posse_recording::{ReadError, Recording};

use crate::live::Live;

pub(crate) enum Source {
    Live(Box<Live>),
    Replay(Box<Replay>),
}

/// An open recording, shared between the routes.
pub(crate) struct Replay {
    /// The recording's scene without the scenario text, which the page does not use.
    pub(crate) scene: Arc<Scene>,
    pub(crate) warning: Option<String>,
    recording: Mutex<Recording<File>>,
}

impl Replay {
    pub(crate) fn new(recording: Recording<File>, warning: Option<String>) -> Self {
        // All headless runs share one id. A unique id lets an open page notice that its port now serves another file.
        let run = format!("{}/{:?}", std::process::id(), std::time::SystemTime::now());
        let scene = Arc::new(Scene { run, scenario: String::new(), ..recording.scene().clone() });
        Self { scene, warning, recording: Mutex::new(recording) }
    }

    pub(crate) fn recording(&self) -> MutexGuard<'_, Recording<File>> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source {
    /// The latest frame at or before `tick`, or the first frame if all are later.
    pub(crate) fn frame(&self, tick: u64) -> Result<Option<Arc<Frame>>, ReadError> {
        match self {
            Self::Live(live) => Ok(live.history.borrow().at(tick).cloned()),
            Self::Replay(replay) => {
                let mut recording = replay.recording();
                let tick = tick.min(*recording.ticks().end()).max(*recording.ticks().start());
                recording.frame(tick)
            }
        }
    }

    /// Calls `visit` with each available frame in `ticks`, in order.
    pub(crate) fn each_frame(
        &self,
        ticks: RangeInclusive<u64>,
        mut visit: impl FnMut(&Frame),
    ) -> Result<(), ReadError> {
        match self {
            Self::Live(live) => {
                let history = live.history.borrow();
                for frame in history.since(*ticks.start()).take_while(|frame| ticks.contains(&frame.tick)) {
                    visit(frame);
                }
            }
            Self::Replay(replay) => {
                let mut recording = replay.recording();
                for tick in ticks {
                    if let Some(frame) = recording.frame(tick)? {
                        visit(&frame);
                    }
                }
            }
        }
        Ok(())
    }
}
