//! Draws one chart as SVG, with plotters.

use std::error::Error;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::statistics::Estimate;
use crate::text::{format_runs, printable};

/// The chart's width and height, in pixels.
const SIZE: (u32, u32) = (680, 400);
/// The width of the legend, in pixels.
const LEGEND_WIDTH: u32 = 170;
/// The number of legend entries that fit beside the plot.
const MAX_LEGEND_ROWS: usize = 14;
const FONT: &str = "sans-serif";
/// The Okabe-Ito palette, whose colours colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];
/// The width over which the series of one category are spread, as a fraction of the distance between categories.
const DODGE: f64 = 0.3;

type Canvas<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type DrawResult = Result<(), Box<dyn Error>>;

pub(super) struct Chart {
    pub(super) title: String,
    pub(super) subtitle: Option<String>,
    pub(super) x_label: String,
    pub(super) y_label: String,
    /// The heading of the legend. The chart has no legend if the heading is empty.
    pub(super) legend_title: String,
    pub(super) kind: ChartKind,
    /// A y value to mark with a horizontal line.
    pub(super) reference_line: Option<f64>,
    pub(super) series: Vec<Series>,
}

pub(super) enum ChartKind {
    /// Step functions from 0 to 1 with confidence bands, drawn up to x = `end`.
    Steps { end: f64 },
    /// Points with error bars at x = 0, 1 and so on. `names` labels those positions.
    Categorical { names: Vec<String>, is_joined: bool },
    /// Points with error bars on a continuous x axis.
    Scatter { is_joined: bool },
}

pub(super) struct Series {
    pub(super) name: String,
    pub(super) points: Vec<(f64, Estimate)>,
    /// The number of runs used for each point. A step function has one count for the whole curve.
    pub(super) run_counts: Vec<usize>,
}

impl Series {
    pub(super) fn new(name: String) -> Self {
        Self { name, points: Vec::new(), run_counts: Vec::new() }
    }

    pub(super) fn push(&mut self, x: f64, y: Estimate, run_count: usize) {
        self.points.push((x, y));
        self.run_counts.push(run_count);
    }
}

