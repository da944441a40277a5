//! Ranks the values of the compared key by the primary metric, with a paired t-test of each against the leader.

use crate::analysis::{Analysis, Group};
use crate::metric::{Metric, TRAFFIC};
use crate::statistics::{Estimate, MIN_NONZERO_DIFFERENCES, Sample, is_significant, paired_differences};
use crate::text::{format_runs, printable};

/// A ranking as text: a heading, and a line for each value of the compared key, best first.
pub(crate) struct Ranking {
    pub(crate) heading: String,
    pub(crate) lines: Vec<String>,
}

/// One value of the compared key, with its estimate of the primary metric.
struct Entry {
    group: Group,
    estimate: Estimate,
    /// Whether every arm in the group is an oracle. Oracles are listed last, so that they cannot win.
    is_oracle: bool,
}

impl Ranking {
    /// Returns `None` if there is no primary metric, or fewer than two values have an estimate.
    pub(crate) fn new(analysis: &Analysis) -> Option<Self> {
        let metric = primary_metric(analysis)?;
        let key = analysis.compared_key()?;
        let entries = sorted_entries(analysis, metric, key);
        if entries.len() < 2 {
            return None;
        }
        Some(Self { heading: heading(analysis, metric, key), lines: lines(analysis, metric, key, &entries) })
    }
}

/// The metric to rank by: the first one requested, with no substitute if it has no values, or else the table's first.
/// Traffic is never the default, since the `silent` rule would always win.
fn primary_metric(analysis: &Analysis) -> Option<&Metric> {
    match analysis.manifest().metrics.first() {
        Some(name) => analysis.metric(name),
        None => {
            analysis.table_metrics().first().copied().filter(|metric| metric.name != analysis.shown(TRAFFIC))
        }
    }
}

fn sorted_entries(analysis: &Analysis, metric: &Metric, key: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    for group in analysis.group_by(&analysis.all_arms(), Some(key)) {
        let Some(estimate) = metric.estimate(&group.arms) else { continue };
        let is_oracle = group.arms.iter().all(|&arm| analysis.manifest().arms[arm].is_oracle);
        entries.push(Entry { group, estimate, is_oracle });
    }
    entries.sort_by(|a, b| {
        a.is_oracle.cmp(&b.is_oracle).then(metric.best_first(a.estimate.value, b.estimate.value))
    });
    entries
}

fn heading(analysis: &Analysis, metric: &Metric, key: usize) -> String {
    let direction = if metric.is_less_better { "Lower" } else { "Higher" };
    match analysis.averaged_over(&[Some(key)]) {
        Some(scope) => format!("{}, {}. {direction} is better.", metric.label, printable(&scope)),
        None => format!("{}. {direction} is better.", metric.label),
    }
}

fn lines(analysis: &Analysis, metric: &Metric, key: usize, entries: &[Entry]) -> Vec<String> {
    let manifest = analysis.manifest();
    let leader = &entries[0];
    let leader_sample = metric.sample(&leader.group.arms);
    let from_leader =
        |entry: &Entry| -> Sample { paired_differences(&metric.sample(&entry.group.arms), &leader_sample) };
    let is_reference = |entry: &Entry| entry.is_oracle && !leader.is_oracle;
    let has_winner =
        entries[1..].iter().all(|entry| is_reference(entry) || is_significant(&from_leader(entry)));
    let has_no_effect = analysis.has_no_effect(key);

    let mut lines = Vec::new();
    for (rank, entry) in entries.iter().enumerate() {
        let differences = from_leader(entry);
        let outcome = if has_no_effect {
            "No difference"
        } else if rank == 0 && has_winner {
            "Best"
        } else if is_reference(entry) {
            "Cheating, for reference"
        } else if rank > 0 && is_significant(&differences) {
            "Behind"
        } else if manifest.seeds < MIN_NONZERO_DIFFERENCES as u64 {
            "Too few seeds to call"
        } else {
            "Too close to call"
        };
        let mut line = format!(
            "{outcome}: {}={}, at {} in {}",
            manifest.varied[key].key,
            entry.group.value,
            entry.estimate,
            format_runs(metric.run_count(&entry.group.arms)),
        );
        if rank > 0
            && let Some(difference) = Estimate::mean(&differences)
        {
            line += &format!(", a paired difference of {difference}");
        }
        if let Some(note) = best_arm_note(analysis, metric, key, &entry.group) {
            line += &note;
        }
        lines.push(printable(&line));
    }
    lines
}

/// Describes the group's best arm, since a mean over the other keys can hide a value that does well when tuned.
/// Returns `None` if the arms tie, or if the map varies: a map is not a setting that can be tuned.
fn best_arm_note(analysis: &Analysis, metric: &Metric, key: usize, group: &Group) -> Option<String> {
    let manifest = analysis.manifest();
    if manifest.maps.len() != 1 {
        return None;
    }
    let mut means = Vec::new();
    for &arm in &group.arms {
        if let Some(estimate) = metric.estimate(&[arm]) {
            means.push((arm, estimate.value));
        }
    }
    let &(arm, value) = means.iter().min_by(|(_, a), (_, b)| metric.best_first(*a, *b))?;
    if means.iter().all(|&(_, other)| other == value) {
        return None;
    }
    let best = Estimate { value, interval: None };
    let runs = format_runs(metric.run_count(&[arm]));
    let settings = manifest.describe(arm, |other| other != key);
    Some(format!(". Its best is {best} in {runs}, with {settings}"))
}
