//! A heartbeat sensor: a rough position at short range, through anything.

use serde::Deserialize;

use super::detector::{Coverage, Detector, Errors, Measure};
use super::{Sensor, Vantage};
use crate::geometry::Point;
use crate::spec::{Invalid, Params, parse_params};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Heartbeat {
    range: f32,
    detection: f32,
    noise: f32,
    false_alarm: f32,
}

impl Default for Heartbeat {
    fn default() -> Self {
        Self { range: 8.0, detection: 0.3, noise: 2.0, false_alarm: 0.0 }
    }
}

pub(super) fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let sensor @ Heartbeat { range, detection, noise, false_alarm } = parse_params(params)?;
    Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Position, Some(range), sensor)
}

impl Coverage for Heartbeat {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        move |point| f32::from(vantage.pose.position.distance(point) <= self.range)
    }

    fn reach(&self, _: Vantage<'_>) -> f32 {
        self.range
    }
}
