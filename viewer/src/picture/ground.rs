//! Draws the layers that are shaded pixel by pixel: terrain, the belief heatmap and view cones.
//!
//! The heatmap is a binned kernel density estimate of the particles.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, Point, turn_between};
use posse_common::grid::{Grid, Terrain};
use posse_proto::v1::{GuardState, Outline};

use super::canvas::Canvas;
use super::point;
use crate::palette::{PALETTE, blend};

/// The density is computed on a lattice with about this many points along the map's longer side.
const LATTICE_POINTS: f32 = 256.0;
/// The top of the colour scale is at least this multiple of the uniform density, so that a uniform belief is dim.
const MIN_PEAK: f32 = 4.0;
/// The opacity of a view cone on a fully visible cell.
const CONE_OPACITY: f32 = 0.22;

/// A cone over pitch darkness keeps this share of its opacity, so that it still shows which way its guard faces.
const FAINTEST_CONE: f32 = 0.3;

pub(super) fn terrain(canvas: &mut Canvas, grid: &Grid) {
    canvas.shade(|point| {
        let terrain =
            if grid.fixture_at(point.cell()).is_some() { Terrain::FLOOR } else { grid.terrain(point.cell()) };
        let (clear, opaque) = if terrain.is_walkable() {
            (PALETTE.floor, PALETTE.foliage)
        } else {
            (PALETTE.water, PALETTE.wall)
        };
        (blend(clear, opaque, 1.0 - terrain.transparency()), 1.0)
    });
}

pub(super) fn heatmap(canvas: &mut Canvas, grid: &Grid, points: &[Point]) {
    let Some(density) = Density::estimate(grid, points) else { return };
    let uniform = 1.0 / grid.play_cell_count() as f32;
    let peak = density.values.iter().copied().fold(MIN_PEAK * uniform, f32::max);
    canvas.shade(|point| {
        let intensity =
            if grid.is_in_play(point.cell()) { (density.at(point) / peak).sqrt().min(1.0) } else { 0.0 };
        let ramp_position = intensity * intensity * (PALETTE.heat.len() - 1) as f32;
        let step = (ramp_position as usize).min(PALETTE.heat.len() - 2);
        let colour = blend(PALETTE.heat[step], PALETTE.heat[step + 1], ramp_position - step as f32);
        let opacity = 0.9 * intensity * (0.5 + 0.5 * intensity);
        (colour, opacity)
    });
}

/// Draws the view cones of conscious guards, shading each cell by the line-of-sight probability that the sensors use.
pub(super) fn sight(canvas: &mut Canvas, grid: &Grid, guards: &[GuardState]) {
    let mut cones = Vec::new();
    for guard in guards.iter().filter(|guard| guard.up && !guard.knocked_out) {
        let Some(origin) = point(guard.position) else { continue };
        for outline in
            guard.sensors.iter().filter(|outline| matches!(outline.shape.as_str(), "sight" | "torch"))
        {
            cones.push(ViewCone { origin, heading: guard.heading, outline, visibility: BTreeMap::new() });
        }
    }
    canvas.shade(|point| {
        let mut unseen = 1.0;
        for cone in &mut cones {
            unseen *= 1.0 - cone.intensity(grid, point);
        }
        (PALETTE.sight, CONE_OPACITY * (1.0 - unseen))
    });
}

/// One sight sensor of one guard.
struct ViewCone<'a> {
    origin: Point,
    /// The direction of the cone's axis, in degrees.
    heading: f32,
    outline: &'a Outline,
    /// A cache of the line-of-sight probability from `origin` to each cell.
    visibility: BTreeMap<Cell, f32>,
}

