//! Draws one frame, or a bare map, as a PNG without a browser.

mod bodies;
mod canvas;
mod file;
mod fixtures;
mod ground;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::reply::{MapReport, Report};
use posse_common::sketch::Sketch;
use posse_common::spec::Invalid;
use posse_proto::v1::{Frame, GuardState, Scene};

use self::canvas::Canvas;
pub use self::file::PICTURE;
use crate::palette::guard_colour;

/// The default length of a picture's longer side, in pixels.
const DEFAULT_SIZE: u32 = 1280;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureArgs {
    /// Draw one frame to FILE, instead of serving the page
    #[arg(long, value_name = "FILE")]
    pub(crate) png: Option<PathBuf>,
    /// The tick to draw, or a simulated time such as 30s [default: the last]
    #[arg(long, value_name = "N", requires = "png")]
    pub(crate) tick: Option<String>,
    /// How to draw beliefs
    #[arg(long, value_name = "STYLE", default_value = "heat", requires = "png")]
    belief: BeliefStyle,
    /// Whose belief to draw; may be repeated. With one name, the map is drawn as that guard takes it to be [default: every guard's]
    #[arg(long, value_name = "NAME", requires = "png")]
    guard: Vec<String>,
    /// The target that the beliefs are about [default: every target]
    #[arg(long, value_name = "NAME", requires = "png")]
    target: Option<String>,
    /// Leave out the intruder
    #[arg(long, requires = "png")]
    hide_truth: bool,
    /// The picture's longer side
    #[arg(long, value_name = "PIXELS", default_value_t = DEFAULT_SIZE, requires = "png")]
    #[arg(value_parser = clap::value_parser!(u32).range(i64::from(*Picture::SIZES.start())..=i64::from(*Picture::SIZES.end())))]
    size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum BeliefStyle {
    Heat,
    Particles,
    None,
}

/// Draws `frame`, and returns the bytes of the PNG file.
pub(crate) fn draw(scene: &Scene, frame: &Frame, args: &PictureArgs) -> Result<Vec<u8>, Invalid> {
    paint(scene, frame, args, &particle_clouds(scene, frame, args)?)?.encode()
}

/// A frame that has been drawn.
pub struct Picture(Canvas);

impl Picture {
    /// The lengths that a picture's longer side may have, in pixels.
    pub const SIZES: RangeInclusive<u32> = 64..=8192;

    /// Draws `frame` with a heat map of `particles`, which have equal weights, in place of the beliefs in its reports.
    pub fn of_beliefs(
        scene: &Scene,
        frame: &Frame,
        particles: Vec<Point>,
        size: u32,
    ) -> Result<Self, Invalid> {
        let args = PictureArgs {
            png: None,
            tick: None,
            belief: BeliefStyle::Heat,
            guard: Vec::new(),
            target: None,
            hide_truth: false,
            size,
        };
        paint(scene, frame, &args, &[(0, particles)]).map(Self)
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Invalid> {
        self.0.encode()
    }

    /// The width and the height, in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.0.pixmap().width(), self.0.pixmap().height())
    }

    /// The red, green and blue of each pixel, row by row.
    pub fn rgb(&self) -> Vec<u8> {
        self.0.pixmap().pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect()
    }
}

/// `clouds` has the roster index and the particles of each guard whose belief is drawn.
fn paint(
    scene: &Scene,
    frame: &Frame,
    args: &PictureArgs,
    clouds: &[(usize, Vec<Point>)],
) -> Result<Canvas, Invalid> {
    let idea = idea_of_map(frame, args)?;
    let grid = fixtures::map_of(scene, frame, idea.as_ref())?;
    let idea_of_ground = idea.as_ref().filter(|_| scene.map_unknown);

    let mut canvas = Canvas::new(&grid, args.size);
    ground::terrain(&mut canvas, &grid);
    fixtures::light(&mut canvas, &grid);
    if let Some(idea) = idea_of_ground {
        fixtures::unseen(&mut canvas, idea);
    }
    ground::sight(&mut canvas, &grid, &frame.guards);
    match args.belief {
        BeliefStyle::Heat => {
            let particles: Vec<Point> = clouds.iter().flat_map(|(_, particles)| particles).copied().collect();
            ground::heatmap(&mut canvas, &grid, &particles);
        }
        BeliefStyle::Particles => {
            for (guard_index, particles) in clouds {
                for &particle in particles {
                    canvas.disc(particle, 1.7, guard_colour(*guard_index), 0.85);
                }
            }
        }
        BeliefStyle::None => {}
    }
    fixtures::draw(&mut canvas, &grid, idea_of_ground);
    bodies::guards(&mut canvas, &grid, &frame.guards);
    bodies::objects(&mut canvas, &frame.objects);
    if !args.hide_truth {
        bodies::targets(&mut canvas, scene, frame);
    }
    canvas.caption(&format!("{}, tick {}", scene.name, frame.tick));
    Ok(canvas)
}

/// Draws a bare map as a PNG, with a whole number of pixels per cell so that no thin wall is lost.
pub fn draw_map(grid: &Grid, caption: &str) -> Result<Vec<u8>, Invalid> {
    let side = grid.width().max(grid.height());
    let mut canvas = Canvas::new(grid, side * (DEFAULT_SIZE / side).clamp(1, 40));
    ground::terrain(&mut canvas, grid);
    canvas.caption(caption);
    canvas.encode()
}

/// The map as the guard that `args` selects takes it to be, if it selects just one.
fn idea_of_map(frame: &Frame, args: &PictureArgs) -> Result<Option<MapReport>, Invalid> {
    let [name] = &args.guard[..] else { return Ok(None) };
    let report = frame.guards.iter().find(|guard| guard.name == *name).and_then(|guard| guard.report.clone());
    report.map(|report| Ok(Report::try_from(report)?.map)).transpose()
}

/// The roster index and the particles of each guard that `args` selects.
fn particle_clouds(
    scene: &Scene,
    frame: &Frame,
    args: &PictureArgs,
) -> Result<Vec<(usize, Vec<Point>)>, Invalid> {
    let guard_names = frame.guards.iter().map(|guard| guard.name.as_str());
    let mut selected = Vec::new();
    for name in &args.guard {
        selected.push(Invalid::find("guard", name, guard_names.clone())?);
    }
    if selected.is_empty() {
        selected.extend(0..frame.guards.len());
    }
    let target_names = scene.targets.iter().map(|target| target.name.as_str());
    let target = args.target.as_ref().map(|name| Invalid::find("target", name, target_names)).transpose()?;
    Ok(selected.into_iter().map(|index| (index, particles(&frame.guards[index], target))).collect())
}

/// The particles of a guard's belief about `target`, or about every target if `target` is `None`.
fn particles(guard: &GuardState, target: Option<usize>) -> Vec<Point> {
    let Some(report) = &guard.report else { return Vec::new() };
    let mut particles = Vec::new();
    for belief in &report.beliefs {
        if target.is_none_or(|target| belief.target as usize == target) {
            let sketch =
                Sketch { per_cell: belief.per_cell, columns: belief.columns, gaps: belief.gaps.clone() };
            particles.extend(jittered_points(&sketch));
        }
    }
    particles
}

/// The quantised particles, each moved within its lattice square so that equal particles do not hide one another.
/// The offsets follow the R2 low-discrepancy sequence.
fn jittered_points(sketch: &Sketch) -> Vec<Point> {
    let offset =
        |index: u16, stride: f32| ((f32::from(index) * stride).fract() - 0.5) / sketch.per_cell.max(1) as f32;
    let jitter = |(point, index): (Point, u16)| {
        Point::new(point.x + offset(index, 0.754_877_7), point.y + offset(index, 0.569_840_3))
    };
    sketch.points().zip(0..=u16::MAX).map(jitter).collect()
}

/// Converts a protobuf point. Returns `None` if the point is missing or invalid.
fn point(wire: Option<posse_proto::v1::Point>) -> Option<Point> {
    wire.and_then(|wire| wire.try_into().ok())
}
