//! Positions and poses in the game's own frame.

use posse_common::geometry::{Point, turn_between, unit_vector};
use posse_common::units::Metres;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What is further than this from any floor is outside the level.
pub(crate) const MAX_SNAP: Metres = Metres(2.0);
/// No coordinate may be further from 0, in metres.
const MAX_COORDINATE: f32 = 1e7;

/// A point or a direction on the ground, in metres. A 3D game gives its two horizontal axes.
pub type Vec2 = [f32; 2];

/// Where a body is, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// In metres.
    pub position: Vec2,
    /// A direction, of any length but 0.
    pub facing: Vec2,
}

impl Pose {
    /// Creates a pose from arrays, or from an engine's vectors that convert to them.
    pub fn new(position: impl Into<Vec2>, facing: impl Into<Vec2>) -> Self {
        Self { position: position.into(), facing: facing.into() }
    }

    /// This pose, if it is finite and faces some way.
    pub fn check(self) -> Result<Self, Error> {
        check_point("position", self.position)?;
        if check_point("facing", self.facing)? == [0.0, 0.0] {
            return Err(Error::invalid("facing: [0, 0] is no direction"));
        }
        Ok(self)
    }

    /// The angle from the x axis towards the y axis, in degrees.
    pub(crate) fn degrees(self) -> f32 {
        Point::default().bearing(self.facing.into())
    }

    /// The pose `share` of the way to `other`, turning the shorter way round.
    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        if share >= 1.0 || self == other {
            return other;
        }
        let mix = |axis: usize| {
            let start = f64::from(self.position[axis]);
            (start + share * (f64::from(other.position[axis]) - start)) as f32
        };
        let degrees = self.degrees() + share as f32 * turn_between(self.degrees(), other.degrees());
        Self::new([mix(0), mix(1)], unit_vector(degrees))
    }
}

pub(crate) fn check_point(key: &str, point: Vec2) -> Result<Vec2, Error> {
    if point.iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE) {
        return Ok(point);
    }
    Err(Error::invalid(format!("{key}: {point:?} must be finite, and within {MAX_COORDINATE} m of 0")))
}

pub(crate) fn distance(from: Vec2, to: Vec2) -> f32 {
    Point::from(from).distance(to.into())
}

/// Positive or negative by the side of the line on which `point` is, and 0 if it is on the line.
pub(crate) fn side_of([from, to]: [Point; 2], point: Point) -> f32 {
    (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)
}
