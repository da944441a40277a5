//! Protects a guard's own recent sighting: no peer's message may lower the probability of that place.

use posse_common::geometry::CellBox;
use posse_common::ids::Tick;
use posse_common::particles::Particles;

use crate::constants::{SHARP_SIGHTING, SIGHTING_PROTECTION};
use crate::filter::ParticleFilter;
use crate::fusion::{Belief, OwnReading};
use crate::snapshot::stored;

/// With more than this probability at the place, a message that lowers it is undone altogether.
const CONVINCED: f32 = 0.5;
/// A loss of probability below this is rounding.
const NEGLIGIBLE: f32 = 1e-6;

#[derive(Clone, Debug, Default)]
pub(super) struct OwnDetectionGuard {
    /// When the guard last had a sharp sighting, and its footprint.
    last_detection: Option<(Tick, CellBox)>,
}

impl OwnDetectionGuard {
    /// Returns whether the detection is one to protect. A sound may be a decoy, so only a sharp visual one is.
    pub(super) fn note_detection(&mut self, tick: Tick, reading: &OwnReading<'_>) -> bool {
        if !reading.sensor.is_visual() {
            return false;
        }
        let place = reading.sensor.footprint(reading.vantage, reading.values).bounds;
        let is_sharp = place.area() <= reading.vantage.grid.scale().area(SHARP_SIGHTING);
        if is_sharp {
            self.last_detection = Some((tick, place));
        }
        is_sharp
    }

    /// Applies a peer's update, and then restores any probability that it removed near the recent sighting.
    pub(super) fn protect<T>(&self, belief: &mut Belief, update: impl FnOnce(&mut Belief) -> T) -> T {
        let Some(region) = self.protected_region(belief.filter()) else { return update(belief) };
        let mass_inside = |filter: &ParticleFilter| {
            filter.particles().within(region).map(|(_, weight)| f64::from(weight)).sum::<f64>() as f32
        };
        let (status, mass_before) = (belief.filter().status(), mass_inside(belief.filter()).min(1.0));
        belief.filter_mut().begin_undo();
        let outcome = update(belief);

        let filter = belief.filter_mut();
        // Only the guard's own readings may make the filter doubt what they showed.
        filter.set_status(status);
        let mass_after = mass_inside(filter);
        let Some(mut before) = filter.end_undo(mass_after < mass_before - NEGLIGIBLE) else { return outcome };
        if mass_before > CONVINCED {
            *filter.particles_mut() = before;
        } else {
            let mask: Vec<f32> =
                before.iter().map(|(point, _)| f32::from(region.contains(point.cell()))).collect();
            before.reweigh(&mask);
            before.normalise();
            // Mixing in this share of the old particles inside the region brings its mass back to what it was.
            let share = (mass_before - mass_after) / (1.0 - mass_after);
            let mut mixture = Particles::default();
            mixture.append_scaled(filter.particles(), 1.0 - share);
            mixture.append_scaled(&before, share);
            filter.resample_from_unchecked(&mixture);
        }
        outcome
    }

    /// The sighting's footprint, grown by the distance that the target could have gone since.
    fn protected_region(&self, filter: &ParticleFilter) -> Option<CellBox> {
        let (tick, place) = self.last_detection?;
        let age = filter.tick().since(tick);
        let margin = (filter.motion().pace() * age as f32).ceil() as i32;
        (age <= filter.scale().ticks(SIGHTING_PROTECTION)).then(|| CellBox {
            min: place.min.shifted(-margin, -margin),
            max: place.max.shifted(margin, margin),
        })
    }

    pub(super) fn save(&self) -> stored::OwnDetection {
        self.last_detection
    }

    pub(super) fn restore(last_detection: stored::OwnDetection) -> Self {
        Self { last_detection }
    }
}
