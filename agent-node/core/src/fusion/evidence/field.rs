//! A likelihood field: the likelihood of one origin's past non-detections, given where the target is now.
//!
//! It is kept on coarse tiles as a deficit, 1 − likelihood, and diffuses as the target may have moved. Two copies merge
//! by their tile-wise maximum, which is idempotent and commutative, so nothing counts twice whatever route a copy took.

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::{Grid, TileGraph};
use posse_common::ids::Tick;
use posse_common::motion::MotionModel;

use crate::constants::CLEARED_RADIUS;
use crate::snapshot::{Column, stored};

/// The most tiles along a side of the window in which a field is kept. Its square is the most tiles in a patch.
const MAX_WINDOW: i32 = 64;
/// A tile may be only partly in view, so no run of non-detections clears it wholly.
const MAX_DEFICIT: f32 = 0.99;
/// A deficit below this is forgotten.
const NEGLIGIBLE: f32 = 0.01;
/// A deficit, or a difference between two copies, below this is not worth its bytes or its sampling noise.
const SIGNIFICANT: f32 = 0.04;
/// The share of a tile's deficit that passes to each open neighbour in one step of diffusion.
const STEP_FLOW: f32 = 0.125;
/// The greatest such share, beyond which the scheme would be unstable.
const MAX_FLOW: f32 = 0.25;
/// A deficit also decays, over this many times the time in which a target strays [`CLEARED_RADIUS`]. Otherwise the
/// field would fill the map with a uniform deficit, which says nothing.
const DECAY_STRAYS: f32 = 40.0;
/// The most steps of diffusion in one call, which bounds the work after a long absence.
const MAX_STEPS: u64 = 1000;
const NO_TILES: CellBox = CellBox { min: Cell::new(0, 0), max: Cell::new(-1, -1) };

/// How fields diffuse under a motion model. All guards take the steps at the same ticks, so their copies stay alike.
#[derive(Clone, Copy, Debug)]
pub(super) struct FieldDiffusion<'a> {
    grid: &'a Grid,
    /// The ticks between two steps.
    period: u64,
    flow: f32,
    /// The share of a deficit that survives one step.
    survival: f32,
}

impl<'a> FieldDiffusion<'a> {
    pub(super) fn new(grid: &'a Grid, motion: &dyn MotionModel) -> Self {
        let radius = grid.scale().cells(CLEARED_RADIUS);
        let stray_ticks = motion.ticks_to_stray(radius).max(1.0);
        // The variance along an axis grows by radius² / (2 × stray_ticks) in a tick, and the flow is half of that in tiles.
        let flow_per_tick = (radius / f32::from(grid.tile_graph().side())).powi(2) / (4.0 * stray_ticks);
        let period = (STEP_FLOW / flow_per_tick).floor().clamp(1.0, 1e9);
        let survival = libm::expf(-period / (DECAY_STRAYS * stray_ticks));
        Self { grid, period: period as u64, flow: flow_per_tick * period, survival }
    }
}

#[derive(Clone, Debug)]
pub(super) struct LikelihoodField {
    /// The time that the field describes.
    tick: Tick,
    /// The columns and rows of the tiles that may have a deficit.
    window: CellBox,
    /// In row-major order within the window.
    deficits: Vec<f32>,
}

impl LikelihoodField {
    pub(super) fn empty(tick: Tick) -> Self {
        Self { tick, window: NO_TILES, deficits: Vec::new() }
    }

    /// The mean over each coarse tile of a patch of non-detections that describes `tick`.
    pub(super) fn of_patch(grid: &Grid, patch: &Patch, tick: Tick) -> Self {
        let graph = grid.tile_graph();
        let cells_of = |tile: TileId| tile.cells(patch.side).intersection(grid.bounds());
        let Some(cells) = patch.tiles.iter().map(|&(tile, _)| cells_of(tile)).reduce(CellBox::union) else {
            return Self::empty(tick);
        };
        let covered = CellBox { min: graph.locate(cells.min), max: graph.locate(cells.max) };
        let mut field = Self::empty(tick);
        field.set_window(limit_around(covered, covered));
        for &(tile, level) in &patch.tiles {
            let deficit = 1.0 - level.likelihood();
            if patch.side > 2 * graph.side() {
                // Going cell by cell would let a peer's one huge tile cost a pass over the map.
                let CellBox { min, max } = cells_of(tile);
                let overlap =
                    CellBox { min: graph.locate(min), max: graph.locate(max) }.intersection(field.window);
                for at in overlap.cells().filter(|&at| graph.tile(at).floor > 0) {
                    field.set(at, deficit);
                }
                continue;
            }
            field.add_mean(grid, graph, cells_of(tile), deficit);
        }
        field
    }

