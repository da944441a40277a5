//! Averages the heatmaps of many runs, and draws them on the map with a square-root colour scale.

use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{ImageFormat, Rgb, RgbImage};
use maud::html;
use posse_common::units::Scale;
use posse_scenario::Scenario;

use super::chart::truncate;
use super::figure::{Figure, MAX_PANELS};
use crate::analysis::Analysis;
use crate::error::SweepError;
use crate::heatmap::{Blocks, HeatmapCounts};
use crate::run::CAPTURE;
use crate::statistics::decimal_places;
use crate::text::format_runs;

/// The file name and the title of each kind of heatmap.
const KINDS: [(&str, &str); 4] = [
    ("looked", "Where guards looked"),
    ("overlapped", "Where two or more looked at once"),
    ("unseen", "Where the intruder went unseen"),
    ("got-through", "Where he went in runs that he won"),
];
const RAMP: [[u8; 3]; 4] = [[255, 237, 160], [254, 178, 76], [227, 74, 51], [110, 0, 60]];
const WALL: [u8; 3] = [88, 96, 110];
/// The longer side of the drawn map, in pixels.
const SIDE: u32 = 250;
/// The margin to the left of the drawn map, in pixels.
const LEFT: u32 = 44;
/// The margin above the drawn map, in pixels.
const TOP: u32 = 44;

/// The heatmaps of one value of the compared key on one map.
struct Row {
    subtitle: String,
    /// One heatmap for each of [`KINDS`]. The last has no runs if the intruder was always caught.
    heatmaps: [MeanHeatmap; 4],
}

/// The mean of one kind of heatmap over several runs.
struct MeanHeatmap {
    /// The time in each block, in the unit of the report and summed over the runs.
    total_time: Vec<f64>,
    run_count: usize,
}

/// A row of figures for each value of the compared key on each map. Heatmaps of one kind on one map share a scale.
pub(super) fn all(analysis: &Analysis) -> Result<Vec<Vec<Figure>>, SweepError> {
    let manifest = analysis.manifest();
    let mut figure_rows = Vec::new();
    for (map, map_table) in manifest.maps.iter().enumerate().take(MAX_PANELS) {
        let blocks = load_blocks(map_table)?;
        let mut arms = analysis.all_arms();
        arms.retain(|&arm| manifest.arms[arm].map == map);
        let cell_metres = arms.iter().find_map(|&arm| manifest.arms[arm].scale).map(Scale::cell_metres);
        let groups = analysis.group_by(&arms, analysis.compared_key());
        let rows: Vec<Row> = groups
            .iter()
            .take(MAX_PANELS)
            .map(|group| Row::new(analysis, &group.arms, &blocks, cell_metres.is_some()))
            .collect();
        let max_time: [f64; 4] =
            std::array::from_fn(|kind| rows.iter().map(|row| row.heatmaps[kind].max()).fold(0.0, f64::max));
        for row in &rows {
            let number = figure_rows.len() + 1;
            let mut figures = Vec::new();
            for (kind, (name, title)) in KINDS.into_iter().enumerate() {
                let heatmap = &row.heatmaps[kind];
                if heatmap.run_count > 0 {
                    let svg = draw(heatmap, title, &row.subtitle, &blocks, max_time[kind], cell_metres);
                    figures.push(Figure::new(&format!("{name}-{number}"), svg));
                }
            }
            figure_rows.push(figures);
        }
    }
    Ok(figure_rows)
}

/// Loads a `[map]` table from the manifest, and divides the map into blocks.
fn load_blocks(map_table: &str) -> Result<Blocks, SweepError> {
    let text = format!("version = 1\n{map_table}");
    let scenario =
        Scenario::from_toml(&text, "manifest.json".as_ref(), &Default::default(), &Default::default())
            .map_err(SweepError::bad)?;
    Ok(Blocks::new(&scenario.setup.grid))
}

impl Row {
    fn new(analysis: &Analysis, arms: &[usize], blocks: &Blocks, is_in_seconds: bool) -> Self {
        let manifest = analysis.manifest();
        let mut heatmaps = KINDS.map(|_| MeanHeatmap::new(blocks));
        let [looked, overlapped, unseen, got_through] = &mut heatmaps;
        for run in arms.iter().flat_map(|&arm| analysis.runs_of(arm)) {
            let Some(text) = &run.heatmap else { continue };
            let Some(counts) = HeatmapCounts::decode(text, blocks) else { continue };
            let tick = if is_in_seconds {
                manifest.arms[run.arm].scale.unwrap_or_default().tick_seconds()
            } else {
                1.0
            };
            looked.add(&counts.seen, tick);
            overlapped.add(&counts.seen_twice, tick);
            unseen.add(&counts.intruder_unseen, tick);
            let is_at_large = run.number(CAPTURE).is_none() && !manifest.arms[run.arm].stops_at_detection;
            if is_at_large || run.number("escapes") > Some(0.0) {
                got_through.add(&counts.intruder_unseen, tick);
            }
        }
        let is_constant = |key| {
            arms.iter().all(|&arm| manifest.value_index(arm, key) == manifest.value_index(arms[0], key))
        };
        Self { subtitle: manifest.describe(arms[0], is_constant), heatmaps }
    }
}

