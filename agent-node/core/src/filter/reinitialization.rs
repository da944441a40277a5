//! Re-initialisation: where a target may be once the filter has lost track of it.

use posse_common::geometry::Cell;
use posse_common::grid::{Grid, SectorId, Sectors};
use posse_common::particles::Particles;
use posse_common::random::Stream;

/// The share of the new particles that goes anywhere in the play area, in case the last detection was false.
const UNIFORM_SHARE: f32 = 0.2;

/// Draws `count` particles from a mixture in which `share` of the belief is moved to wherever the target could
/// have got to by walking `distance` cells from any particle.
pub(super) fn reinitialize(
    grid: &Grid,
    particles: &Particles,
    distance: f32,
    share: f32,
    count: usize,
    stream: &mut Stream,
) -> Particles {
    let nearby = Particles::uniform_over(&reachable_cells(grid, particles, distance), count, stream);
    let anywhere = Particles::uniform_over(grid.play_cells(), count, stream);
    let mut mixture = Particles::default();
    mixture.append_scaled(particles, 1.0 - share);
    mixture.append_scaled(&nearby, share * (1.0 - UNIFORM_SHARE));
    mixture.append_scaled(&anywhere, share * UNIFORM_SHARE);
    mixture.resampled(count, stream)
}

fn reachable_cells(grid: &Grid, particles: &Particles, distance: f32) -> Vec<Cell> {
    let sectors = grid.sectors();
    let mut occupied: Vec<SectorId> =
        particles.iter().filter_map(|(point, _)| grid.sector_at(point.cell())).collect();
    occupied.sort_unstable();
    occupied.dedup();
    // One block further, since distances run between the centres of sectors.
    let reach = distance + Sectors::side_at(grid.scale()) as f32;
    let reached = sectors.nearest_first(&occupied).take_while(|&(_, distance)| distance <= reach);
    let cells: Vec<Cell> = reached.flat_map(|(id, _)| sectors.cells(id)).copied().collect();
    if cells.is_empty() { grid.play_cells().to_vec() } else { cells }
}
