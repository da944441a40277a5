//! Lines and belief heat, for an engine to draw.

use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::TargetId;
use posse_common::sensor::Outline;
use posse_common::units::Metres;

use crate::error::Error;
use crate::handles::{Guard, Intruder};
use crate::pose::Vec2;
use crate::squad::Squad;

/// An arc has a point in every this many degrees.
const ARC_STEP: f32 = 5.0;
/// Half the size of the cross on a peak.
const CROSS: Metres = Metres(0.5);
/// A peak is drawn if it holds this share of its belief.
const MIN_PEAK_MASS: f32 = 0.2;

/// One straight line of a debug shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// One end.
    pub from: Vec2,
    /// The other end.
    pub to: Vec2,
    /// What the line is part of, by which to colour it.
    pub shape: Shape,
}

/// What a [`Line`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// The edge of a cone or of a torch's beam, cut short by walls.
    Sight,
    /// The range of any other sensor.
    Sensor,
    /// The guard's path.
    Path,
    /// A cross where the guard thinks that an intruder is.
    Peak,
    /// The edge of the grid's floor.
    Wall,
}

/// A belief, as the probability of each cell. Keep one and pass it to [`Squad::heat`] again, to reuse its memory.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Heat {
    /// The corner with the least x and y.
    pub origin: Vec2,
    /// The side of a cell, in metres.
    pub cell: f32,
    /// The number of cells along x.
    pub columns: u32,
    /// The number of cells along y.
    pub rows: u32,
    /// Row by row, from the least x and y. They sum to 1, or to 0 if no guard has a belief.
    pub values: Vec<f32>,
}

impl Squad {
    /// Adds the shapes of one guard to `lines`: its sensors, its path and the peaks of its beliefs.
    pub fn shapes(&self, guard: Guard, lines: &mut Vec<Line>) -> Result<(), Error> {
        let orders = self.orders(guard)?;
        let Some(seen) = self.ticker.inspect(guard).filter(|seen| seen.is_awake) else { return Ok(()) };
        let frame = &self.level.frame;
        let grid = self.ticker.grid();
        let mut draw = |shape: Shape, points: &[Point]| {
            let ends = points.windows(2).map(|pair| [pair[0], pair[1]].map(|end| frame.point_in_metres(end)));
            lines.extend(ends.map(|[from, to]| Line { from, to, shape }));
        };
        let mut pose = frame.pose_in_cells(orders.pose);
        pose.position = grid.nearest_walkable(pose.position).unwrap_or(seen.pose.position);
        for outline in seen.outlines {
            let is_sight = matches!(outline, Outline::Sight { .. } | Outline::Torch(_));
            draw(if is_sight { Shape::Sight } else { Shape::Sensor }, &trace(outline, pose, grid));
        }
        let path = orders.path.iter().map(|&corner| frame.point_in_cells(corner));
        draw(Shape::Path, &std::iter::once(pose.position).chain(path).collect::<Vec<_>>());
        let peaks = (0..)
            .map_while(|target| seen.agent.outlook(TargetId(target)))
            .filter_map(|outlook| outlook.peak());
        for peak in peaks.filter(|peak| peak.mass >= MIN_PEAK_MASS) {
            for degrees in [45.0, 135.0] {
                draw(
                    Shape::Peak,
                    &[-1.0, 1.0].map(|side| peak.position.offset(degrees, side * grid.scale().cells(CROSS))),
                );
            }
        }
        Ok(())
    }

    /// Adds the outline of the floor to `lines`, with closed doors as wall. It shows where the grid differs from the game.
    pub fn wall_shapes(&self, lines: &mut Vec<Line>) {
        let grid = self.ticker.grid();
        let is_open = |cell: Cell| grid.is_walkable(cell) && !grid.is_enclosed(cell);
        let corner = |cell: Cell| self.level.frame.point_in_metres(Point::new(cell.x as f32, cell.y as f32));
        for (dx, dy) in [(1, 0), (0, 1)] {
            // The side of a cell that runs from its corner in this direction.
            let is_edge = |cell: Cell| is_open(cell) != is_open(cell.shifted(-dy, -dx));
            let starts = grid
                .bounds()
                .expanded(1)
                .cells()
                .filter(|&cell| is_edge(cell) && !is_edge(cell.shifted(-dx, -dy)));
            for start in starts {
                let length = (1..).find(|&step| !is_edge(start.shifted(step * dx, step * dy))).unwrap_or(1);
                lines.push(Line {
                    from: corner(start),
                    to: corner(start.shifted(length * dx, length * dy)),
                    shape: Shape::Wall,
                });
            }
        }
    }

    /// Writes to `heat` where `guard` believes that `intruder` is. With no guard, it is the mean over all who are awake.
    pub fn heat(&self, guard: Option<Guard>, intruder: Intruder, heat: &mut Heat) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        guard.map(|guard| self.orders(guard)).transpose()?;
        let frame = &self.level.frame;
        let bounds = self.ticker.grid().bounds();
        heat.origin = frame.origin.map(|coordinate| coordinate as f32);
        heat.cell = frame.cell_metres as f32;
        heat.columns = self.ticker.grid().width();
        heat.rows = frame.rows;
        heat.values.clear();
        heat.values.resize(bounds.area(), 0.0);

        let chosen = self.guards().filter(|&other| guard.is_none_or(|guard| guard == other));
        let believers = chosen
            .filter_map(|guard| self.ticker.inspect(guard))
            .filter(|seen| seen.is_awake || guard.is_some());
        let beliefs: Vec<_> = believers.filter_map(|seen| seen.agent.belief(TargetId(intruder.0))).collect();
        for (point, weight) in beliefs.iter().flat_map(|belief| belief.iter()) {
            let mut cell = point.cell();
            if frame.is_y_up {
                cell.y = bounds.max.y - cell.y;
            }
            heat.values[bounds.offset_of(cell)] += weight / beliefs.len() as f32;
        }
        Ok(())
    }
}

/// The points of a line round what a sensor covers.
fn trace(outline: Outline, Pose { position, heading }: Pose, grid: &Grid) -> Vec<Point> {
    let bearings = |angle: f32| {
        let steps = (angle / ARC_STEP).ceil().max(1.0);
        (0..=steps as u32).map(move |step| heading + angle * (step as f32 / steps - 0.5))
    };
    match outline {
        Outline::Sight { view, .. } | Outline::Torch(view) => {
            let arc = bearings(view.angle).map(|bearing| end_of_ray(position, bearing, view.range, grid));
            let apex = (view.angle < 360.0).then_some(position);
            apex.into_iter().chain(arc).chain(apex).collect()
        }
        Outline::Earshot(range) | Outline::Disc(range) => {
            bearings(360.0).map(|bearing| position.offset(bearing, range)).collect()
        }
        Outline::Beam(range) => vec![position, end_of_ray(position, heading, range, grid)],
        Outline::Square(side) => (0..5_u8)
            .map(|corner| {
                position.offset(45.0 + 90.0 * f32::from(corner), side * std::f32::consts::FRAC_1_SQRT_2)
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn end_of_ray(eye: Point, bearing: f32, range: f32, grid: &Grid) -> Point {
    let end = eye.offset(bearing, range.min(grid.diagonal()));
    let mut last = eye.cell();
    grid.trace_sight(eye.cell(), end.cell(), |cell| last = cell);
    if last == end.cell() { end } else { eye.offset(bearing, (eye.distance(last.centre()) - 0.5).max(0.0)) }
}
