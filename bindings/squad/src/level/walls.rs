//! Rasterises wall polygons.
//!
//! A cell is wall if its centre is inside a polygon. That would lose a thin wall, so wherever an edge passes between the
//! centres of two neighbouring floor cells, the nearer cell becomes wall too. Marking every cell that an edge touches would
//! be simpler, but closes doorways.

use posse_common::geometry::{Cell, Point};

use super::raster::Raster;
use crate::error::Error;
use crate::pose::{Vec2, check_point};

pub(super) fn draw(raster: &mut Raster, walls: &[impl AsRef<[Vec2]>]) -> Result<(), Error> {
    let mut polygons = Vec::new();
    for (index, wall) in walls.iter().map(AsRef::as_ref).enumerate() {
        let key = format!("walls[{index}]");
        if wall.len() < 2 {
            return Err(Error::invalid(format!("{key}: a wall needs at least 2 points, not {}", wall.len())));
        }
        let in_cells = |&point: &Vec2| Ok(raster.frame.point_in_cells(check_point(&key, point)?));
        let polygon: Vec<Point> = wall.iter().map(in_cells).collect::<Result<_, Error>>()?;
        let cells = raster.cells_around(&polygon, 1.0);
        let half_perimeter = (cells.max.x - cells.min.x).max(0) + (cells.max.y - cells.min.y).max(0);
        raster.spend(cells.area() + polygon.len() * half_perimeter as usize)?;
        polygons.push(polygon);
    }
    for polygon in &polygons {
        fill(raster, polygon);
    }
    for (from, to) in polygons.iter().flat_map(|polygon| edges(polygon)) {
        raster.faces.push([from, to]);
        separate(raster, (from, to), Cell::new);
        separate(raster, (transposed(from), transposed(to)), |x, y| Cell::new(y, x));
    }
    Ok(())
}

fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

fn transposed(point: Point) -> Point {
    Point::new(point.y, point.x)
}

/// The x at which an edge crosses the centres of `row`. Of its two ends only the lower y counts, so that edges which
/// meet there cross once.
fn crossing((from, to): (Point, Point), row: i32) -> Option<f32> {
    let y = row as f32 + 0.5;
    ((from.y <= y) != (to.y <= y)).then(|| from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x))
}

/// Scanline filling, by the even-odd rule.
fn fill(raster: &mut Raster, polygon: &[Point]) {
    let cells = raster.cells_around(polygon, 0.0);
    for row in (cells.min.y..=cells.max.y).filter(|_| polygon.len() > 2) {
        let mut crossings: Vec<f32> = edges(polygon).filter_map(|edge| crossing(edge, row)).collect();
        crossings.sort_by(f32::total_cmp);
        for &[start, end] in crossings.as_chunks().0 {
            let first = ((start - 0.5).ceil() as i32).max(cells.min.x);
            let last = ((end - 0.5).ceil() as i32).saturating_sub(1).min(cells.max.x);
            for column in first..=last {
                raster.set_wall(Cell::new(column, row));
            }
        }
    }
}

/// Puts a wall between the floor cells on the two sides of an edge, in each row. `cell` may swap rows and columns.
fn separate(raster: &mut Raster, edge: (Point, Point), cell: impl Fn(i32, i32) -> Cell) {
    let last_row = raster.bounds.max.x.max(raster.bounds.max.y);
    let first = edge.0.y.min(edge.1.y).max(0.0) as i32;
    let last = (edge.0.y.max(edge.1.y) as i32).min(last_row);
    for row in first..=last {
        let Some(x) = crossing(edge, row) else { continue };
        let left = (x - 0.5).floor() as i32;
        if raster.is_floor(cell(left, row)) && raster.is_floor(cell(left + 1, row)) {
            raster.set_wall(cell(x.floor() as i32, row));
        }
    }
}
