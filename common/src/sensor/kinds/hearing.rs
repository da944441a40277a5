//! Hearing. Sound travels around walls and weakens linearly with the length of its path. A reading is the sound's
//! apparent position, and a thrown stone is indistinguishable from a footstep.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::grid::{BATCH, DistanceFieldCache, Medium, Spread};
use crate::random::Stream;
use crate::sensor::detector::{Coverage, Detector, Errors, Measure};
use crate::sensor::{Outline, Quarry, Sensor, SensorRegistry, Vantage};
use crate::simd::{Floats, Simd, dispatch, update_columns};
use crate::spec::{Invalid, Params, parse_params};
use crate::stimulus::StimulusKind;
use crate::units::Dimension;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Hearing {
    /// The path length, in cells, over which a sound fades to nothing.
    #[schemars(range(min = 0.5, max = 200), extend("dimension" = Dimension::Length))]
    range: f32,
    /// The probability per tick of hearing footsteps at distance 0.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    detection: f32,
    /// The standard deviation of a reading, or for a presence sensor the blur of its edge.
    #[schemars(range(min = 0.05, max = 100), extend("dimension" = Dimension::Length))]
    noise: f32,
    /// The probability per tick of a false alarm.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    false_alarm: f32,
    /// The probability per tick of hearing a decoy, such as a thrown stone, that the guard allows for.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    decoys: f32,
    #[serde(skip)]
    paths: DistanceFieldCache,
}

impl Default for Hearing {
    fn default() -> Self {
        Self {
            range: 16.0,
            detection: 0.1,
            noise: 1.5,
            false_alarm: 0.0005,
            decoys: 0.001,
            paths: DistanceFieldCache::default(),
        }
    }
}

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("hearing", build).describe::<Hearing>("Hears footsteps and noises, round corners");
}

fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let ears @ Hearing { range, detection, noise, false_alarm, .. } = parse_params(params)?;
    Ok(Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Position, Some(range), ears))
}

impl Hearing {
    fn spread(&self, vantage: Vantage<'_>) -> Spread {
        Spread::new(vantage.pose.position.cell(), self.range, Medium::Air)
    }
}

/// Multiplies each value by what is left of a sound after its distance.
#[inline(always)]
fn fade<S: Simd>(simd: S, range: f32, distances: &[f32], values: &mut [f32]) {
    update_columns!(simd, [distances], [values], |[distance], [value]| {
        let left = Floats::splat(simd, 1.0) - distance / range;
        *value = *value * left.only(left.above(0.0));
    });
}

impl Coverage for Hearing {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let spread = self.spread(vantage);
        move |point| (1.0 - self.paths.distance(vantage.grid, spread, point.cell()) / self.range).max(0.0)
    }

    fn attenuate(&self, vantage: Vantage<'_>, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        let mut distances = [0.0; BATCH];
        for (values, points) in values.chunks_mut(BATCH).zip(xs.chunks(BATCH).zip(ys.chunks(BATCH))) {
            let distances = &mut distances[..values.len()];
            self.paths.distances(vantage.grid, self.spread(vantage), points, distances);
            dispatch!(fade(self.range, distances, values));
        }
    }

    /// Paths run between cell centres, so a point can be up to √2 cells further away than its path length.
    fn reach(&self, _: Vantage<'_>) -> f32 {
        self.range + std::f32::consts::SQRT_2
    }

    /// Loud footsteps are heard like a noise of that loudness, however low the listener's `detection` is.
    /// A target that stands still is silent.
    fn exposure_of(&self, vantage: Vantage<'_>, quarry: &Quarry) -> f32 {
        if quarry.is_still(vantage.grid.scale()) {
            return 0.0;
        }
        let gain = (quarry.footfall / self.detection.max(f32::EPSILON)).max(1.0);
        gain * self.exposure(vantage)(quarry.position)
    }

    fn expected_decoys(&self) -> f32 {
        // Otherwise a guard that can hardly hear footsteps would ignore every noise.
        self.decoys.min(self.detection)
    }

    fn decoy(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Option<Point> {
        for noise in &quarry.noises {
            if stream.chance(noise.loudness * self.exposure(vantage)(noise.at)) {
                return Some(noise.at);
            }
        }
        None
    }

    fn stimulus(&self) -> StimulusKind {
        StimulusKind::Noise
    }

    fn outline(&self) -> Option<Outline> {
        Some(Outline::Earshot(self.range))
    }
}
