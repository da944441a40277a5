//! A laser beam that runs along its bearer's heading until something opaque stops it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Pose, unit_vector};
use crate::sensor::detector::{Coverage, Detector, Errors, Measure, soft_edge};
use crate::sensor::scoring::multiply_positive;
use crate::sensor::{Outline, Sensor, SensorRegistry, Vantage};
use crate::simd::{Simd, dispatch, update_columns};
use crate::spec::{Invalid, Params, parse_params};
use crate::units::Dimension;

/// The beam is traced in steps of this many cells.
const TRACE_STEP: f32 = 0.25;
/// The beam starts this many cells behind its bearer, so that no target slips behind it in a doorway.
const BACK: f32 = 0.5;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Tripwire {
    /// How far the sensor reaches, in cells.
    #[schemars(range(min = 0.5, max = 10_000), extend("dimension" = Dimension::Length))]
    range: f32,
    /// The width of the beam, in cells. A target that moves further than this in one tick can cross undetected.
    #[schemars(range(min = 0.1, max = 100), extend("dimension" = Dimension::Length))]
    width: f32,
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

impl Default for Tripwire {
    fn default() -> Self {
        Self { range: 10.0, width: 1.2, detection: 0.99, noise: 0.05, false_alarm: 0.0 }
    }
}

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("tripwire", build).describe::<Tripwire>("A beam along its bearer's heading");
}

fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let wire @ Tripwire { range, detection, noise, false_alarm, .. } = parse_params(params)?;
    Ok(Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Presence, Some(range), wire))
}

/// Zeroes the value of each point that the beam could not touch even if nothing stopped it.
#[inline(always)]
fn keep_near_beam<S: Simd>(
    simd: S,
    pose: Pose,
    (range, half_width): (f32, f32),
    (xs, ys): (&[f32], &[f32]),
    values: &mut [f32],
) {
    let (ahead_x, ahead_y) = unit_vector(pose.heading);
    update_columns!(simd, [xs, ys], [values], |[x, y], [value]| {
        let (dx, dy) = (x - pose.position.x, y - pose.position.y);
        let along = dx * ahead_x + dy * ahead_y;
        let is_clear =
            along.below(-BACK) | along.above(range) | (dy * ahead_x - dx * ahead_y).abs().above(half_width);
        *value = value.only(!is_clear);
    });
}

impl Coverage for Tripwire {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let eye = vantage.pose.position;
        let (ahead_x, ahead_y) = unit_vector(vantage.pose.heading);
        let on_beam = move |along: f32| Point::new(eye.x + ahead_x * along, eye.y + ahead_y * along);
        // Sight decides each step, so the beam does not pass between two walls that touch at a corner.
        let is_open =
            move |from: f32, to: f32| vantage.grid.visibility(on_beam(from).cell(), on_beam(to).cell()) > 0.0;
        let mut steps = (1..).map(|step| step as f32 * TRACE_STEP).take_while(|&along| along < self.range);
        let length = steps.find(|&along| !is_open(along - TRACE_STEP, along)).unwrap_or(self.range);
        move |point| {
            let dx = point.x - eye.x;
            let dy = point.y - eye.y;
            let along = dx * ahead_x + dy * ahead_y;
            let across = dy * ahead_x - dx * ahead_y;
            let touching = if (-BACK..length).contains(&along) {
                soft_edge(self.width / 2.0 - across.abs(), self.noise)
            } else {
                0.0
            };
            if touching == 0.0 {
                return 0.0;
            }
            // Between two steps the beam may be inside a wall, from which the far side would be in sight.
            let along = along.max(0.0);
            let last_step = (along / TRACE_STEP).floor() * TRACE_STEP;
            let source = on_beam(if is_open(last_step, along) { along } else { last_step });
            if vantage.grid.visibility(source.cell(), point.cell()) > 0.0 { touching } else { 0.0 }
        }
    }

    fn attenuate(&self, vantage: Vantage<'_>, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        // The margin allows for rounding.
        let half_width = 1.001 * (self.width / 2.0 + 2.0 * self.noise);
        dispatch!(keep_near_beam(vantage.pose, (self.range, half_width), (xs, ys), values));
        multiply_positive((xs, ys), values, || self.exposure(vantage));
    }

    fn reach(&self, _: Vantage<'_>) -> f32 {
        self.range + self.width / 2.0 + 2.0 * self.noise
    }

    fn outline(&self) -> Option<Outline> {
        Some(Outline::Beam(self.range))
    }
}
