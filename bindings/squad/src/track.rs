//! A body that the game moves, and its pose between two frames.

use posse_common::geometry;
use serde::{Deserialize, Serialize};

use crate::pose::{Pose, distance};

/// A body that is faster than this, in metres a second, has been teleported. It did not pass the places in between.
const MAX_SPEED: f64 = 50.0;
/// Sampled positions are rounded to this many steps in a metre, which removes the error of interpolating.
const STEPS_PER_METRE: f64 = 64.0;
/// The same for headings, in a degree.
const STEPS_PER_DEGREE: f64 = 2.0;
/// Rounding changes at this fraction of a step. Round numbers often fall on one half.
const ROUNDING_POINT: f64 = 0.5141;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Track {
    /// At the end of the last frame.
    previous: Pose,
    /// At the end of this frame.
    pub(crate) current: Pose,
}

impl Track {
    pub(crate) fn new(pose: Pose) -> Self {
        Self { previous: pose, current: pose }
    }

    /// The pose at `share` of the way through a frame of `seconds`, which `locate` puts into cells.
    pub(crate) fn sample(
        &self,
        share: f64,
        seconds: f64,
        locate: impl Fn(Pose) -> geometry::Pose,
    ) -> geometry::Pose {
        let has_jumped =
            f64::from(distance(self.previous.position, self.current.position)) > MAX_SPEED * seconds;
        let mut pose = self.previous.towards(self.current, if has_jumped { 1.0 } else { share });
        pose.position = pose.position.map(|coordinate| rounded(coordinate, STEPS_PER_METRE));
        let mut pose = locate(pose);
        pose.heading = geometry::normal_angle(rounded(pose.heading, STEPS_PER_DEGREE));
        pose
    }

    pub(crate) fn end_frame(&mut self) {
        self.previous = self.current;
    }
}

fn rounded(value: f32, steps: f64) -> f32 {
    ((f64::from(value) * steps + 1.0 - ROUNDING_POINT).floor() / steps) as f32
}
