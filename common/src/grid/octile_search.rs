//! Shortest paths over a box of cells, by Dial's algorithm: Dijkstra's, with buckets for a heap.
//!
//! No step is shorter than one cell, so the cells whose distances have the same whole part cannot shorten one another's
//! paths, and can be settled in any order.

use std::f32::consts::SQRT_2;

/// What a path makes of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Passage {
    Blocked,
    Open,
    /// A step between such a cell and any other costs extra.
    Enclosed,
}

const NO_ENTRY: u32 = u32::MAX;

/// The search's queue, which is kept so that the next search need not allocate.
#[derive(Debug, Default)]
pub(super) struct OctileSearch {
    /// For each whole distance, its last entry.
    buckets: Vec<u32>,
    /// A cell, and the entry before it in its bucket.
    entries: Vec<(u32, u32)>,
}

/// The cells of a search, row by row. Those on the border must be blocked.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub(super) passages: &'a [Passage],
    pub(super) width: usize,
    /// The extra cost of a step into or out of an enclosed cell.
    pub(super) muffling: f32,
}

impl OctileSearch {
    /// Writes each cell's distance from the nearest of `sources`, or infinity beyond `limit`. No path cuts a corner.
    pub(super) fn run(
        &mut self,
        ground: Ground<'_>,
        sources: &[usize],
        limit: f32,
        distances: &mut Vec<f32>,
    ) {
        let Ground { passages, width, muffling } = ground;
        distances.clear();
        distances.resize(passages.len(), f32::INFINITY);
        self.buckets.clear();
        self.entries.clear();
        for &source in sources {
            distances[source] = 0.0;
            self.push(source, 0);
        }
        let mut bucket = 0;
        while let Some(&last) = self.buckets.get(bucket) {
            let mut entry = last;
            while let Some(&(cell, before)) = self.entries.get(entry as usize) {
                entry = before;
                let cell = cell as usize;
                let distance = distances[cell];
                // A shorter path has since put the cell into an earlier bucket.
                if distance < bucket as f32 {
                    continue;
                }
                let is_enclosed = passages[cell] == Passage::Enclosed;
                let mut step = |next: usize, length: f32| {
                    let passage = passages[next];
                    let extra = if (passage == Passage::Enclosed) == is_enclosed { 0.0 } else { muffling };
                    let further = distance + length + extra;
                    if further < distances[next] && passage != Passage::Blocked && further <= limit {
                        let known = std::mem::replace(&mut distances[next], further);
                        if known as u32 != further as u32 {
                            self.push(next, further as usize);
                        }
                    }
                    passage != Passage::Blocked
                };
                let is_right_open = step(cell + 1, 1.0);
                let is_left_open = step(cell - 1, 1.0);
                for row in [cell + width, cell - width] {
                    if step(row, 1.0) {
                        _ = is_right_open && step(row + 1, SQRT_2);
                        _ = is_left_open && step(row - 1, SQRT_2);
                    }
                }
            }
            bucket += 1;
        }
    }

    #[inline]
    fn push(&mut self, cell: usize, bucket: usize) {
        if bucket >= self.buckets.len() {
            self.buckets.resize(bucket + 1, NO_ENTRY);
        }
        let before = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32);
        self.entries.push((cell as u32, before));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::dijkstra::{DenseLabels, Dijkstra};
    use crate::geometry::{Cell, CellBox};

    const BOX: CellBox = CellBox { min: Cell { x: 0, y: 0 }, max: Cell { x: 15, y: 11 } };

    fn by_a_heap(ground: Ground<'_>, sources: &[usize], limit: f32) -> Vec<f32> {
        let cells: Vec<Cell> = BOX.cells().collect();
        let passage = |cell| ground.passages[BOX.offset_of(cell)];
        let mut distances = vec![f32::INFINITY; cells.len()];
        let mut search = Dijkstra::new(DenseLabels::new(cells.len()), sources);
        while let Some((index, distance)) = search.settle_next() {
            distances[index] = distance;
            for (next, is_diagonal) in cells[index].steps(|cell| passage(cell) != Passage::Blocked) {
                let [from, to] = [cells[index], next].map(|cell| passage(cell) == Passage::Enclosed);
                let further = distance
                    + if is_diagonal { SQRT_2 } else { 1.0 }
                    + if from == to { 0.0 } else { ground.muffling };
                if further <= limit {
                    search.relax(index, BOX.offset_of(next), further);
                }
            }
        }
        distances
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_distances_are_those_of_dijkstras_algorithm(
            draws in prop::collection::vec(0..8, BOX.area()),
            sources in prop::collection::vec((1..15, 1..11), 0..3),
            muffling in 0.0..5.0_f32,
            limit in 0.0..30.0_f32,
        ) {
            let passage = |(cell, draw)| match draw {
                _ if !BOX.expanded(-1).contains(cell) => Passage::Blocked,
                0 | 1 => Passage::Blocked,
                2 => Passage::Enclosed,
                _ => Passage::Open,
            };
            let passages: Vec<Passage> = BOX.cells().zip(draws).map(passage).collect();
            let sources: Vec<usize> = sources.iter().map(|&(x, y)| BOX.offset_of(Cell::new(x, y))).collect();
            let ground = Ground { passages: &passages, width: 16, muffling };
            let mut distances = Vec::new();
            OctileSearch::default().run(ground, &sources, limit, &mut distances);
            prop_assert_eq!(distances, by_a_heap(ground, &sources, limit));
        }
    }
}
