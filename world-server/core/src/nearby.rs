//! Finding what is near a place without looking at everything.

use posse_common::geometry::Point;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Places, each with the index of whatever is there.
#[derive(Debug)]
pub(crate) struct Nearby(RTree<GeomWithData<[f32; 2], usize>>);

impl Nearby {
    pub(crate) fn new(places: impl Iterator<Item = (usize, Point)>) -> Self {
        Self(RTree::bulk_load(places.map(|(index, at)| GeomWithData::new(at.into(), index)).collect()))
    }

    /// Those within `range` of `centre`, nearest first.
    pub(crate) fn within(&self, centre: Point, range: f32) -> impl Iterator<Item = (usize, Point)> {
        let all = self
            .0
            .nearest_neighbor_iter(&centre.into())
            .map(|entry| (entry.data, Point::from(*entry.geom())));
        all.take_while(move |&(_, at)| centre.distance(at) <= range)
    }

    pub(crate) fn remove(&mut self, index: usize, at: Point) {
        self.0.remove(&GeomWithData::new(at.into(), index));
    }
}
