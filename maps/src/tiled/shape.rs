//! The outlines of Tiled's objects, as polygons and polylines.

use std::f64::consts::TAU;

use super::document::{Object, Vertex};

/// A position or a size, as x and y.
pub(super) type Xy = [f64; 2];

/// The number of sides that approximate a full turn of an ellipse or a capsule.
const ROUND_SIDES: u32 = 64;

/// A polygon, a polyline or a point.
#[derive(Clone)]
pub(super) struct Shape {
    pub(super) points: Vec<Xy>,
    /// Whether the shape encloses an area, unlike a line or a point.
    pub(super) is_closed: bool,
}

impl Shape {
    /// The outline of an object that is not a tile, in the pixels of its layer.
    pub(super) fn of(object: &Object) -> Self {
        let size = object.size();
        let points = match object.vertices() {
            Some(vertices) => vertices.iter().map(|&Vertex { x, y }| [x.0, y.0]).collect(),
            None if object.point.0 || size == [0.0, 0.0] => vec![[0.0, 0.0]],
            None if object.ellipse.0 => ellipse(size),
            None if object.capsule.0 => capsule(size),
            None => Self::rectangle(size).points,
        };
        let is_closed = points.len() > 2 && object.polyline.is_none();
        Self { points, is_closed }.placed_at(object)
    }

    pub(super) fn rectangle([width, height]: Xy) -> Self {
        Self { points: vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]], is_closed: true }
    }

    /// The shape with `transform` applied to each point.
    pub(super) fn map(&self, transform: impl Fn(Xy) -> Xy) -> Self {
        Self { points: self.points.iter().copied().map(transform).collect(), is_closed: self.is_closed }
    }

    /// The shape turned by the object's rotation, and moved to the object's position.
    pub(super) fn placed_at(&self, object: &Object) -> Self {
        let (sin, cos) = libm::sincos(object.rotation.unwrap_or_default().0.to_radians());
        self.map(|[x, y]| [object.x.0 + x * cos - y * sin, object.y.0 + x * sin + y * cos])
    }

    /// The mean of the vertices.
    pub(super) fn centre(&self) -> Xy {
        let count = self.points.len().max(1) as f64;
        [0, 1].map(|axis| self.points.iter().map(|point| point[axis]).sum::<f64>() / count)
    }

    /// The least and the greatest coordinate along an axis.
    pub(super) fn extent(&self, axis: usize) -> (f64, f64) {
        let coordinates = self.points.iter().map(|point| point[axis]);
        coordinates.fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)))
    }

    /// The two ends of each side.
    pub(super) fn sides(&self) -> impl Iterator<Item = (Xy, Xy)> {
        let closing = self.points.first().filter(|_| self.is_closed);
        self.points.iter().copied().zip(self.points.iter().skip(1).chain(closing).copied())
    }
}

/// The point of the unit circle that is `step` sides clockwise from the right.
fn on_circle(step: u32) -> Xy {
    let (sin, cos) = libm::sincos(TAU * f64::from(step) / f64::from(ROUND_SIDES));
    [cos, sin]
}

fn ellipse([width, height]: Xy) -> Vec<Xy> {
    let rim = (0..ROUND_SIDES).map(on_circle);
    rim.map(|[x, y]| [(1.0 + x) * width / 2.0, (1.0 + y) * height / 2.0]).collect()
}

/// A rectangle whose corners are rounded with a radius of half its shorter side.
fn capsule([width, height]: Xy) -> Vec<Xy> {
    let radius = width.abs().min(height.abs()) / 2.0;
    let quarter = ROUND_SIDES / 4;
    let mut points = Vec::new();
    for (corner, [right, down]) in (0..).zip([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]) {
        let centre_x = width / 2.0 + right * (width.abs() / 2.0 - radius);
        let centre_y = height / 2.0 + down * (height.abs() / 2.0 - radius);
        let arc = (corner * quarter..=(corner + 1) * quarter).map(on_circle);
        points.extend(arc.map(|[x, y]| [centre_x + radius * x, centre_y + radius * y]));
    }
    points
}
