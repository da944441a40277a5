//! `report.html`, which needs no other file and no script, and its plots as files of their own.

mod chart;
mod heat_maps;
mod plots;

use std::path::PathBuf;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::error::SweepError;
use crate::heat::HEAT_SEEDS;
use crate::measure::{CAPTURE, DETECTION, Measure, TRAFFIC};
use crate::results::Results;
use crate::statistics::{Estimate, outliers};
use crate::table::{Table, printable};

const PAGE: &str = "report.html";

struct Figure {
    file: String,
    svg: String,
}

impl Figure {
    fn new(name: &str, svg: String) -> Self {
        let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        let name: String =
            name.chars().map(|letter| if is_safe(letter) { letter } else { '_' }).take(100).collect();
        Self { file: format!("plots/{name}.svg"), svg }
    }
}

pub(crate) fn save(results: &Results) -> Result<PathBuf, SweepError> {
    let mut gallery = Gallery(Vec::new());
    let page = page(results, heat_maps::all(results)?, &mut gallery).into_string();
    gallery.0.iter().try_for_each(|figure| results.folder.save(&figure.file, &figure.svg))?;
    results.folder.save(PAGE, page).map(|()| results.folder.path.join(PAGE))
}

/// The figures that are on the page.
struct Gallery(Vec<Figure>);

impl Gallery {
    fn show(&mut self, figures: Vec<Figure>) -> Markup {
        let markup = html! {
            div.figures { @for it in &figures { figure { (PreEscaped(&it.svg)) figcaption { (it.file) } } } }
        };
        self.0.extend(figures);
        markup
    }
}

fn page(results: &Results, heat_maps: Vec<Vec<Figure>>, gallery: &mut Gallery) -> Markup {
    let (manifest, chosen) = (&results.manifest, results.chosen());
    let (title, failures) = (printable(&manifest.title), results.failures().count());
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                p {
                    (results.count()) " runs of Posse " (manifest.posse_version) ". Every combination was played on the same seeds, "
                    (manifest.first_seed) " to " (manifest.first_seed + (manifest.seeds - 1)) ". Bars and bands are 95% intervals."
                    @if failures > 0 { " " strong { (failures) " failed, and are left out of every figure." } }
                }
                @if let Some((heading, lines)) = results.verdict() {
                    section.verdict { h2 { "What won" } p { (heading) } ol { @for line in lines { li { (line) } } } }
                }
                @for measure in chosen.iter().take(1) { (gallery.show(plots::against_keys(results, measure))) }
                (table(results))
                (over_time(results, gallery))
                (traffic(results, gallery))
                (other_metrics(results, gallery))
                h2 { "On the level" }
                p { "From the first " (manifest.seeds.min(HEAT_SEEDS)) " seeds. Looking is by sensors that need a line of sight."
                    @if manifest.cells.len() > plots::MOST_PANELS { " At most " (plots::MOST_PANELS) " levels are drawn, and as many rivals on each." }
                }
                @for row in heat_maps { (gallery.show(row)) }
                @if let Some(measure) = chosen.first() { (replays(results, measure)) }
                (failed_runs(results))
            }
        }
    }
}

fn table(results: &Results) -> Markup {
    let Table { header, rows } = results.table(|measure| measure.label.clone());
    html! {
        h2 { "Every combination" }
        table.means { tr { @for name in header { th { (name) } } } @for row in rows { tr { @for entry in row { td { (entry) } } } } }
        p.note { (results.footnotes().join(" ")) }
    }
}

fn over_time(results: &Results, gallery: &mut Gallery) -> Markup {
    let (caught, detected) = (plots::survival(results, CAPTURE), plots::survival(results, DETECTION));
    html! {
        @if !detected.is_empty() {
            h2 { "Against time" }
            p {
                "Kaplan-Meier curves. A run that timed out counts as still waiting for as long as it lasted. "
                @if results.manifest.cells.iter().all(|cell| cell.round_ticks.is_some()) { "An intruder who got out is never caught." }
                @else { "A run may have several rounds, so the first capture may come after an escape." }
                @if detected.len() == plots::MOST_PANELS { " Only the first " (plots::MOST_PANELS) " panels are drawn." }
            }
            details open[caught.is_empty()] { summary { "First detection" } (gallery.show(detected)) }
            (gallery.show(caught))
        }
    }
}

fn traffic(results: &Results, gallery: &mut Gallery) -> Markup {
    let headline = results.chosen().first().map(|measure| measure.name).filter(|&name| name != TRAFFIC);
    let is_wanted = |measure: &&Measure| {
        ["belief_error", "calibration"].contains(&measure.name) || Some(measure.name) == headline
    };
    let figures: Vec<_> = results
        .measures
        .iter()
        .filter(is_wanted)
        .filter_map(|measure| plots::against_traffic(results, measure))
        .collect();
    html! {
        @if !figures.is_empty() {
            h2 { "What the traffic buys" }
            @if results.manifest.score {
                p { "Belief error is the distance from an exact filter that is fed every reading. A calibrated belief has the truth in its 90% region 0.9 of the time." }
            }
            (gallery.show(figures))
        }
    }
}

fn other_metrics(results: &Results, gallery: &mut Gallery) -> Markup {
    let headline = results.chosen().first().map(|measure| measure.name);
    html! {
        @if !results.manifest.varied.is_empty() {
            h2 { "Every other metric" }
            @for measure in results.measures.iter().filter(|measure| measure.varies() && Some(measure.name) != headline) {
                details { summary { (measure.label) " " code { (measure.name) } } (gallery.show(plots::against_keys(results, measure))) }
            }
        }
    }
}

fn replays(results: &Results, measure: &Measure) -> Markup {
    let of_cell =
        |cell: usize| outliers(&measure.by_cell[cell]).map(move |(seed, value)| (cell, seed, value));
    let found: Vec<_> = results.all_cells().into_iter().flat_map(of_cell).collect();
    html! {
        h2 { "Outliers" }
        p { (found.len()) " runs have a " code { (measure.name) } " more than three interquartile ranges outside the quartiles of their combination." }
        @if !found.is_empty() {
            table {
                tr { th { "Combination" } th { (measure.label) } th { "To watch it, from where the sweep was started" } }
                @for (cell, seed, value) in found {
                    tr {
                        td { (printable(&results.manifest.describe(cell, |_| true))) }
                        td { (Estimate { value, interval: None }) }
                        td { code { (command(results, cell, seed, &["--record=run.mcap"])) " && posse replay run.mcap" } }
                    }
                }
            }
        }
    }
}

fn failed_runs(results: &Results) -> Markup {
    html! {
        @if results.failures().next().is_some() {
            h2 { "Failed runs" }
            table {
                tr { th { "Error" } th { "To see it again" } }
                @for (run, error) in results.runs().filter_map(|run| Some((run, run.error.as_ref()?))) {
                    tr { td { (printable(error)) } td { code { (command(results, run.cell, run.seed, &[])) } } }
                }
            }
        }
    }
}

fn command(results: &Results, cell: usize, seed: u64, flags: &[&str]) -> String {
    let arguments = results.manifest.cells[cell].arguments.iter().map(String::as_str);
    let words = shlex::try_join(flags.iter().copied().chain(arguments)).unwrap_or_default();
    format!("posse run --seed {seed} {words}")
}
