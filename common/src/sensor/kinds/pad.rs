//! A touch pad: a square of floor around its bearer. Floor that a wall cuts off from the bearer is no part of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, CellBox, Point};
use crate::sensor::detector::{Coverage, Detector, Errors, Measure, soft_edge};
use crate::sensor::{Outline, Sensor, SensorRegistry, Vantage};
use crate::spec::{Invalid, Params, parse_params};
use crate::units::Dimension;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Pad {
    /// The side of the square, in cells.
    #[schemars(range(min = 0.5, max = 1000), extend("dimension" = Dimension::Length))]
    size: f32,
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

/// The cells of a square that a body can walk to from its centre without leaving the square.
struct ConnectedFloor {
    square: CellBox,
    /// In row-major order within `square`.
    is_reached: Vec<bool>,
}

impl ConnectedFloor {
    fn around(vantage: Vantage<'_>, half_side: f32) -> Self {
        let square = CellBox::around(vantage.pose.position, half_side).intersection(vantage.grid.bounds());
        let mut floor = Self { square, is_reached: vec![false; square.area()] };
        let mut open = vec![vantage.pose.position.cell()];
        while let Some(cell) = open.pop() {
            if let Some(index) = floor.index(cell)
                && !floor.is_reached[index]
                && vantage.grid.is_walkable(cell)
            {
                floor.is_reached[index] = true;
                open.extend(cell.sides());
            }
        }
        floor
    }

    fn contains(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| self.is_reached[index])
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        self.square.contains(cell).then(|| self.square.offset_of(cell))
    }
}

impl Coverage for Pad {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let centre = vantage.pose.position;
        let floor = ConnectedFloor::around(vantage, self.size / 2.0 + 2.0 * self.noise);
        move |point| {
            if !floor.contains(point.cell()) {
                return 0.0;
            }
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
