//! Detections that a game vouches for, such as a hit of its own ray cast. A guard believes one whatever its own map says.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::geometry::{CellBox, Point};
use crate::ids::TargetId;
use crate::sensor::{Footprint, Sensor, Vantage};
use crate::stimulus::StimulusKind;
use crate::units::Metres;

/// The standard deviation of the place of a sighting.
const SIGHT_NOISE: Metres = Metres(0.3);
/// The same of a sound.
const HEARING_NOISE: Metres = Metres(1.5);
/// The probability that the target made a sound, and did not throw a stone.
const SOUND_CONFIDENCE: f32 = 0.8;
/// The likelihood is cut off at this many standard deviations.
const REACH: f32 = 3.5;

/// Something that the game says a guard saw or heard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// The target.
    pub target: TargetId,
    /// Where the target or the sound was.
    pub at: Point,
    /// How the guard perceived it.
    pub sense: Sense,
}

/// How a guard perceived a [`Detection`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sense {
    /// The guard saw the target, with its awareness meter at this level. Below 1 that is a glimpse.
    Sight(f32),
    /// The guard heard a sound.
    Hearing,
}

/// The likelihood of a detection, whose reading is `[x, y]`: a Gaussian, with no test of range or line of sight.
#[derive(Debug)]
#[doc(hidden)]
pub struct DetectionSensor {
    /// Whether it scores sightings, and not sounds.
    pub is_sight: bool,
}

impl DetectionSensor {
    /// The standard deviation in cells, and the score far from the detection.
    fn shape(&self, vantage: Vantage<'_>) -> (f32, f32) {
        let noise =
            vantage.grid.scale().cells(if self.is_sight { SIGHT_NOISE } else { HEARING_NOISE }).max(0.5);
        if self.is_sight {
            return (noise, 0.0);
        }
        let elsewhere = (1.0 - SOUND_CONFIDENCE) / vantage.grid.play_cell_count() as f32;
        (noise, elsewhere / (elsewhere + SOUND_CONFIDENCE / (TAU * noise * noise)))
    }
}

impl Sensor for DetectionSensor {
    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        let &[x, y] = reading else { return out.fill(1.0) };
        let centre = Point::new(x, y);
        let (noise, background) = self.shape(vantage);
        for (score, (&x, &y)) in out.iter_mut().zip(xs.iter().zip(ys)) {
            let point = Point::new(x, y);
            let squared = point.distance_squared(centre) / (noise * noise);
            // A sighting beside a thin wall says nothing for the room behind it.
            let is_near =
                squared <= REACH * REACH && (!self.is_sight || vantage.grid.is_clear(centre, point));
            *score = if is_near {
                background + (1.0 - background) * libm::expf(-squared / 2.0)
            } else {
                background
            };
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let &[x, y] = reading else {
            return Footprint { bounds: CellBox::around(vantage.pose.position, 0.0), background: 1.0 };
        };
        let (noise, background) = self.shape(vantage);
        Footprint { bounds: CellBox::around(Point::new(x, y), REACH * noise), background }
    }

    fn is_visual(&self) -> bool {
        self.is_sight
    }

    fn stimulus(&self) -> StimulusKind {
        if self.is_sight { StimulusKind::Sighting } else { StimulusKind::Noise }
    }
}
