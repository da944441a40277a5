//! Writes `report.html`, a self-contained page with no scripts, and saves each of its figures as an SVG file.

mod chart;
mod figure;
mod heatmaps;
mod plots;

use std::path::PathBuf;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::figure::{Figure, MAX_PANELS};
use crate::analysis::Analysis;
use crate::error::SweepError;
use crate::folder::Folder;
use crate::heatmap::HEATMAP_SEEDS;
use crate::metric::{BELIEF_ERROR, CALIBRATION, Metric, TRAFFIC};
use crate::ranking::Ranking;
use crate::run::{CAPTURE, DETECTION};
use crate::statistics::{Estimate, outliers};
use crate::table::{Table, footnotes};
use crate::text::printable;

const PAGE: &str = "report.html";

/// Writes the figures and the page to `folder`, and returns the page's path.
pub(crate) fn save(analysis: &Analysis, folder: &Folder) -> Result<PathBuf, SweepError> {
    let mut embedded = EmbeddedFigures(Vec::new());
    let page = page(analysis, heatmaps::all(analysis)?, &mut embedded).into_string();
    for figure in &embedded.0 {
        folder.save(&figure.file, &figure.svg)?;
    }
    folder.save(PAGE, page)?;
    Ok(folder.path().join(PAGE))
}

/// The figures embedded in the page so far, kept so that each can also be saved as a file.
struct EmbeddedFigures(Vec<Figure>);

impl EmbeddedFigures {
    /// Keeps `row`, and returns the markup that shows its figures side by side.
    fn embed(&mut self, row: Vec<Figure>) -> Markup {
        let markup = html! {
            div.figures { @for item in &row { figure { (PreEscaped(&item.svg)) figcaption { (item.file) } } } }
        };
        self.0.extend(row);
        markup
    }
}

fn page(analysis: &Analysis, heatmaps: Vec<Vec<Figure>>, embedded: &mut EmbeddedFigures) -> Markup {
    let manifest = analysis.manifest();
    let first_metric = analysis.table_metrics().first().copied();
    let title = printable(&manifest.title);
    let failures = analysis.failures().count();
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
                    (analysis.runs().len()) " runs of Posse " (manifest.posse_version) ". Every combination was played on the same seeds, "
                    (manifest.first_seed) " to " (manifest.first_seed + (manifest.seeds - 1)) ". Bars and bands are 95% intervals."
                    @if failures > 0 { " " strong { (failures) " failed, and are left out of every figure." } }
                }
                @if let Some(Ranking { heading, lines }) = Ranking::new(analysis) {
                    section.verdict { h2 { "What won" } p { (heading) } ol { @for line in lines { li { (line) } } } }
                }
                @if let Some(metric) = first_metric { (embedded.embed(plots::against_keys(analysis, metric))) }
                (table(analysis))
                (survival_curves(analysis, embedded))
                (traffic(analysis, embedded))
                (other_metrics(analysis, embedded))
                h2 { "On the level" }
                p { "From the first " (manifest.seeds.min(HEATMAP_SEEDS)) " seeds. Looking is by sensors that need a line of sight."
                    @if manifest.arms.len() > MAX_PANELS { " At most " (MAX_PANELS) " levels are drawn, and as many rivals on each." }
                }
                @for row in heatmaps { (embedded.embed(row)) }
                @if let Some(metric) = first_metric { (outlier_runs(analysis, metric)) }
                (failed_runs(analysis))
            }
        }
    }
}

fn table(analysis: &Analysis) -> Markup {
    let Table { header, rows } = Table::new(analysis, |metric| &metric.label);
    html! {
        h2 { "Every combination" }
        table.means { tr { @for name in header { th { (name) } } } @for row in rows { tr { @for entry in row { td { (entry) } } } } }
        p.note { (footnotes(analysis).join(" ")) }
    }
}

