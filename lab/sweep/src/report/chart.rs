//! Drawing one plot as SVG.

use std::error::Error;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::statistics::Estimate;
use crate::table::{printable, runs};

const SIZE: (u32, u32) = (680, 400);
const LEGEND_WIDTH: u32 = 170;
/// No more fit down its side.
const LEGEND_ROWS: usize = 14;
const FONT: &str = "sans-serif";
/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];
/// The share of the space between two values of a key over which the series stand side by side.
const DODGE: f64 = 0.3;

type Canvas<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Page<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

pub(super) struct Chart {
    pub(super) title: String,
    pub(super) subtitle: Option<String>,
    pub(super) x_label: String,
    pub(super) y_label: String,
    pub(super) legend: String,
    pub(super) shape: Shape,
    /// A value to mark with a level line.
    pub(super) mark: Option<f64>,
    pub(super) series: Vec<Series>,
}

pub(super) enum Shape {
    /// Shares that rise in steps until `end`, with bands.
    Steps { end: f64 },
    /// Points with error bars, at x = 0, 1 and so on, which have these names.
    Named { names: Vec<String>, is_joined: bool },
    /// Points with error bars, anywhere.
    Scatter { is_joined: bool },
}

pub(super) struct Series {
    pub(super) name: String,
    pub(super) points: Vec<(f64, Estimate)>,
    /// How many runs each point rests on, or the whole curve.
    pub(super) run_counts: Vec<usize>,
}

impl Chart {
    pub(super) fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
            .expect("a string takes any drawing");
        svg
    }

    fn draw(&self, page: &Page<'_>) -> Drawn {
        page.fill(&WHITE)?;
        page.draw(&Text::new(
            clip(&self.title, 76),
            (12, 10),
            (FONT, 19).into_font().style(FontStyle::Bold),
        ))?;
        page.draw(&Text::new(clip(self.subtitle.as_deref().unwrap_or_default(), 100), (12, 32), (FONT, 15)))?;
        page.draw(&Text::new(self.basis(), (12, SIZE.1 as i32 - 18), (FONT, 14)))?;
        let legend_width = if self.legend.is_empty() { 8 } else { LEGEND_WIDTH };
        let (plot, legend) = page.margin(54, 4, 4, 4).split_horizontally(SIZE.0 - legend_width);
        let (xs, ys) = self.ranges();
        let mut canvas = ChartBuilder::on(&plot)
            .x_label_area_size(56)
            .y_label_area_size(64)
            .margin_right(14)
            .build_cartesian_2d(xs.clone(), ys.clone())?;
        self.draw_axes(&mut canvas)?;
        if let Shape::Named { names, .. } = &self.shape {
            draw_names(page, names, |place| canvas.backend_coord(&(place as f64, ys.start)))?;
        }
        if !self.legend.is_empty() {
            self.draw_legend(&legend)?;
        }
        if let Some(level) = self.mark {
            canvas.draw_series(LineSeries::new([(xs.start, level), (xs.end, level)], BLACK.mix(0.6)))?;
        }
        for (index, series) in self.series.iter().enumerate() {
            match &self.shape {
                Shape::Steps { end } => draw_steps(&mut canvas, &series.points, *end, colour(index))?,
                Shape::Scatter { is_joined } => {
                    draw_points(&mut canvas, &series.points, 0.0, *is_joined, colour(index))?
                }
                Shape::Named { is_joined, .. } => {
                    let shift = DODGE * ((index as f64 + 0.5) / self.series.len() as f64 - 0.5);
                    draw_points(&mut canvas, &series.points, shift, *is_joined, colour(index))?;
                }
            }
        }
        Ok(page.present()?)
    }

    /// As in `20 runs a point`.
    fn basis(&self) -> String {
        let unit = if matches!(self.shape, Shape::Steps { .. }) { "curve" } else { "point" };
        let counts = || self.series.iter().flat_map(|series| series.run_counts.iter().copied());
        match counts().min().zip(counts().max()) {
            Some((least, most)) if least < most => format!("{least} to {} a {unit}", runs(most)),
            Some((_, count)) => format!("{} a {unit}", runs(count)),
            None => runs(0),
        }
    }

    fn draw_legend(&self, area: &Page<'_>) -> Drawn {
        area.draw(&Text::new(clip(&self.legend, 24), (4, 2), (FONT, 15).into_font().style(FontStyle::Bold)))?;
        for (index, series) in self.series.iter().enumerate().take(LEGEND_ROWS) {
            let top = 24 + 20 * index as i32;
            area.draw(&Rectangle::new([(4, top), (18, top + 11)], colour(index).filled()))?;
            area.draw(&Text::new(clip(&series.name, 24), (24, top), (FONT, 15)))?;
        }
        if let Some(rest @ 1..) = self.series.len().checked_sub(LEGEND_ROWS) {
            area.draw(&Text::new(format!("and {rest} more"), (4, 24 + 20 * LEGEND_ROWS as i32), (FONT, 15)))?;
        }
        Ok(())
    }

    fn draw_axes(&self, canvas: &mut Canvas<'_, '_>) -> Drawn {
        let mut mesh = canvas.configure_mesh();
        mesh.x_desc(clip(&self.x_label, 60))
            .y_desc(&self.y_label)
            .axis_desc_style((FONT, 16))
            .label_style((FONT, 15));
        mesh.x_labels(if matches!(self.shape, Shape::Named { .. }) { 0 } else { 7 })
            .x_label_formatter(&number);
        mesh.y_labels(7)
            .y_label_formatter(&number)
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08));
        Ok(mesh.draw()?)
    }

    fn ranges(&self) -> (std::ops::Range<f64>, std::ops::Range<f64>) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let ys = padded(points().flat_map(|(_, y)| y.interval.unwrap_or([y.value; 2])).chain(self.mark));
        match &self.shape {
            Shape::Steps { end } => (0.0..end.max(1.0), 0.0..1.0),
            Shape::Named { names, .. } => (-0.5..names.len() as f64 - 0.5, ys),
            Shape::Scatter { .. } => (padded(points().map(|&(x, _)| x).chain([0.0])), ys),
        }
    }
}

