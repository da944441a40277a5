//! No peer can talk a guard out of what he has just seen for himself, however sure the peer sounds.

use posse_common::geometry::{CellBox, Point};
use posse_common::ids::Tick;
use posse_common::particles::Particles;
use posse_common::sensor::{Outline, Sensor, Vantage};
use serde::{Deserialize, Serialize};

use super::Belief;
use super::notebook::SHARP_CELLS;

/// The ticks for which a sighting is protected, which bridge the looks that miss.
const VIVID_TICKS: u64 = 10;
/// With more than this share of his belief at the place, he disregards whatever speaks against it.
const CONVINCED: f32 = 0.5;
/// A loss of mass below this is rounding.
const NEGLIGIBLE: f32 = 1e-6;

/// A sighting by a sensor that sees, and that tells where. A sound may be a decoy, so it is not one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Glance {
    tick: Tick,
    place: CellBox,
}

impl Glance {
    pub(super) fn of(tick: Tick, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) -> Option<Self> {
        let is_seen = !reading.is_empty() && matches!(sensor.outline(), Some(Outline::Sight { .. }));
        let place = is_seen.then(|| sensor.footprint(vantage, reading).bounds)?;
        (place.area() <= SHARP_CELLS).then_some(Self { tick, place })
    }
}

impl Belief {
    /// Lets `hearsay` change the belief, and then gives back what it took from the place of a recent glance.
    pub(super) fn without_unseeing<T>(&mut self, hearsay: impl FnOnce(&mut Self) -> T) -> T {
        let Some(is_near) = self.near_glance() else { return hearsay(self) };
        let (mut seen, kept) = (self.particles.clone(), self.particles.mass_where(is_near).min(1.0));
        let doubt = self.doubt.clone();
        let outcome = hearsay(self);
        // Only his own eyes can make him doubt what they told him.
        self.doubt = doubt;
        let left = self.particles.mass_where(is_near);
        if left < kept - NEGLIGIBLE && kept > CONVINCED {
            self.particles = seen;
        } else if left < kept - NEGLIGIBLE {
            seen.reweigh(&seen.iter().map(|(point, _)| f32::from(is_near(point))).collect::<Vec<_>>());
            seen.normalise();
            let (share, mut mended) = ((kept - left) / (1.0 - left), Particles::default());
            mended.absorb(&self.particles, 1.0 - share);
            mended.absorb(&seen, share);
            self.particles = mended.resampled(self.allowance, &mut self.stream);
        }
        outcome
    }

    fn near_glance(&self) -> Option<impl Fn(Point) -> bool + Copy + use<>> {
        let Glance { tick, place } =
            self.glance.filter(|glance| self.tick.since(glance.tick) <= VIVID_TICKS)?;
        let stray = (self.mover.motion.pace() * self.tick.since(tick) as f32).ceil() as i32;
        let reach = CellBox { min: place.min.shifted(-stray, -stray), max: place.max.shifted(stray, stray) };
        Some(move |point: Point| reach.contains(point.cell()))
    }
}