fn survival_curves(analysis: &Analysis, embedded: &mut EmbeddedFigures) -> Markup {
    let caught = plots::survival(analysis, CAPTURE);
    let detected = plots::survival(analysis, DETECTION);
    html! {
        @if !detected.is_empty() {
            h2 { "Against time" }
            p {
                "Kaplan-Meier curves. A run that timed out counts as still waiting for as long as it lasted. "
                @if analysis.manifest().arms.iter().all(|arm| arm.round_ticks.is_some()) { "An intruder who got out is never caught." }
                @else { "A run may have several rounds, so the first capture may come after an escape." }
                @if detected.len() == MAX_PANELS { " Only the first " (MAX_PANELS) " panels are drawn." }
            }
            details open[caught.is_empty()] { summary { "First detection" } (embedded.embed(detected)) }
            (embedded.embed(caught))
        }
    }
}

fn traffic(analysis: &Analysis, embedded: &mut EmbeddedFigures) -> Markup {
    let first_metric = analysis.table_metrics().first().map(|metric| metric.name);
    let mut figures = Vec::new();
    for metric in analysis.metrics() {
        let is_first = Some(metric.name) == first_metric && metric.name != analysis.shown(TRAFFIC);
        let is_wanted = is_first || [BELIEF_ERROR, CALIBRATION].contains(&metric.name);
        if is_wanted && let Some(figure) = plots::against_traffic(analysis, metric) {
            figures.push(figure);
        }
    }
    html! {
        @if !figures.is_empty() {
            h2 { "What the traffic buys" }
            @if analysis.manifest().score {
                p { "Belief error is the distance from an exact filter that is fed every reading. A calibrated belief has the truth in its 90% region 0.9 of the time." }
            }
            (embedded.embed(figures))
        }
    }
}

fn other_metrics(analysis: &Analysis, embedded: &mut EmbeddedFigures) -> Markup {
    let first_metric = analysis.table_metrics().first().map(|metric| metric.name);
    html! {
        @if !analysis.manifest().varied.is_empty() {
            h2 { "Every other metric" }
            @for metric in analysis.metrics().iter().filter(|metric| metric.varies() && Some(metric.name) != first_metric && analysis.shown(metric.name) == metric.name) {
                details { summary { (metric.label) " " code { (metric.name) } } (embedded.embed(plots::against_keys(analysis, metric))) }
            }
        }
    }
}

fn outlier_runs(analysis: &Analysis, metric: &Metric) -> Markup {
    let mut found = Vec::new();
    for arm in analysis.all_arms() {
        for (seed, value) in outliers(metric.arm_sample(arm)) {
            found.push((arm, seed, value));
        }
    }
    html! {
        h2 { "Outliers" }
        p { (found.len()) " runs have a " code { (metric.name) } " more than three interquartile ranges outside the quartiles of their combination." }
        @if !found.is_empty() {
            table {
                tr { th { "Combination" } th { (metric.label) } th { "To watch it, from where the sweep was started" } }
                @for (arm, seed, value) in found {
                    tr {
                        td { (printable(&analysis.manifest().describe(arm, |_| true))) }
                        td { (Estimate { value, interval: None }) }
                        td { code { (command(analysis, arm, seed, &["--record=run.mcap"])) " && posse replay run.mcap" } }
                    }
                }
            }
        }
    }
}

fn failed_runs(analysis: &Analysis) -> Markup {
    html! {
        @if analysis.failures().next().is_some() {
            h2 { "Failed runs" }
            table {
                tr { th { "Error" } th { "To see it again" } }
                @for run in analysis.runs() {
                    @if let Some(error) = &run.error {
                        tr { td { (printable(error)) } td { code { (command(analysis, run.arm, run.seed, &[])) } } }
                    }
                }
            }
        }
    }
}

/// The shell command that repeats the run of `arm` on `seed`, with `flags` added.
fn command(analysis: &Analysis, arm: usize, seed: u64, flags: &[&str]) -> String {
    let arguments = analysis.manifest().arms[arm].arguments.iter().map(String::as_str);
    let words = shlex::try_join(flags.iter().copied().chain(arguments)).unwrap_or_default();
    format!("posse run --seed {seed} {words}")
}