/// Names that would not fit side by side go in two rows, and if there are very many, only some are written.
fn draw_names(page: &Page<'_>, names: &[String], foot: impl Fn(usize) -> (i32, i32)) -> Drawn {
    const LETTER_WIDTH: usize = 6;
    let stride = names.len().div_ceil(20);
    let letters =
        (foot(names.len() / 2).0 - foot(0).0) as usize * stride / (names.len() / 2).max(1) / LETTER_WIDTH;
    let rows = if names.len() > 1 && names.iter().any(|name| name.chars().count() > letters) { 2 } else { 1 };
    let style = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Center, VPos::Top));
    for (nth, (place, name)) in names.iter().enumerate().step_by(stride).enumerate() {
        let ((x, y), room) = (foot(place), if names.len() > 1 { (letters * rows).max(4) } else { 60 });
        page.draw(&PathElement::new([(x, y), (x, y + 5)], BLACK))?;
        page.draw_text(&clip(name, room), &style, (x, y + 9 + 14 * (nth % rows) as i32))?;
    }
    Ok(())
}

fn draw_steps(canvas: &mut Canvas<'_, '_>, points: &[(f64, Estimate)], end: f64, colour: RGBColor) -> Drawn {
    let stairs = |height: fn(&Estimate) -> f64| {
        let mut corners = vec![(0.0, 0.0)];
        for (tick, share) in points.iter().take_while(|&&(tick, _)| tick <= end) {
            corners.extend([(*tick, corners[corners.len() - 1].1), (*tick, height(share))]);
        }
        // Nothing is known beyond the last point.
        corners.push((points.last().map_or(0.0, |&(tick, _)| tick.min(end)), corners[corners.len() - 1].1));
        corners
    };
    let (low, high) = (
        stairs(|share| share.interval.unwrap_or_default()[0]),
        stairs(|share| share.interval.unwrap_or_default()[1]),
    );
    let band: Vec<_> = low.into_iter().chain(high.into_iter().rev()).collect();
    canvas.draw_series([Polygon::new(band, colour.mix(0.12))])?;
    canvas.draw_series(LineSeries::new(stairs(|share| share.value), colour.stroke_width(2)))?;
    Ok(())
}

fn draw_points(
    canvas: &mut Canvas<'_, '_>,
    points: &[(f64, Estimate)],
    shift: f64,
    is_joined: bool,
    colour: RGBColor,
) -> Drawn {
    let places = || points.iter().map(|(x, y)| (x + shift, y.value));
    canvas.draw_series(LineSeries::new(places().filter(|_| is_joined), colour.stroke_width(2)))?;
    let bar = |(x, y): &(f64, Estimate)| {
        y.interval.map(|[low, high]| ErrorBar::new_vertical(x + shift, low, y.value, high, colour, 7))
    };
    canvas.draw_series(points.iter().filter_map(bar))?;
    canvas.draw_series(places().map(|place| Circle::new(place, 4, colour.filled())))?;
    Ok(())
}

/// Beyond the palette, each round of it is darker.
fn colour(index: usize) -> RGBColor {
    let RGBColor(red, green, blue) = COLOURS[index % COLOURS.len()];
    let dim = |level: u8| (usize::from(level) * 2 / (2 + index / COLOURS.len())) as u8;
    RGBColor(dim(red), dim(green), dim(blue))
}

fn padded(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let (low, high) =
        values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let margin = if high - low > 1e-9 * high.abs() { (high - low) * 0.06 } else { high.abs().max(1.0) * 0.1 };
    low - margin..high + margin
}

/// Without the error that the steps between labels pick up.
fn number(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

pub(super) fn clip(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some(_) => printable(text).chars().take(letters - 1).chain(['…']).collect(),
        None => printable(text),
    }
}
