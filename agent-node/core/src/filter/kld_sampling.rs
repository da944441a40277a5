//! KLD sampling (Fox, 2003): the number of particles that a belief's spread calls for.

use posse_common::evidence::TileId;
use posse_common::particles::Particles;
use posse_common::settings::BeliefSettings;
use posse_common::units::Scale;

use crate::constants::KLD_BIN;

/// The normal quantile at which the bound holds 99 times in 100.
const QUANTILE: f32 = 2.326;
/// The count is left alone while it is within this share of the ideal, since resampling adds noise.
const SLACK: f32 = 0.2;

/// The number of particles that the belief should have, at most `max`.
pub(super) fn particle_count(
    particles: &Particles,
    settings: &BeliefSettings,
    max: usize,
    scale: Scale,
) -> usize {
    let Some(min) = settings.min_particles.map(|min| min.min(max)) else { return max };
    let ideal = kld_bound(occupied_bins(particles, scale), settings.kld_error).clamp(min, max);
    let present = particles.len();
    let is_near_enough =
        (min..=max).contains(&present) && present.abs_diff(ideal) as f32 <= SLACK * ideal as f32;
    if is_near_enough { present } else { ideal }
}

/// Particles with next to no weight would not survive resampling, and do not count.
fn occupied_bins(particles: &Particles, scale: Scale) -> usize {
    let side = scale.cells(KLD_BIN).round().max(1.0) as u16;
    let negligible = 0.1 / particles.len() as f32;
    let mut bins: Vec<TileId> = particles
        .iter()
        .filter(|&(_, weight)| weight > negligible)
        .map(|(point, _)| TileId::of(point.cell(), side))
        .collect();
    bins.sort_unstable();
    bins.dedup();
    bins.len()
}

/// The samples needed to be within `error` nats of a distribution over `bins` bins.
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