impl Chart {
    pub(super) fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
            .expect("a string takes any drawing");
        svg
    }

    fn draw(&self, page: &Area<'_>) -> DrawResult {
        page.fill(&WHITE)?;
        page.draw(&Text::new(
            truncate(&self.title, 76),
            (12, 10),
            (FONT, 19).into_font().style(FontStyle::Bold),
        ))?;
        page.draw(&Text::new(
            truncate(self.subtitle.as_deref().unwrap_or_default(), 100),
            (12, 32),
            (FONT, 15),
        ))?;
        page.draw(&Text::new(self.sample_size(), (12, SIZE.1 as i32 - 18), (FONT, 14)))?;
        let legend_width = if self.legend_title.is_empty() { 8 } else { LEGEND_WIDTH };
        let (plot, legend) = page.margin(54, 4, 4, 4).split_horizontally(SIZE.0 - legend_width);
        let (xs, ys) = self.ranges();
        let mut canvas = ChartBuilder::on(&plot)
            .x_label_area_size(56)
            .y_label_area_size(64)
            .margin_right(14)
            .build_cartesian_2d(xs.clone(), ys.clone())?;
        self.draw_axes(&mut canvas)?;
        if let ChartKind::Categorical { names, .. } = &self.kind {
            draw_category_labels(page, names, |index| canvas.backend_coord(&(index as f64, ys.start)))?;
        }
        if !self.legend_title.is_empty() {
            self.draw_legend(&legend)?;
        }
        if let Some(y) = self.reference_line {
            canvas.draw_series(LineSeries::new([(xs.start, y), (xs.end, y)], BLACK.mix(0.6)))?;
        }
        for (index, series) in self.series.iter().enumerate() {
            match &self.kind {
                ChartKind::Steps { end } => draw_steps(&mut canvas, &series.points, *end, colour(index))?,
                ChartKind::Scatter { is_joined } => {
                    draw_points(&mut canvas, &series.points, 0.0, *is_joined, colour(index))?
                }
                ChartKind::Categorical { is_joined, .. } => {
                    let shift = DODGE * ((index as f64 + 0.5) / self.series.len() as f64 - 0.5);
                    draw_points(&mut canvas, &series.points, shift, *is_joined, colour(index))?;
                }
            }
        }
        Ok(page.present()?)
    }

    /// The note at the foot of the chart, as in `20 runs a point`.
    fn sample_size(&self) -> String {
        let unit = if matches!(self.kind, ChartKind::Steps { .. }) { "curve" } else { "point" };
        let counts = || self.series.iter().flat_map(|series| series.run_counts.iter().copied());
        let Some(least) = counts().min() else { return format_runs(0) };
        let most = counts().fold(least, usize::max);
        if least < most {
            format!("{least} to {} a {unit}", format_runs(most))
        } else {
            format!("{} a {unit}", format_runs(most))
        }
    }

    fn draw_legend(&self, area: &Area<'_>) -> DrawResult {
        area.draw(&Text::new(
            truncate(&self.legend_title, 24),
            (4, 2),
            (FONT, 15).into_font().style(FontStyle::Bold),
        ))?;
        for (index, series) in self.series.iter().enumerate().take(MAX_LEGEND_ROWS) {
            let top = 24 + 20 * index as i32;
            area.draw(&Rectangle::new([(4, top), (18, top + 11)], colour(index).filled()))?;
            area.draw(&Text::new(truncate(&series.name, 24), (24, top), (FONT, 15)))?;
        }
        if self.series.len() > MAX_LEGEND_ROWS {
            let rest = self.series.len() - MAX_LEGEND_ROWS;
            area.draw(&Text::new(
                format!("and {rest} more"),
                (4, 24 + 20 * MAX_LEGEND_ROWS as i32),
                (FONT, 15),
            ))?;
        }
        Ok(())
    }

    fn draw_axes(&self, canvas: &mut Canvas<'_, '_>) -> DrawResult {
        let mut mesh = canvas.configure_mesh();
        mesh.x_desc(truncate(&self.x_label, 60))
            .y_desc(&self.y_label)
            .axis_desc_style((FONT, 16))
            .label_style((FONT, 15));
        mesh.x_labels(if matches!(self.kind, ChartKind::Categorical { .. }) { 0 } else { 7 })
            .x_label_formatter(&format_axis_label);
        mesh.y_labels(7)
            .y_label_formatter(&format_axis_label)
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08));
        Ok(mesh.draw()?)
    }

    fn ranges(&self) -> (std::ops::Range<f64>, std::ops::Range<f64>) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let bounds = points().flat_map(|(_, y)| y.interval.unwrap_or([y.value; 2]));
        let ys = padded_range(bounds.chain(self.reference_line));
        match &self.kind {
            ChartKind::Steps { end } => (0.0..end.max(1.0), 0.0..1.0),
            ChartKind::Categorical { names, .. } => (-0.5..names.len() as f64 - 0.5, ys),
            ChartKind::Scatter { .. } => (padded_range(points().map(|&(x, _)| x).chain([0.0])), ys),
        }
    }
}

/// Labels the categories along the x axis. `axis_pixel` gives the position of a category on the axis, in pixels.
/// Labels too long to fit side by side alternate between two rows, and at most 20 evenly spaced labels are drawn.
fn draw_category_labels(
    page: &Area<'_>,
    names: &[String],
    axis_pixel: impl Fn(usize) -> (i32, i32),
) -> DrawResult {
    const LETTER_WIDTH: usize = 6;
    let stride = names.len().div_ceil(20);
    let middle = names.len() / 2;
    let pixels_to_middle = (axis_pixel(middle).0 - axis_pixel(0).0) as usize;
    let letters = pixels_to_middle * stride / middle.max(1) / LETTER_WIDTH;
    let rows = if names.len() > 1 && names.iter().any(|name| name.chars().count() > letters) { 2 } else { 1 };
    let max_letters = if names.len() > 1 { (letters * rows).max(4) } else { 60 };
    let style = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Center, VPos::Top));
    for (index, name) in names.iter().enumerate().step_by(stride) {
        let (x, y) = axis_pixel(index);
        let row = index / stride % rows;
        page.draw(&PathElement::new([(x, y), (x, y + 5)], BLACK))?;
        page.draw_text(&truncate(name, max_letters), &style, (x, y + 9 + 14 * row as i32))?;
    }
    Ok(())
}

