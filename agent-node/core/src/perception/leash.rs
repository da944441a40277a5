//! The ground that a leashed guard keeps to.

use posse_common::geometry::Point;
use posse_common::settings::Leash;
use smallvec::SmallVec;

/// A leash, with the places that it is tied to if it names none.
#[derive(Debug)]
pub(crate) struct LeashArea {
    leash: Leash,
    /// The legs of the guard's routes. A post is a leg of no length.
    legs: SmallVec<[(Point, Point); 16]>,
}

impl LeashArea {
    /// `routes` has the places of each of the guard's layers. With none, the leash is tied to `home`.
    pub(crate) fn new<'a>(leash: Leash, routes: impl Iterator<Item = &'a [Point]>, home: Point) -> Self {
        let mut legs = SmallVec::new();
        for route in routes {
            legs.extend(route.iter().copied().zip(route.iter().copied().cycle().skip(1)));
        }
        if legs.is_empty() {
            legs.push((home, home));
        }
        Self { leash, legs }
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        self.excess(point) == 0.0
    }

    /// How far `point` is outside the area, in cells.
    pub(crate) fn excess(&self, point: Point) -> f32 {
        let distance = match self.leash.at {
            Some(corner) => distance_to_box(point, corner, self.leash.to.unwrap_or(corner)),
            None => self.legs.iter().map(|&leg| distance_to_leg(point, leg)).fold(f32::INFINITY, f32::min),
        };
        (distance - self.leash.radius).max(0.0)
    }
}

fn distance_to_box(point: Point, corner: Point, opposite: Point) -> f32 {
    let between = |value: f32, one: f32, other: f32| value.max(one.min(other)).min(one.max(other));
    point.distance(Point::new(between(point.x, corner.x, opposite.x), between(point.y, corner.y, opposite.y)))
}

fn distance_to_leg(point: Point, (start, end): (Point, Point)) -> f32 {
    let projection = (point.x - start.x) * (end.x - start.x) + (point.y - start.y) * (end.y - start.y);
    let along = projection / start.distance(end).max(f32::EPSILON);
    point.distance(start.towards(end, along.max(0.0)))
}