impl MeanHeatmap {
    fn new(blocks: &Blocks) -> Self {
        Self { total_time: vec![0.0; blocks.count()], run_count: 0 }
    }

    /// `tick` is the length of a tick in the report's unit.
    fn add(&mut self, run_ticks: &[u32], tick: f64) {
        for (total, &ticks) in self.total_time.iter_mut().zip(run_ticks) {
            *total += f64::from(ticks) * tick;
        }
        self.run_count += 1;
    }

    /// The mean of `block`, for one run. The mean of no runs is 0.
    fn mean(&self, block: usize) -> f64 {
        self.total_time[block] / self.run_count.max(1) as f64
    }

    /// The largest mean of any block, for one run.
    fn max(&self) -> f64 {
        (0..self.total_time.len()).map(|block| self.mean(block)).fold(0.0, f64::max)
    }
}

/// Draws `heatmap` as SVG. `max_time` is the top of the colour scale, for one run. With `cell_metres`, the axes are in
/// metres from the top-left corner, and the time is in seconds.
fn draw(
    heatmap: &MeanHeatmap,
    title: &str,
    subtitle: &str,
    blocks: &Blocks,
    max_time: f64,
    cell_metres: Option<f64>,
) -> String {
    let (length_unit, time_unit) = if cell_metres.is_some() { ("m", "Seconds") } else { ("cells", "Ticks") };
    let length =
        |count: u32| (f64::from(count * blocks.side) * cell_metres.unwrap_or(1.0) * 10.0).round() / 10.0;
    let longer_side = blocks.columns.max(blocks.rows);
    let width = (SIDE * blocks.columns / longer_side).max(1);
    let height = (SIDE * blocks.rows / longer_side).max(1);
    let bottom = TOP + height;
    let svg_width = LEFT + SIDE + 12;
    let svg_height = bottom + 100;
    let places = decimal_places(max_time);
    let map_image = png_data_url(blocks.columns, blocks.rows, |pixel| {
        let block = pixel as usize;
        if blocks.has_floor(block) { ramp_colour((heatmap.mean(block) / max_time).sqrt()) } else { WALL }
    });
    let colour_bar = png_data_url(51, 1, |step| ramp_colour(f64::from(step) / 50.0));
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(svg_width) height=(svg_height) viewBox={ "0 0 " (svg_width) " " (svg_height) } font-family="sans-serif" font-size="12" {
            rect width="100%" height="100%" fill="white" {}
            text x="8" y="18" font-size="14" font-weight="bold" { (title) }
            text x="8" y="35" { (truncate(subtitle, 46)) }
            image x=(LEFT) y=(TOP) width=(width) height=(height) preserveAspectRatio="none" style="image-rendering:pixelated" href=(map_image) {}
            text x=(LEFT - 4) y=(TOP + 10) text-anchor="end" { "0" }
            text x=(LEFT - 4) y=(bottom) text-anchor="end" { (length(blocks.rows)) }
            text transform={ "translate(14 " (TOP + height / 2) ") rotate(-90)" } text-anchor="middle" { "y (" (length_unit) ")" }
            text x=(LEFT) y=(bottom + 14) { "0" }
            text x=(LEFT + width / 2) y=(bottom + 14) text-anchor="middle" { "x (" (length_unit) ")" }
            text x=(LEFT + width) y=(bottom + 14) text-anchor="end" { (length(blocks.columns)) }
            image x=(LEFT) y=(bottom + 28) width=(SIDE) height="12" preserveAspectRatio="none" style="image-rendering:pixelated" href=(colour_bar) {}
            @for (fraction, anchor) in [(0.0, "start"), (0.5, "middle"), (1.0, "end")] {
                text x=(f64::from(LEFT) + fraction * f64::from(SIDE)) y=(bottom + 55) text-anchor=(anchor) { (format!("{:.places$}", fraction * fraction * max_time)) }
            }
            text x=(LEFT + SIDE / 2) y=(bottom + 72) text-anchor="middle" { (time_unit) " a run, from " (format_runs(heatmap.run_count)) }
            text x=(LEFT + SIDE / 2) y=(bottom + 88) text-anchor="middle" { "White is never, grey is wall" }
        }
    }
    .into_string()
}

/// Encodes an image as a `data:` URL. `colour` takes the row-major index of a pixel.
fn png_data_url(width: u32, height: u32, colour: impl Fn(u32) -> [u8; 3]) -> String {
    let image = RgbImage::from_fn(width, height, |x, y| Rgb(colour(y * width + x)));
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).expect("it is all in memory");
    format!("data:image/png;base64,{}", STANDARD.encode(png.into_inner()))
}

/// Interpolates [`RAMP`] linearly at `intensity`, from 0 to 1. Zero is white, as is the NaN of an all-zero scale.
fn ramp_colour(intensity: f64) -> [u8; 3] {
    if intensity.is_nan() || intensity == 0.0 {
        return [255; 3];
    }
    let position = intensity * (RAMP.len() - 1) as f64;
    let below = RAMP[position.floor() as usize];
    let above = RAMP[position.ceil() as usize];
    let weight = position.fract();
    [0, 1, 2].map(|channel| {
        (f64::from(below[channel]) * (1.0 - weight) + f64::from(above[channel]) * weight) as u8
    })
}
