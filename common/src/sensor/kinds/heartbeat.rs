//! A heartbeat sensor: a rough position at short range, through anything.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::sensor::detector::{Coverage, Detector, Errors, Measure};
use crate::sensor::{Sensor, SensorRegistry, Vantage};
use crate::spec::{Invalid, Params, parse_params};
use crate::units::Dimension;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Heartbeat {
    /// How far the sensor reaches, in cells.
    #[schemars(range(min = 0.5, max = 10_000), extend("dimension" = Dimension::Length))]
    range: f32,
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

impl Default for Heartbeat {
    fn default() -> Self {
        Self { range: 8.0, detection: 0.3, noise: 2.0, false_alarm: 0.0 }
    }
}

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("heartbeat", build).describe::<Heartbeat>("Gives a rough position, through walls");
}

fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let sensor @ Heartbeat { range, detection, noise, false_alarm } = parse_params(params)?;
    Ok(Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Position, Some(range), sensor))
}

impl Coverage for Heartbeat {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        move |point| f32::from(vantage.pose.position.distance(point) <= self.range)
    }

    fn reach(&self, _: Vantage<'_>) -> f32 {
        self.range
    }
}
