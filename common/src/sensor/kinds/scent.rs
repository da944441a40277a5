//! A scent sensor, like a dog's nose. A reading is `[ticks]`: the noisy age of the freshest trail near the guard.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::CellBox;
use crate::grid::{DistanceFieldCache, Medium, Spread};
use crate::limits::MAX_TRAIL;
use crate::random::Stream;
use crate::sensor::detector::Errors;
use crate::sensor::{Footprint, Quarry, Sensed, Sensor, SensorRegistry, Vantage};
use crate::simd::{Floats, Simd, dispatch, update_columns};
use crate::spec::{Invalid, Params, parse_params};
use crate::stimulus::StimulusKind;
use crate::units::Dimension;

/// A trail disappears after `LIFETIMES * fade` ticks.
const LIFETIMES: f32 = 3.0;
/// The greatest `fade` for which the world keeps the whole of a trail.
const MAX_FADE: usize = MAX_TRAIL / LIFETIMES as usize;
/// The model allows for an age that is this many standard deviations too low.
const AGE_MARGIN_SIGMAS: f32 = 3.0;
/// A reading is uninformative if its trail is so old that the target could be more than this many cells away.
const MAX_REACH: f32 = 100.0;
/// The guard allows for a target that has gone up to this many times as far as `pace` says.
const MAX_OVERRUN: f32 = 4.0;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Scent {
    /// How far from a trail the guard can smell it, in cells.
    #[schemars(range(min = 0.5, max = 50), extend("dimension" = Dimension::Length))]
    range: f32,
    /// The ticks in which a trail weakens by a factor of e.
    #[schemars(range(min = 1, max = MAX_FADE), extend("dimension" = Dimension::Duration))]
    fade: f32,
    /// The greatest speed that the guard expects of a target, in cells per tick. A faster one is unlikely, but possible.
    #[schemars(range(min = 0, max = 100), extend("dimension" = Dimension::Speed))]
    pace: f32,
    /// The probability per tick of smelling a fresh trail.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    detection: f32,
    /// The standard deviation of the trail's age, in ticks.
    #[schemars(range(min = 0.05, max = 100), extend("dimension" = Dimension::Duration))]
    noise: f32,
    /// The probability per tick of a false alarm.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    false_alarm: f32,
    #[serde(skip)]
    near: DistanceFieldCache,
    #[serde(skip)]
    far: DistanceFieldCache,
}

impl Default for Scent {
    fn default() -> Self {
        Self {
            range: 3.0,
            fade: 40.0,
            pace: 0.5,
            detection: 0.7,
            noise: 2.0,
            false_alarm: 0.0,
            near: DistanceFieldCache::default(),
            far: DistanceFieldCache::default(),
        }
    }
}

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("scent", build).describe::<Scent>("Smells the age of a trail");
}

fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    Ok(Box::new(parse_params::<Scent>(params)?))
}

impl Scent {
    fn errors(&self) -> Errors {
        Errors { detection: self.detection, noise: self.noise, false_alarm: self.false_alarm }
    }

    /// How far from the guard, in cells, a target that left a trail of this age could have walked.
    fn reach(&self, reading: &[f32]) -> f32 {
        self.range
            + reading
                .first()
                .map_or(0.0, |age| self.pace * (age + AGE_MARGIN_SIGMAS * self.noise).max(0.0) + 1.0)
    }

    /// The distance beyond which the score is constant.
    fn limit(&self, reading: &[f32]) -> f32 {
        let overrun = if reading.is_empty() { 1.0 } else { MAX_OVERRUN };
        (overrun * self.reach(reading)).min(MAX_REACH)
    }

    /// The scores inside [`Self::reach`] and outside [`Self::limit`].
    fn levels(&self, reading: &[f32]) -> (f32, f32) {
        match reading {
            [] => (1.0 - self.detection, 1.0),
            _ if self.reach(reading) > MAX_REACH => (1.0, 1.0),
            _ => (1.0, self.errors().false_share(1.0 / LIFETIMES, 1.0)),
        }
    }
}

/// Replaces each distance by its score.
#[inline(always)]
fn score_distances<S: Simd>(
    simd: S,
    (reach, limit): (f32, f32),
    (inside, outside): (f32, f32),
    out: &mut [f32],
) {
    let [inside, outside] = [inside, outside].map(|score| Floats::splat(simd, score));
    update_columns!(simd, [], [out], |[], [out]| {
        let distance = *out;
        let falling = (Floats::splat(simd, reach) / distance).sqrt().sqrt();
        let beyond_reach = (distance.above(limit) | falling.less(outside)).select_floats(outside, falling);
        *out = distance.above(reach).select_floats(beyond_reach, inside);
    });
}

impl Sensor for Scent {
    fn read(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Sensed {
        if stream.chance(self.false_alarm) {
            return Sensed::Spurious(vec![stream.uniform() * LIFETIMES * self.fade]);
        }
        let near = self
            .near
            .field(vantage.grid, Spread::new(vantage.pose.position.cell(), self.range, Medium::Ground));
        let mut trail =
            std::iter::once(&quarry.position).chain(&quarry.trail).take((LIFETIMES * self.fade) as usize);
        match trail.position(|point| near.distance(point.cell()) <= self.range) {
            Some(age) if stream.chance(self.detection * libm::expf(-(age as f32) / self.fade)) => {
                Sensed::Genuine(vec![(age as f32 + self.noise * stream.normal_pair().0).max(0.0)])
            }
            _ => Sensed::Nothing,
        }
    }

    /// The score is constant inside the reach, so that repeated readings of one trail do not sharpen the belief there.
    /// Beyond the reach it falls only with the fourth root of distance, since those readings all share one error of pace.
    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        let (reach, limit) = (self.reach(reading).min(MAX_REACH), self.limit(reading));
        let cache = if reading.is_empty() { &self.near } else { &self.far };
        cache.distances(
            vantage.grid,
            Spread::new(vantage.pose.position.cell(), limit, Medium::Ground),
            (xs, ys),
            out,
        );
        dispatch!(score_distances((reach, limit), self.levels(reading), out));
    }

    fn reading_len(&self) -> Option<usize> {
        Some(1)
    }

    fn stimulus(&self) -> StimulusKind {
        StimulusKind::Scent
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let bounds = CellBox::around(vantage.pose.position, self.limit(reading) + 1.0);
        Footprint { bounds, background: self.levels(reading).1 }
    }
}
