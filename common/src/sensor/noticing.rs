//! How fast a visual sensor fills its awareness meter:
//! `rate = exposure * (1 + (4 m / distance)²) * centrality * pace / reaction`.

use super::awareness::AwarenessMeter;
use super::model::{Quarry, Vantage};
use crate::geometry::{Point, unit_vector};
use crate::units::Metres;

/// A target that is less exposed than this is hidden, however long the guard looks.
pub(super) const MIN_EXPOSURE: f32 = 0.02;
/// At this distance the meter fills twice as fast as it does far off.
const NEAR: Metres = Metres(4.0);
/// What is left of the rate at the edge of a cone.
const AT_EDGE: f32 = 0.5;
/// The factor on the rate for a target that stands still. It is 1 at walking pace.
const STILL: f32 = 0.5;
/// The same for a target at twice that pace, or faster.
const RUNNING: f32 = 1.5;
/// In metres a second.
const WALKING_PACE: f32 = 2.0;
/// One non-detection never rules a place out, since the target may only just have got there.
const MAX_HAZARD: f32 = 0.95;

#[derive(Clone, Copy, Debug)]
pub(super) struct Noticing {
    /// The ticks in which the meter fills, for a distant target in the open that walks straight ahead of the sensor.
    pub(super) reaction: f32,
    /// The full opening angle, unless the sensor sees all round.
    pub(super) opening: Option<f32>,
}

impl Noticing {
    /// The rate for the real target, which has this `exposure`.
    pub(super) fn rate_of(self, vantage: Vantage<'_>, quarry: &Quarry, exposure: f32) -> f32 {
        let speed = quarry.speed(vantage.grid.scale()).unwrap_or(WALKING_PACE);
        let pace = (STILL + (1.0 - STILL) * speed / WALKING_PACE).min(RUNNING);
        pace * self.walking_rate(vantage)(quarry.position, exposure)
    }

    /// Replaces each exposure by the likelihood of a non-detection. That is `1 - 1 / T`, where T is the ticks that the
    /// meter takes to give a glimpse there. So the filter expects a first reading when the meter really gives one.
    pub(super) fn score_miss(self, vantage: Vantage<'_>, xs: &[f32], ys: &[f32], exposures: &mut [f32]) {
        let rate = self.walking_rate(vantage);
        for (value, (&x, &y)) in exposures.iter_mut().zip(xs.iter().zip(ys)) {
            *value = 1.0 - (rate(Point::new(x, y), *value) / AwarenessMeter::GLIMPSE).min(MAX_HAZARD);
        }
    }

    /// The rate for a walking target, given its position and exposure.
    fn walking_rate(self, vantage: Vantage<'_>) -> impl Fn(Point, f32) -> f32 {
        let eye = vantage.pose.position;
        let ahead = unit_vector(vantage.pose.heading);
        let near = vantage.grid.scale().cells(NEAR);
        let edge_cosine = self.opening.map(|angle| unit_vector(angle / 2.0).0);
        move |point, exposure| {
            if exposure < MIN_EXPOSURE {
                return 0.0;
            }
            let distance = eye.distance(point).max(f32::EPSILON);
            let cosine = ((point.x - eye.x) * ahead.0 + (point.y - eye.y) * ahead.1) / distance;
            let off_centre = edge_cosine.map_or(0.0, |edge| ((1.0 - cosine) / (1.0 - edge)).clamp(0.0, 1.0));
            let centrality = 1.0 - (1.0 - AT_EDGE) * off_centre;
            let nearness = 1.0 + (near / distance) * (near / distance);
            exposure * nearness * centrality / self.reaction
        }
    }
}
