//! The objects that lie about, and what a guard notices near him.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::ObjectId;
use posse_common::limits::MAX_NOTICED;
use posse_common::observation::Object;

use crate::body::Guard;
use crate::nearby::Nearby;

#[derive(Debug)]
pub(crate) struct Floor {
    objects: BTreeMap<ObjectId, Object>,
    places: Nearby,
}

impl Floor {
    pub(crate) fn strewn_with(objects: &[(String, Point)]) -> Self {
        let place = |((kind, position), id): (&(String, Point), u32)| {
            (ObjectId(id), Object { id: ObjectId(id), kind: kind.clone(), position: *position })
        };
        Self {
            objects: objects.iter().zip(0..).map(place).collect(),
            places: Nearby::new(objects.iter().map(|&(_, at)| at).enumerate()),
        }
    }

    pub(crate) fn objects(&self) -> impl ExactSizeIterator<Item = &Object> {
        self.objects.values()
    }

    /// Removes the object, if it is still there and `taker` can touch it.
    pub(crate) fn take(&mut self, id: ObjectId, taker: &Guard, grid: &Grid) -> Option<Object> {
        let object = self.objects.get(&id).filter(|object| taker.can_touch(grid, object.position))?;
        self.places.remove(id.0 as usize, object.position);
        self.objects.remove(&id)
    }

    pub(crate) fn noticed_by(&self, observer: &Guard, grid: &Grid) -> Vec<Object> {
        noticed(observer, grid, &self.places)
            .map(|(id, _)| self.objects[&ObjectId(id as u32)].clone())
            .collect()
    }
}

/// Those of `things` that `observer` notices, nearest first.
pub(crate) fn noticed(
    observer: &Guard,
    grid: &Grid,
    things: &Nearby,
) -> impl Iterator<Item = (usize, Point)> {
    let (eye, range) = (observer.pose.position, observer.setup.kit.body.notice);
    things
        .within(eye, range)
        .filter(move |(_, at)| grid.visibility(eye.cell(), at.cell()) > 0.0)
        .take(MAX_NOTICED)
}
