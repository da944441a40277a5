//! The metrics, and their values in every run.

use std::cmp::Ordering;

use posse_common::spec::Invalid;

use crate::folder::Runs;
use crate::manifest::Manifest;
use crate::run::Run;
use crate::statistics::{Estimate, Sample, pool};
use crate::survival::Wait;

pub(crate) const CAPTURE: &str = "capture_tick";
pub(crate) const DETECTION: &str = "first_detection_tick";
pub(crate) const TRAFFIC: &str = "bytes_per_guard_tick";
pub(crate) const CAUGHT: &str = "caught";
const SCORES: [&str; 3] = ["belief_error", "calibration", "truth_probability"];

/// Each name, its label with the unit, and whether less is better for the guards. Those that matter most are first.
const METRICS: [(&str, &str, bool); 23] = [
    (CAPTURE, "Time to capture (ticks)", true),
    (DETECTION, "Time to first detection (ticks)", true),
    (SCORES[0], "Belief error (total variation, 0 to 1)", true),
    (CAUGHT, "Caught (share of runs)", false),
    (TRAFFIC, "Traffic (bytes a guard a tick)", true),
    (SCORES[1], "Truth in the 90% region (share of ticks)", false),
    (SCORES[2], "Belief in the true block (share)", false),
    ("captures", "Captures (rounds a run)", false),
    ("escapes", "Escapes (rounds a run)", true),
    ("knock_outs", "Knock-outs (a run)", true),
    ("belief_messages", "Belief messages (a run)", true),
    ("belief_bytes", "Belief traffic (bytes a run)", true),
    ("transfers", "Layer transfers (a run)", true),
    ("last_transfer_tick", "Time of the last transfer (ticks)", true),
    ("layers_specified", "Layers in the starting stacks", true),
    ("objects_left", "Objects left on the floor", true),
    ("stale_messages", "Stale messages (a run)", true),
    ("lost_messages", "Lost messages (a run)", true),
    ("dropped_messages", "Dropped messages (a run)", true),
    ("repeated_messages", "Repeated messages (a run)", true),
    ("late_actions", "Late actions (a run)", true),
    ("rounds", "Rounds that ended (a run)", true),
    ("ticks", "Length of a run (ticks)", true),
];

/// One metric of one sweep.
#[derive(Debug)]
pub(crate) struct Measure {
    pub(crate) name: &'static str,
    pub(crate) label: String,
    pub(crate) is_less_better: bool,
    /// Some runs ended before the event, so all are compared only up to this tick.
    pub(crate) horizon: Option<f64>,
    pub(crate) by_cell: Vec<Sample>,
}

pub(crate) fn check_name(name: &str, is_scored: bool) -> Result<(), String> {
    Invalid::find("metric", name, METRICS.iter().map(|&(name, ..)| name))
        .map_err(|unknown| unknown.to_string())?;
    if SCORES.contains(&name) && !is_scored {
        Err(format!("`{name}` needs beliefs to be scored"))
    } else {
        Ok(())
    }
}

impl Measure {
    /// Those that any run has a value for.
    pub(crate) fn all(manifest: &Manifest, runs: &Runs) -> Vec<Self> {
        let measure = |(name, label, is_less_better): (&'static str, &str, bool)| {
            let is_wait = [CAPTURE, DETECTION].contains(&name);
            let waits = runs.values().filter(|_| is_wait).filter_map(|run| wait(manifest, run, name));
            let horizon = waits.filter(|wait| wait.is_censored).map(|wait| wait.ticks).reduce(f64::min);
            let mut by_cell = vec![Sample::new(); manifest.cells.len()];
            for run in runs.values() {
                by_cell[run.cell].extend(value(manifest, run, name, horizon).map(|value| (run.seed, value)));
            }
            let label =
                horizon.map_or(label.to_owned(), |end| label.replace(')', &format!(", of the first {end})")));
            let is_known = !is_wait || runs.values().any(|run| run.number(name).is_some());
            (is_known && by_cell.iter().any(|sample| !sample.is_empty())).then_some(Self {
                name,
                label,
                is_less_better,
                horizon,
                by_cell,
            })
        };
        METRICS.into_iter().filter_map(measure).collect()
    }

    pub(crate) fn sample(&self, cells: &[usize]) -> Sample {
        pool(&cells.iter().map(|&cell| &self.by_cell[cell]).collect::<Vec<_>>())
    }

    /// How many runs the estimate for `cells` rests on.
    pub(crate) fn run_count(&self, cells: &[usize]) -> usize {
        self.sample(cells).len() * cells.len()
    }

    pub(crate) fn estimate(&self, cells: &[usize]) -> Option<Estimate> {
        let estimate = if self.name == CAUGHT && cells.len() == 1 { Estimate::share } else { Estimate::mean };
        estimate(&self.sample(cells))
    }

    /// The better comes first.
    pub(crate) fn rank(&self, a: f64, b: f64) -> Ordering {
        if self.is_less_better { a.total_cmp(&b) } else { b.total_cmp(&a) }
    }

    pub(crate) fn varies(&self) -> bool {
        let mut values = self.by_cell.iter().flat_map(Sample::values);
        values.next().is_some_and(|first| values.any(|value| value != first))
    }
}

fn value(manifest: &Manifest, run: &Run, name: &str, horizon: Option<f64>) -> Option<f64> {
    match name {
        CAPTURE | DETECTION => Some(wait(manifest, run, name)?.ticks.min(horizon.unwrap_or(f64::INFINITY))),
        CAUGHT => Some(f64::from(!wait(manifest, run, CAPTURE)?.is_censored)),
        TRAFFIC => Some(run.number("belief_bytes")? / run.number("actions")?.max(1.0)),
        _ => run.number(name),
    }
}

/// An intruder who gets out is never caught, so he waits for the whole round. To censor him as he leaves would
/// suppose that he was as likely to be caught later as one who stayed.
pub(crate) fn wait(manifest: &Manifest, run: &Run, event: &str) -> Option<Wait> {
    let (cell, played) = (&manifest.cells[run.cell], run.number("ticks")?);
    let unfinished = Wait { ticks: cell.round_ticks.map_or(played, |ticks| ticks as f64), is_censored: true };
    let is_watched = run.summary.contains_key(event) && (event != CAPTURE || !cell.stops_at_detection);
    is_watched.then(|| run.number(event).map_or(unfinished, |ticks| Wait { ticks, is_censored: false }))
}
