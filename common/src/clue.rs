//! Clues: a body, a door or a lamp out of its usual state, or missing loot. Each says that a target was at one place at
//! some time since a guard last looked. The guard treats a clue as a reading, and so radios it as any other.

use std::f32::consts::PI;

use crate::geometry::{CellBox, Point};
use crate::grid::{DistanceFieldCache, Medium, Spread};
use crate::random::Stream;
use crate::sensor::{Footprint, Quarry, Sensed, Sensor, Vantage};
use crate::units::{Metres, Scale};

/// A target that has only just left a clue is within this distance of it.
const CORE_RADIUS: Metres = Metres(3.0);
/// A clue says nothing about ground beyond this walk.
const MAX_REACH: Metres = Metres(30.0);
/// The same in cells, which bounds the work on a fine map.
const MAX_REACH_CELLS: f32 = 200.0;
/// A target's net speed away from a clue, as a share of its top speed.
const DRIFT: f32 = 0.4;
/// The probability that a fresh clue is the work of a target, and not of a comrade or an accident.
const CONFIDENCE: f32 = 0.85;

/// The likelihood of a clue, whose reading is `[x, y, reach, confidence]`.
///
/// The target left the clue at a uniformly random time since the last look, and is uniform over the disc that it could
/// have covered since. Summed over those times, the density at a walk of d is in proportion to 1/d − 1/reach. A share
/// 1 − confidence of it is spread over the whole play area.
#[derive(Debug, Default)]
pub struct ClueSensor {
    walks: DistanceFieldCache,
}

impl ClueSensor {
    /// The reading for a clue at `place` that was not there `age` ticks ago. It may be the work of any of `suspects`
    /// targets, and this one goes `pace` cells a tick.
    pub fn reading(place: Point, age: u64, pace: f32, suspects: usize, scale: Scale) -> Vec<f32> {
        let reach = 2.0 * scale.cells(CORE_RADIUS) + DRIFT * pace * age as f32;
        let modelled = reach.min(scale.cells(MAX_REACH));
        // The older the clue may be, the likelier the target has gone beyond the ground that is modelled.
        vec![place.x, place.y, modelled, CONFIDENCE * (modelled / reach).sqrt() / suspects.max(1) as f32]
    }

    /// The clue's place, the radius of its core, its reach, and the score beyond that.
    fn shape(vantage: Vantage<'_>, reading: &[f32]) -> Option<(Point, f32, f32, f32)> {
        let &[x, y, reach, confidence] = reading else { return None };
        let reach = reach.clamp(2.0, MAX_REACH_CELLS);
        let core = vantage.grid.scale().cells(CORE_RADIUS).clamp(1.0, reach / 2.0);
        let confidence = confidence.clamp(0.0, CONFIDENCE);
        let outside = (1.0 - confidence) / vantage.grid.play_cell_count() as f32;
        Some((Point::new(x, y), core, reach, outside / (outside + confidence / (PI * core * reach))))
    }
}

impl Sensor for ClueSensor {
    fn read(&self, _: Vantage<'_>, _: &Quarry, _: &mut Stream) -> Sensed {
        Sensed::Nothing
    }

    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        let Some((place, core, reach, outside)) = Self::shape(vantage, reading) else { return out.fill(1.0) };
        let walks = self.walks.field(vantage.grid, Spread::new(place.cell(), reach, Medium::Ground));
        for (score, (&x, &y)) in out.iter_mut().zip(xs.iter().zip(ys)) {
            let walk = walks.distance(Point::new(x, y).cell()).clamp(core, reach);
            *score = outside + (1.0 - outside) * (1.0 / walk - 1.0 / reach) / (1.0 / core - 1.0 / reach);
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let (place, _, reach, background) =
            Self::shape(vantage, reading).unwrap_or((vantage.pose.position, 0.0, 0.0, 1.0));
        Footprint { bounds: CellBox::around(place, reach + 1.0), background }
    }
}
