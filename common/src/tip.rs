//! Tip-offs: a guard is told "the target is about here". The guard treats one as a reading, and so radios it as any other.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use crate::geometry::{CellBox, Point};
use crate::ids::TargetId;
use crate::sensor::{Footprint, Sensor, Vantage};
use crate::spec::{Invalid, within};

use crate::units::Metres;

/// No tip is taken as more certain than this, so that a guard can recover from a wrong one.
const MAX_CONFIDENCE: f32 = 0.999;

/// A tip-off about where a target is now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tip {
    /// The target.
    pub target: TargetId,
    /// The centre of the disc that the target is said to be in.
    pub at: Point,
    /// The radius of the disc, in cells.
    pub radius: f32,
    /// The probability that the tip is true. A false tip names a place at random.
    pub confidence: f32,
}

impl Tip {
    /// The radius of a tip that gives none.
    pub const DEFAULT_RADIUS: Metres = Metres(4.0);
    /// The confidence of a tip that gives none.
    pub const DEFAULT_CONFIDENCE: f32 = 0.9;

    /// Creates a tip. `radius` must be from 0.01 to 10,000 cells, and `confidence` from 0 to 1.
    pub fn new(target: TargetId, at: Point, radius: f32, confidence: f32) -> Result<Self, Invalid> {
        within("radius", radius, 0.01..=10_000.0)?;
        within("confidence", confidence, 0.0..=1.0)?;
        if !at.is_finite() {
            return Err(Invalid::new("is not finite").under("at"));
        }
        Ok(Self { target, at, radius, confidence })
    }

    /// The tip as a reading of the [`TipSensor`].
    #[doc(hidden)]
    pub fn to_values(self) -> Vec<f32> {
        vec![self.at.x, self.at.y, self.radius, self.confidence]
    }
}

/// The likelihood of a tip, whose reading is `[x, y, radius, confidence]`.
///
/// With confidence c, a disc of area A and a play area of N cells, it is c / A + (1 − c) / N inside the disc, and
/// (1 − c) / N outside.
#[derive(Debug)]
#[doc(hidden)]
pub struct TipSensor;

impl TipSensor {
    /// The disc's centre and radius, and the score outside it. The disc covers at least one cell.
    fn disc(vantage: Vantage<'_>, reading: &[f32]) -> Option<(Point, f32, f32)> {
        let &[x, y, radius, confidence] = reading else { return None };
        let (radius, confidence) = (radius.max(1.0), confidence.clamp(0.0, MAX_CONFIDENCE));
        let outside = (1.0 - confidence) / vantage.grid.play_cell_count() as f32;
        Some((Point::new(x, y), radius, outside / (outside + confidence / (PI * radius * radius))))
    }
}

impl Sensor for TipSensor {
    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        let Some((centre, radius, outside)) = Self::disc(vantage, reading) else { return out.fill(1.0) };
        for (score, (&x, &y)) in out.iter_mut().zip(xs.iter().zip(ys)) {
            *score = if Point::new(x, y).distance(centre) <= radius { 1.0 } else { outside };
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let (centre, radius, background) =
            Self::disc(vantage, reading).unwrap_or((vantage.pose.position, 0.0, 1.0));
        Footprint { bounds: CellBox::around(centre, radius), background }
    }
}
