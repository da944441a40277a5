//! The escape routes from a place, found with Dijkstra's algorithm over the map's sectors.
//!
//! A *gate* is a sector in which a shortest path from the place crosses a ring around it. The more of the map lies
//! beyond a gate, the more it is worth covering.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::{Grid, SectorId};
use posse_common::team::{Comrade, Intent};

use crate::constants::{BEYOND_RING, GATE_COVER, GATE_DISTANCE_OFFSET};
use crate::perception::Situation;

/// Another gate must score this many times higher than the one that the guard is already covering.
const HYSTERESIS: f32 = 1.5;

pub(crate) struct EscapeRoutes<'a> {
    grid: &'a Grid,
    centre: Point,
    /// The radius of the ring, in cells of walking distance.
    ring: f32,
    /// The walking distance at which the search stops, in cells.
    horizon: f32,
    /// For each sector within the horizon: its walking distance, and the gate on the path to it. A sector inside the
    /// ring has no gate.
    reached: BTreeMap<SectorId, (f32, Option<SectorId>)>,
}

impl<'a> EscapeRoutes<'a> {
    pub(crate) fn of(grid: &'a Grid, centre: Point, ring: f32) -> Self {
        let horizon = ring + grid.scale().cells(BEYOND_RING);
        let sectors = grid.sectors();
        let mut reached = BTreeMap::new();
        let nearby = sectors.nearest_first(grid.sector_at(centre.cell()).as_slice());
        for (sector, distance) in nearby.take_while(|&(_, distance)| distance <= horizon) {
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
            reached.insert(sector, (distance, gate.or((distance >= ring).then_some(sector))));
        }
        Self { grid, centre, ring, horizon, reached }
    }

    /// Roughly how far it is to walk from `point` to the centre.
    pub(crate) fn distance(&self, point: Point) -> f32 {
        let straight = point.distance(self.centre);
        if straight <= self.horizon && self.grid.is_clear(point, self.centre) {
            return straight;
        }
        let known = self.grid.sector_at(point.cell()).and_then(|sector| self.reached.get(&sector));
        known.map_or(self.horizon + straight, |&(walk, _)| walk.max(straight))
    }

    /// The centre of the gate that the guard should cover. `current_post` is its last choice.
    ///
    /// A gate scores `open * sqrt(cells beyond it) / (distance + offset)`, where `open` falls from 1 towards 0
    /// as peers cover it.
    pub(crate) fn choose(&self, situation: &Situation<'_>, current_post: Option<Point>) -> Option<Point> {
        let sectors = self.grid.sectors();
        let here = situation.pose.position;
        let mut beyond = BTreeMap::new();
        for (&sector, gate) in self.reached.iter().filter_map(|(sector, way)| Some((sector, way.1?))) {
            *beyond.entry(gate).or_insert(0) += sectors.cells(sector).len();
        }
        // A chaser blocks the route that it approaches by. Of two guards that want one post, the nearer keeps it.
        let chasers = situation
            .claims(Intent::Chase)
            .map(|(chaser, _)| self.centre.towards(chaser.position, self.ring));
        let is_nearer = |(other, post): &(&Comrade<'_>, Point)| {
            (other.position.distance(*post), other.id) < (here.distance(*post), situation.me)
        };
        let covered: Vec<Point> =
            chasers.chain(situation.claims(Intent::Cover).filter(is_nearer).map(|(_, post)| post)).collect();
        let score = |(gate, cells): (SectorId, usize)| {
            let post = sectors[gate].centre.centre();
            let open: f32 = covered
                .iter()
                .map(|other| (other.distance(post) / situation.cells(GATE_COVER)).clamp(0.05, 1.0).powi(2))
                .product();
            let bonus = if current_post == Some(post) { HYSTERESIS } else { 1.0 };
            (
                post,
                bonus * open * (cells as f32).sqrt()
                    / (here.distance(post) + situation.cells(GATE_DISTANCE_OFFSET)),
            )
        };
        beyond.into_iter().map(score).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(post, _)| post)
    }
}