impl ViewCone<'_> {
    /// How strongly to shade `point`, from 0 to 1: visibility / (1 + (distance / fade)²) inside the cone.
    fn intensity(&mut self, grid: &Grid, point: Point) -> f32 {
        let &Outline { size, angle, fade, .. } = self.outline;
        let distance = self.origin.distance(point);
        let is_inside =
            distance <= size && turn_between(self.heading, self.origin.bearing(point)).abs() <= angle / 2.0;
        if !is_inside {
            return 0.0;
        }
        let cell = point.cell();
        let visibility =
            *self.visibility.entry(cell).or_insert_with(|| grid.visibility(self.origin.cell(), cell));
        let attenuation = if fade > 0.0 { 1.0 + (distance / fade).powi(2) } else { 1.0 };
        // A 360-degree sensor is drawn faintly, or it would hide the rest of the picture.
        let strength = if angle < 360.0 { 1.0 } else { 0.15 };
        let by_light = if self.outline.shape == "torch" {
            1.0
        } else {
            grid.conspicuity(self.origin, point).max(FAINTEST_CONE)
        };
        visibility / attenuation * strength * by_light
    }
}

/// A smoothed probability density, in probability per cell, sampled on a lattice.
struct Density {
    /// The number of lattice points along the side of a cell.
    per_cell: f32,
    columns: usize,
    values: Vec<f32>,
}

impl Density {
    fn estimate(grid: &Grid, points: &[Point]) -> Option<Self> {
        let per_cell = (LATTICE_POINTS / grid.width().max(grid.height()) as f32).min(4.0);
        let [columns, rows] =
            [grid.width(), grid.height()].map(|cells| (cells as f32 * per_cell).ceil() as usize);
        let mut density = Self { per_cell, columns, values: vec![0.0; columns * rows] };
        for point in points {
            let index = density.index(point.x * per_cell, point.y * per_cell);
            density.values[index] += per_cell * per_cell / points.len() as f32;
        }
        let radius = (bandwidth(points)? * per_cell).round().max(1.0) as usize;
        // Three box blurs of radius r approximate a Gaussian kernel with a standard deviation of r.
        for _ in 0..3 {
            let transposed = blur_and_transpose(&density.values, columns, radius);
            density.values = blur_and_transpose(&transposed, rows, radius);
        }
        Some(density)
    }

    fn index(&self, column: f32, row: f32) -> usize {
        (row as usize).min(self.values.len() / self.columns - 1) * self.columns
            + (column as usize).min(self.columns - 1)
    }

    /// The density at `point`, by bilinear interpolation.
    fn at(&self, point: Point) -> f32 {
        let x = (point.x * self.per_cell - 0.5).max(0.0);
        let y = (point.y * self.per_cell - 0.5).max(0.0);
        let across = |y| {
            self.values[self.index(x, y)] * (1.0 - x.fract())
                + self.values[self.index(x + 1.0, y)] * x.fract()
        };
        across(y) * (1.0 - y.fract()) + across(y + 1.0) * y.fract()
    }
}

/// The kernel's bandwidth, in cells, or `None` if there are no points. The bandwidth grows with the points' RMS
/// distance from their mean, so that a tight belief stays sharp and a wide one is not speckled.
fn bandwidth(points: &[Point]) -> Option<f32> {
    if points.is_empty() {
        return None;
    }
    let mean = |term: &dyn Fn(&Point) -> f32| points.iter().map(term).sum::<f32>() / points.len() as f32;
    let centre = Point::new(mean(&|point| point.x), mean(&|point| point.y));
    let rms_distance = mean(&|point| point.distance_squared(centre)).sqrt();
    Some((rms_distance / 14.0).max((rms_distance / 5.0).clamp(0.4, 1.0)).min(1e4))
}

/// Applies a box blur along each row, and transposes the result so that a second call blurs the columns.
fn blur_and_transpose(values: &[f32], columns: usize, radius: usize) -> Vec<f32> {
    let rows = values.len() / columns;
    let mut blurred = vec![0.0; values.len()];
    for (y, row) in values.chunks(columns).enumerate() {
        for x in 0..columns {
            let window = &row[x.saturating_sub(radius)..(x + radius + 1).min(columns)];
            blurred[x * rows + y] = window.iter().sum::<f32>() / window.len() as f32;
        }
    }
    blurred
}