    /// Adds `deficit` in each of `cells` that is in play to the mean of its coarse tile.
    fn add_mean(&mut self, grid: &Grid, graph: &TileGraph, cells: CellBox, deficit: f32) {
        let side = i32::from(graph.side());
        let first = graph.locate(cells.min);
        let mut at = first;
        while at.y * side <= cells.max.y {
            if let Some(index) = self.index(at) {
                let min = Cell::new(at.x * side, at.y * side);
                let overlap = cells.intersection(CellBox { min, max: min.shifted(side - 1, side - 1) });
                let floor = graph.tile(at).floor;
                let is_all_floor = floor == (side * side) as u32;
                let in_play = if is_all_floor {
                    overlap.area()
                } else {
                    overlap.cells().filter(|&cell| grid.is_in_play(cell)).count()
                };
                if in_play > 0 {
                    self.deficits[index] += deficit * in_play as f32 / floor as f32;
                }
            }
            at = if (at.x + 1) * side <= cells.max.x {
                at.shifted(1, 0)
            } else {
                Cell::new(first.x, at.y + 1)
            };
        }
    }

    /// The field as a patch, without its insignificant tiles.
    pub(super) fn to_patch(&self, graph: &TileGraph) -> Patch {
        let side = graph.side();
        let id = |at: Cell| TileId::of(Cell::new(at.x * i32::from(side), at.y * i32::from(side)), side);
        let significant = self.iter().filter(|&(_, deficit)| deficit >= SIGNIFICANT);
        let tiles = significant.map(|(at, deficit)| (id(at), Level::of(1.0 - deficit))).collect();
        Patch { age: 0, side, background: Level(0), tiles, proposals: Vec::new(), is_tip: false }
    }

    /// Diffuses the field on to `now`.
    pub(super) fn advance(&mut self, diffusion: FieldDiffusion<'_>, now: Tick) {
        let steps = (now.0 / diffusion.period).saturating_sub(self.tick.0 / diffusion.period);
        for _ in 0..steps.min(MAX_STEPS) {
            if !self.deficits.is_empty() {
                self.diffuse(diffusion);
            }
        }
        self.tick = self.tick.max(now);
    }

    /// Multiplies in the likelihood of further non-detections.
    pub(super) fn multiply(&mut self, other: &Self) {
        self.combine(other, |own, theirs| 1.0 - (1.0 - own) * (1.0 - theirs));
    }

    /// Merges in another copy, and returns the likelihood ratio by which that changed this one.
    pub(super) fn merge(&mut self, other: &Self) -> Self {
        let mut news = other.clone();
        for (at, deficit) in other.window.cells().zip(&mut news.deficits) {
            *deficit = (1.0 - (1.0 - deficit.min(MAX_DEFICIT)) / (1.0 - self.at(at))).max(0.0);
        }
        self.combine(other, f32::max);
        news
    }

    /// The sum of −ln likelihood over the tiles of the window of `other`.
    pub(super) fn nats_under(&self, other: &Self) -> f32 {
        other.window.cells().map(|at| -libm::logf(1.0 - self.at(at))).sum()
    }

    fn combine(&mut self, other: &Self, combine: impl Fn(f32, f32) -> f32) {
        if other.deficits.is_empty() {
            return;
        }
        let both = if self.deficits.is_empty() { other.window } else { self.window.union(other.window) };
        self.set_window(limit_around(both, other.window));
        for (at, theirs) in other.iter() {
            self.set(at, combine(self.at(at), theirs).min(MAX_DEFICIT));
        }
    }

    /// One explicit step of the heat equation, in which each flow is in proportion to the opening between two tiles.
    fn diffuse(&mut self, FieldDiffusion { grid, flow, survival, .. }: FieldDiffusion<'_>) {
        let graph = grid.tile_graph();
        let grown = CellBox { min: self.window.min.shifted(-1, -1), max: self.window.max.shifted(1, 1) };
        let window = limit_around(grown.intersection(graph.bounds()), self.window);
        let next = |at: Cell| {
            let (tile, own) = (graph.tile(at), self.at(at));
            let [east, south, west, north] = at.sides();
            // Much of a window has no deficit in reach.
            if own == 0.0 && [east, south, west, north].iter().all(|&side| self.at(side) == 0.0) {
                return 0.0;
            }
            let openings = [
                (east, tile.east),
                (south, tile.south),
                (west, graph.tile(west).east),
                (north, graph.tile(north).south),
            ];
            let rate = flow * f32::from(graph.side()) / tile.floor.max(1) as f32;
            let inflows = openings
                .map(|(other, width)| (rate * f32::from(width)).min(MAX_FLOW) * (self.at(other) - own));
            let deficit = survival * (own + inflows.iter().sum::<f32>());
            if deficit < NEGLIGIBLE { 0.0 } else { deficit.min(MAX_DEFICIT) }
        };
        self.deficits = by_tile(window, next);
        self.window = window;
        let occupied =
            self.iter().filter(|&(_, deficit)| deficit > 0.0).map(|(at, _)| CellBox { min: at, max: at });
        self.set_window(occupied.reduce(CellBox::union).unwrap_or(NO_TILES));
    }

