//! Sensor resetting with a mixture proposal: new particles are drawn from a detection that too few old ones explain.
//!
//! The likelihood is split into a constant background, from false alarms, and the excess over it. The old particles
//! carry the background and the new ones the excess, so a likely false alarm moves only the mass that it should.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::particles::Particles;
use posse_common::random::Stream;
use posse_common::sensor::{Footprint, Sensor, Vantage};

/// With fewer effective particles than this behind a detection, the belief would collapse onto them.
const MIN_SUPPORT: f32 = 20.0;
/// The prior probability that the target is somewhere that the particles have ruled out.
const UNIFORM_PRIOR: f32 = 0.01;
/// The rule of three: a region with no particles holds at most this many particles' worth of mass, 19 times in 20.
/// The bound shrinks as particles are added, so the filter still converges to the exact one.
const UNSAMPLED_MASS: f32 = 3.0;
/// Candidates drawn for each new particle.
const OVERSAMPLING: usize = 4;
/// The old and the new particles each get at least this share of the count, however small their mass.
const MIN_SHARE: f64 = 0.1;

/// Particles drawn from the excess of a likelihood over its background.
pub(crate) struct Proposals {
    pub(crate) particles: Particles,
    /// The sum of the excess over all cells.
    pub(crate) integral: f32,
    /// The likelihood far from the detection.
    pub(crate) background: f32,
}

impl Proposals {
    /// Draws `count` particles from a reading. Returns `None` if its footprint has no cell in play.
    pub(super) fn from_reading(
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        reading: &[f32],
        Footprint { bounds, background }: Footprint,
        count: usize,
        stream: &mut Stream,
    ) -> Option<Self> {
        let on_map = bounds.intersection(vantage.grid.bounds()).cells();
        let cells: Vec<Cell> = on_map.filter(|&cell| vantage.grid.is_in_play(cell)).collect();
        if cells.is_empty() {
            return None;
        }
        let mut candidates = Particles::uniform_over(&cells, (OVERSAMPLING * count).max(cells.len()), stream);
        let mut excess = vec![0.0; candidates.len()];
        sensor.score(vantage, reading, candidates.xs(), candidates.ys(), &mut excess);
        for score in &mut excess {
            *score = (*score - background).max(0.0);
        }
        candidates.reweigh(&excess);
        let integral = candidates.total() as f32 * cells.len() as f32;
        Some(Self { particles: candidates.resampled(count, stream), integral, background })
    }

    /// Bayes' rule: the posterior of `prior` under the whole likelihood, as `count` particles.
    ///
    /// `scores` is the likelihood at the prior's particles, if that is known. Returns `None` if the excess has no mass.
    pub(super) fn posterior(
        mut self,
        grid: &Grid,
        prior: &Particles,
        scores: Option<&[f32]>,
        count: usize,
        stream: &mut Stream,
    ) -> Option<Particles> {
        let density = sector_density(grid, prior);
        let floor = UNIFORM_PRIOR / grid.play_cell_count() as f32;
        let prior_at = |(point, _)| (1.0 - UNIFORM_PRIOR) * density(point) + floor;
        let priors: Vec<f32> = self.particles.iter().map(prior_at).collect();
        self.particles.reweigh(&priors);

        let background = f64::from(self.background);
        let max_mass = scores.map_or(1.0, |scores| {
            let explained = (prior.weighted_sum(scores) - background).max(0.0);
            explained + f64::from(UNSAMPLED_MASS / prior.effective_size())
        });
        let new_mass = (self.particles.normalise() * f64::from(self.integral)).min(max_mass);
        (new_mass > 0.0)
            .then(|| blend(prior, &self.particles, new_mass / (new_mass + background), count, stream))
    }
}

/// Whether enough effective particles score above `background` for reweighting alone to do.
pub(crate) fn has_support(particles: &Particles, scores: &[f32], background: f32) -> bool {
    let mut sum = 0.0;
    let mut sum_of_squares = 0.0;
    for (weight, score) in particles.weights().iter().zip(scores) {
        let explained = f64::from(weight * (score - background).max(0.0));
        sum += explained;
        sum_of_squares += explained * explained;
    }
    let needed = MIN_SUPPORT.min(particles.len() as f32 / 4.0);
    sum_of_squares > 0.0 && sum * sum / sum_of_squares >= f64::from(needed)
}

/// A histogram estimate of the probability of each cell, with the map's sectors as bins.
pub(crate) fn sector_density<'a>(grid: &'a Grid, particles: &Particles) -> impl Fn(Point) -> f32 + use<'a> {
    let masses = particles.mass_by_sector(grid);
    move |point| {
        grid.sector_at(point.cell()).map_or(0.0, |id| masses[id] / grid.sectors().cells(id).len() as f32)
    }
}

fn blend(old: &Particles, new: &Particles, new_share: f64, count: usize, stream: &mut Stream) -> Particles {
    let old_share = (1.0 - new_share).clamp(MIN_SHARE, 1.0 - MIN_SHARE);
    let old_count = if new_share < 1.0 { (count as f64 * old_share) as usize } else { 0 };
    let mut blend = Particles::default();
    blend.append_scaled(&old.resampled(old_count, stream), (1.0 - new_share) as f32);
    blend.append_scaled(&new.resampled(count - old_count, stream), (new_share as f32).max(1e-30));
    blend.normalise();
    blend
}
