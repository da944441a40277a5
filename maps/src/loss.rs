//! Measures the rooms that coarsening cuts off from the play area.
//!
//! A multi-source breadth-first search assigns each node of the [`FloorGraph`] to the nearest walkable coarse cell (a
//! Voronoi partition by path length). A node is lost if that cell is far away, or is not in the area that is played in.

use std::collections::VecDeque;

use crate::distance;
use crate::floor_graph::FloorGraph;
use crate::play_area::{CoarseAreas, PlayArea};
use crate::scale::Scale;

/// How far, in metres, floor may be from a walkable coarse cell and still count as kept.
const MAX_REACH: f64 = 1.5;
/// The least floor of a room, in square metres.
const MIN_ROOM_AREA: f64 = 4.0;
/// The least width of a room, in metres. A laser streak is narrower.
const MIN_ROOM_WIDTH: f64 = 1.5;
/// The share of the floor that may be lost in pieces that are not rooms.
const MAX_MINOR_SHARE: f64 = 0.1;

/// The walkable coarse cell that is nearest to a node.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    /// The index of the coarse cell.
    pub(crate) block: usize,
    /// The number of edges on the way there.
    pub(crate) steps: usize,
}

/// What coarsening does to a node.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Kept,
    /// Lost as part of a piece that is too small or narrow to matter.
    Trimmed,
    /// Lost as part of a room.
    CutOff,
}

/// What one coarsening factor does to the usable floor.
pub(crate) struct Loss {
    /// For each node, the nearest coarse cell. `None` if no coarse cell is walkable.
    pub(crate) nearest: Vec<Option<Nearest>>,
    pub(crate) outcomes: Vec<Outcome>,
    /// The number of the source's cells that are lost, or 0 if the loss does not matter.
    pub(crate) cut_off_area: usize,
}

impl Loss {
    pub(crate) fn new(play_area: &PlayArea, graph: &FloorGraph, coarse: &CoarseAreas, scale: Scale) -> Self {
        let nearest = nearest_blocks(play_area, graph, coarse);
        // Coarsening may thicken a wall by a block, which is two blocks' path from the floor at a corner.
        let reach = scale.length(MAX_REACH).max(2.0 * coarse.factor as f64);
        let max_steps = (reach / graph.tile_side as f64).ceil() as usize;
        let outcome = |nearest: &Option<Nearest>| match *nearest {
            Some(near) if near.steps <= max_steps && Some(coarse.areas.label(near.block)) == coarse.kept => {
                Outcome::Kept
            }
            _ => Outcome::Trimmed,
        };
        let mut outcomes: Vec<Outcome> = nearest.iter().map(outcome).collect();
        mark_rooms(graph, scale, &mut outcomes);
        let lost_nodes = graph.nodes.iter().zip(&outcomes).filter(|&(_, &outcome)| outcome != Outcome::Kept);
        let lost_area: usize = lost_nodes.map(|(node, _)| node.area).sum();
        let matters =
            outcomes.contains(&Outcome::CutOff) || lost_area as f64 > MAX_MINOR_SHARE * graph.area() as f64;
        Self { nearest, outcomes, cut_off_area: if matters { lost_area } else { 0 } }
    }
}

fn nearest_blocks(play_area: &PlayArea, graph: &FloorGraph, coarse: &CoarseAreas) -> Vec<Option<Nearest>> {
    let mut nearest = vec![None; graph.nodes.len()];
    let mut frontier = VecDeque::new();
    for (node, own) in nearest.iter_mut().enumerate() {
        let block = play_area.block_of(graph.nodes[node].centre, &coarse.floor, coarse.factor);
        if coarse.floor.cells[block] {
            *own = Some(Nearest { block, steps: 0 });
            frontier.push_back(node);
        }
    }
    while let Some(node) = frontier.pop_front() {
        for next in graph.neighbours(node) {
            if nearest[next].is_none() {
                nearest[next] = nearest[node].map(|near| Nearest { steps: near.steps + 1, ..near });
                frontier.push_back(next);
            }
        }
    }
    nearest
}

/// Marks as cut off each connected piece of lost floor that is as large and as wide as a room.
fn mark_rooms(graph: &FloorGraph, scale: Scale, outcomes: &mut [Outcome]) {
    let min_clearance = distance::from_cells(scale.length(MIN_ROOM_WIDTH / 2.0));
    let mut is_seen = vec![false; outcomes.len()];
    for first in 0..outcomes.len() {
        if is_seen[first] || outcomes[first] == Outcome::Kept {
            continue;
        }
        is_seen[first] = true;
        let mut piece = vec![first];
        let mut visited = 0;
        while let Some(&node) = piece.get(visited) {
            visited += 1;
            for next in graph.neighbours(node) {
                if !is_seen[next] && outcomes[next] != Outcome::Kept {
                    is_seen[next] = true;
                    piece.push(next);
                }
            }
        }
        let area: usize = piece.iter().map(|&node| graph.nodes[node].area).sum();
        let is_wide = piece.iter().any(|&node| graph.nodes[node].clearance >= min_clearance);
        if is_wide && area >= scale.area(MIN_ROOM_AREA) {
            for node in piece {
                outcomes[node] = Outcome::CutOff;
            }
        }
    }
}
