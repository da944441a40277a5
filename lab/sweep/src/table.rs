//! The table of each arm's means, and its footnotes, for both the terminal and the report.

use std::fmt;

use crate::analysis::Analysis;
use crate::metric::{Metric, in_ticks};
use crate::run::CAPTURE;
use crate::survival;
use crate::text::{format_runs, printable};

/// A header, and a row for each arm. `Display` prints them as aligned columns.
pub(crate) struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// Builds the table. `heading` gives the heading of a metric's column.
    pub(crate) fn new(analysis: &Analysis, heading: fn(&Metric) -> &str) -> Self {
        let manifest = analysis.manifest();
        let metrics = analysis.table_metrics();
        let capture = metrics.iter().map(|metric| metric.name).find(|name| in_ticks(name) == CAPTURE);

        let mut header: Vec<_> = manifest.varied.iter().map(|varied| printable(&varied.key)).collect();
        header.extend(metrics.iter().map(|metric| printable(heading(metric))));
        if let Some(capture) = capture {
            header.push(format!("median {capture}"));
        }
        header.push("runs".to_owned());

        let mut rows = Vec::new();
        for arm in analysis.all_arms() {
            let successful_runs = analysis.runs_of(arm).filter(|run| run.error.is_none()).count();
            let mut row: Vec<_> = manifest.values(arm).map(printable).collect();
            row.extend(metrics.iter().map(|metric| format_mean(metric, arm, successful_runs)));
            if let Some(capture) = capture {
                row.push(format_median(analysis, arm, capture));
            }
            row.push(successful_runs.to_string());
            rows.push(row);
        }
        Self { header, rows }
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.header).chain(&self.rows)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| self.lines().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.header.len()).map(width).collect();
        for line in self.lines() {
            let padded: Vec<_> =
                line.iter().zip(&widths).map(|(entry, width)| format!("{entry:width$}")).collect();
            writeln!(f, "{}", padded.join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// Formats an arm's estimate, adding the number of runs if some successful runs have no value.
fn format_mean(metric: &Metric, arm: usize, successful_runs: usize) -> String {
    let Some(estimate) = metric.estimate(&[arm]) else { return "-".to_owned() };
    let run_count = metric.run_count(&[arm]);
    if run_count == successful_runs {
        estimate.to_string()
    } else {
        format!("{estimate} from {}", format_runs(run_count))
    }
}

/// Formats the Kaplan-Meier median of an arm's time to `event`.
fn format_median(analysis: &Analysis, arm: usize, event: &str) -> String {
    let times = analysis.survival_times(arm, event);
    if times.is_empty() {
        return "-".to_owned();
    }
    match survival::median(&survival::kaplan_meier(times)) {
        Some(time) => time.to_string(),
        None => "not reached".to_owned(),
    }
}

/// The notes under the table: the sample size, missing metrics, keys with no effect, and censoring.
pub(crate) fn footnotes(analysis: &Analysis) -> Vec<String> {
    let manifest = analysis.manifest();
    let mut notes = vec![sample_size_note(analysis)];
    for name in &manifest.metrics {
        if analysis.metric(name).is_none() {
            notes.push(format!("No run has a value for {}.", printable(name)));
        }
    }
    for (key, varied) in manifest.varied.iter().enumerate() {
        if analysis.has_no_effect(key) {
            let name = printable(&varied.key);
            notes.push(format!("{name} changed nothing: each of its values played the same runs."));
        }
    }
    for metric in analysis.table_metrics() {
        if let Some(horizon) = metric.horizon {
            notes.push(censoring_note(analysis, metric.name, horizon));
        }
    }
    notes
}

fn sample_size_note(analysis: &Analysis) -> String {
    let seeds = analysis.manifest().seeds;
    let failed = analysis.failures().count();
    if failed > 0 {
        format!("Means without the {} that failed, with 95% intervals in brackets.", format_runs(failed))
    } else if seeds == 1 {
        "One seed gives no intervals.".to_owned()
    } else {
        format!("Means of {seeds} seeds, with 95% intervals in brackets.")
    }
}

fn censoring_note(analysis: &Analysis, event: &str, horizon: f64) -> String {
    let times: Vec<_> =
        analysis.all_arms().into_iter().flat_map(|arm| analysis.survival_times(arm, event)).collect();
    let censored = times.iter().filter(|time| time.is_censored).count();
    let unit = if in_ticks(event) == event { "ticks" } else { "s" };
    format!(
        "{event} is censored in {censored} of {}, so its mean is restricted to the first {horizon} {unit}.",
        format_runs(times.len())
    )
}
