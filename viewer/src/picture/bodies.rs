//! Draws guards, targets and the objects on the floor.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_proto::v1::{Frame, GuardState, LayerReport, Object, Outline, Scene};

use super::canvas::Canvas;
use super::point;
use crate::palette::{PALETTE, Rgb, blend, guard_colour};

/// A body's radius in pixels.
fn radius(canvas: &Canvas) -> f32 {
    (0.45 * canvas.scale).clamp(5.0, 10.0)
}

/// Draws a regular polygon with a dark outline. `angle` is the bearing of the first corner, in degrees.
fn outlined_polygon(canvas: &mut Canvas, centre: Point, sides: u32, angle: f32, colour: Rgb) {
    for (outline_width, colour) in [(2.0, PALETTE.background), (0.0, colour)] {
        let corner_distance = (1.25 * radius(canvas) + outline_width) / canvas.scale;
        let corners: Vec<Point> = (0..sides)
            .map(|corner| centre.offset(angle + 360.0 * corner as f32 / sides as f32, corner_distance))
            .collect();
        canvas.polygon(&corners, colour, 1.0);
    }
}

pub(super) fn guards(canvas: &mut Canvas, grid: &Grid, guards: &[GuardState]) {
    let mut placed = Vec::new();
    for (index, guard) in guards.iter().enumerate() {
        if let Some(at) = point(guard.position) {
            placed.push((guard, at, guard_colour(index)));
        }
    }
    // Three passes, so that bodies cover all routes and labels avoid all bodies.
    for &(guard, at, colour) in placed.iter().filter(|(guard, ..)| guard.up) {
        for layer in guard.report.iter().flat_map(|report| &report.layers) {
            route(canvas, layer, colour);
        }
        for outline in &guard.sensors {
            sensor(canvas, grid, at, guard.heading, outline, colour);
        }
    }
    for &(guard, at, colour) in &placed {
        let radius = radius(canvas);
        let is_conscious = guard.up && !guard.knocked_out;
        let colour = if is_conscious { colour } else { blend(colour, PALETTE.floor, 0.6) };
        if guard.device {
            outlined_polygon(canvas, at, 4, 45.0, colour);
        } else {
            canvas.disc(at, radius + 1.5, PALETTE.background, 1.0);
            canvas.disc(at, radius, colour, 1.0);
        }
        canvas.reserve(at);
        canvas.line(&[at, at.offset(guard.heading, radius / canvas.scale)], PALETTE.background, 1.0);
        if let Some(report) = guard.report.as_ref().filter(|_| is_conscious) {
            awareness(canvas, at, report.awareness);
        }
    }
    for &(guard, at, colour) in &placed {
        let state = match guard {
            GuardState { up: false, .. } => " (down)",
            GuardState { knocked_out: true, .. } => " (knocked out)",
            _ => "",
        };
        canvas.label(at, radius(canvas) + 4.0, &format!("{}{state}", guard.name), colour);
    }
}

/// Draws an awareness meter as an arc round its guard, which fills clockwise from the top.
fn awareness(canvas: &mut Canvas, at: Point, level: f32) {
    let distance = (radius(canvas) + 3.5) / canvas.scale;
    let degrees = (0..=(360.0 * level) as u32).step_by(5);
    let arc: Vec<Point> = degrees.map(|turned| at.offset(turned as f32 - 90.0, distance)).collect();
    if arc.len() > 1 {
        canvas.line(&arc, PALETTE.light, 1.0);
    }
}

/// Draws a layer's waypoints as a closed loop, and then those of the layer's parts.
fn route(canvas: &mut Canvas, layer: &LayerReport, colour: Rgb) {
    let waypoints: Vec<Point> =
        layer.places.iter().chain(layer.places.first()).filter_map(|&place| point(Some(place))).collect();
    canvas.line(&waypoints, colour, 0.3);
    for &waypoint in &waypoints {
        canvas.ring(waypoint, 2.5, colour, 0.6);
    }
    for part in &layer.parts {
        route(canvas, part, colour);
    }
}

/// Draws a sensor's outline. Sight is left to `ground::sight`, and hearing is omitted because it would add clutter.
fn sensor(canvas: &mut Canvas, grid: &Grid, at: Point, heading: f32, outline: &Outline, colour: Rgb) {
    match outline.shape.as_str() {
        "disc" => canvas.ring(at, outline.size * canvas.scale, colour, 0.5),
        "square" => {
            let corners = [45.0, 135.0, 225.0, 315.0]
                .map(|angle| at.offset(angle, outline.size * std::f32::consts::FRAC_1_SQRT_2));
            canvas.polygon(&corners, colour, 0.25);
        }
        "beam" => {
            let steps = (0..=(4.0 * outline.size.min(grid.diagonal())) as u32)
                .map(|step| at.offset(heading, step as f32 / 4.0));
            let end = steps.take_while(|point| grid.terrain(point.cell()).transparency() > 0.0).last();
            canvas.line(&[at, end.unwrap_or(at)], colour, 1.0);
        }
        _ => {}
    }
}

pub(super) fn objects(canvas: &mut Canvas, objects: &[Object]) {
    for at in objects.iter().filter_map(|object| point(object.position)) {
        canvas.disc(at, 0.4 * radius(canvas), PALETTE.light, 0.9);
    }
}

pub(super) fn targets(canvas: &mut Canvas, scene: &Scene, frame: &Frame) {
    for (plan, state) in scene.targets.iter().zip(&frame.targets) {
        if let Some(objective) = point(plan.objective) {
            canvas.ring(objective, radius(canvas), PALETTE.intruder, 0.8);
        }
        if let Some(at) = point(state.position) {
            outlined_polygon(canvas, at, 4, 0.0, PALETTE.intruder);
            canvas.label(at, radius(canvas) + 6.0, &plan.name, PALETTE.intruder);
        }
    }
}
