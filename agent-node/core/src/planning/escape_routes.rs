//! The ways out of a place: where the shortest paths from it cross a ring, and how much of the map lies beyond.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::{Grid, SectorId};
use posse_common::team::{Comrade, Intent};

use crate::perception::Situation;

/// The walking distance of the ring, in cells.
const RING: f32 = 9.0;
/// Ground further off than this adds nothing to the worth of a way out, and a guard there is too far to help.
const HORIZON: f32 = 60.0;
/// A comrade this many cells from a way out does nothing to cover it.
const COVERED_WITHIN: f32 = 12.0;
/// Added to every distance, so that a broad way out is worth a walk.
const DISTANCE_OFFSET: f32 = 10.0;
/// A rival must be this many times better than the way that he is already covering.
const HYSTERESIS: f32 = 1.5;

pub(crate) struct EscapeRoutes<'a> {
    grid: &'a Grid,
    centre: Point,
    /// For each sector within the horizon, its distance and the sector in which the path to it crosses the ring.
    reached: BTreeMap<SectorId, (f32, Option<SectorId>)>,
}

impl<'a> EscapeRoutes<'a> {
    pub(crate) fn of(grid: &'a Grid, centre: Point) -> Self {
        let (sectors, mut reached) = (grid.sectors(), BTreeMap::new());
        let nearby = sectors.nearest_first(grid.sector_at(centre.cell()).as_slice());
        for (sector, distance) in nearby.take_while(|&(_, distance)| distance <= HORIZON) {
            let way_in = |from: &SectorId| {
                let &(before, gate): &(f32, Option<SectorId>) = reached.get(from)?;
                Some((
                    before + sectors[*from].centre.centre().distance(sectors[sector].centre.centre()),
                    gate,
                ))
            };
            let gate = sectors[sector]
                .neighbours
                .iter()
                .filter_map(way_in)
                .min_by_key(|way| way.0.to_bits())
                .and_then(|way| way.1);
            reached.insert(sector, (distance, gate.or((distance >= RING).then_some(sector))));
        }
        Self { grid, centre, reached }
    }

    /// Roughly how far it is to walk from `point` to the centre.
    pub(crate) fn distance(&self, point: Point) -> f32 {
        let straight = point.distance(self.centre);
        if straight <= HORIZON && self.grid.is_clear(point, self.centre) {
            return straight;
        }
        let known = self.grid.sector_at(point.cell()).and_then(|sector| self.reached.get(&sector));
        known.map_or(HORIZON + straight, |&(walk, _)| walk.max(straight))
    }

    /// The way out that he should block: a broad one, near him, that no comrade has. `present` is his last choice.
    pub(crate) fn choose(&self, situation: &Situation<'_>, present: Option<Point>) -> Option<Point> {
        let (sectors, here, mut beyond) = (self.grid.sectors(), situation.pose.position, BTreeMap::new());
        for (&sector, gate) in self.reached.iter().filter_map(|(sector, way)| Some((sector, way.1?))) {
            *beyond.entry(gate).or_insert(0) += sectors.cells(sector).len();
        }
        // A chaser blocks the way that he comes by. Of two who want one post, the nearer keeps it.
        let chasers =
            situation.claims(Intent::Chase).map(|(chaser, _)| self.centre.towards(chaser.position, RING));
        let is_nearer = |(other, post): &(&Comrade<'_>, Point)| {
            (other.position.distance(*post), other.id) < (here.distance(*post), situation.me)
        };
        let covered: Vec<Point> =
            chasers.chain(situation.claims(Intent::Cover).filter(is_nearer).map(|(_, post)| post)).collect();
        let worth = |(gate, cells): (SectorId, usize)| {
            let post = sectors[gate].centre.centre();
            let open: f32 = covered
                .iter()
                .map(|other| (other.distance(post) / COVERED_WITHIN).clamp(0.05, 1.0).powi(2))
                .product();
            let bonus = if present == Some(post) { HYSTERESIS } else { 1.0 };
            (post, bonus * open * (cells as f32).sqrt() / (here.distance(post) + DISTANCE_OFFSET))
        };
        beyond.into_iter().map(worth).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(post, _)| post)
    }
}
