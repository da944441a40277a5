//! Hearing. Sound goes round walls and weakens with the length of its path. A reading is the position
//! that it seemed to come from, and a thrown stone sounds just like a footstep.

use serde::Deserialize;

use super::detector::{Coverage, Detector, Errors, Measure};
use super::{Outline, Quarry, Sensor, Vantage};
use crate::geometry::Point;
use crate::grid::{Passage, SpreadCache};
use crate::random::Stream;
use crate::spec::{Invalid, Params, parse_params, within};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Hearing {
    /// The length of path over which a sound fades to nothing.
    range: f32,
    /// The chance a tick of hearing footsteps at no distance.
    detection: f32,
    noise: f32,
    false_alarm: f32,
    #[serde(skip)]
    paths: SpreadCache,
}

impl Default for Hearing {
    fn default() -> Self {
        Self { range: 16.0, detection: 0.1, noise: 1.5, false_alarm: 0.0005, paths: SpreadCache::default() }
    }
}

pub(super) fn build(params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
    let ears @ Hearing { range, detection, noise, false_alarm, .. } = parse_params(params)?;
    within("range", range, 0.5..=200.0)?;
    Detector::boxed(Errors { detection, noise, false_alarm }, Measure::Position, Some(range), ears)
}

impl Coverage for Hearing {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let paths = self.paths.around(vantage.grid, vantage.pose.position.cell(), self.range, Passage::Sound);
        move |point| (1.0 - paths.distance(point.cell()) / self.range).max(0.0)
    }

    /// Paths run between the centres of cells.
    fn reach(&self, _: Vantage<'_>) -> f32 {
        self.range + std::f32::consts::SQRT_2
    }

    /// Loud steps are heard as a noise of that loudness would be, however dull the listener.
    fn exposure_of(&self, vantage: Vantage<'_>, quarry: &Quarry) -> f32 {
        let gain = (quarry.footfall / self.detection.max(f32::EPSILON)).max(1.0);
        gain * self.exposure(vantage)(quarry.position)
    }

    fn distraction(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Option<Point> {
        let mut heard = quarry
            .noises
            .iter()
            .filter(|noise| stream.chance(noise.loudness * self.exposure(vantage)(noise.at)));
        heard.next().map(|noise| noise.at)
    }

    fn outline(&self) -> Option<Outline> {
        Some(Outline::Earshot(self.range))
    }
}
