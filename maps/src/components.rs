//! Connected-component labelling, by union-find over the horizontal runs of a mask.

use std::cmp::Reverse;
use std::ops::Range;

use crate::mask::Mask;

/// The label of a cell that is not in the mask.
pub(crate) const BACKGROUND: usize = 0;

/// The connected components of a mask, numbered from 1 in the order of their first cells.
pub(crate) struct Components {
    labels: Vec<u32>,
    /// The number of cells with each label. [`BACKGROUND`] has 0.
    pub(crate) sizes: Vec<usize>,
}

impl Components {
    /// The 4-connected components, which is how floor connects.
    pub(crate) fn of(mask: &Mask) -> Self {
        Self::labelled(mask, 0, usize::MAX)
    }

    /// The 8-connected components, which is how walls connect.
    pub(crate) fn with_diagonals(mask: &Mask) -> Self {
        Self::labelled(mask, 1, usize::MAX)
    }

    /// The 4-connected components within each square tile of `side` cells.
    pub(crate) fn within_tiles(mask: &Mask, side: usize) -> Self {
        Self::labelled(mask, 0, side)
    }

    /// `overhang` is how far a run reaches past its ends to join one in the row above.
    fn labelled(mask: &Mask, overhang: usize, tile_side: usize) -> Self {
        let mut runs = Vec::new();
        let mut parents = Vec::new();
        let mut above = 0;
        for y in 0..mask.height {
            let first = runs.len();
            push_runs(mask, y, tile_side, &mut runs);
            parents.extend(first as u32..runs.len() as u32);
            let mut run = first;
            while y % tile_side != 0 && above < first && run < runs.len() {
                let upper = runs[above].start + mask.width..runs[above].end + mask.width;
                if upper.start < runs[run].end + overhang && runs[run].start < upper.end + overhang {
                    unite(&mut parents, above, run);
                }
                if upper.end < runs[run].end {
                    above += 1;
                } else {
                    run += 1;
                }
            }
            above = first;
        }
        let mut labels = vec![BACKGROUND as u32; mask.cells.len()];
        let mut sizes = vec![0];
        for (run, cells) in runs.iter().enumerate() {
            let root = find(&mut parents, run);
            let label = if root == run { sizes.len() } else { labels[runs[root].start] as usize };
            if root == run {
                sizes.push(0);
            }
            sizes[label] += cells.len();
            labels[cells.clone()].fill(label as u32);
        }
        Self { labels, sizes }
    }

    #[inline]
    pub(crate) fn label(&self, index: usize) -> usize {
        self.labels[index] as usize
    }

    /// The label of the largest component, or `None` if the mask is empty.
    pub(crate) fn largest(&self) -> Option<usize> {
        greatest(&self.sizes)
    }
}

/// The first label with the greatest count, or `None` if every count is 0.
pub(crate) fn greatest(counts: &[usize]) -> Option<usize> {
    (1..counts.len()).filter(|&label| counts[label] > 0).min_by_key(|&label| Reverse(counts[label]))
}

/// Appends the runs of set cells in row `y`, split at the tiles' sides.
fn push_runs(mask: &Mask, y: usize, tile_side: usize, runs: &mut Vec<Range<usize>>) {
    let cells = &mask.cells[..];
    let row_end = (y + 1) * mask.width;
    for mut index in (y * mask.width..row_end).step_by(tile_side) {
        let end = index.saturating_add(tile_side).min(row_end);
        while index < end {
            let start = index;
            while index < end && cells[index] == cells[start] {
                index += 1;
            }
            if cells[start] {
                runs.push(start..index);
            }
        }
    }
}

fn find(parents: &mut [u32], mut run: usize) -> usize {
    while parents[run] as usize != run {
        parents[run] = parents[parents[run] as usize];
        run = parents[run] as usize;
    }
    run
}

/// The earlier root wins, so a component's root is its first run.
fn unite(parents: &mut [u32], one: usize, other: usize) {
    let one = find(parents, one);
    let other = find(parents, other);
    parents[one.max(other)] = one.min(other) as u32;
}
