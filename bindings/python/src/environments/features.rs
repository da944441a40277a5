//! The numbers that observations are made of. Each is from -1 to 1, and means the same on any map.

use posse_common::geometry::{Cell, Point, unit_vector};
use posse_common::grid::Grid;
use posse_common::units::Metres;
use posse_lab::Simulation;
use posse_world_core::World;

/// The name and the shape of one part of an observation.
pub(super) type Field = (&'static str, &'static [usize]);

/// The directions of moves and of rays are this many degrees apart, starting from 0.
const COMPASS_STEP: f32 = 45.0;
pub(super) const DIRECTIONS: usize = 8;
/// The length that is encoded as one half, and the length of a ray.
const NEAR: Metres = Metres(10.0);

pub(super) fn length_of(fields: &[Field]) -> usize {
    fields.iter().map(|(_, shape)| shape.iter().product::<usize>()).sum()
}

pub(super) fn compass(direction: u8) -> f32 {
    f32::from(direction) * COMPASS_STEP
}

/// Maps 0 to 0, `half` to 0.5 and infinity to 1.
pub(super) fn saturate(value: f32, half: f32) -> f32 {
    1.0 - half / (value + half)
}

/// A length in cells.
pub(super) fn length(grid: &Grid, cells: f32) -> f32 {
    saturate(cells, grid.scale().cells(NEAR))
}

/// The vector from `from` to `to`, with its [`length`] saturated.
pub(super) fn offset(grid: &Grid, from: Point, to: Point) -> [f32; 2] {
    let divisor = from.distance(to) + grid.scale().cells(NEAR);
    [(to.x - from.x) / divisor, (to.y - from.y) / divisor]
}

/// A position, as shares of the map's width and height.
pub(super) fn place(grid: &Grid, point: Point) -> [f32; 2] {
    [point.x / grid.width() as f32, point.y / grid.height() as f32]
}

/// The cosine and the sine of a heading.
pub(super) fn direction(heading: f32) -> [f32; 2] {
    let (x, y) = unit_vector(heading);
    [x.clamp(-1.0, 1.0), y.clamp(-1.0, 1.0)]
}

/// The share of the round that has gone.
pub(super) fn time(world: &World) -> f32 {
    let limits = world.setup().limits;
    (world.tick().0 as f32 / limits.round_ticks.min(limits.ticks.unwrap_or(u64::MAX)) as f32).min(1.0)
}

/// The share of a ray in each compass direction that a body could walk. It cuts no corner.
pub(super) fn rays(grid: &Grid, from: Point, is_free: impl Fn(Cell) -> bool) -> [f32; DIRECTIONS] {
    const STEPS: [(i32, i32); DIRECTIONS] =
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let count = grid.scale().cells(NEAR).ceil() as i32;
    let start = from.cell();
    STEPS.map(|(dx, dy)| {
        let can_enter = |&cell: &Cell| {
            let is_straight = dx == 0 || dy == 0;
            is_free(cell) && (is_straight || is_free(cell.shifted(-dx, 0)) && is_free(cell.shifted(0, -dy)))
        };
        let cells = (1..=count).map(|step| start.shifted(dx * step, dy * step));
        cells.take_while(can_enter).count() as f32 / count as f32
    })
}

/// The truth: each target's place, whether it is at large and its loot, and then each guard's place, direction and
/// whether it is conscious.
pub(super) fn state(simulation: &Simulation) -> Vec<f32> {
    let world = simulation.lab().referee().world();
    let grid = world.grid();
    let mut state = Vec::new();
    for target in world.target_views() {
        state.extend(target.position.map_or([0.0; 2], |position| place(grid, position)));
        state.extend([f32::from(target.at_large), target.loot]);
    }
    // There are no targets before the first tick.
    state.resize(4 * world.setup().targets.len(), 0.0);
    for guard in world.guard_views() {
        state.extend(place(grid, guard.pose.position));
        state.extend(direction(guard.pose.heading));
        state.push(f32::from(guard.up && !guard.knocked_out));
    }
    state
}
