//! What covers the map: terrain, belief as heat, and the light of view cones.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, Point, turn_between};
use posse_common::grid::Grid;
use posse_proto::v1::GuardState;

use super::canvas::Canvas;
use super::point;
use crate::palette::{PALETTE, blend};

/// Heat is worked out on about this many points along the map's longer side.
const HEAT_POINTS: f32 = 256.0;
/// The brightest heat stands for at least this many times an even spread, so that an even spread is dim.
const LEAST_PEAK: f32 = 4.0;
/// The opacity of light on a cell in plain view.
const BRIGHTNESS: f32 = 0.22;

pub(super) fn terrain(canvas: &mut Canvas, grid: &Grid) {
    canvas.shade(|point| {
        let terrain = grid.terrain(point.cell());
        let ground = if terrain.is_walkable() {
            (PALETTE.floor, PALETTE.foliage)
        } else {
            (PALETTE.water, PALETTE.wall)
        };
        (blend(ground.0, ground.1, 1.0 - terrain.transparency()), 1.0)
    });
}

pub(super) fn heat(canvas: &mut Canvas, grid: &Grid, points: &[Point]) {
    let Some(density) = Density::of(grid, points) else { return };
    let even = 1.0 / grid.sectors().walkable().len() as f32;
    let peak = density.values.iter().copied().fold(LEAST_PEAK * even, f32::max);
    canvas.shade(|point| {
        let level =
            if grid.is_walkable(point.cell()) { (density.at(point) / peak).sqrt().min(1.0) } else { 0.0 };
        let along = level * level * (PALETTE.heat.len() - 1) as f32;
        let step = (along as usize).min(PALETTE.heat.len() - 2);
        (
            blend(PALETTE.heat[step], PALETTE.heat[step + 1], along - step as f32),
            0.9 * level * (0.5 + 0.5 * level),
        )
    });
}

/// Each cell is lit by the very chance of a line of sight that the sensors use.
pub(super) fn sight(canvas: &mut Canvas, grid: &Grid, guards: &[GuardState]) {
    let alert = guards.iter().filter(|guard| guard.up && !guard.knocked_out);
    let cones = alert.flat_map(|guard| {
        guard.sensors.iter().filter(|sensor| sensor.shape == "sight").map(move |sensor| (guard, sensor))
    });
    let mut cones: Vec<_> = cones
        .filter_map(|(guard, sensor)| {
            Some((point(guard.position)?, guard.heading, sensor, BTreeMap::<Cell, f32>::new()))
        })
        .collect();
    canvas.shade(|point| {
        let mut dark = 1.0;
        for (eye, heading, sensor, known) in &mut cones {
            let distance = eye.distance(point);
            if distance <= sensor.size
                && turn_between(*heading, eye.bearing(point)).abs() <= sensor.angle / 2.0
            {
                let visibility =
                    *known.entry(point.cell()).or_insert_with(|| grid.visibility(eye.cell(), point.cell()));
                let dimming = if sensor.fade > 0.0 { 1.0 + (distance / sensor.fade).powi(2) } else { 1.0 };
                // A sensor that sees all round would otherwise wash out the picture.
                dark *= 1.0 - visibility / dimming * if sensor.angle < 360.0 { 1.0 } else { 0.15 };
            }
        }
        (PALETTE.sight, BRIGHTNESS * (1.0 - dark))
    });
}

/// Probability per cell, smoothed, on a lattice.
struct Density {
    per_cell: f32,
    columns: usize,
    values: Vec<f32>,
}

impl Density {
    fn of(grid: &Grid, points: &[Point]) -> Option<Self> {
        let per_cell = (HEAT_POINTS / grid.width().max(grid.height()) as f32).min(4.0);
        let [columns, rows] =
            [grid.width(), grid.height()].map(|cells| (cells as f32 * per_cell).ceil() as usize);
        let mut density = Self { per_cell, columns, values: vec![0.0; columns * rows] };
        for point in points {
            let index = density.index(point.x * per_cell, point.y * per_cell);
            density.values[index] += per_cell * per_cell / points.len() as f32;
        }
        let radius = (bandwidth(points)? * per_cell).round().max(1.0) as usize;
        // Three box blurs of radius r are nearly a Gaussian with a deviation of r.
        for _ in 0..3 {
            density.values =
                blur_and_transpose(&blur_and_transpose(&density.values, columns, radius), rows, radius);
        }
        Some(density)
    }

    fn index(&self, column: f32, row: f32) -> usize {
        (row as usize).min(self.values.len() / self.columns - 1) * self.columns
            + (column as usize).min(self.columns - 1)
    }

    fn at(&self, point: Point) -> f32 {
        let (x, y) = ((point.x * self.per_cell - 0.5).max(0.0), (point.y * self.per_cell - 0.5).max(0.0));
        let across = |y| {
            self.values[self.index(x, y)] * (1.0 - x.fract())
                + self.values[self.index(x + 1.0, y)] * x.fract()
        };
        across(y) * (1.0 - y.fract()) + across(y + 1.0) * y.fract()
    }
}

/// A fraction of the cloud's spread, so that a tight belief stays sharp and a wide one is not speckled.
fn bandwidth(points: &[Point]) -> Option<f32> {
    let mean = |term: &dyn Fn(&Point) -> f32| points.iter().map(term).sum::<f32>() / points.len() as f32;
    let centre = Point::new(mean(&|point| point.x), mean(&|point| point.y));
    let spread = mean(&|point| point.distance_squared(centre)).sqrt();
    (!points.is_empty()).then(|| (spread / 14.0).max((spread / 5.0).clamp(0.4, 1.0)).min(1e4))
}

fn blur_and_transpose(values: &[f32], columns: usize, radius: usize) -> Vec<f32> {
    let (rows, mut blurred) = (values.len() / columns, vec![0.0; values.len()]);
    for (y, row) in values.chunks(columns).enumerate() {
        for x in 0..columns {
            let window = &row[x.saturating_sub(radius)..(x + radius + 1).min(columns)];
            blurred[x * rows + y] = window.iter().sum::<f32>() / window.len() as f32;
        }
    }
    blurred
}
