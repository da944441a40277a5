//! Finds the doorways that coarsening has closed, even where a longer path still connects their two sides.
//!
//! A multi-source breadth-first search assigns each walkable fine cell to the nearest walkable coarse cell (a Voronoi
//! partition by path length). A doorway has closed where two adjacent fine cells are assigned to coarse cells whose
//! path on the coarse map is much longer than on the fine map.

use std::collections::{BTreeSet, VecDeque};

use posse_common::geometry::{Cell, Point};

use crate::raster::Raster;

/// The owner of a fine cell that is assigned to no coarse cell.
const UNASSIGNED: u32 = u32::MAX;
/// The extra path length, in coarse cells, that thicker walls may add at a corner without closing a doorway.
const DETOUR_TOLERANCE: u32 = 6;
/// Closures within this distance of each other, in coarse cells, are reported as one doorway.
const MERGE_DISTANCE: f32 = 3.0;
/// The most doorways that are reported. This bounds the work on a map of random noise.
const MAX_DOORWAYS: usize = 1000;
/// The longest path that is searched for, in coarse cells. This also bounds the work.
const MAX_DETOUR: u32 = 40;

/// The walkable coarse cell that is nearest to a fine cell.
#[derive(Clone, Copy)]
struct Nearest {
    /// The index of the coarse cell, or [`UNASSIGNED`].
    owner: u32,
    /// The path length to the coarse cell's block, in fine cells.
    steps: u32,
}

/// The positions of the closed doorways, in coarse cells.
pub(super) fn closed(fine: &Raster, coarse: &Raster, factor: u32) -> Vec<Point> {
    let nearest = nearest_coarse_cells(fine, coarse, factor);
    let mut checked_pairs = BTreeSet::new();
    let mut doorways = Vec::<Point>::new();
    for (index, &Nearest { owner, steps }) in nearest.iter().enumerate() {
        if owner == UNASSIGNED {
            continue;
        }
        for next in neighbours(fine, index) {
            let Nearest { owner: other, steps: other_steps } = nearest[next];
            let fine_steps = steps + other_steps;
            if owner >= other || fine_steps == 0 {
                continue;
            }
            let is_new_pair = checked_pairs.insert((owner, other));
            if !is_new_pair || doorways.len() == MAX_DOORWAYS {
                continue;
            }
            let centre = cell_at(fine, index).centre();
            let place = Point::new(centre.x / factor as f32, centre.y / factor as f32);
            let limit = (2 * fine_steps / factor + DETOUR_TOLERANCE).min(MAX_DETOUR);
            if !is_reachable(coarse, owner as usize, other as usize, limit)
                && doorways.iter().all(|known| known.distance(place) > MERGE_DISTANCE)
            {
                doorways.push(place);
            }
        }
    }
    doorways
}

/// Assigns each fine cell to a coarse cell, by breadth-first search outwards from the walkable blocks.
fn nearest_coarse_cells(fine: &Raster, coarse: &Raster, factor: u32) -> Vec<Nearest> {
    let own_block = |index: usize| {
        let block = index as u32 / fine.width / factor * coarse.width + index as u32 % fine.width / factor;
        let owner = if coarse.terrain[block as usize].is_walkable() { block } else { UNASSIGNED };
        Nearest { owner, steps: 0 }
    };
    let mut nearest: Vec<Nearest> = (0..fine.terrain.len()).map(own_block).collect();
    let is_on_edge = |&index: &usize| {
        nearest[index].owner != UNASSIGNED
            && neighbours(fine, index).any(|next| nearest[next].owner == UNASSIGNED)
    };
    let mut frontier: VecDeque<usize> = (0..nearest.len()).filter(is_on_edge).collect();
    while let Some(index) = frontier.pop_front() {
        let Nearest { owner, steps } = nearest[index];
        for next in neighbours(fine, index) {
            if nearest[next].owner == UNASSIGNED {
                nearest[next] = Nearest { owner, steps: steps + 1 };
                frontier.push_back(next);
            }
        }
    }
    nearest
}

/// Whether a 4-connected path of at most `max_steps` joins two different cells. The breadth-first search skips cells
/// whose Manhattan distance to the goal exceeds the steps that are left.
fn is_reachable(raster: &Raster, start: usize, goal: usize, max_steps: u32) -> bool {
    let goal_cell = cell_at(raster, goal);
    let mut seen = BTreeSet::from([start]);
    let mut frontier = vec![start];
    for steps_left in (0..max_steps).rev() {
        for index in std::mem::take(&mut frontier) {
            for next in neighbours(raster, index) {
                let cell = cell_at(raster, next);
                let distance = cell.x.abs_diff(goal_cell.x) + cell.y.abs_diff(goal_cell.y);
                if distance <= steps_left && seen.insert(next) {
                    frontier.push(next);
                }
            }
        }
        if frontier.contains(&goal) {
            return true;
        }
    }
    false
}

fn cell_at(raster: &Raster, index: usize) -> Cell {
    Cell::new((index as u32 % raster.width) as i32, (index as u32 / raster.width) as i32)
}

/// The indices of the walkable cells that share a side with the cell at `index`.
fn neighbours(raster: &Raster, index: usize) -> impl Iterator<Item = usize> {
    let inside = cell_at(raster, index)
        .sides()
        .into_iter()
        .filter(|cell| (cell.x as u32) < raster.width && (cell.y as u32) < raster.height);
    inside
        .map(|cell| (cell.y as u32 * raster.width + cell.x as u32) as usize)
        .filter(|&next| raster.terrain[next].is_walkable())
}