fn draw_steps(
    canvas: &mut Canvas<'_, '_>,
    points: &[(f64, Estimate)],
    end: f64,
    colour: RGBColor,
) -> DrawResult {
    let low = step_corners(points, end, |estimate| estimate.interval.unwrap_or_default()[0]);
    let high = step_corners(points, end, |estimate| estimate.interval.unwrap_or_default()[1]);
    let band: Vec<_> = low.into_iter().chain(high.into_iter().rev()).collect();
    canvas.draw_series([Polygon::new(band, colour.mix(0.12))])?;
    let curve = step_corners(points, end, |estimate| estimate.value);
    canvas.draw_series(LineSeries::new(curve, colour.stroke_width(2)))?;
    Ok(())
}

/// The corners of a step function that starts at the origin and steps to the `height` of each point, up to x = `end`.
fn step_corners(points: &[(f64, Estimate)], end: f64, height: fn(&Estimate) -> f64) -> Vec<(f64, f64)> {
    let mut corners = vec![(0.0, 0.0)];
    let mut y = 0.0;
    for (x, estimate) in points.iter().take_while(|&&(x, _)| x <= end) {
        corners.push((*x, y));
        y = height(estimate);
        corners.push((*x, y));
    }
    // The function is unknown beyond the last point.
    let last_x = points.last().map_or(0.0, |&(x, _)| x.min(end));
    corners.push((last_x, y));
    corners
}

fn draw_points(
    canvas: &mut Canvas<'_, '_>,
    points: &[(f64, Estimate)],
    shift: f64,
    is_joined: bool,
    colour: RGBColor,
) -> DrawResult {
    let centres = || points.iter().map(|(x, y)| (x + shift, y.value));
    if is_joined {
        canvas.draw_series(LineSeries::new(centres(), colour.stroke_width(2)))?;
    }
    let bar = |(x, y): &(f64, Estimate)| {
        y.interval.map(|[low, high]| ErrorBar::new_vertical(x + shift, low, y.value, high, colour, 7))
    };
    canvas.draw_series(points.iter().filter_map(bar))?;
    canvas.draw_series(centres().map(|centre| Circle::new(centre, 4, colour.filled())))?;
    Ok(())
}

/// The colour of the series at `index`. The palette repeats, and is darker on each repetition.
fn colour(index: usize) -> RGBColor {
    let RGBColor(red, green, blue) = COLOURS[index % COLOURS.len()];
    let darken = |channel: u8| (usize::from(channel) * 2 / (2 + index / COLOURS.len())) as u8;
    RGBColor(darken(red), darken(green), darken(blue))
}

/// An axis range that covers `values`, with a margin at each end.
fn padded_range(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let values: Vec<f64> = values.collect();
    let low = values.iter().copied().reduce(f64::min).unwrap_or_default();
    let high = values.iter().copied().reduce(f64::max).unwrap_or_default();
    let margin = if high - low > 1e-9 * high.abs() { (high - low) * 0.06 } else { high.abs().max(1.0) * 0.1 };
    low - margin..high + margin
}

/// Rounds to six decimal places, which hides the floating-point error that builds up between labels.
/// Adding 0 turns -0 into 0.
fn format_axis_label(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

/// Makes `text` printable and at most `letters` characters long, ending it with an ellipsis if it was cut.
pub(super) fn truncate(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some(_) => printable(text).chars().take(letters - 1).chain(['…']).collect(),
        None => printable(text),
    }
}
