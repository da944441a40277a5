//! Flow fields: for every cell, the steps that lead towards one goal. They come from Dijkstra's algorithm.

use std::collections::BTreeMap;
use std::f32::consts::SQRT_2;
use std::sync::{Arc, Mutex, PoisonError};

use crate::dijkstra::{DenseLabels, Dijkstra};
use crate::geometry::{Cell, CellBox};

/// The offsets of the eight neighbours. Bit i of a cell's mask stands for the step `STEPS[i]`.
const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
/// A step may lengthen the walk by this many cells. That admits 45° to either side of the best direction.
const DETOUR: f32 = 0.9;

/// For each mask, the number of its steps and then those steps. Particles choose among them without a branch.
static CHOICES: [(f32, [(i8, i8); 8]); 256] = {
    let mut choices = [(0.0, [(0, 0); 8]); 256];
    let mut mask = 0;
    while mask < 256 {
        let mut step = 0;
        let mut count = 0;
        while step < STEPS.len() {
            choices[mask].1[count] = (STEPS[step].0 as i8, STEPS[step].1 as i8);
            count += mask >> step & 1;
            step += 1;
        }
        choices[mask].0 = count as f32;
        mask += 1;
    }
    choices
};

/// The steps towards one goal.
pub(crate) struct FlowField {
    goal: Cell,
    bounds: CellBox,
    /// In row-major order. A mask is 0 at the goal, and where no path leads to it.
    masks: Vec<u8>,
}

impl FlowField {
    /// `bounds` are those of the map, outside which no cell `is_walkable`.
    fn new(bounds: CellBox, goal: Cell, is_walkable: impl Fn(Cell) -> bool) -> Self {
        let count = bounds.area();
        let width = bounds.max.x as usize + 1;
        let mut distances = vec![f32::INFINITY; count];
        let mut masks = vec![0; count];
        let source = index_in(bounds, goal).filter(|_| is_walkable(goal));
        let mut search = Dijkstra::new(DenseLabels::new(count), source.as_slice());
        while let Some((index, distance)) = search.settle_next() {
            distances[index] = distance;
            let cell = Cell::new((index % width) as i32, (index / width) as i32);
            for (next, is_diagonal) in cell.steps(&is_walkable) {
                let Some(next_index) = index_in(bounds, next) else { continue };
                let length = if is_diagonal { SQRT_2 } else { 1.0 };
                // Every neighbour that is nearer to the goal has been settled already.
                let from_next = distances[next_index];
                if from_next < distance && from_next + length <= distance + DETOUR {
                    let step = STEPS.iter().position(|&(dx, dy)| cell.shifted(dx, dy) == next);
                    masks[index] |= step.map_or(0, |step| 1 << step);
                } else if from_next.is_infinite() {
                    search.relax(index, next_index, distance + length);
                }
            }
        }
        Self { goal, bounds, masks }
    }

    pub(crate) fn goal(&self) -> Cell {
        self.goal
    }

    /// One of the neighbours of `cell` that lead to the goal, chosen by a uniform `draw` from [0, 1).
    #[inline]
    pub(crate) fn random_step(&self, cell: Cell, draw: f32) -> Option<Cell> {
        let (count, steps) = &CHOICES[usize::from(self.masks[index_in(self.bounds, cell)?])];
        let (dx, dy) = steps[(draw * count) as u8 as usize % STEPS.len()];
        (*count > 0.0).then(|| cell.shifted(dx.into(), dy.into()))
    }

    /// The cells of one short path from `start` to the goal.
    pub(crate) fn path_from(&self, start: Cell) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(start), move |&cell| {
            let mask = self.masks[index_in(self.bounds, cell)?];
            let steps = STEPS.iter().enumerate().filter(|(bit, _)| mask & (1 << bit) != 0);
            let neighbours = steps.map(|(_, &(dx, dy))| cell.shifted(dx, dy));
            neighbours.min_by_key(|next| next.centre().distance_squared(self.goal.centre()).to_bits())
        })
    }
}

#[inline]
fn index_in(bounds: CellBox, cell: Cell) -> Option<usize> {
    bounds.contains(cell).then(|| bounds.offset_of(cell))
}

impl std::fmt::Debug for FlowField {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "FlowField({:?})", self.goal)
    }
}

/// A grid's flow fields by goal, which all the guards in one process share.
#[derive(Default)]
pub(super) struct FlowFieldCache(Mutex<BTreeMap<Cell, Arc<FlowField>>>);

/// A clone starts empty.
impl Clone for FlowFieldCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl FlowFieldCache {
    pub(super) fn get_or_build(
        &self,
        bounds: CellBox,
        goal: Cell,
        is_walkable: impl Fn(Cell) -> bool,
    ) -> Arc<FlowField> {
        let mut fields = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        fields.entry(goal).or_insert_with(|| Arc::new(FlowField::new(bounds, goal, is_walkable))).clone()
    }
}
