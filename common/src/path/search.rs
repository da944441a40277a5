//! A* that stops when its budget is spent and resumes later.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::geometry::{Cell, CellBox};
use crate::grid::Grid;
use crate::limits::MAX_MAP_SIDE;

/// Integer step costs whose ratio is the square root of 2 to twelve digits, so that ties are exact.
const STRAIGHT: u64 = 470_832;
const DIAGONAL: u64 = 665_857;
const _: () = assert!(DIAGONAL * (MAX_MAP_SIDE as u64) < 1 << 32);

/// Costs are kept in square pages made on demand, so a short search on a huge map stays small.
const PAGE_SIDE: usize = 16;
const NO_PAGE: u32 = u32::MAX;

/// The result of resuming a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The cells from start to goal, both included.
    Found(Vec<Cell>),
    /// The budget ran out, and the search can be resumed.
    Unfinished,
    /// No path exists.
    Unreachable,
}

/// The length in cells of the shortest path that a guard would plan between the centres of two cells.
pub fn path_length(grid: &Grid, start: Cell, goal: Cell) -> Option<f64> {
    let mut search = PathSearch::new(grid, start, goal);
    matches!(search.resume(grid, usize::MAX), Progress::Found(_))
        .then(|| search.cost(goal) as f64 / STRAIGHT as f64)
}

/// A resumable A* search with the octile heuristic.
#[derive(Clone, Debug)]
pub struct PathSearch {
    start: Cell,
    goal: Cell,
    open: BinaryHeap<Reverse<OpenEntry>>,
    pages_across: usize,
    pages: Vec<u32>,
    costs: Vec<u64>,
}

/// An entry of the open list. It sorts by f = g + h and then by h, so that a tie goes to the cell nearest to the goal.
/// Packing it into one integer frees the heap's comparisons of branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OpenEntry(u128);

impl OpenEntry {
    /// On the largest map, `remaining` still fits in 32 bits.
    fn new(cell: Cell, cost: u64, remaining: u64) -> Self {
        let rest = remaining << 32 | (cell.x as u64) << 16 | cell.y as u64;
        Self(u128::from(cost + remaining) << 64 | u128::from(rest))
    }

    /// The cell, and the cost from the start at which it was queued.
    fn unpack(self) -> (Cell, u64) {
        let (total, rest) = ((self.0 >> 64) as u64, self.0 as u64);
        (Cell::new((rest >> 16) as u16 as i32, rest as u16 as i32), total - (rest >> 32))
    }
}

/// The state from which a [`PathSearch`] resumes exactly.
#[derive(Clone, Debug)]
pub struct SearchState {
    /// Where the path starts.
    pub start: Cell,
    /// Where the path ends.
    pub goal: Cell,
    /// Each entry of the open list, with the cost from the start at which it was queued.
    pub open: Vec<(Cell, u64)>,
    /// Each cell that has been reached, with the least known cost from the start.
    pub costs: Vec<(Cell, u64)>,
}

impl PathSearch {
    /// Creates a search. No cell is expanded until [`resume`](Self::resume).
    pub fn new(grid: &Grid, start: Cell, goal: Cell) -> Self {
        let mut search = Self::empty(grid, start, goal);
        if grid.connects(start, goal) {
            let first = search.relax(start, 0);
            search.open.extend(first.map(Reverse));
        }
        search
    }

    fn empty(grid: &Grid, start: Cell, goal: Cell) -> Self {
        let pages_across = (grid.width() as usize).div_ceil(PAGE_SIDE);
        let pages = vec![NO_PAGE; pages_across * (grid.height() as usize).div_ceil(PAGE_SIDE)];
        Self { start, goal, open: BinaryHeap::new(), pages_across, pages, costs: Vec::new() }
    }

    pub(super) fn state(&self) -> SearchState {
        let mut open: Vec<_> = self.open.iter().map(|Reverse(entry)| entry.unpack()).collect();
        open.sort_unstable();
        let mut costs = Vec::new();
        for page in (0..self.pages.len()).filter(|&page| self.pages[page] != NO_PAGE) {
            let side = PAGE_SIDE as i32;
            let min =
                Cell::new((page % self.pages_across) as i32 * side, (page / self.pages_across) as i32 * side);
            let cells = CellBox { min, max: min.shifted(side - 1, side - 1) }.cells();
            costs.extend(cells.map(|cell| (cell, self.cost(cell))).filter(|&(_, cost)| cost != u64::MAX));
        }
        SearchState { start: self.start, goal: self.goal, open, costs }
    }

