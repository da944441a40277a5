//! Finds the floor outside a building whose outer wall has gaps.
//!
//! The exterior is what a wide disc covers as it moves in from beyond the picture's edge. A watershed of the distance
//! transform stops the disc at any opening, however wide, behind which the floor widens into a room.

use std::collections::VecDeque;

use crate::distance::{self, Beyond};
use crate::mask::Mask;
use crate::scale::Scale;

/// The side, in metres, of the blocks on which the disc moves.
const BLOCK_SIDE: f64 = 0.2;
/// The disc's radius in metres. The disc is wider than a corridor.
const DISC_RADIUS: f64 = 1.5;
/// How many times wider than its opening the floor must be to count as a room.
const ROOM_WIDENING: f64 = 1.25;
/// The least share of the picture's edge that runs through the exterior.
const MIN_EDGE_SHARE: f64 = 0.7;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Unreached,
    Exterior,
    Interior,
}

/// The cells of `floor` that lie outside the walls, or `None` if the floor does not go round the picture.
pub(crate) fn find(floor: &Mask, scale: Scale) -> Option<Mask> {
    let factor = (scale.length(BLOCK_SIDE).round() as usize).max(1);
    let radius = scale.length(DISC_RADIUS) / factor as f64;
    // The second test also bounds the padding on a map with a tiny resolution.
    if radius < 1.0 || 2.0 * scale.length(DISC_RADIUS) > floor.width.min(floor.height) as f64 {
        return None;
    }
    let blocks = close_cropped_rooms(floor.coarsened(factor))?;
    let padding = radius.ceil() as usize + 1;
    let padded = pad(&blocks, padding);
    let covered = covered_by_disc(&padded, radius);
    let mut sides = Vec::with_capacity(floor.cells.len());
    for y in 0..floor.height {
        let start = (y / factor + padding) * padded.width + padding;
        for block in start..start + blocks.width {
            let side = match (padded.cells[block], covered.cells[block]) {
                (false, _) => Side::Unreached,
                (true, true) => Side::Exterior,
                (true, false) => Side::Interior,
            };
            sides.resize(sides.len() + factor, side);
        }
        sides.truncate((y + 1) * floor.width);
    }
    extend_to_walls(floor, &mut sides);
    Some(floor.select(|index| sides[index] == Side::Exterior))
}

/// Walls off each stretch of the picture's edge that does not span a whole side. Such a stretch lies between two walls
/// that run to the edge, so it may be a room that the picture crops. Returns `None` if too little of the edge is left.
fn close_cropped_rooms(mut floor: Mask) -> Option<Mask> {
    let mut edge = floor.edge();
    let Some(first_wall) = edge.iter().position(|&index| !floor.cells[index]) else { return Some(floor) };
    edge.rotate_left(first_wall);
    let stretches: Vec<&[usize]> = edge.split(|&index| !floor.cells[index]).collect();
    let mut open_length = 0;
    for stretch in stretches {
        let corners = stretch.windows(2).filter(|pair| pair[0] == pair[1]).count();
        if corners >= 2 {
            open_length += stretch.len();
            continue;
        }
        for &index in stretch {
            floor.cells[index] = false;
        }
    }
    (open_length as f64 >= MIN_EDGE_SHARE * edge.len() as f64).then_some(floor)
}

/// Surrounds the picture with floor, so that the disc can cover a margin that is narrower than itself.
fn pad(floor: &Mask, padding: usize) -> Mask {
    let mut padded = Mask::filled(floor.width + 2 * padding, floor.height + 2 * padding, true);
    for (y, row) in floor.cells.chunks(floor.width).enumerate() {
        let start = (y + padding) * padded.width + padding;
        padded.cells[start..start + floor.width].copy_from_slice(row);
    }
    padded
}

/// The cells that a disc of `radius` cells covers from the edge of `floor`, without entering a room.
fn covered_by_disc(floor: &Mask, radius: f64) -> Mask {
    let clearance = distance::transform(floor, Beyond::Set);
    let mut seeds: Vec<_> = floor.edge().into_iter().map(|index| (index, Side::Exterior)).collect();
    let from_edge = watershed(floor, &clearance, &seeds);
    // The allowance of one cell covers the rounding of walls to blocks.
    let allowance = f64::from(distance::from_cells(1.0));
    let is_in_room = |&index: &usize| {
        f64::from(clearance[index]) > ROOM_WIDENING * f64::from(from_edge[index].1) + allowance
    };
    seeds.extend((0..clearance.len()).filter(is_in_room).map(|index| (index, Side::Interior)));
    let basins = watershed(floor, &clearance, &seeds);

    let radius = distance::from_cells(radius);
    let is_exterior = |index: usize| basins[index].0 == Side::Exterior;
    let not_centres = floor.select(|index| !is_exterior(index) || basins[index].1 < radius);
    let to_centre = distance::transform(&not_centres, Beyond::Set);
    floor.select(|index| is_exterior(index) && to_centre[index] <= radius)
}

/// Grows the seeds over the floor, widest cells first. Gives each cell the side of its seed, and the least clearance on
/// the way from that seed.
fn watershed(floor: &Mask, clearance: &[u16], seeds: &[(usize, Side)]) -> Vec<(Side, u16)> {
    let mut basins = vec![(Side::Unreached, 0); clearance.len()];
    let widest = clearance.iter().copied().max().unwrap_or(0);
    let mut queues = vec![VecDeque::new(); usize::from(widest) + 1];
    for &(index, side) in seeds {
        basins[index] = (side, clearance[index]);
        queues[usize::from(clearance[index])].push_back(index as u32);
    }
    for level in (1..=widest).rev() {
        while let Some(index) = queues[usize::from(level)].pop_front() {
            for next in floor.neighbours(index as usize) {
                if floor.cells[next] && basins[next].0 == Side::Unreached {
                    let narrowest = level.min(clearance[next]);
                    basins[next] = (basins[index as usize].0, narrowest);
                    queues[usize::from(narrowest)].push_back(next as u32);
                }
            }
        }
    }
    basins
}

/// Gives the floor in blocks that hold a wall the side that is nearest by breadth-first search.
fn extend_to_walls(floor: &Mask, sides: &mut [Side]) {
    let mut frontier = VecDeque::new();
    floor.select(|index| sides[index] != Side::Unreached).for_each_boundary_side(|index, _| {
        frontier.push_back(index);
    });
    while let Some(index) = frontier.pop_front() {
        for next in floor.neighbours(index) {
            if floor.cells[next] && sides[next] == Side::Unreached {
                sides[next] = sides[index];
                frontier.push_back(next);
            }
        }
    }
}
