//! How fast a visual sensor fills its awareness meter:
//! `rate = exposure * (1 + (4 m / distance)²) * centrality * pace / reaction`.

use super::awareness::AwarenessMeter;
use super::model::{Quarry, Vantage};
use crate::geometry::{Point, unit_vector};
use crate::simd::{Floats, LANES, Portable, Simd, dispatch};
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
        let [x, y, exposure] =
            [quarry.position.x, quarry.position.y, exposure].map(|value| Floats::splat(Portable, value));
        pace * self.gaze(vantage).walking_rate(x, y, exposure).0[0]
    }

    /// Replaces each exposure by the likelihood of a non-detection. That is `1 - 1 / T`, where T is the ticks that the
    /// meter takes to give a glimpse there. So the filter expects a first reading when the meter really gives one.
    pub(super) fn score_miss(self, vantage: Vantage<'_>, xs: &[f32], ys: &[f32], exposures: &mut [f32]) {
        dispatch!(score_miss(&self.gaze(vantage), xs, ys, exposures));
    }

    fn gaze(self, vantage: Vantage<'_>) -> Gaze {
        Gaze {
            eye: vantage.pose.position,
            ahead: unit_vector(vantage.pose.heading),
            near: vantage.grid.scale().cells(NEAR),
            edge_cosine: self.opening.map(|angle| unit_vector(angle / 2.0).0),
            reaction: self.reaction,
        }
    }
}

/// A sensor placed at one tick's pose.
struct Gaze {
    eye: Point,
    ahead: (f32, f32),
    near: f32,
    edge_cosine: Option<f32>,
    reaction: f32,
}

impl Gaze {
    /// The rate for a walking target, given its position and exposure.
    #[inline(always)]
    fn walking_rate<S: Simd>(&self, x: Floats<S>, y: Floats<S>, exposure: Floats<S>) -> Floats<S> {
        let one = Floats::splat(x.1, 1.0);
        let (dx, dy) = (x - self.eye.x, y - self.eye.y);
        let distance = (dx * dx + dy * dy).sqrt();
        let distance = distance.above(f32::EPSILON).select_floats(distance, Floats::splat(x.1, f32::EPSILON));
        let mut centrality = one;
        if let Some(edge) = self.edge_cosine {
            let cosine = (dx * self.ahead.0 + dy * self.ahead.1) / distance;
            centrality = one - ((one - cosine) / (1.0 - edge)).saturate() * (1.0 - AT_EDGE);
        }
        let ratio = Floats::splat(x.1, self.near) / distance;
        (exposure * (ratio * ratio + 1.0) * centrality / self.reaction).only(!exposure.below(MIN_EXPOSURE))
    }
}

#[inline(always)]
fn score_miss<S: Simd>(simd: S, gaze: &Gaze, xs: &[f32], ys: &[f32], exposures: &mut [f32]) {
    for start in (0..exposures.len()).step_by(LANES) {
        let exposure = Floats::load(simd, exposures, start);
        let mut score = Floats::splat(simd, 1.0);
        if exposure.below(MIN_EXPOSURE).to_bits() != u8::MAX {
            let rate =
                gaze.walking_rate(Floats::load(simd, xs, start), Floats::load(simd, ys, start), exposure);
            score = score - (rate / AwarenessMeter::GLIMPSE).at_most(MAX_HAZARD);
        }
        score.store(exposures, start);
    }
}
