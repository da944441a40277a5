//! The true faces of a level's walls, which keep a body on its own side of a thin wall, and clear of it.

use posse_common::geometry::{CellBox, Point};
use posse_common::grid::Grid;
use rstar::primitives::Line;
use rstar::{AABB, RTree};
use serde::{Deserialize, Serialize};

/// A body looks this many cells around its own for floor on its side.
const REACH: i32 = 2;
/// A path that passes a tip at less than this share of the clearance gets a corner there.
const GRAZING: f32 = 0.8;

/// The two ends of a face, in cells.
pub(super) type Face = [Point; 2];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Face>", into = "Vec<Face>")]
pub(super) struct Faces {
    list: Vec<Face>,
    index: RTree<Line<[f32; 2]>>,
}

impl Faces {
    /// The faces of a level of `rows` whose rows have been put in the opposite order.
    pub(super) fn flipped(&self, rows: u32) -> Self {
        let flip = |face: &Face| face.map(|end| Point::new(end.x, rows as f32 - end.y));
        self.list.iter().map(flip).collect::<Vec<Face>>().into()
    }

    /// The nearest point to `point` in a floor cell whose centre is on the same side of every face. From inside a wall,
    /// the way out is through the nearest face.
    pub(super) fn on_own_side(&self, point: Point, grid: &Grid) -> Point {
        let own = point.cell();
        // A door or a vent may be floor where the geometry has a wall.
        if !grid.bounds().contains(own) || grid.fixture_at(own).is_some() {
            return point;
        }
        if grid.is_walkable(own) && self.depth(point, own.centre()) == 0.0 {
            return point;
        }
        let around = CellBox { min: own, max: own }.expanded(REACH).cells();
        let candidates = around.filter(|&cell| grid.is_walkable(cell)).map(|cell| {
            let moved = cell.nearest_point(point);
            ([self.depth(point, cell.centre()), moved.distance(point)].map(f32::to_bits), moved)
        });
        candidates.min_by_key(|&(rank, _)| rank).map_or(point, |(_, moved)| moved)
    }

    /// `point` on the floor, moved until it is `clearance` from the nearest face. The grid may not have the tip of a wall.
    pub(super) fn clear_of_walls(&self, mut point: Point, clearance: f32) -> Point {
        let inside = point.cell().centre();
        // A corner of a room has two faces.
        for _ in 0..2 {
            let Some(face) = self.index.nearest_neighbor(&point.into()) else { break };
            let nearest = Point::from(face.nearest_point(&point.into()));
            let gap = nearest.distance(point);
            if gap >= clearance || gap == 0.0 {
                break;
            }
            // A slanting wall may cut off a corner of a floor cell.
            let scale = if self.depth(point, inside) > 0.0 { -clearance / gap } else { clearance / gap };
            point = Point::new(
                nearest.x + (point.x - nearest.x) * scale,
                nearest.y + (point.y - nearest.y) * scale,
            );
        }
        point
    }

    /// A path from `start` with its corners clear of walls, and a further corner wherever it would graze the tip of one.
    pub(super) fn path_clear_of_walls(&self, start: Point, path: &[Point], clearance: f32) -> Vec<Point> {
        let mut cleared = Vec::new();
        for (index, (&from, &to)) in std::iter::once(&start).chain(path).zip(path).enumerate() {
            let way = Line::new(from.into(), to.into());
            let margin =
                |pick: fn(f32, f32) -> f32, by: f32| [pick(from.x, to.x) + by, pick(from.y, to.y) + by];
            let around = AABB::from_corners(margin(f32::min, -clearance), margin(f32::max, clearance));
            let tips =
                self.index.locate_in_envelope_intersecting(&around).flat_map(|face| [face.from, face.to]);
            let passed = tips.map(|tip| (Point::from(way.nearest_point(&tip)), Point::from(tip)));
            let is_grazed = |&(near, tip): &(Point, Point)| {
                near.distance(tip) < GRAZING * clearance && near != from && near != to
            };
            let mut grazed: Vec<Point> = passed.filter(is_grazed).map(|(near, _)| near).collect();
            grazed.sort_by_key(|near| near.distance(from).to_bits());
            grazed.dedup_by(|later, earlier| later.distance(*earlier) < clearance);
            cleared.extend(grazed.into_iter().map(|near| self.clear_of_walls(near, clearance)));
            cleared.push(if index + 1 == path.len() { to } else { self.clear_of_walls(to, clearance) });
        }
        cleared
    }

    /// How far from `from` the way to `to` crosses its last face, or 0 if it crosses none.
    fn depth(&self, from: Point, to: Point) -> f32 {
        let near = self.index.locate_in_envelope_intersecting(&AABB::from_corners(from.into(), to.into()));
        let crossings = near.filter_map(|face| crossing([from, to], [face.from.into(), face.to.into()]));
        crossings.fold(0.0, f32::max) * from.distance(to)
    }
}

impl From<Vec<Face>> for Faces {
    fn from(list: Vec<Face>) -> Self {
        let lines = list.iter().map(|&[from, to]| Line::new(from.into(), to.into()));
        Self { index: RTree::bulk_load(lines.collect()), list }
    }
}

impl From<Faces> for Vec<Face> {
    fn from(faces: Faces) -> Self {
        faces.list
    }
}

/// The share of `way` after which it crosses `face`, if it does.
fn crossing(way: Face, face: Face) -> Option<f32> {
    let side = |[from, to]: Face, point: Point| {
        let offset =
            |end: Point| (f64::from(end.x) - f64::from(from.x), f64::from(end.y) - f64::from(from.y));
        offset(to).0 * offset(point).1 - offset(to).1 * offset(point).0
    };
    let [before, after] = way.map(|end| side(face, end));
    let is_within_face = side(way, face[0]) * side(way, face[1]) <= 0.0;
    (is_within_face && before * after < 0.0).then(|| (before / (before - after)) as f32)
}
