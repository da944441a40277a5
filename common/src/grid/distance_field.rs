//! Distance fields: shortest-path distances around walls from one cell.
//!
//! The hearing and scent sensors use them, and so do guards that look round a place.

use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};

use super::octile_search::{Ground, OctileSearch, Passage};
use super::{Grid, Terrain};
use crate::geometry::{Cell, CellBox};
use crate::simd::{Floats, Ints, LANES, Simd, dispatch, look_up};
use crate::units::Metres;

/// A sound that goes into or out of a closed door, a locker or a vent weakens as if it had come this much further.
const MUFFLING: Metres = Metres(3.0);

/// What a signal travels through, which decides the cells that stop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    /// Walkable cells only.
    Ground,
    /// Walkable cells and any others that are not opaque, such as water and windows.
    Air,
}

impl Medium {
    #[inline]
    fn passage(self, grid: &Grid, cell: Cell) -> Passage {
        let terrain = grid.terrain(cell);
        let is_open = match self {
            Self::Ground => terrain.is_walkable(),
            Self::Air if terrain == Terrain::ENCLOSED && grid.is_enclosed(cell) => return Passage::Enclosed,
            Self::Air => terrain != Terrain::WALL,
        };
        if is_open { Passage::Open } else { Passage::Blocked }
    }

    /// Replaces `passages` by those of the cells of `area`, with its border blocked.
    fn survey(self, grid: &Grid, area: CellBox, passages: &mut Vec<Passage>) {
        passages.clear();
        passages.resize(area.area(), Passage::Blocked);
        let inner = area.expanded(-1).intersection(grid.bounds());
        for y in inner.min.y..=inner.max.y {
            for x in inner.min.x..=inner.max.x {
                passages[area.offset_of(Cell::new(x, y))] = self.passage(grid, Cell::new(x, y));
            }
        }
    }
}

/// Says which distances a field has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spread {
    source: Cell,
    radius: i32,
    medium: Medium,
}

impl Spread {
    /// The distances from `source` through `medium`, up to `ceil(limit)` cells.
    pub(crate) fn new(source: Cell, limit: f32, medium: Medium) -> Self {
        // A source that is far off the map reaches nothing, and its window must not overflow.
        let [x, y] = [source.x, source.y].map(|along| along.clamp(i32::MIN / 2, i32::MAX / 2));
        Self { source: Cell::new(x, y), radius: limit.ceil() as i32, medium }
    }

    /// The cells that a path can reach, and a border of cells that none does.
    #[inline]
    fn window(self) -> CellBox {
        CellBox { min: self.source, max: self.source }.expanded(self.radius + 1)
    }

    #[inline]
    fn side(self) -> i32 {
        2 * self.radius + 3
    }
}

/// Octile distances from one source cell, up to a limit.
#[derive(Debug)]
pub struct DistanceField {
    grid_revision: u64,
    spread: Spread,
    /// For the cells of the spread's window, row by row.
    distances: Vec<f32>,
}

impl DistanceField {
    /// The walking distances from `source`, up to `ceil(limit)` cells.
    pub fn on_foot(grid: &Grid, source: Cell, limit: f32) -> Self {
        Builder::default().build(grid, Spread::new(source, limit, Medium::Ground), Vec::new())
    }

    /// The distance in cells from the source to `cell`, which is infinite beyond the limit.
    #[inline]
    pub fn distance(&self, cell: Cell) -> f32 {
        let window = self.spread.window();
        if window.contains(cell) { self.distances[window.offset_of(cell)] } else { f32::INFINITY }
    }
}

/// Scratch memory for making fields.
#[derive(Debug, Default)]
struct Builder {
    passages: Vec<Passage>,
    search: OctileSearch,
}

