//! Nearest-neighbour queries over points, by an R*-tree.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::limits::MAX_NOTICED;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// A set of points, each with the index of the guard or object at that point.
#[derive(Debug)]
pub struct SpatialIndex(RTree<GeomWithData<[f32; 2], usize>>);

impl SpatialIndex {
    /// Indexes `entries`.
    pub fn new(entries: impl Iterator<Item = (usize, Point)>) -> Self {
        Self(RTree::bulk_load(entries.map(|(index, at)| GeomWithData::new(at.into(), index)).collect()))
    }

    /// The entries within `range` cells of `centre`, nearest first.
    pub(crate) fn within(&self, centre: Point, range: f32) -> impl Iterator<Item = (usize, Point)> {
        self.0
            .nearest_neighbor_iter(&centre.into())
            .map(|entry| (entry.data, Point::from(*entry.geom())))
            .take_while(move |&(_, at)| centre.distance(at) <= range)
    }

    /// Up to [`MAX_NOTICED`] entries within `range` cells of `eye` and in its line of sight, nearest first.
    pub fn noticed_from(&self, grid: &Grid, eye: Point, range: f32) -> impl Iterator<Item = (usize, Point)> {
        self.within(eye, range)
            .filter(move |(_, at)| grid.visibility(eye.cell(), at.cell()) > 0.0)
            .take(MAX_NOTICED)
    }

    /// Removes the entry `index`, which is at `at`.
    pub fn remove(&mut self, index: usize, at: Point) {
        self.0.remove(&GeomWithData::new(at.into(), index));
    }
}
