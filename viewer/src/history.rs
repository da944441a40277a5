//! A bounded buffer of a live world's most recent frames.

use std::collections::VecDeque;
use std::sync::Arc;

use posse_common::limits::{MAX_KEPT_FRAME_BYTES, MAX_KEPT_FRAMES};
use posse_proto::v1::{Frame, Mark, Scene};
use prost::Message;

/// The scene and the latest frames of one run: at most `MAX_KEPT_FRAMES` frames and `MAX_KEPT_FRAME_BYTES` bytes.
/// The newest frame is kept whatever its size.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) scene: Option<Arc<Scene>>,
    pub(crate) is_connected: bool,
    /// A version number that increases with each frame and each disconnection.
    pub(crate) serial: u64,
    /// One frame for each tick, oldest first.
    frames: VecDeque<Arc<Frame>>,
    /// The total encoded size of `frames`.
    bytes: usize,
}

impl History {
    /// Clears the history and adopts `scene`, if the scene belongs to a different run.
    pub(crate) fn begin(&mut self, scene: Scene) {
        if self.scene.as_ref().is_none_or(|known| known.run != scene.run) {
            *self = Self { scene: Some(Arc::new(scene)), serial: self.serial, ..Self::default() };
        }
    }

    /// Appends `frame`. A frame that repeats the newest tick replaces the newest frame, and keeps that frame's events.
    pub(crate) fn push(&mut self, mut frame: Frame) {
        if let Some(earlier) = self.frames.pop_back_if(|last| last.tick >= frame.tick) {
            self.bytes -= earlier.encoded_len();
            frame.events.splice(..0, earlier.events.iter().cloned());
        }
        self.bytes += frame.encoded_len();
        self.frames.push_back(Arc::new(frame));
        while self.frames.len() > MAX_KEPT_FRAMES
            || self.bytes > MAX_KEPT_FRAME_BYTES && self.frames.len() > 1
        {
            let oldest = self.frames.pop_front().expect("the loop's condition implies a frame");
            self.bytes -= oldest.encoded_len();
        }
        self.is_connected = true;
        self.serial += 1;
    }

    pub(crate) fn disconnect(&mut self) {
        if self.is_connected {
            self.is_connected = false;
            self.serial += 1;
        }
    }

    pub(crate) fn first_tick(&self) -> u64 {
        self.frames.front().map_or(0, |frame| frame.tick)
    }

    pub(crate) fn newest(&self) -> Option<&Arc<Frame>> {
        self.frames.back()
    }

    /// The latest frame at or before `tick`, or the oldest frame if all are later.
    pub(crate) fn at(&self, tick: u64) -> Option<&Arc<Frame>> {
        self.frames.get(self.frames.partition_point(|frame| frame.tick <= tick).saturating_sub(1))
    }

    /// The frames at or after `tick`.
    pub(crate) fn since(&self, tick: u64) -> impl Iterator<Item = &Arc<Frame>> {
        self.frames.range(self.frames.partition_point(|frame| frame.tick < tick)..)
    }

    pub(crate) fn marks_since(&self, tick: u64) -> Vec<Mark> {
        self.since(tick).flat_map(|frame| posse_recording::marks(frame)).collect()
    }
}

#[cfg(test)]
mod tests {
    use posse_proto::v1::Event;

    use super::*;

    fn frame(tick: u64) -> Frame {
        Frame { tick, events: vec![Event::default()], ..Frame::default() }
    }

    #[test]
    fn it_keeps_the_newest_frames_and_the_events_of_a_tick_that_comes_again() {
        let mut history = History::default();
        for tick in (1..=4000).chain([4000]) {
            history.push(frame(2 * tick));
        }
        assert_eq!((history.first_tick(), history.newest().unwrap().events.len()), (2002, 2));
        assert_eq!([0, 3001, 9999].map(|tick| history.at(tick).unwrap().tick), [2002, 3000, 8000]);
    }

    #[test]
    fn only_a_new_run_clears_it() {
        let mut history = History::default();
        let scene = |run: &str| Scene { run: run.to_owned(), ..Scene::default() };
        history.begin(scene("a"));
        history.push(frame(7));
        history.begin(scene("a"));
        assert_eq!(history.first_tick(), 7);
        history.begin(scene("b"));
        assert!(history.newest().is_none());
    }
}
