//! The tallies of many runs, drawn on the level.

use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{ImageFormat, Rgb, RgbImage};
use maud::html;
use posse_scenario::Scenario;

use super::Figure;
use super::chart::clip;
use super::plots::MOST_PANELS;
use crate::error::SweepError;
use crate::heat::{Blocks, Tally};
use crate::measure::CAPTURE;
use crate::results::{Group, Results};
use crate::statistics::decimals;
use crate::table::runs;

/// The name of each map's file, and its title.
const KINDS: [(&str, &str); 4] = [
    ("looked", "Where guards looked"),
    ("overlapped", "Where two or more looked at once"),
    ("unseen", "Where the intruder went unseen"),
    ("got-through", "Where he went in runs that he won"),
];
const RAMP: [[u8; 3]; 4] = [[255, 237, 160], [254, 178, 76], [227, 74, 51], [110, 0, 60]];
const WALL: [u8; 3] = [88, 96, 110];
/// The longer side of the level, in pixels.
const SIDE: u32 = 250;
const LEFT: u32 = 44;
const TOP: u32 = 44;

/// One rival on one level.
struct Heat {
    subtitle: String,
    /// For each kind, ticks a run by block. The last is empty if he was always caught.
    layers: [Vec<f64>; 4],
    run_counts: [usize; 4],
}

/// A row of maps for each rival on each level. Those of one kind on one level share a scale.
pub(super) fn all(results: &Results) -> Result<Vec<Vec<Figure>>, SweepError> {
    let (manifest, mut rows) = (&results.manifest, Vec::new());
    for level in 0..manifest.maps.len().min(MOST_PANELS) {
        let mut cells = results.all_cells();
        cells.retain(|&cell| manifest.cells[cell].map == level);
        let text = format!("version = 1\n{}", manifest.maps[level]);
        let scenario =
            Scenario::from_toml(&text, "manifest.json".as_ref(), &Default::default(), &Default::default());
        let blocks = Blocks::of(&scenario.map_err(SweepError::bad)?.setup.grid);
        let heats: Vec<Heat> = results
            .split(&cells, results.rival_key())
            .iter()
            .take(MOST_PANELS)
            .map(|group| Heat::of(results, group, &blocks))
            .collect();
        let hottest =
            |kind: usize| heats.iter().flat_map(|heat| &heat.layers[kind]).copied().fold(0.0, f64::max);
        for heat in &heats {
            let figure = |kind: usize| {
                let svg = draw(heat, kind, &blocks, hottest(kind));
                Figure::new(&format!("{}-{}", KINDS[kind].0, rows.len() + 1), svg)
            };
            rows.push((0..KINDS.len()).filter(|&kind| !heat.layers[kind].is_empty()).map(figure).collect());
        }
    }
    Ok(rows)
}

impl Heat {
    fn of(results: &Results, Group { cells, .. }: &Group, blocks: &Blocks) -> Self {
        let (manifest, mut run_counts) = (&results.manifest, [0; 4]);
        let mut layers = [(); 4].map(|()| vec![0.0; blocks.spots.len()]);
        for run in cells.iter().flat_map(|&cell| results.runs_of(cell)) {
            let Some(tally) = run.heat.as_ref().and_then(|text| Tally::unpack(text, blocks)) else {
                continue;
            };
            let is_at_large = run.number(CAPTURE).is_none() && !manifest.cells[run.cell].stops_at_detection;
            let got_through = is_at_large || run.number("escapes") > Some(0.0);
            let parts = [&tally.seen, &tally.seen_twice, &tally.crossed]
                .into_iter()
                .chain(got_through.then_some(&tally.crossed));
            for ((sums, count), ticks) in layers.iter_mut().zip(&mut run_counts).zip(parts) {
                sums.iter_mut().zip(ticks).for_each(|(sum, &ticks)| *sum += f64::from(ticks));
                *count += 1;
            }
        }
        for (sums, count) in layers.iter_mut().zip(run_counts) {
            *sums = sums.iter().filter(|_| count > 0).map(|sum| sum / count as f64).collect();
        }
        let is_fixed = |key| {
            cells.iter().all(|&cell| manifest.value_index(cell, key) == manifest.value_index(cells[0], key))
        };
        Self { subtitle: manifest.describe(cells[0], is_fixed), layers, run_counts }
    }
}

