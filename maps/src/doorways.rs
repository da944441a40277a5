//! Finds the doorways whose closing by coarsening cuts off a room or forces a long detour.
//!
//! A doorway forces a detour where two adjacent nodes of the [`FloorGraph`] are nearest to coarse cells whose path on
//! the coarse map is much longer than on the source.

use posse_common::geometry::Point;

use crate::floor_graph::FloorGraph;
use crate::loss::{Loss, Outcome};
use crate::mask::Mask;
use crate::play_area::{CoarseAreas, PlayArea};
use crate::scale::Scale;

/// The longest detour that does not matter, in metres. The way round a table or a shelf is shorter.
const MAX_DETOUR: f64 = 15.0;
/// The same in coarse cells, if that is longer. Thicker walls may add as much at a corner.
const MAX_DETOUR_CELLS: f64 = 6.0;
/// The factor by which a path may grow, before the detour is added.
const MAX_STRETCH: f64 = 1.5;
/// The longest path that is searched for, as a multiple of the detour. This bounds the work.
const MAX_SEARCH: f64 = 4.0;
/// Closures within this many tiles or coarse cells of each other, whichever is longer, are reported as one doorway.
const MERGE_DISTANCE: f64 = 3.0;

/// The positions, in coarse cells, of up to `limit` closed doorways that matter.
pub(crate) fn closed(
    play_area: &PlayArea,
    graph: &FloorGraph,
    coarse: &CoarseAreas,
    loss: &Loss,
    scale: Scale,
    limit: usize,
) -> Vec<Point> {
    let factor = coarse.factor as f64;
    let detour = (scale.length(MAX_DETOUR) / factor).max(MAX_DETOUR_CELLS);
    let merge_distance = (MERGE_DISTANCE * (graph.tile_side as f64 / factor).max(1.0)) as f32;
    let mut search = Search::new(&coarse.floor);
    let mut doorways = Vec::<Vec<Point>>::new();
    'nodes: for node in (0..graph.nodes.len()).filter(|&node| loss.outcomes[node] != Outcome::CutOff) {
        for next in graph.neighbours(node) {
            let is_closed = match (loss.nearest[node], loss.nearest[next]) {
                _ if loss.outcomes[next] == Outcome::CutOff => true,
                (Some(one), Some(other)) if one.block < other.block => {
                    let is_played_in = |block: usize| Some(coarse.areas.label(block)) == coarse.kept;
                    let length = ((one.steps + other.steps + 1) * graph.tile_side) as f64 / factor;
                    let max_steps = (MAX_STRETCH * length + detour).min(MAX_SEARCH * detour) as usize;
                    is_played_in(one.block)
                        && is_played_in(other.block)
                        && !search.connects(one.block, other.block, max_steps)
                }
                _ => false,
            };
            if !is_closed {
                continue;
            }
            let [one, other] =
                [node, next].map(|node| play_area.cells.cell_at(graph.nodes[node].centre).centre());
            let divisor = 2.0 * factor as f32;
            let place = Point::new((one.x + other.x) / divisor, (one.y + other.y) / divisor);
            match doorways.iter_mut().find(|closures| closures[0].distance(place) <= merge_distance) {
                Some(closures) => closures.push(place),
                None => doorways.push(vec![place]),
            }
            if doorways.len() == limit {
                break 'nodes;
            }
        }
    }
    doorways.iter().map(|closures| mean(closures)).collect()
}

fn mean(points: &[Point]) -> Point {
    let count = points.len() as f32;
    let x: f32 = points.iter().map(|point| point.x).sum();
    let y: f32 = points.iter().map(|point| point.y).sum();
    Point::new(x / count, y / count)
}

/// Bounded searches for 4-connected paths, which share their memory.
struct Search<'a> {
    floor: &'a Mask,
    /// The number of the last search that visited each cell.
    visited_by: Vec<u32>,
    count: u32,
}

impl<'a> Search<'a> {
    fn new(floor: &'a Mask) -> Self {
        Self { floor, visited_by: vec![0; floor.cells.len()], count: 0 }
    }

    /// Whether a path of at most `max_steps` joins two cells. This is A* with the Manhattan distance: a step towards the
    /// goal keeps a path's estimate, and any other step adds 2, so two stacks serve as the priority queue.
    fn connects(&mut self, start: usize, goal: usize, max_steps: usize) -> bool {
        let floor = self.floor;
        let width = floor.width;
        let to_goal =
            |index: usize| (index % width).abs_diff(goal % width) + (index / width).abs_diff(goal / width);
        self.count += 1;
        let mut present = vec![start];
        let mut later = Vec::new();
        for _ in (to_goal(start)..=max_steps).step_by(2) {
            while let Some(index) = present.pop() {
                if index == goal {
                    return true;
                }
                if std::mem::replace(&mut self.visited_by[index], self.count) == self.count {
                    continue;
                }
                let distance = to_goal(index);
                for next in floor.neighbours(index) {
                    if floor.cells[next] && self.visited_by[next] != self.count {
                        if to_goal(next) < distance { present.push(next) } else { later.push(next) }
                    }
                }
            }
            std::mem::swap(&mut present, &mut later);
        }
        false
    }
}