    fn set_window(&mut self, window: CellBox) {
        if window != self.window {
            self.deficits = by_tile(window, |at| self.at(at));
            self.window = window;
        }
    }

    fn iter(&self) -> impl Iterator<Item = (Cell, f32)> {
        self.window.cells().zip(self.deficits.iter().copied())
    }

    fn at(&self, at: Cell) -> f32 {
        self.index(at).map_or(0.0, |index| self.deficits[index])
    }

    /// A tile outside the window is left out.
    fn set(&mut self, at: Cell, deficit: f32) {
        if let Some(index) = self.index(at) {
            self.deficits[index] = deficit;
        }
    }

    fn index(&self, at: Cell) -> Option<usize> {
        let CellBox { min, max } = self.window;
        self.window.contains(at).then(|| ((at.y - min.y) * (max.x - min.x + 1) + at.x - min.x) as usize)
    }

    pub(super) fn save(&self) -> stored::Field {
        stored::Field {
            tick: self.tick,
            window: self.window,
            deficits: Column::of_floats(self.deficits.iter().copied()),
        }
    }

    /// Returns `None` if no field on `grid` could have had the stored state.
    pub(super) fn restore(stored: stored::Field, grid: &Grid) -> Option<Self> {
        let field =
            Self { tick: stored.tick, window: stored.window, deficits: stored.deficits.into_floats() };
        let CellBox { min, max } = field.window;
        let is_on_map = field.window == NO_TILES
            || [min, max].iter().all(|&corner| grid.tile_graph().bounds().contains(corner));
        let is_valid = is_on_map
            && field.window.area() == field.deficits.len()
            && field.deficits.iter().all(|deficit| (0.0..=MAX_DEFICIT).contains(deficit));
        is_valid.then_some(field)
    }
}

/// A value for each tile of `window`, in row-major order.
fn by_tile(window: CellBox, value: impl Fn(Cell) -> f32) -> Vec<f32> {
    let mut values = Vec::with_capacity(window.area());
    for y in window.min.y..window.max.y + 1 {
        values.extend((window.min.x..window.max.x + 1).map(|x| value(Cell::new(x, y))));
    }
    values
}

/// The part of `window` that is at most [`MAX_WINDOW`] tiles a side, and as near as it can be to the middle of `focus`.
fn limit_around(window: CellBox, focus: CellBox) -> CellBox {
    let first =
        |min: i32, max: i32, middle: i32| (middle - MAX_WINDOW / 2).min(max - MAX_WINDOW + 1).max(min);
    let min = Cell::new(
        first(window.min.x, window.max.x, focus.min.x.midpoint(focus.max.x)),
        first(window.min.y, window.max.y, focus.min.y.midpoint(focus.max.y)),
    );
    window.intersection(CellBox { min, max: min.shifted(MAX_WINDOW - 1, MAX_WINDOW - 1) })
}

#[cfg(test)]
mod tests {
    use posse_common::motion::builtin_motion_models;
    use posse_common::spec::Spec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Three tiles in a row, with a wall between the first two.
    fn rooms() -> Grid {
        "...#........\n".repeat(4).parse().unwrap()
    }

    fn field(levels: [u8; 3]) -> LikelihoodField {
        let tiles = (0..).map(TileId).zip(levels.map(Level)).collect();
        let patch =
            Patch { age: 0, side: 4, background: Level(0), tiles, proposals: Vec::new(), is_tip: false };
        LikelihoodField::of_patch(&rooms(), &patch, Tick(0))
    }

    #[test]
    fn a_field_spreads_through_openings_and_not_through_walls() {
        let (grid, motion) = (rooms(), builtin_motion_models().build(&Spec::new("step")).unwrap());
        let mut field = field([0, 60, 0]);
        let before = field.at(Cell::new(1, 0));
        field.advance(FieldDiffusion::new(&grid, &*motion), Tick(40));
        let [walled_off, cleared, beside] = [0, 1, 2].map(|x| field.at(Cell::new(x, 0)));
        assert!(
            walled_off == 0.0 && 0.1 < beside && beside < cleared && cleared + beside < before,
            "{field:?}"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_news_of_any_copies_in_any_order_multiply_to_the_strongest_copy(copies in prop::collection::vec(prop::array::uniform3(0..80_u8), 1..8)) {
            let (mut held, mut applied) = (LikelihoodField::empty(Tick(0)), [1.0_f32; 3]);
            for &copy in copies.iter().chain(&copies) {
                for (at, deficit) in held.merge(&field(copy)).iter() {
                    applied[at.x as usize] *= 1.0 - deficit;
                }
            }
            for (x, applied) in applied.into_iter().enumerate() {
                let strongest = copies.iter().map(|copy| Level(copy[x])).max().unwrap();
                prop_assert!((applied - libm::expf(-strongest.nats())).abs() < 1e-3);
            }
        }
    }
}
