//! How many particles a belief should have.

use posse_common::evidence::TileId;
use posse_common::particles::Particles;
use posse_common::settings::BeliefSettings;

/// The side of a bin, in cells.
const BIN: u16 = 2;
/// The normal quantile at which the bound holds 99 times in 100.
const QUANTILE: f32 = 2.326;
/// The count is left alone while it is within this share of the ideal, since resampling adds noise.
const SLACK: f32 = 0.2;

pub(super) fn wanted(particles: &Particles, settings: &BeliefSettings, allowance: usize) -> usize {
    let Some(least) = settings.min_particles.map(|least| least.min(allowance)) else { return allowance };
    let (ideal, present) =
        (kld_bound(occupied_bins(particles), settings.kld_error).clamp(least, allowance), particles.len());
    let near_enough =
        (least..=allowance).contains(&present) && present.abs_diff(ideal) as f32 <= SLACK * ideal as f32;
    if near_enough { present } else { ideal }
}

/// Particles with next to no weight would not survive resampling, and do not count.
fn occupied_bins(particles: &Particles) -> usize {
    let negligible = 0.1 / particles.len() as f32;
    let mut bins: Vec<TileId> = particles
        .iter()
        .filter(|&(_, weight)| weight > negligible)
        .map(|(point, _)| TileId::of(point.cell(), BIN))
        .collect();
    bins.sort_unstable();
    bins.dedup();
    bins.len()
}

/// Fox's KLD sampling: the samples needed to be within `error` nats of a distribution over `bins` bins.
fn kld_bound(bins: usize, error: f32) -> usize {
    let freedom = bins.saturating_sub(1).max(1) as f32;
    let share = 2.0 / (9.0 * freedom);
    (freedom / (2.0 * error) * (1.0 - share + share.sqrt() * QUANTILE).powi(3)).ceil() as usize
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bound_is_the_chi_square_quantile_over_twice_the_error() {
        // The 99th percentile of chi-square with 100 degrees of freedom is 135.8.
        assert!(super::kld_bound(101, 0.05).abs_diff(1358) <= 2);
    }
}
