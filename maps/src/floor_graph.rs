//! A graph of the floor that a body can use, against which each coarsening factor is judged.
//!
//! The usable floor is the morphological opening of the play area by a disc as wide as a body, which removes cracks and
//! laser streaks. Each node is a connected part of one square tile, so the graph is small but joins nothing across a wall.

use crate::components::{self, BACKGROUND, Components};
use crate::distance::{self, Beyond};
use crate::mask::Mask;
use crate::scale::Scale;

/// The width, in metres, of a person or a small robot.
const BODY_WIDTH: f64 = 0.45;
/// The side of a tile, in metres.
const TILE_SIDE: f64 = 0.5;
/// The least side of a tile in cells, which bounds the size of the graph.
const MIN_TILE_CELLS: usize = 4;
/// If a body can use less than this share of the play area, the map is taken to be for a smaller body.
const MIN_USABLE_SHARE: f64 = 0.5;

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// The index of the node's cell that is furthest from a wall.
    pub(crate) centre: usize,
    /// That cell's distance from a wall, in the units of [`distance::transform`].
    pub(crate) clearance: u16,
    /// The number of usable cells that are nearest to this node.
    pub(crate) area: usize,
}

pub(crate) struct FloorGraph {
    /// The side of a tile, in cells. This is the length of an edge.
    pub(crate) tile_side: usize,
    pub(crate) nodes: Vec<Node>,
    /// The neighbours of every node, in the order of the nodes.
    neighbours: Vec<u32>,
    /// Where each node's neighbours start, and where the last node's end.
    starts: Vec<usize>,
}

impl FloorGraph {
    pub(crate) fn new(play_area: &Mask, scale: Scale) -> Self {
        let clearance = distance::transform(play_area, Beyond::Clear);
        let tile_side = (scale.length(TILE_SIDE).round() as usize).max(MIN_TILE_CELLS);
        let min_area = MIN_USABLE_SHARE * play_area.count() as f64;
        let mut radius = scale.length(BODY_WIDTH / 2.0).min(play_area.width as f64);
        loop {
            let graph = Self::for_body(play_area, &clearance, radius, tile_side);
            if radius <= 1.0 || graph.area() as f64 >= min_area {
                return graph;
            }
            radius /= 2.0;
        }
    }

    /// The graph for a body of `radius` cells.
    fn for_body(play_area: &Mask, clearance: &[u16], radius: f64, tile_side: usize) -> Self {
        let min_clearance = distance::from_cells(radius).max(1);
        let places = Components::of(&play_area.select(|index| clearance[index] >= min_clearance));
        let largest = components::greatest(&places.sizes).unwrap_or(usize::MAX);
        let centres = play_area.select(|index| places.label(index) == largest);
        drop(places);

        let parts = Components::within_tiles(&centres, tile_side);
        let mut nodes: Vec<Node> =
            parts.sizes[1..].iter().map(|&area| Node { area, ..Node::default() }).collect();
        for (index, &clearance) in clearance.iter().enumerate() {
            let part = parts.label(index);
            if part != BACKGROUND && clearance > nodes[part - 1].clearance {
                nodes[part - 1].centre = index;
                nodes[part - 1].clearance = clearance;
            }
        }
        let edges = edges_between(&parts, &centres, tile_side);
        let mut starts = vec![0; nodes.len() + 1];
        for &(node, _) in &edges {
            starts[node as usize + 1] += 1;
        }
        for node in 0..nodes.len() {
            starts[node + 1] += starts[node];
        }
        add_dilated_area(&mut nodes, &parts, centres, play_area, radius);
        Self { tile_side, nodes, neighbours: edges.into_iter().map(|(_, next)| next).collect(), starts }
    }

    pub(crate) fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.neighbours[self.starts[node]..self.starts[node + 1]].iter().map(|&next| next as usize)
    }

    /// The number of usable cells.
    pub(crate) fn area(&self) -> usize {
        self.nodes.iter().map(|node| node.area).sum()
    }
}

/// The sorted pairs of nodes that touch across a tile's side, in both directions.
fn edges_between(parts: &Components, centres: &Mask, tile_side: usize) -> Vec<(u32, u32)> {
    let mut edges = Vec::new();
    let mut join = |one: usize, other: usize| {
        if centres.cells[one] && centres.cells[other] {
            let edge = (parts.label(one) as u32 - 1, parts.label(other) as u32 - 1);
            if edges.last() != Some(&edge) {
                edges.extend([(edge.1, edge.0), edge]);
            }
        }
    };
    let width = centres.width;
    for y in (tile_side..centres.height).step_by(tile_side) {
        for index in y * width..(y + 1) * width {
            join(index - width, index);
        }
    }
    for x in (tile_side..width).step_by(tile_side) {
        for index in (x..centres.cells.len()).step_by(width) {
            join(index - 1, index);
        }
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Adds to each node the floor that a body covers from the node's cells, by breadth-first search towards the walls.
fn add_dilated_area(
    nodes: &mut [Node],
    parts: &Components,
    mut covered: Mask,
    play_area: &Mask,
    radius: f64,
) {
    let mut frontier = Vec::new();
    covered.for_each_boundary_side(|index, _| frontier.push((index, parts.label(index) - 1)));
    for _ in 0..radius.ceil() as usize {
        for (index, node) in std::mem::take(&mut frontier) {
            for next in play_area.neighbours(index) {
                if play_area.cells[next] && !covered.cells[next] {
                    covered.cells[next] = true;
                    nodes[node].area += 1;
                    frontier.push((next, node));
                }
            }
        }
    }
}
