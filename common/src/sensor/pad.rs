//! A touch pad: a square of floor around its bearer.

use serde::Deserialize;

use super::detector::{Coverage, Detector, Errors, Measure, soft_edge};
use super::{Outline, Sensor, Vantage};
use crate::geometry::Point;
use crate::spec::{Invalid, Params, parse_params, within};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Pad {
    /// The side of the square, in cells.
    size: f32,
    detection: f32,
    noise: f32,
    false_alarm: f32,
}

impl Default for Pad {
    fn default() -> Self {
        Self { size: 3.0, detection: 0.95, noise: 0.05, false_alarm: 0.0 }
    }
}

pub(super) fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let pad @ Pad { size, detection, noise, false_alarm } = parse_params(params)?;
    within("size", size, 0.5..=1000.0)?;
    Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Presence, None, pad)
}

impl Coverage for Pad {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let centre = vantage.pose.position;
        move |point| {
            soft_edge(
                self.size / 2.0 - (point.x - centre.x).abs().max((point.y - centre.y).abs()),
                self.noise,
            )
        }
    }

    fn reach(&self, _: Vantage<'_>) -> f32 {
        (self.size / 2.0 + 2.0 * self.noise) * std::f32::consts::SQRT_2
    }

    fn outline(&self) -> Option<Outline> {
        Some(Outline::Square(self.size))
    }
}