impl Builder {
    /// The field reuses the memory of `distances`.
    fn build(&mut self, grid: &Grid, spread: Spread, mut distances: Vec<f32>) -> DistanceField {
        let window = spread.window();
        spread.medium.survey(grid, window, &mut self.passages);
        let muffling = grid.scale().cells(MUFFLING);
        let ground = Ground { passages: &self.passages, width: spread.side() as usize, muffling };
        self.search.run(ground, &[window.offset_of(spread.source)], spread.radius as f32, &mut distances);
        DistanceField { grid_revision: grid.revision(), spread, distances }
    }
}

impl Grid {
    /// The walking distance in cells from the nearest of `sources` to every cell, in row-major order.
    /// It is infinite where there is no way.
    pub fn walking_distances(&self, sources: &[Cell]) -> Vec<f32> {
        let area = self.bounds().expanded(1);
        let on_floor = sources.iter().filter(|&&cell| self.is_walkable(cell));
        let sources: Vec<usize> = on_floor.map(|&cell| area.offset_of(cell)).collect();
        let (mut passages, mut distances) = (Vec::new(), Vec::new());
        Medium::Ground.survey(self, area, &mut passages);
        let ground = Ground { passages: &passages, width: self.width as usize + 2, muffling: 0.0 };
        OctileSearch::default().run(ground, &sources, f32::INFINITY, &mut distances);
        let mut cells = area.cells();
        distances.retain(|_| cells.next().is_some_and(|cell| self.bounds().contains(cell)));
        distances
    }
}

/// Caches the latest distance field, since a guard stays in one cell for several calls.
#[derive(Debug, Default)]
pub(crate) struct DistanceFieldCache(Mutex<(Option<Arc<DistanceField>>, Builder)>);

impl DistanceFieldCache {
    pub(crate) fn field(&self, grid: &Grid, spread: Spread) -> Arc<DistanceField> {
        let (latest, builder) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_stale =
            |field: &DistanceField| (field.grid_revision, field.spread) != (grid.revision(), spread);
        if let Some(field) = latest.as_mut().and_then(Arc::get_mut).filter(|field| is_stale(field)) {
            *field = builder.build(grid, spread, std::mem::take(&mut field.distances));
        }
        latest.take_if(|field| is_stale(field));
        latest.get_or_insert_with(|| Arc::new(builder.build(grid, spread, Vec::new()))).clone()
    }

    /// The distance to one cell. No field is made for a cell that is plainly beyond the limit.
    pub(crate) fn distance(&self, grid: &Grid, spread: Spread, cell: Cell) -> f32 {
        if spread.window().contains(cell) { self.field(grid, spread).distance(cell) } else { f32::INFINITY }
    }

    /// The same for each point's cell.
    pub(crate) fn distances(&self, grid: &Grid, spread: Spread, (xs, ys): (&[f32], &[f32]), out: &mut [f32]) {
        if dispatch!(index_in_window(spread, (xs, ys), cast_slice_mut(out))) {
            look_up::<i32>(cast_slice(&self.field(grid, spread).distances), cast_slice_mut(out));
        } else {
            out.fill(f32::INFINITY);
        }
    }
}

/// Writes the index of each point's cell, or that of a cell of the border. Returns false only if all are of the border.
#[inline(always)]
fn index_in_window<S: Simd>(
    simd: S,
    spread: Spread,
    (xs, ys): (&[f32], &[f32]),
    indices: &mut [i32],
) -> bool {
    let CellBox { min, max } = spread.window();
    let mut is_any_inside = Ints::splat(simd, 0);
    for start in (0..indices.len()).step_by(LANES) {
        let column = Floats::load(simd, xs, start).cell_coordinates();
        let row = Floats::load(simd, ys, start).cell_coordinates();
        let is_inside = column.above(min.x) & column.below(max.x) & row.above(min.y) & row.below(max.y);
        (((row - min.y) * spread.side() + column - min.x) & is_inside).store(indices, start);
        is_any_inside = is_any_inside | is_inside;
    }
    is_any_inside.to_bits() != 0
}
