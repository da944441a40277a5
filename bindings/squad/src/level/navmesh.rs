//! Rasterises a navmesh.
//!
//! A cell is floor if its centre is within the agent's radius of the mesh. That can join the rooms on the two sides of a
//! thin wall. So two neighbouring cells stay joined only if the way between their nearest points of the mesh keeps close to
//! the mesh, and otherwise the cell that is further from it becomes wall.

use posse_common::geometry::{Cell, Point};

use super::faces::Face;
use super::raster::Raster;
use crate::error::Error;
use crate::pose::{Vec2, check_point, side_of};

/// A point this many cells from a triangle is on it, since the triangles of a mesh may not meet exactly.
const SEAM: f32 = 0.02;
/// The middle of a wall is at least one radius from the mesh. The way round a corner comes to half of that.
const WALL_DISTANCE: f32 = 0.75;
/// The fewest and the most points that are tested on the way between two cells.
const SAMPLES: (f32, f32) = (8.0, 64.0);

type Triangle = [Point; 3];

/// The triangles, listed under each cell that they come near.
struct Mesh {
    triangles: Vec<Triangle>,
    by_cell: Vec<Vec<u32>>,
}

pub(super) fn rasterize(
    vertices: &[Vec2],
    indices: &[[u32; 3]],
    agent_radius: f32,
    cell_metres: f64,
) -> Result<Raster, Error> {
    let corners = corners(vertices, indices)?;
    let extreme = |pick: fn(f32, f32) -> f32, margin: f32| {
        [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).fold(corners[0][axis], pick) + margin)
    };
    let mut raster =
        Raster::covering(extreme(f32::min, -agent_radius), extreme(f32::max, agent_radius), cell_metres)?;
    let radius = agent_radius / cell_metres as f32;
    let mesh = Mesh::new(&corners, radius, &mut raster)?;

    let bounds = raster.bounds;
    let anchor =
        |cell: Cell| mesh.nearest(cell.centre(), &raster).filter(|&(_, distance)| distance <= radius + SEAM);
    let anchors: Vec<Option<(Point, f32)>> = bounds.cells().map(anchor).collect();
    for (cell, _) in bounds.cells().zip(&anchors).filter(|(_, anchor)| anchor.is_none()) {
        raster.set_wall(cell);
    }
    for cell in bounds.cells() {
        for neighbour in [cell.shifted(1, 0), cell.shifted(0, 1)] {
            if raster.is_floor(cell)
                && raster.is_floor(neighbour)
                && let (Some(own), Some(other)) =
                    (anchors[bounds.offset_of(cell)], anchors[bounds.offset_of(neighbour)])
                && mesh.has_wall_between(own.0, other.0, radius, &raster)
            {
                raster.set_wall(if own.1 > other.1 { cell } else { neighbour });
            }
        }
    }
    raster.faces =
        mesh.triangles.iter().flat_map(|&triangle| mesh.faces(triangle, radius, &raster)).collect();
    Ok(raster)
}

/// The three corners of each triangle in turn.
fn corners(vertices: &[Vec2], indices: &[[u32; 3]]) -> Result<Vec<Vec2>, Error> {
    if indices.is_empty() {
        return Err(Error::invalid("the navmesh has no triangle"));
    }
    let corner = |(position, &index): (usize, &u32)| match vertices.get(index as usize) {
        Some(&vertex) => check_point("vertices", vertex),
        None => Err(Error::invalid(format!(
            "triangles[{}]: there are {} vertices, so none has the index {index}",
            position / 3,
            vertices.len()
        ))),
    };
    indices.as_flattened().iter().enumerate().map(corner).collect()
}

impl Mesh {
    fn new(corners: &[Vec2], radius: f32, raster: &mut Raster) -> Result<Self, Error> {
        let in_cells = |triangle: &[Vec2; 3]| triangle.map(|corner| raster.frame.point_in_cells(corner));
        let triangles: Vec<Triangle> = corners.as_chunks().0.iter().map(in_cells).collect();
        let reach = radius + 1.0;
        for triangle in &triangles {
            raster.spend(usize::from(samples(radius)) * raster.cells_around(triangle, reach).area())?;
        }
        let mut by_cell = vec![Vec::new(); raster.bounds.area()];
        for (index, triangle) in (0..).zip(&triangles) {
            for cell in raster.cells_around(triangle, reach).cells() {
                if nearest_in(triangle, cell.centre()).distance(cell.centre()) <= reach {
                    by_cell[raster.bounds.offset_of(cell)].push(index);
                }
            }
        }
        Ok(Self { triangles, by_cell })
    }

    /// The nearest point of the mesh and its distance, unless that is well over the agent's radius.
    fn nearest(&self, point: Point, raster: &Raster) -> Option<(Point, f32)> {
        let last = raster.bounds.max;
        let cell = Cell::new(point.cell().x.clamp(0, last.x), point.cell().y.clamp(0, last.y));
        let listed = self.by_cell[raster.bounds.offset_of(cell)].iter();
        let candidates = listed.map(|&index| nearest_in(&self.triangles[index as usize], point));
        candidates.map(|near| (near, near.distance(point))).min_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// A wall's face lies one radius beyond each side of a triangle that has no neighbour.
    fn faces(&self, [a, b, c]: Triangle, radius: f32, raster: &Raster) -> impl Iterator<Item = Face> {
        [(a, b, c), (b, c, a), (c, a, b)].into_iter().filter_map(move |(from, to, opposite)| {
            let turn = side_of([from, to], opposite);
            let outwards = from.bearing(to) - 90.0 * turn.signum();
            let beyond = from.towards(to, from.distance(to) / 2.0).offset(outwards, 2.0 * SEAM);
            let is_border = turn != 0.0 && self.nearest(beyond, raster).is_none_or(|(_, gap)| gap > SEAM);
            is_border.then(|| [from, to].map(|end| end.offset(outwards, radius + SEAM)))
        })
    }

    fn has_wall_between(&self, from: Point, to: Point, radius: f32, raster: &Raster) -> bool {
        let samples = samples(radius);
        (1..samples).any(|step| {
            let point = from.towards(to, from.distance(to) * f32::from(step) / f32::from(samples));
            self.nearest(point, raster).is_none_or(|(_, distance)| distance > WALL_DISTANCE * radius + SEAM)
        })
    }
}

/// A smaller radius leaves a narrower gap in the mesh at a thin wall, and one of the points must fall in its middle.
fn samples(radius: f32) -> u16 {
    (4.0 / radius).clamp(SAMPLES.0, SAMPLES.1) as u16
}

fn nearest_in(&[a, b, c]: &Triangle, point: Point) -> Point {
    let edges = [(a, b), (b, c), (c, a)];
    let sides = edges.map(|(from, to)| side_of([from, to], point));
    if sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0) {
        return point;
    }
    let on_edges = edges.into_iter().map(|edge| nearest_on(edge, point));
    on_edges.min_by_key(|near| near.distance_squared(point).to_bits()).unwrap_or(a)
}

fn nearest_on((from, to): (Point, Point), point: Point) -> Point {
    let along = (point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y);
    let share = (along / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    Point::new(from.x + share * (to.x - from.x), from.y + share * (to.y - from.y))
}
