//! Drawing new particles from a reading that too few old ones explain, as in the paper's Figure 5d.
//!
//! The likelihood is split into its background and the rest. The old particles carry the background, and
//! fresh ones inside the footprint carry the rest, so a likely false alarm moves only the mass it should.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::particles::Particles;
use posse_common::sensor::{Sensor, Vantage};

use super::{Belief, Model};

/// With fewer effective particles than this behind a reading, the cloud would collapse onto them.
const ENOUGH_SUPPORT: f32 = 20.0;
/// The prior chance that the target is somewhere the particles have ruled out.
const UNFORESEEN: f32 = 0.01;
/// Candidates for each particle.
const OVERSAMPLING: usize = 4;
/// Neither side gets less than this share of the particles, however small its mass.
const LEAST_SHARE: f64 = 0.1;

impl Belief {
    /// The posterior, or `None` if the old particles will do or nowhere explains the reading.
    pub(super) fn rescue(
        &mut self,
        model: Model<'_>,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        reading: &[f32],
        scores: &[f32],
    ) -> Option<Particles> {
        let (count, footprint) = (model.settings.particles, sensor.footprint(vantage, reading));
        if support(&self.particles, scores, footprint.background) >= ENOUGH_SUPPORT.min(count as f32 / 4.0) {
            return None;
        }
        let inside = footprint.bounds.intersection(model.grid.bounds()).cells();
        let cells: Vec<Cell> = inside.filter(|&cell| model.grid.is_walkable(cell)).collect();
        if cells.is_empty() {
            return None;
        }
        let mut fresh =
            Particles::spread_over(&cells, (OVERSAMPLING * count).max(cells.len()), &mut self.stream);
        let mut factors = vec![0.0; fresh.len()];
        sensor.score(vantage, reading, fresh.xs(), fresh.ys(), &mut factors);
        let density = smoothed_density(model.grid, &self.particles);
        for (factor, (point, _)) in factors.iter_mut().zip(fresh.iter()) {
            *factor = (*factor - footprint.background).max(0.0) * density(point) * cells.len() as f32;
        }
        fresh.reweigh(&factors);
        let fresh_mass = fresh.normalise();
        let fresh_share = fresh_mass / (fresh_mass + f64::from(footprint.background));
        (fresh_mass > 0.0).then(|| self.blend(&fresh, fresh_share, count))
    }

    fn blend(&mut self, fresh: &Particles, fresh_share: f64, count: usize) -> Particles {
        let old_slots = (count as f64 * (1.0 - fresh_share).clamp(LEAST_SHARE, 1.0 - LEAST_SHARE)) as usize;
        let old_slots = if fresh_share < 1.0 { old_slots } else { 0 };
        let mut blend = Particles::default();
        blend.absorb(&self.particles.resampled(old_slots, &mut self.stream), (1.0 - fresh_share) as f32);
        blend.absorb(&fresh.resampled(count - old_slots, &mut self.stream), (fresh_share as f32).max(1e-30));
        blend.normalise();
        blend
    }
}

/// The effective number of particles that score above the background.
fn support(particles: &Particles, scores: &[f32], background: f32) -> f32 {
    let mut explaining = particles.clone();
    explaining.reweigh(&scores.iter().map(|score| (score - background).max(0.0)).collect::<Vec<_>>());
    explaining.effective_size()
}

/// The belief's mass per cell, evened out over each sector and never zero.
fn smoothed_density<'a>(grid: &'a Grid, particles: &Particles) -> impl Fn(Point) -> f32 + use<'a> {
    let (sectors, masses) = (grid.sectors(), particles.mass_by_sector(grid));
    let floor = UNFORESEEN / sectors.walkable().len() as f32;
    move |point| {
        let own = grid.sector_at(point.cell()).map_or(0.0, |id| masses[id] / sectors.cells(id).len() as f32);
        (1.0 - UNFORESEEN) * own + floor
    }
}
