//! Finding the passages that coarsening has closed, whether or not there is another way round.
//!
//! Every fine floor cell is given to the coarse floor cell that it is the shortest walk from. Where two
//! neighbours belong to coarse cells that are now a much longer walk apart, a passage has gone.

use std::collections::{BTreeSet, VecDeque};

use posse_common::geometry::{Cell, Point};

use super::Raster;

const NOBODY: u32 = u32::MAX;
/// Thicker walls lengthen a walk round a corner by up to this many coarse cells, and close nothing.
const SLACK: u32 = 6;
/// Closures within this many coarse cells are one doorway.
const SAME_DOORWAY: f32 = 3.0;
/// Bounds on the work for a map that is all noise.
const MAX_DOORWAYS: usize = 1000;
const MAX_DETOUR: u32 = 40;

/// The places, in coarse cells.
pub(super) fn closed(fine: &Raster, coarse: &Raster, factor: u32) -> Vec<Point> {
    let (claims, mut judged, mut doorways) =
        (claims(fine, coarse, factor), BTreeSet::new(), Vec::<Point>::new());
    for (index, &(owner, steps)) in claims.iter().enumerate().filter(|(_, claim)| claim.0 != NOBODY) {
        for (other, more_steps) in neighbours(fine, index).map(|next| claims[next]) {
            let is_new_pair = owner < other && steps + more_steps > 0 && judged.insert((owner, other));
            if !is_new_pair || doorways.len() == MAX_DOORWAYS {
                continue;
            }
            let centre = cell_at(fine, index).centre();
            let place = Point::new(centre.x / factor as f32, centre.y / factor as f32);
            let limit = (2 * (steps + more_steps) / factor + SLACK).min(MAX_DETOUR);
            if !is_within(coarse, owner as usize, other as usize, limit)
                && doorways.iter().all(|known| known.distance(place) > SAME_DOORWAY)
            {
                doorways.push(place);
            }
        }
    }
    doorways
}

/// For each fine cell, the index of its coarse cell and the steps to it.
fn claims(fine: &Raster, coarse: &Raster, factor: u32) -> Vec<(u32, u32)> {
    let own_block = |index: usize| {
        let block = index as u32 / fine.width / factor * coarse.width + index as u32 % fine.width / factor;
        (if coarse.terrain[block as usize].is_walkable() { block } else { NOBODY }, 0)
    };
    let mut claims: Vec<(u32, u32)> = (0..fine.terrain.len()).map(own_block).collect();
    let is_on_edge = |&index: &usize| {
        claims[index].0 != NOBODY && neighbours(fine, index).any(|next| claims[next].0 == NOBODY)
    };
    let mut frontier: VecDeque<usize> = (0..claims.len()).filter(is_on_edge).collect();
    while let Some(index) = frontier.pop_front() {
        for next in neighbours(fine, index) {
            if claims[next].0 == NOBODY {
                claims[next] = (claims[index].0, claims[index].1 + 1);
                frontier.push_back(next);
            }
        }
    }
    claims
}

fn is_within(raster: &Raster, start: usize, goal: usize, steps: u32) -> bool {
    let (mut seen, mut ring, end) = (BTreeSet::from([start]), vec![start], cell_at(raster, goal));
    for left in (0..steps).rev() {
        let can_make_it = |&next: &usize| {
            let cell = cell_at(raster, next);
            cell.x.abs_diff(end.x) + cell.y.abs_diff(end.y) <= left
        };
        ring = ring
            .into_iter()
            .flat_map(|index| neighbours(raster, index))
            .filter(can_make_it)
            .filter(|&next| seen.insert(next))
            .collect();
        if ring.contains(&goal) {
            return true;
        }
    }
    false
}

fn cell_at(raster: &Raster, index: usize) -> Cell {
    Cell::new((index as u32 % raster.width) as i32, (index as u32 / raster.width) as i32)
}

/// The walkable cells that share a side with one.
fn neighbours(raster: &Raster, index: usize) -> impl Iterator<Item = usize> {
    let inside = cell_at(raster, index)
        .sides()
        .into_iter()
        .filter(|cell| (cell.x as u32) < raster.width && (cell.y as u32) < raster.height);
    inside
        .map(|cell| (cell.y as u32 * raster.width + cell.x as u32) as usize)
        .filter(|&next| raster.terrain[next].is_walkable())
}
