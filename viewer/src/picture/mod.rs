//! One frame as a PNG, drawn without a browser.

mod bodies;
mod canvas;
mod doors;
mod file;
mod ground;

use std::path::PathBuf;
use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::sketch::Sketch;
use posse_common::spec::Invalid;
use posse_proto::v1::{Frame, GuardState, Scene};

use self::canvas::Canvas;
pub use self::file::PICTURE;
use crate::palette::guard_colour;

/// Pixels along the longer side.
const USUAL_SIZE: u32 = 1280;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureArgs {
    /// Draw one frame to FILE, instead of serving the page
    #[arg(long, value_name = "FILE")]
    pub(crate) png: Option<PathBuf>,
    /// The tick to draw [default: the last]
    #[arg(long, value_name = "N", requires = "png")]
    pub(crate) tick: Option<u64>,
    /// How to draw beliefs
    #[arg(long, value_name = "STYLE", default_value = "heat", requires = "png")]
    belief: Style,
    /// Whose belief to draw; may be repeated [default: every guard's]
    #[arg(long, value_name = "NAME", requires = "png")]
    guard: Vec<String>,
    /// The target that the beliefs are about [default: every target]
    #[arg(long, value_name = "NAME", requires = "png")]
    target: Option<String>,
    /// Leave out the intruder
    #[arg(long, requires = "png")]
    hide_truth: bool,
    /// The picture's longer side
    #[arg(long, value_name = "PIXELS", default_value_t = USUAL_SIZE, requires = "png")]
    #[arg(value_parser = clap::value_parser!(u32).range(64..=8192))]
    size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Style {
    Heat,
    Particles,
    None,
}

/// The bytes of the file.
pub(crate) fn draw(scene: &Scene, frame: &Frame, args: &PictureArgs) -> Result<Vec<u8>, Invalid> {
    let grid = Arc::new(Grid::try_from(scene.grid.clone().unwrap_or_default())?);
    let doors = doors::cells(&frame.doors);
    let grid = grid.with_changes(&doors::closed(&doors));
    let clouds = clouds(scene, frame, args)?;
    let mut canvas = Canvas::new(&grid, args.size);
    ground::terrain(&mut canvas, &grid);
    doors::draw(&mut canvas, &doors);
    ground::sight(&mut canvas, &grid, &frame.guards);
    if args.belief == Style::Heat {
        ground::heat(
            &mut canvas,
            &grid,
            &clouds.iter().flat_map(|(_, points)| points).copied().collect::<Vec<_>>(),
        );
    }
    for (index, points) in clouds.iter().filter(|_| args.belief == Style::Particles) {
        points.iter().for_each(|&point| canvas.disc(point, 1.7, guard_colour(*index), 0.85));
    }
    bodies::guards(&mut canvas, &grid, &frame.guards);
    bodies::objects(&mut canvas, &frame.objects);
    if !args.hide_truth {
        bodies::targets(&mut canvas, scene, frame);
    }
    canvas.caption(&format!("{}, tick {}", scene.name, frame.tick));
    canvas.encode()
}

/// A PNG of a map alone, with a whole number of pixels a cell so that no thin wall is lost.
pub fn draw_map(grid: &Grid, caption: &str) -> Result<Vec<u8>, Invalid> {
    let side = grid.width().max(grid.height());
    let mut canvas = Canvas::new(grid, side * (USUAL_SIZE / side).clamp(1, 40));
    ground::terrain(&mut canvas, grid);
    canvas.caption(caption);
    canvas.encode()
}

/// The particles that were asked for, each guard's with his place in the roster.
fn clouds(scene: &Scene, frame: &Frame, args: &PictureArgs) -> Result<Vec<(usize, Vec<Point>)>, Invalid> {
    let names = frame.guards.iter().map(|guard| guard.name.as_str());
    let chosen: Vec<usize> = match args.guard.is_empty() {
        true => (0..frame.guards.len()).collect(),
        false => args
            .guard
            .iter()
            .map(|name| Invalid::find("guard", name, names.clone()))
            .collect::<Result<_, _>>()?,
    };
    let targets = scene.targets.iter().map(|target| target.name.as_str());
    let target = args.target.as_ref().map(|name| Invalid::find("target", name, targets)).transpose()?;
    let cloud = |guard: &GuardState| {
        let beliefs = guard.report.iter().flat_map(|report| &report.beliefs);
        let about = beliefs.filter(|belief| target.is_none_or(|target| belief.target as usize == target));
        let sketches = about.map(|belief| Sketch {
            per_cell: belief.per_cell,
            columns: belief.columns,
            gaps: belief.gaps.clone(),
        });
        sketches.flat_map(|sketch| scatter(&sketch)).collect()
    };
    Ok(chosen.into_iter().map(|index| (index, cloud(&frame.guards[index]))).collect())
}

/// Each particle somewhere in its square of the lattice, so that equal ones do not hide one another.
fn scatter(sketch: &Sketch) -> Vec<Point> {
    let shift =
        |index: u16, stride: f32| ((f32::from(index) * stride).fract() - 0.5) / sketch.per_cell.max(1) as f32;
    let moved = |(point, index): (Point, u16)| {
        Point::new(point.x + shift(index, 0.754_877_7), point.y + shift(index, 0.569_840_3))
    };
    sketch.points().zip(0..=u16::MAX).map(moved).collect()
}

fn point(wire: Option<posse_proto::v1::Point>) -> Option<Point> {
    wire.and_then(|wire| wire.try_into().ok())
}
