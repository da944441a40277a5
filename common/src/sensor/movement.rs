//! A motion sensor: it says that something moves in the room that it overlooks, and not where.

use serde::Deserialize;

use super::detector::{Coverage, Detector, Errors, Measure, soft_edge};
use super::{Quarry, Sensor, Vantage};
use crate::geometry::Point;
use crate::spec::{Invalid, Params, parse_params, within};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MotionSensor {
    range: f32,
    /// The share of ticks in which the guard assumes that a target moves.
    restless: f32,
    detection: f32,
    noise: f32,
    false_alarm: f32,
}

impl Default for MotionSensor {
    fn default() -> Self {
        Self { range: 8.0, restless: 0.7, detection: 0.7, noise: 0.25, false_alarm: 0.0 }
    }
}

pub(super) fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let sensor @ MotionSensor { range, restless, detection, noise, false_alarm } = parse_params(params)?;
    within("restless", restless, 0.01..=1.0)?;
    within("detection", detection, 0.0..=1.0)?;
    Detector::boxed(
        Errors { detection: detection * restless, noise, false_alarm },
        Measure::Presence,
        Some(range),
        sensor,
    )
}

impl Coverage for MotionSensor {
    /// Walls bound the room. Foliage hides nothing from it.
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let eye = vantage.pose.position;
        move |point| {
            let near = soft_edge(self.range - eye.distance(point), self.noise);
            if near > 0.0 && vantage.grid.visibility(eye.cell(), point.cell()) > 0.0 { near } else { 0.0 }
        }
    }

    fn reach(&self, _: Vantage<'_>) -> f32 {
        self.range + 2.0 * self.noise
    }

    /// The model's chance of detection is an average over moving and keeping still. The world knows which.
    fn exposure_of(&self, vantage: Vantage<'_>, quarry: &Quarry) -> f32 {
        if quarry.has_moved() { self.exposure(vantage)(quarry.position) / self.restless } else { 0.0 }
    }
}
