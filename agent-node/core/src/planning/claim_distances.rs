//! How far it is to walk from a sector to the nearest one that a teammate has claimed, found only when it is asked for.

use posse_common::grid::{SectorId, SectorSearch, Sectors};

/// With more clusters of claims than this, most of a search from all of them would be spent far from the sectors that are
/// asked about.
const FEW_CLUSTERS: usize = 12;
/// The claims in a square of this many blocks a side are one cluster, since they are felt in much the same sectors.
const CLUSTER_BLOCKS: i32 = 4;

pub(super) enum ClaimDistances<'a> {
    /// One search outwards from all the claims, with the sectors that it may yet visit.
    FromClaims(SectorSearch<'a>, usize),
    /// A short search from each sector that is asked about. It has one cluster's share of the budget.
    ToClaims { sectors: &'a Sectors, claimed: Vec<SectorId>, budget: usize },
}

impl<'a> ClaimDistances<'a> {
    /// The claims together are felt in about `budget` sectors.
    pub(super) fn new(sectors: &'a Sectors, mut claimed: Vec<SectorId>, budget: usize) -> Self {
        let clusters = count_clusters(sectors, &claimed);
        if clusters <= FEW_CLUSTERS || sectors.count() <= budget {
            return Self::FromClaims(sectors.nearest_first(&claimed), budget);
        }
        claimed.sort_unstable();
        Self::ToClaims { sectors, budget: budget.div_ceil(clusters), claimed }
    }

    /// The distance in cells, if a claim is felt in `sector` and is nearer than `limit`.
    pub(super) fn below(&mut self, sector: SectorId, limit: f32) -> Option<f32> {
        match self {
            Self::FromClaims(search, budget) => search.distance_below(sector, limit, budget),
            Self::ToClaims { sectors, claimed, budget } => sectors
                .nearest_first(&[sector])
                .take(*budget)
                .take_while(|&(_, distance)| distance < limit)
                .find(|(near, _)| claimed.binary_search(near).is_ok())
                .map(|(_, distance)| distance),
        }
    }
}

fn count_clusters(sectors: &Sectors, claimed: &[SectorId]) -> usize {
    let square = |&sector: &SectorId| {
        let block = sectors.block(sector);
        let side = CLUSTER_BLOCKS * (block.max.x - block.min.x + 1);
        (block.min.x / side, block.min.y / side)
    };
    let mut squares = Vec::from_iter(claimed.iter().map(square));
    squares.sort_unstable();
    squares.dedup();
    squares.len()
}

#[cfg(test)]
mod tests {
    use posse_common::geometry::Cell;
    use posse_common::grid::{Grid, Terrain};

    use super::*;

    #[test]
    fn among_few_claims_or_many_a_near_one_is_felt_but_not_through_a_wall() {
        let terrain =
            (0..400 * 400).map(|index| if index % 400 == 40 { Terrain::WALL } else { Terrain::FLOOR });
        let grid = Grid::new(400, 400, terrain.collect()).unwrap();
        let sector = |x, y| grid.sector_at(Cell::new(x, y)).unwrap();
        for far_claims in [0, 30] {
            let claimed = (0..far_claims).map(|row| sector(300, 13 * row)).chain([sector(36, 100)]).collect();
            let mut distances = ClaimDistances::new(grid.sectors(), claimed, 1500);
            assert_eq!(matches!(distances, ClaimDistances::ToClaims { .. }), far_claims > 0);
            assert_eq!(distances.below(sector(20, 100), 50.0), Some(16.0));
            assert_eq!(distances.below(sector(20, 100), 16.0), None);
            assert_eq!(distances.below(sector(44, 100), 50.0), None);
        }
        let cluster = (0..20).map(|place| sector(200 + place % 5 * 8, 200 + place / 5 * 8)).collect();
        assert_eq!(
            ClaimDistances::new(grid.sectors(), cluster, 1500).below(sector(120, 200), 150.0),
            Some(80.0)
        );
    }
}
