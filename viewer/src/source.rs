//! Where frames come from: a live world or a recording.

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

pub(crate) struct Replay {
    /// Without the scenario, which the page has no use for.
    pub(crate) scene: Arc<Scene>,
    pub(crate) warning: Option<String>,
    recording: Mutex<Recording<File>>,
}

impl Replay {
    pub(crate) fn new(recording: Recording<File>, warning: Option<String>) -> Self {
        // Headless runs share an id, and an open page must notice that another file has taken over its port.
        let run = format!("{}/{:?}", std::process::id(), std::time::SystemTime::now());
        let scene = Arc::new(Scene { run, scenario: String::new(), ..recording.scene().clone() });
        Self { scene, warning, recording: Mutex::new(recording) }
    }

    pub(crate) fn recording(&self) -> MutexGuard<'_, Recording<File>> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source {
    /// The frame that is nearest to `tick` without being later, or else the first.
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

    /// Calls `visit` with every frame that there is of `ticks`.
    pub(crate) fn each_frame(
        &self,
        ticks: RangeInclusive<u64>,
        mut visit: impl FnMut(&Frame),
    ) -> Result<(), ReadError> {
        match self {
            Self::Live(live) => {
                let history = live.history.borrow();
                history
                    .since(*ticks.start())
                    .take_while(|frame| ticks.contains(&frame.tick))
                    .for_each(|frame| visit(frame));
            }
            Self::Replay(replay) => {
                let mut recording = replay.recording();
                for tick in ticks {
                    recording.frame(tick)?.inspect(|frame| visit(frame));
                }
            }
        }
        Ok(())
    }
}
