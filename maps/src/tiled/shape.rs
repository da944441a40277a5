//! Where an object lies, in cells.

use posse_common::geometry::{Cell, CellBox, Point, unit_vector};

use super::document::{Object, Vertex};

/// An ellipse is taken for a polygon of this many sides.
const ELLIPSE_SIDES: u32 = 64;

pub(super) struct Shape {
    pub(super) points: Vec<Point>,
    /// It encloses an area, and is not a line or a point.
    pub(super) is_closed: bool,
    /// Its points were drawn one by one.
    pub(super) is_drawn: bool,
}

impl Shape {
    /// `alignment` is set for a tile object. `to_cells` takes the pixels of the object's layer.
    pub(super) fn of(object: &Object, alignment: Option<&str>, to_cells: impl Fn(f64, f64) -> Point) -> Self {
        let (width, height) = (object.width.unwrap_or_default().0, object.height.unwrap_or_default().0);
        let (left, top) = alignment.map_or((0.0, 0.0), anchor);
        let in_box = |(across, down): (f64, f64)| ((across - left) * width, (down - top) * height);
        let drawn = object.polygon.as_ref().or(object.polyline.as_ref());
        let local: Vec<(f64, f64)> = match drawn {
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
            is_drawn: drawn.is_some(),
        }
    }

    pub(super) fn centre(&self) -> Point {
        let mean =
            |of: fn(&Point) -> f32| self.points.iter().map(of).sum::<f32>() / self.points.len().max(1) as f32;
        Point::new(mean(|point| point.x), mean(|point| point.y))
    }

    /// About how many cells its outline passes.
    pub(super) fn perimeter(&self) -> u64 {
        let sides = self.points.iter().zip(self.points.iter().cycle().skip(1));
        sides.map(|(from, to)| from.distance(*to) as u64 + 1).sum()
    }

    /// The cells within `map` whose middles it encloses, as runs along rows. A line takes the cells that it crosses.
    pub(super) fn runs(&self, map: CellBox) -> Vec<CellBox> {
        let runs = if self.is_closed { self.enclosed(map) } else { self.crossed(map) };
        runs.into_iter().map(|run| run.intersection(map)).filter(|run| run.area() > 0).collect()
    }

    fn enclosed(&self, map: CellBox) -> Vec<CellBox> {
        // The first cell whose middle is at or past a coordinate.
        let first = |coordinate: f32| (coordinate - 0.5).ceil().clamp(-1.0, 1e6) as i32;
        let mut crossings: Vec<(i32, i32)> = Vec::new();
        for (from, to) in self.points.iter().zip(self.points.iter().cycle().skip(1)) {
            let rows = first(from.y.min(to.y)).max(0)..first(from.y.max(to.y)).min(map.max.y + 1);
            crossings.extend(rows.map(|row| {
                (row, first(from.x + (row as f32 + 0.5 - from.y) / (to.y - from.y) * (to.x - from.x)))
            }));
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
        // A line along the right or the bottom edge belongs to the last cells.
        let along = |coordinate: f32, last: i32| {
            if coordinate == (last + 1) as f32 { last } else { coordinate.floor() as i32 }
        };
        let cell = |point: &Point| Cell::new(along(point.x, map.max.x), along(point.y, map.max.y));
        let lines = self.points.windows(2).flat_map(|ends| cell(&ends[0]).line_to(cell(&ends[1])));
        self.points
            .first()
            .map(cell)
            .into_iter()
            .chain(lines)
            .filter(|&cell| map.contains(cell))
            .map(|cell| CellBox { min: cell, max: cell })
            .collect()
    }
}

/// Where a tile object's position is in its box, as shares of its width and height.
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
