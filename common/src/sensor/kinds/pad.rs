//! A touch pad: a square of floor around its bearer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::sensor::detector::{Coverage, Detector, Errors, Measure, soft_edge};
use crate::sensor::{Outline, Sensor, SensorRegistry, Vantage};
use crate::spec::{Invalid, Params, parse_params};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Pad {
    /// The side of the square, in cells.
    #[schemars(range(min = 0.5, max = 1000))]
    size: f32,
    /// The probability per tick of detecting a fully exposed target.
    #[schemars(range(min = 0, max = 1))]
    detection: f32,
    /// The standard deviation of a reading, or for a presence sensor the blur of its edge.
    #[schemars(range(min = 0.05, max = 100))]
    noise: f32,
    /// The probability per tick of a false alarm.
    #[schemars(range(min = 0, max = 1))]
    false_alarm: f32,
}

impl Default for Pad {
    fn default() -> Self {
        Self { size: 3.0, detection: 0.95, noise: 0.05, false_alarm: 0.0 }
    }
}

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("pad", build).describe::<Pad>("Detects a target on a square of floor");
}

fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let pad @ Pad { detection, noise, false_alarm, .. } = parse_params(params)?;
    Ok(Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Presence, None, pad))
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
