//! Drawing new particles from a sighting that too few old ones explain, as in the paper's Figure 5d.
//!
//! The likelihood is split into its background and the rest. The old particles carry the background, and
//! fresh ones carry the rest, so a likely false alarm moves only the mass that it should.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::particles::Particles;
use posse_common::sensor::{Sensor, Vantage};

use super::{Belief, Model, score};

/// With fewer effective particles than this behind a sighting, the cloud would collapse onto them.
const ENOUGH_SUPPORT: f32 = 20.0;
/// The prior chance that the target is somewhere the particles have ruled out.
const UNFORESEEN: f32 = 0.01;
/// A place with no particles holds at most this many particles' worth of mass, 19 times in 20. The bound
/// shrinks as particles are added, so that the filter still converges to the exact one.
const OVERLOOKED: f32 = 3.0;
/// Candidates for each particle.
const OVERSAMPLING: usize = 4;
/// Neither side gets less than this share of the particles, however small its mass.
const LEAST_SHARE: f64 = 0.1;

impl Belief {
    /// Whether enough particles score above the background.
    pub(super) fn has_support(&self, scores: &[f32], background: f32) -> bool {
        let explained = self
            .particles
            .weights()
            .iter()
            .zip(scores)
            .map(|(weight, score)| f64::from(weight * (score - background).max(0.0)));
        let (sum, squares) =
            explained.fold((0.0, 0.0), |(sum, squares), part| (sum + part, squares + part * part));
        squares > 0.0 && sum * sum / squares >= ENOUGH_SUPPORT.min(self.particles.len() as f32 / 4.0).into()
    }

    /// Applies a reading by drawing from it. Returns false if the old particles will do, or nowhere explains it.
    pub(super) fn rescue_from_reading(
        &mut self,
        model: Model<'_>,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        reading: &[f32],
        scores: &[f32],
    ) -> bool {
        let footprint = sensor.footprint(vantage, reading);
        let inside = footprint.bounds.intersection(model.grid.bounds()).cells();
        let cells: Vec<Cell> = match self.has_support(scores, footprint.background) {
            true => Vec::new(),
            false => inside.filter(|&cell| model.grid.is_walkable(cell)).collect(),
        };
        if cells.is_empty() {
            return false;
        }
        let mut candidates = Particles::spread_over(
            &cells,
            (OVERSAMPLING * self.allowance).max(cells.len()),
            &mut self.stream,
        );
        let excess = score(&candidates, sensor, vantage, reading)
            .into_iter()
            .map(|score| (score - footprint.background).max(0.0));
        candidates.reweigh(&excess.collect::<Vec<_>>());
        let integral = candidates.total() as f32 * cells.len() as f32;
        let mut fresh = candidates.resampled(self.allowance, &mut self.stream);
        self.mover.invent_past(model, &mut fresh);
        self.admit(model, (fresh, integral), footprint.background, Some(scores))
    }

    /// Bayes' rule for a likelihood that is `background` everywhere, plus a part whose integral over the cells
    /// is `integral` and from which `fresh` is drawn. Returns false if that part is empty.
    /// `scores` is the whole likelihood at the old particles, if it is known.
    pub(super) fn admit(
        &mut self,
        model: Model<'_>,
        (mut fresh, integral): (Particles, f32),
        background: f32,
        scores: Option<&[f32]>,
    ) -> bool {
        let (density, floor) = (
            sector_density(model.grid, &self.particles),
            UNFORESEEN / model.grid.sectors().walkable().len() as f32,
        );
        fresh.reweigh(
            &fresh.iter().map(|(point, _)| (1.0 - UNFORESEEN) * density(point) + floor).collect::<Vec<_>>(),
        );
        let ceiling = scores.map_or(1.0, |scores| {
            let explained = (self.particles.weighted_sum(scores) - f64::from(background)).max(0.0);
            explained + f64::from(OVERLOOKED / self.particles.effective_size())
        });
        let fresh_mass = (fresh.normalise() * f64::from(integral)).min(ceiling);
        if fresh_mass > 0.0 {
            self.particles = self.blend(&fresh, fresh_mass / (fresh_mass + f64::from(background)));
        }
        fresh_mass > 0.0
    }

    fn blend(&mut self, fresh: &Particles, fresh_share: f64) -> Particles {
        let old_slots =
            (self.allowance as f64 * (1.0 - fresh_share).clamp(LEAST_SHARE, 1.0 - LEAST_SHARE)) as usize;
        let old_slots = if fresh_share < 1.0 { old_slots } else { 0 };
        let mut blend = Particles::default();
        blend.absorb(&self.particles.resampled(old_slots, &mut self.stream), (1.0 - fresh_share) as f32);
        blend.absorb(
            &fresh.resampled(self.allowance - old_slots, &mut self.stream),
            (fresh_share as f32).max(1e-30),
        );
        blend.normalise();
        blend
    }
}

/// The cloud's mass per cell, evened out over each sector.
pub(super) fn sector_density<'a>(grid: &'a Grid, particles: &Particles) -> impl Fn(Point) -> f32 + use<'a> {
    let masses = particles.mass_by_sector(grid);
    move |point| {
        grid.sector_at(point.cell()).map_or(0.0, |id| masses[id] / grid.sectors().cells(id).len() as f32)
    }
}
