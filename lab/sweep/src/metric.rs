//! The metrics that a sweep reports, and their values in each run.
//!
//! A time to an event can be right-censored. Its mean is then the restricted mean survival time, the mean of
//! min(time, horizon), where the horizon is the earliest censoring time of any run.

use std::cmp::Ordering;

use posse_common::spec::Invalid;

use crate::manifest::Manifest;
use crate::run::{CAPTURE, DETECTION, Run, Runs};
use crate::statistics::{Estimate, Sample, pool};
use crate::survival::SurvivalTime;

pub(crate) const TRAFFIC: &str = "bytes_per_guard_tick";
pub(crate) const CAUGHT: &str = "caught";
pub(crate) const BELIEF_ERROR: &str = "belief_error";
pub(crate) const CALIBRATION: &str = "calibration";
const TRUTH_PROBABILITY: &str = "truth_probability";
const TRUTH_LOG_PROBABILITY: &str = "truth_log_probability";
/// The metrics that exist only if beliefs are scored against the exact filter.
const BELIEF_SCORES: [&str; 4] = [BELIEF_ERROR, CALIBRATION, TRUTH_PROBABILITY, TRUTH_LOG_PROBABILITY];

/// Each metric's name, its label with the unit, and whether less is better for the guards. The most important
/// metrics come first.
const METRICS: [(&str, &str, bool); 25] = [
    (CAPTURE, "Time to capture (ticks)", true),
    (DETECTION, "Time to first detection (ticks)", true),
    (BELIEF_ERROR, "Belief error (total variation, 0 to 1)", true),
    (CAUGHT, "Caught (share of runs)", false),
    (TRAFFIC, "Traffic (bytes a guard a tick)", true),
    (CALIBRATION, "Truth in the 90% region (share of ticks)", false),
    (TRUTH_PROBABILITY, "Belief in the true block (share)", false),
    (TRUTH_LOG_PROBABILITY, "Log score of the true block (nats)", false),
    ("captures", "Captures (rounds a run)", false),
    ("escapes", "Escapes (rounds a run)", true),
    ("knock_outs", "Knock-outs (a run)", true),
    ("belief_messages", "Belief messages (a run)", true),
    ("belief_bytes", "Belief traffic (bytes a run)", true),
    ("radio_bytes", "All radio traffic (bytes a run)", true),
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

/// The metrics that have a twin in seconds: the metric, and the twin's name and label.
const IN_SECONDS: [(&str, &str, &str); 5] = [
    (CAPTURE, "capture_seconds", "Time to capture (s)"),
    (DETECTION, "first_detection_seconds", "Time to first detection (s)"),
    (TRAFFIC, "bytes_per_guard_second", "Traffic (bytes a guard a second)"),
    ("last_transfer_tick", "last_transfer_seconds", "Time of the last transfer (s)"),
    ("ticks", "seconds", "Length of a run (s)"),
];

/// The name of the metric that the report shows for `name`: its twin, if the report is in seconds.
pub(crate) fn shown(manifest: &Manifest, name: &'static str) -> &'static str {
    let twin = IN_SECONDS.iter().find(|(in_ticks, ..)| *in_ticks == name && manifest.shows_units());
    twin.map_or(name, |&(_, in_seconds, _)| in_seconds)
}

/// The metric in ticks of which `name` is the twin, or else `name` itself.
pub(crate) fn in_ticks(name: &str) -> &str {
    IN_SECONDS.iter().find(|(_, in_seconds, _)| *in_seconds == name).map_or(name, |(in_ticks, ..)| in_ticks)
}

/// Each metric to compute, as in [`METRICS`]. Those in the unit that the report does not use come last.
fn listed(manifest: &Manifest) -> Vec<(&'static str, &'static str, bool)> {
    let mut first = Vec::new();
    let mut last = Vec::new();
    for metric @ (name, _, is_less_better) in METRICS {
        match IN_SECONDS.iter().find(|(in_ticks, ..)| *in_ticks == name) {
            Some(&(_, twin, label)) if manifest.shows_units() => {
                first.push((twin, label, is_less_better));
                last.push(metric);
            }
            Some(&(_, twin, label)) if manifest.metrics.iter().any(|wanted| wanted == twin) => {
                first.push(metric);
                last.push((twin, label, is_less_better));
            }
            _ => first.push(metric),
        }
    }
    [first, last].concat()
}

/// One metric, with its value in each run of a sweep.
#[derive(Debug)]
pub(crate) struct Metric {
    pub(crate) name: &'static str,
    pub(crate) label: String,
    pub(crate) is_less_better: bool,
    /// The time at which every value is capped. Set only if some run is censored.
    pub(crate) horizon: Option<f64>,
    by_arm: Vec<Sample>,
}

/// Checks that `name` is a metric, and that the metric is available given whether beliefs are scored.
pub(crate) fn check_name(name: &str, is_scored: bool) -> Result<(), String> {
    Invalid::find(
        "metric",
        name,
        METRICS.iter().map(|&(name, ..)| name).chain(IN_SECONDS.map(|(_, twin, _)| twin)),
    )
    .map_err(|unknown| unknown.to_string())?;
    if BELIEF_SCORES.contains(&name) && !is_scored {
        return Err(format!("`{name}` needs beliefs to be scored"));
    }
    Ok(())
}

impl Metric {
    /// Every metric that has a value in at least one run, most important first.
    pub(crate) fn all(manifest: &Manifest, runs: &Runs) -> Vec<Self> {
        let mut metrics = Vec::new();
        for (name, label, is_less_better) in listed(manifest) {
            let is_event_time = [CAPTURE, DETECTION].contains(&in_ticks(name));
            // An event that happened in no run has only censored times.
            if is_event_time && runs.values().all(|run| run.number(in_ticks(name)).is_none()) {
                continue;
            }
            let horizon = if is_event_time { earliest_censoring(manifest, runs, name) } else { None };
            let by_arm = samples_by_arm(manifest, runs, name, horizon);
            if by_arm.iter().all(Sample::is_empty) {
                continue;
            }
            let label = match horizon {
                Some(end) => label.replace(')', &format!(", of the first {end})")),
                None => label.to_owned(),
            };
            metrics.push(Self { name, label, is_less_better, horizon, by_arm });
        }
        metrics
    }

    /// The value in each run of `arm`.
    pub(crate) fn arm_sample(&self, arm: usize) -> &Sample {
        &self.by_arm[arm]
    }

    /// The mean over `arms` for each seed that all of them have.
    pub(crate) fn sample(&self, arms: &[usize]) -> Sample {
        let samples: Vec<_> = arms.iter().map(|&arm| &self.by_arm[arm]).collect();
        pool(&samples)
    }

    /// The number of runs that the estimate for `arms` is computed from.
    pub(crate) fn run_count(&self, arms: &[usize]) -> usize {
        self.sample(arms).len() * arms.len()
    }

    /// The mean over `arms`. One arm's `caught` is a proportion and gets a Wilson interval; all else gets Student's.
    pub(crate) fn estimate(&self, arms: &[usize]) -> Option<Estimate> {
        let sample = self.sample(arms);
        if self.name == CAUGHT && arms.len() == 1 {
            Estimate::proportion(&sample)
        } else {
            Estimate::mean(&sample)
        }
    }

    /// Orders two values of the metric so that the better one comes first.
    pub(crate) fn best_first(&self, a: f64, b: f64) -> Ordering {
        if self.is_less_better { a.total_cmp(&b) } else { b.total_cmp(&a) }
    }

    /// Whether any two runs have different values.
    pub(crate) fn varies(&self) -> bool {
        let mut values = self.by_arm.iter().flat_map(Sample::values);
        let Some(first) = values.next() else { return false };
        values.any(|value| value != first)
    }
}

fn earliest_censoring(manifest: &Manifest, runs: &Runs, event: &str) -> Option<f64> {
    let times = runs.values().filter_map(|run| survival_time(manifest, run, event));
    times.filter(|time| time.is_censored).map(|time| time.elapsed).reduce(f64::min)
}

fn samples_by_arm(manifest: &Manifest, runs: &Runs, name: &str, horizon: Option<f64>) -> Vec<Sample> {
    let mut samples = vec![Sample::new(); manifest.arms.len()];
    for run in runs.values() {
        if let Some(value) = value(manifest, run, name, horizon) {
            samples[run.arm].insert(run.seed, value);
        }
    }
    samples
}

fn value(manifest: &Manifest, run: &Run, name: &str, horizon: Option<f64>) -> Option<f64> {
    let scale = manifest.arms[run.arm].scale.unwrap_or_default();
    let is_in_seconds = in_ticks(name) != name;
    match in_ticks(name) {
        CAPTURE | DETECTION => {
            let time = survival_time(manifest, run, name)?;
            Some(time.elapsed.min(horizon.unwrap_or(f64::INFINITY)))
        }
        CAUGHT => Some(f64::from(!survival_time(manifest, run, CAPTURE)?.is_censored)),
        TRAFFIC => {
            let per_tick = run.number("belief_bytes")? / run.number("actions")?.max(1.0);
            Some(if is_in_seconds { per_tick / scale.tick_seconds() } else { per_tick })
        }
        field if is_in_seconds => Some(scale.seconds(run.number(field)?)),
        _ => run.number(name),
    }
}

/// The time that the metric `name` measures in `run`, or `None` if the run failed or could not have observed the event.
///
/// An intruder who escapes is never caught, so a single-round run is censored at the round's full length.
/// Censoring at the escape would assume that an escaped intruder is as likely to be caught later as one who stayed.
pub(crate) fn survival_time(manifest: &Manifest, run: &Run, name: &str) -> Option<SurvivalTime> {
    let arm = &manifest.arms[run.arm];
    let event = in_ticks(name);
    let in_unit = |ticks| if event == name { ticks } else { arm.scale.unwrap_or_default().seconds(ticks) };
    let ticks_played = run.number("ticks")?;
    let stops_before_event = event == CAPTURE && arm.stops_at_detection;
    if stops_before_event || !run.summary.contains_key(event) {
        return None;
    }
    if let Some(ticks) = run.number(event) {
        return Some(SurvivalTime { elapsed: in_unit(ticks), is_censored: false });
    }
    let ticks = arm.round_ticks.map_or(ticks_played, |ticks| ticks as f64);
    Some(SurvivalTime { elapsed: in_unit(ticks), is_censored: true })
}
