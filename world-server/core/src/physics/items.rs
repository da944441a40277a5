//! The objects that lie on the floor until a guard picks them up.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::ObjectId;
use posse_common::observation::Object;
use posse_scene::SpatialIndex;

use super::movement::can_touch;

/// The objects still on the floor, indexed by id and by position.
#[derive(Debug)]
pub(crate) struct Items {
    objects: BTreeMap<ObjectId, Object>,
    positions: SpatialIndex,
}

impl Items {
    /// `placements` has the kind and position of each object. An object's id is its index there.
    pub(crate) fn new(placements: &[(String, Point)]) -> Self {
        let mut objects = BTreeMap::new();
        for (index, (kind, position)) in placements.iter().enumerate() {
            let id = ObjectId(index as u32);
            objects.insert(id, Object { id, kind: kind.clone(), position: *position });
        }
        let positions = SpatialIndex::new(placements.iter().map(|&(_, position)| position).enumerate());
        Self { objects, positions }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Object> {
        self.objects.values()
    }

    /// Removes and returns the object, if it is still on the floor and a guard at `from` can touch it.
    pub(crate) fn take(&mut self, grid: &Grid, id: ObjectId, from: Point, reach: f32) -> Option<Object> {
        let position = self.objects.get(&id)?.position;
        if !can_touch(grid, from, position, reach) {
            return None;
        }
        self.positions.remove(id.0 as usize);
        self.objects.remove(&id)
    }

    /// The objects that a guard at `eye` notices within `range` cells, nearest first.
    pub(crate) fn noticed_from(&self, grid: &Grid, eye: Point, range: f32) -> Vec<Object> {
        let noticed = self.positions.noticed_from(grid, eye, range);
        noticed.map(|(index, _)| self.objects[&ObjectId(index as u32)].clone()).collect()
    }
}
