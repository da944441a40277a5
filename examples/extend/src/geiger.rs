//! A sensor: a Geiger counter, which clicks more often the nearer the target is, through any wall.

use posse_agent_core::common::units::Dimension;
use posse_agent_core::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Geiger {
    /// The distance, in cells, at which the chance of a click falls to 0.
    #[schemars(range(min = 1, max = 100), extend("dimension" = Dimension::Length))]
    range: f32,
    /// The chance of a click in one tick when the target is at the counter.
    #[schemars(range(min = 0.01, max = 1), extend("dimension" = Dimension::Chance))]
    detection: f32,
}

impl Default for Geiger {
    fn default() -> Self {
        Self { range: 10.0, detection: 0.8 }
    }
}

pub(crate) fn register(registries: &mut Registries) {
    registries
        .sensors
        .register("geiger", |params| Ok(Box::new(parse_params::<Geiger>(params)?)))
        .describe::<Geiger>("Clicks more often the nearer the target is");
}

impl Geiger {
    /// 1 at the counter, falling linearly to 0 at `range`.
    fn nearness(&self, vantage: Vantage<'_>, target: Point) -> f32 {
        (1.0 - vantage.pose.position.distance(target) / self.range).max(0.0)
    }
}

impl Sensor for Geiger {
    /// The world calls this with the truth. A click carries no value, but a reading must not be empty.
    fn read(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Sensed {
        if stream.chance(self.detection * self.nearness(vantage, quarry.position)) {
            Sensed::Genuine(vec![1.0])
        } else {
            Sensed::Nothing
        }
    }

    /// A guard calls this with its particles. Each likelihood is divided by the largest possible one.
    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        for ((&x, &y), likelihood) in xs.iter().zip(ys).zip(out) {
            let nearness = self.nearness(vantage, Point::new(x, y));
            *likelihood = if reading.is_empty() { 1.0 - self.detection * nearness } else { nearness };
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let background = if reading.is_empty() { 1.0 } else { 0.0 };
        Footprint { bounds: CellBox::around(vantage.pose.position, self.range), background }
    }
}
