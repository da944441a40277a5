//! A motion sensor: it reports that something moves within its range and line of sight, but not where.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::sensor::detector::{Coverage, Detector, Errors, Measure, soft_edge};
use crate::sensor::{Quarry, Sensor, SensorRegistry, Vantage};
use crate::spec::{Invalid, Params, parse_params};
use crate::units::Dimension;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct MotionSensor {
    /// How far the sensor reaches, in cells.
    #[schemars(range(min = 0.5, max = 10_000), extend("dimension" = Dimension::Length))]
    range: f32,
    /// The share of ticks in which the guard assumes that a target moves.
    #[schemars(range(min = 0.01, max = 1))]
    restless: f32,
    /// The probability per tick of detecting a fully exposed target.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    detection: f32,
    /// The standard deviation of a reading, or for a presence sensor the blur of its edge.
    #[schemars(range(min = 0.05, max = 100), extend("dimension" = Dimension::Length))]
    noise: f32,
    /// The probability per tick of a false alarm.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    false_alarm: f32,
}

impl Default for MotionSensor {
    fn default() -> Self {
        Self { range: 8.0, restless: 0.7, detection: 0.7, noise: 0.25, false_alarm: 0.0 }
    }
}

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("motion", build).describe::<MotionSensor>("Detects a target that has just moved");
}

fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let sensor @ MotionSensor { range, restless, detection, noise, false_alarm } = parse_params(params)?;
    Ok(Detector::boxed(
        Errors { detection: detection * restless, noise, false_alarm },
        Measure::Presence,
        Some(range),
        sensor,
    ))
}

impl Coverage for MotionSensor {
    /// Only a fully blocked line of sight hides a target. Partial occlusion by foliage has no effect.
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

    /// The guard's model averages detection over moving and still targets. The world knows whether the target moved.
    fn exposure_of(&self, vantage: Vantage<'_>, quarry: &Quarry) -> f32 {
        let has_moved = !quarry.trail.is_empty() && !quarry.is_still(vantage.grid.scale());
        if has_moved { self.exposure(vantage)(quarry.position) / self.restless } else { 0.0 }
    }
}
