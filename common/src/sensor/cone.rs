//! The view cone, with the cumulative partial occlusion of Klaas et al. A reading is `[x, y]`.

use std::f32::consts::{PI, TAU};

use serde::Deserialize;

use super::{FieldOfView, Footprint, Quarry, Sensed, Sensor, Vantage};
use crate::geometry::{CellBox, Point, unit_vector};
use crate::random::Stream;
use crate::spec::{Invalid, Params, parse_params, within};

/// A sighting says nothing about positions more than this many standard deviations from it.
const NOISE_REACH: f32 = 5.0;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Cone {
    /// The whole opening, in degrees.
    angle: f32,
    /// Cells, or no limit.
    range: Option<f32>,
    /// The chance a tick of noticing a target in plain view.
    detection: f32,
    /// The standard deviation of a sighting's position, in cells.
    noise: f32,
    /// The chance a tick of a sighting with nothing behind it.
    false_alarm: f32,
}

impl Default for Cone {
    fn default() -> Self {
        Self { angle: 90.0, range: None, detection: 0.9, noise: 0.5, false_alarm: 0.0 }
    }
}

pub(super) fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let cone: Cone = parse_params(params)?;
    within("angle", cone.angle, 1.0..=360.0)?;
    within("range", cone.range.unwrap_or(1.0), 0.5..=10_000.0)?;
    within("detection", cone.detection, 0.0..=1.0)?;
    within("noise", cone.noise, 0.05..=100.0)?;
    within("false_alarm", cone.false_alarm, 0.0..=1.0)?;
    Ok(Box::new(cone))
}

impl Cone {
    fn reach(&self, vantage: Vantage<'_>) -> f32 {
        self.range.unwrap_or_else(|| vantage.grid.diagonal())
    }

    /// The chance of noticing a target at a point. A dot product has no seam, unlike a difference of angles.
    fn chance(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let (eye, reach) = (vantage.pose.position, self.reach(vantage));
        let (ahead_x, ahead_y) = unit_vector(vantage.pose.heading);
        // The slack keeps points exactly on an edge inside, whichever way rounding goes.
        let edge = unit_vector(self.angle / 2.0).0 - 1e-5;
        move |point| {
            let squared = eye.distance_squared(point);
            let ahead = (point.x - eye.x) * ahead_x + (point.y - eye.y) * ahead_y;
            if squared > reach * reach || ahead < edge * squared.sqrt() {
                return 0.0;
            }
            self.detection * vantage.grid.visibility(eye.cell(), point.cell())
        }
    }

    /// The share of a sighting's greatest likelihood that false alarms account for.
    fn false_share(&self, vantage: Vantage<'_>) -> f32 {
        let area = PI * self.reach(vantage).powi(2) * self.angle / 360.0;
        let spurious = self.false_alarm / area;
        let genuine = (1.0 - self.false_alarm) * self.detection / (TAU * self.noise * self.noise);
        if spurious > 0.0 { spurious / (spurious + genuine) } else { 0.0 }
    }
}

impl Sensor for Cone {
    fn read(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Sensed {
        if stream.chance(self.false_alarm) {
            let bearing = vantage.pose.heading + (stream.uniform() - 0.5) * self.angle;
            let at = vantage.pose.position.offset(bearing, self.reach(vantage) * stream.uniform().sqrt());
            return Sensed::Spurious(vec![at.x, at.y]);
        }
        if !stream.chance(self.chance(vantage)(quarry.position)) {
            return Sensed::Nothing;
        }
        let (dx, dy) = stream.normal_pair();
        Sensed::Genuine(vec![quarry.position.x + self.noise * dx, quarry.position.y + self.noise * dy])
    }

    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        let chance = self.chance(vantage);
        let scored = out.iter_mut().zip(xs.iter().zip(ys).map(|(&x, &y)| Point::new(x, y)));
        let &[x, y] = reading else {
            return scored.for_each(|(score, point)| *score = 1.0 - chance(point));
        };
        let floor = self.false_share(vantage);
        for (score, point) in scored {
            let deviations_squared = point.distance_squared(Point::new(x, y)) / (self.noise * self.noise);
            *score = floor;
            if deviations_squared < NOISE_REACH * NOISE_REACH && self.detection > 0.0 {
                *score +=
                    (1.0 - floor) * chance(point) / self.detection * libm::expf(-0.5 * deviations_squared);
            }
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        match *reading {
            [x, y] => Footprint {
                bounds: CellBox::around(Point::new(x, y), NOISE_REACH * self.noise),
                background: self.false_share(vantage),
            },
            _ => Footprint {
                bounds: CellBox::around(vantage.pose.position, self.reach(vantage)),
                background: 1.0,
            },
        }
    }

    fn field_of_view(&self) -> Option<FieldOfView> {
        Some(FieldOfView { angle: self.angle, range: self.range.unwrap_or(f32::INFINITY) })
    }
}