    /// Returns `None` if `state` is not that of a search on `grid`.
    pub(super) fn from_state(state: SearchState, grid: &Grid) -> Option<Self> {
        // Far above any real cost, and low enough that no sum overflows.
        const MAX_COST: u64 = u64::MAX >> 8;
        let is_possible = |&(cell, cost): &(Cell, u64)| grid.is_walkable(cell) && cost < MAX_COST;
        let ends_are_walkable = grid.is_walkable(state.start) && grid.is_walkable(state.goal);
        if !ends_are_walkable || !state.open.iter().chain(&state.costs).all(is_possible) {
            return None;
        }
        let mut search = Self::empty(grid, state.start, state.goal);
        for (cell, cost) in state.costs {
            *search.cost_mut(cell) = cost;
        }
        for (cell, cost) in state.open {
            if search.cost(cell) > cost {
                return None;
            }
            search.open.push(Reverse(search.entry(cell, cost)));
        }
        Some(search)
    }

    /// Whether the goal and every cell that the search has reached are walkable on `grid`.
    pub(super) fn is_valid_on(&self, grid: &Grid) -> bool {
        grid.connects(self.start, self.goal)
            && self.state().costs.iter().all(|&(cell, _)| grid.is_walkable(cell))
    }

    /// Expands at most `budget` cells.
    pub fn resume(&mut self, grid: &Grid, budget: usize) -> Progress {
        // The best successor of a cell is often the best of all, and then it need not pass through the heap.
        let mut held: Option<OpenEntry> = None;
        for _ in 0..budget {
            let Some(entry) = self.take_best(held.take()) else { return Progress::Unreachable };
            let (cell, cost) = entry.unpack();
            if cell == self.goal {
                return Progress::Found(self.trace_back(grid));
            }
            if cost != self.cost(cell) {
                continue;
            }
            for (next, step) in steps(grid, cell) {
                let Some(entry) = self.relax(next, cost + step) else { continue };
                if let Some(other) = held {
                    self.open.push(Reverse(other.max(entry)));
                }
                held = Some(held.map_or(entry, |other| other.min(entry)));
            }
        }
        self.open.extend(held.map(Reverse));
        Progress::Unfinished
    }

    /// Removes the least of `held` and the open list. The other stays in the list.
    fn take_best(&mut self, held: Option<OpenEntry>) -> Option<OpenEntry> {
        let Some(held) = held else { return self.open.pop().map(|Reverse(entry)| entry) };
        match self.open.peek_mut() {
            Some(mut top) if top.0 < held => Some(std::mem::replace(&mut top.0, held)),
            _ => Some(held),
        }
    }

    /// Returns the cell's entry for the open list, if `cost` is its least so far.
    #[inline]
    fn relax(&mut self, cell: Cell, cost: u64) -> Option<OpenEntry> {
        let best = self.cost_mut(cell);
        if cost >= *best {
            return None;
        }
        *best = cost;
        Some(self.entry(cell, cost))
    }

    fn entry(&self, cell: Cell, cost: u64) -> OpenEntry {
        OpenEntry::new(cell, cost, octile(cell, self.goal))
    }

    #[inline]
    fn cost_mut(&mut self, cell: Cell) -> &mut u64 {
        let (page, offset) = self.locate(cell);
        if self.pages[page] == NO_PAGE {
            self.pages[page] = self.costs.len() as u32;
            self.costs.resize(self.costs.len() + PAGE_SIDE * PAGE_SIDE, u64::MAX);
        }
        &mut self.costs[self.pages[page] as usize + offset]
    }

    fn cost(&self, cell: Cell) -> u64 {
        let (page, offset) = self.locate(cell);
        if self.pages[page] == NO_PAGE { u64::MAX } else { self.costs[self.pages[page] as usize + offset] }
    }

    fn locate(&self, cell: Cell) -> (usize, usize) {
        let x = cell.x as usize;
        let y = cell.y as usize;
        (y / PAGE_SIDE * self.pages_across + x / PAGE_SIDE, y % PAGE_SIDE * PAGE_SIDE + x % PAGE_SIDE)
    }

    fn trace_back(&self, grid: &Grid) -> Vec<Cell> {
        let parent = |&cell: &Cell| {
            if cell == self.start {
                return None;
            }
            let leads_here =
                |&(from, step): &(Cell, u64)| self.cost(from).saturating_add(step) == self.cost(cell);
            steps(grid, cell).find(leads_here).map(|(from, _)| from)
        };
        let mut path: Vec<Cell> = std::iter::successors(Some(self.goal), parent).collect();
        path.reverse();
        path
    }
}

/// The legal moves from `cell`, with their costs.
fn steps(grid: &Grid, cell: Cell) -> impl Iterator<Item = (Cell, u64)> {
    cell.steps(|cell| grid.is_walkable(cell))
        .map(|(next, is_diagonal)| (next, if is_diagonal { DIAGONAL } else { STRAIGHT }))
}

fn octile(from: Cell, to: Cell) -> u64 {
    let dx = u64::from(from.x.abs_diff(to.x));
    let dy = u64::from(from.y.abs_diff(to.y));
    dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
}
