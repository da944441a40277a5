//! The objects that lie about, and what a guard notices near him.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::ObjectId;
use posse_common::limits::MAX_NOTICED;
use posse_common::observation::Object;

use crate::body::Guard;

#[derive(Debug, Default)]
pub(crate) struct Floor {
    objects: BTreeMap<ObjectId, Object>,
}

impl Floor {
    pub(crate) fn strewn_with(objects: &[(String, Point)]) -> Self {
        let place = |((kind, position), id): (&(String, Point), u32)| {
            (ObjectId(id), Object { id: ObjectId(id), kind: kind.clone(), position: *position })
        };
        Self { objects: objects.iter().zip(0..).map(place).collect() }
    }

    pub(crate) fn objects(&self) -> impl ExactSizeIterator<Item = &Object> {
        self.objects.values()
    }

    /// Removes the object, if it is still there and `taker` can touch it.
    pub(crate) fn take(&mut self, id: ObjectId, taker: &Guard, grid: &Grid) -> Option<Object> {
        self.objects.get(&id).filter(|object| taker.can_touch(grid, object.position))?;
        self.objects.remove(&id)
    }
}

/// Those of `things` that `observer` notices, nearest first.
pub(crate) fn noticed<T>(
    observer: &Guard,
    grid: &Grid,
    things: impl Iterator<Item = (T, Point)>,
) -> Vec<(T, Point)> {
    let (eye, range) = (observer.pose.position, observer.setup.kit.body.notice);
    let mut near: Vec<_> = things
        .filter(|(_, at)| eye.distance(*at) <= range && grid.visibility(eye.cell(), at.cell()) > 0.0)
        .collect();
    near.sort_by_key(|(_, at)| eye.distance_squared(*at).to_bits());
    near.truncate(MAX_NOTICED);
    near
}