fn draw(heat: &Heat, kind: usize, blocks: &Blocks, hottest: f64) -> String {
    let (title, subtitle, ticks) = (KINDS[kind].1, &heat.subtitle, &heat.layers[kind]);
    let longer = blocks.columns.max(blocks.rows);
    let (width, height) = ((SIDE * blocks.columns / longer).max(1), (SIDE * blocks.rows / longer).max(1));
    let (bottom, places) = (TOP + height, decimals(hottest));
    let picture = |columns: u32, rows: u32, colour: &dyn Fn(u32) -> [u8; 3]| {
        let mut png = Cursor::new(Vec::new());
        let image = RgbImage::from_fn(columns, rows, |x, y| Rgb(colour(y * columns + x)));
        image.write_to(&mut png, ImageFormat::Png).expect("it is all in memory");
        format!("data:image/png;base64,{}", STANDARD.encode(png.into_inner()))
    };
    let of_block = |block: u32| {
        blocks.spots[block as usize].map_or(WALL, |_| shade((ticks[block as usize] / hottest).sqrt()))
    };
    let (level, scale) = (
        picture(blocks.columns, blocks.rows, &of_block),
        picture(51, 1, &|step| shade(f64::from(step) / 50.0)),
    );
    let (across, down) = (LEFT + SIDE + 12, bottom + 100);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(across) height=(down) viewBox={ "0 0 " (across) " " (down) } font-family="sans-serif" font-size="12" {
            rect width="100%" height="100%" fill="white" {}
            text x="8" y="18" font-size="14" font-weight="bold" { (title) }
            text x="8" y="35" { (clip(subtitle, 46)) }
            image x=(LEFT) y=(TOP) width=(width) height=(height) preserveAspectRatio="none" style="image-rendering:pixelated" href=(level) {}
            text x=(LEFT - 4) y=(TOP + 10) text-anchor="end" { "0" }
            text x=(LEFT - 4) y=(bottom) text-anchor="end" { (blocks.rows * blocks.side) }
            text transform={ "translate(14 " (TOP + height / 2) ") rotate(-90)" } text-anchor="middle" { "y (cells)" }
            text x=(LEFT) y=(bottom + 14) { "0" }
            text x=(LEFT + width / 2) y=(bottom + 14) text-anchor="middle" { "x (cells)" }
            text x=(LEFT + width) y=(bottom + 14) text-anchor="end" { (blocks.columns * blocks.side) }
            image x=(LEFT) y=(bottom + 28) width=(SIDE) height="12" preserveAspectRatio="none" style="image-rendering:pixelated" href=(scale) {}
            @for (share, anchor) in [(0.0, "start"), (0.5, "middle"), (1.0, "end")] {
                text x=(f64::from(LEFT) + share * f64::from(SIDE)) y=(bottom + 55) text-anchor=(anchor) { (format!("{:.places$}", share * share * hottest)) }
            }
            text x=(LEFT + SIDE / 2) y=(bottom + 72) text-anchor="middle" { "Ticks a run, from " (runs(heat.run_counts[kind])) }
            text x=(LEFT + SIDE / 2) y=(bottom + 88) text-anchor="middle" { "White is never, grey is wall" }
        }
    }
    .into_string()
}

fn shade(level: f64) -> [u8; 3] {
    if level.is_nan() || level == 0.0 {
        return [255; 3];
    }
    let place = level * (RAMP.len() - 1) as f64;
    let (below, above) = (RAMP[place.floor() as usize], RAMP[place.ceil() as usize]);
    [0, 1, 2].map(|channel| {
        (f64::from(below[channel]) * (1.0 - place.fract()) + f64::from(above[channel]) * place.fract()) as u8
    })
}
