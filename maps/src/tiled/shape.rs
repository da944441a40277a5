//! The outline of a Tiled object, and its rasterisation: a scanline fill for polygons, and line drawing for polylines.

use posse_common::geometry::{Cell, CellBox, Point, unit_vector};

use super::document::{Object, Vertex};

/// The number of sides of the polygon that approximates an ellipse.
const ELLIPSE_SIDES: u32 = 64;

/// An object's outline, in output cells.
pub(super) struct Shape {
    pub(super) points: Vec<Point>,
    /// Whether the shape encloses an area, unlike a line or a point.
    pub(super) is_closed: bool,
    /// Whether the file lists the vertices, as it does for a polygon or a polyline.
    pub(super) has_listed_vertices: bool,
}

impl Shape {
    /// Computes an object's outline. `alignment` is set for a tile object. `to_cells` converts from the pixels of the
    /// object's layer to output cells.
    pub(super) fn of(object: &Object, alignment: Option<&str>, to_cells: impl Fn(f64, f64) -> Point) -> Self {
        let width = object.width.unwrap_or_default().0;
        let height = object.height.unwrap_or_default().0;
        let (left, top) = alignment.map_or((0.0, 0.0), anchor);
        let in_box = |(across, down): (f64, f64)| ((across - left) * width, (down - top) * height);
        let listed_vertices = object.polygon.as_ref().or(object.polyline.as_ref());
        let local: Vec<(f64, f64)> = match listed_vertices {
            Some(vertices) => vertices.iter().map(|&Vertex { x, y }| (x.0, y.0)).collect(),
            None if width == 0.0 && height == 0.0 => vec![(0.0, 0.0)],
            None if object.ellipse.0 => {
                let rim =
                    (0..ELLIPSE_SIDES).map(|side| unit_vector(360.0 * side as f32 / ELLIPSE_SIDES as f32));
                rim.map(|(x, y)| in_box((0.5 + f64::from(x) / 2.0, 0.5 + f64::from(y) / 2.0))).collect()
            }
            None => [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(in_box).into(),
        };
        let (sin, cos) = libm::sincos(object.rotation.unwrap_or_default().0.to_radians());
        let placed = local
            .iter()
            .map(|(x, y)| to_cells(object.x.0 + x * cos - y * sin, object.y.0 + x * sin + y * cos));
        Self {
            points: placed.collect(),
            is_closed: local.len() > 2 && object.polyline.is_none(),
            has_listed_vertices: listed_vertices.is_some(),
        }
    }

    /// The mean of the vertices.
    pub(super) fn centre(&self) -> Point {
        let mean =
            |of: fn(&Point) -> f32| self.points.iter().map(of).sum::<f32>() / self.points.len().max(1) as f32;
        Point::new(mean(|point| point.x), mean(|point| point.y))
    }

    /// The approximate length of the outline, in cells.
    pub(super) fn perimeter(&self) -> u64 {
        let sides = self.points.iter().zip(self.points.iter().cycle().skip(1));
        sides.map(|(from, to)| from.distance(*to) as u64 + 1).sum()
    }

    /// The cells of `map` that the shape covers, as horizontal runs. A closed shape covers the cells whose centres it
    /// encloses, and a line covers the cells that it crosses.
    pub(super) fn runs(&self, map: CellBox) -> Vec<CellBox> {
        let runs = if self.is_closed { self.enclosed(map) } else { self.crossed(map) };
        runs.into_iter().map(|run| run.intersection(map)).filter(|run| run.area() > 0).collect()
    }

    /// Fills the polygon by scanlines through the cell centres, with the even-odd rule.
    fn enclosed(&self, map: CellBox) -> Vec<CellBox> {
        // The first column or row whose centre is at or past a coordinate.
        let first = |coordinate: f32| (coordinate - 0.5).ceil().clamp(-1.0, 1e6) as i32;
        let mut crossings: Vec<(i32, i32)> = Vec::new();
        for (from, to) in self.points.iter().zip(self.points.iter().cycle().skip(1)) {
            let rows = first(from.y.min(to.y)).max(0)..first(from.y.max(to.y)).min(map.max.y + 1);
            for row in rows {
                let x = from.x + (row as f32 + 0.5 - from.y) / (to.y - from.y) * (to.x - from.x);
                crossings.push((row, first(x)));
            }
        }
        crossings.sort_unstable();
        crossings
            .as_chunks()
            .0
            .iter()
            .map(|&[(row, start), (_, end)]| CellBox {
                min: Cell::new(start, row),
                max: Cell::new(end - 1, row),
            })
            .collect()
    }

    fn crossed(&self, map: CellBox) -> Vec<CellBox> {
        // A line along the map's right or bottom edge belongs to the last column or row.
        let along = |coordinate: f32, last: i32| {
            if coordinate == (last + 1) as f32 { last } else { coordinate.floor() as i32 }
        };
        let cell = |point: &Point| Cell::new(along(point.x, map.max.x), along(point.y, map.max.y));
        let lines = self.points.windows(2).flat_map(|ends| cell(&ends[0]).line_to(cell(&ends[1])));
        let start = self.points.first().map(cell);
        let inside = start.into_iter().chain(lines).filter(|&cell| map.contains(cell));
        inside.map(|cell| CellBox { min: cell, max: cell }).collect()
    }
}

/// The point that a tile object's position refers to, as fractions of its width and height from the top left.
fn anchor(alignment: &str) -> (f64, f64) {
    if matches!(alignment, "" | "unspecified") {
        return (0.0, 1.0);
    }
    let along = |start, end| {
        if alignment.contains(start) {
            0.0
        } else if alignment.contains(end) {
            1.0
        } else {
            0.5
        }
    };
    (along("left", "right"), along("top", "bottom"))
}
