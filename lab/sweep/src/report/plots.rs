//! Chooses the charts for a sweep's results, and computes their data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::chart::{Chart, ChartKind, Series};
use super::figure::{Figure, MAX_PANELS};
use crate::analysis::{Analysis, Group};
use crate::metric::{CALIBRATION, Metric, TRAFFIC};
use crate::run::CAPTURE;
use crate::statistics::{Estimate, paired_differences};
use crate::survival;

/// Kaplan-Meier plots of the time to `event`, with a curve for each value of the compared key and a panel for each
/// combination of the other keys.
pub(super) fn survival(analysis: &Analysis, event: &'static str) -> Vec<Figure> {
    let name = if event == CAPTURE { "caught" } else { "detected" };
    let event = analysis.shown(event);
    if analysis.metric(event).is_none() {
        return Vec::new();
    }
    let manifest = analysis.manifest();
    let compared = analysis.compared_key();
    let other_keys = keys_except(analysis, compared);
    let mut panels = BTreeMap::<Vec<usize>, Vec<usize>>::new();
    for arm in analysis.all_arms() {
        let other_values = other_keys.iter().map(|&key| manifest.value_index(arm, key)).collect();
        panels.entry(other_values).or_default().push(arm);
    }
    let end = time_axis_end(analysis, event);
    let mut figures = Vec::new();
    for (arms, number) in panels.values().zip(1..=MAX_PANELS) {
        let groups = analysis.group_by(arms, compared);
        let chart = Chart {
            title: format!("Share {name} against time"),
            subtitle: Some(manifest.describe(arms[0], |key| Some(key) != compared)),
            x_label: if manifest.shows_units() { "Time (s)" } else { "Time (ticks)" }.to_owned(),
            y_label: format!("Intruder {name} (share of runs)"),
            legend_title: key_name(analysis, compared),
            kind: ChartKind::Steps { end },
            reference_line: None,
            series: groups.into_iter().map(|group| survival_series(analysis, group, event, end)).collect(),
        };
        figures.push(Figure::new(&format!("{name}-{number}"), chart.to_svg()));
    }
    figures
}

/// The Kaplan-Meier curve of a group of one arm. The curve extends to the last time observed, or to `end` once it
/// has reached 1.
fn survival_series(analysis: &Analysis, group: Group, event: &str, end: f64) -> Series {
    let times = analysis.survival_times(group.arms[0], event);
    let last_observed = times.iter().map(|time| time.elapsed).fold(0.0, f64::max);
    let run_counts = vec![times.len()];
    let mut points = survival::kaplan_meier(times);
    let last = points.last().map_or(Estimate { value: 0.0, interval: None }, |&(_, probability)| probability);
    let last_time = if last.value < 1.0 { last_observed } else { end };
    points.push((last_time, last));
    Series { name: group.value, points, run_counts }
}

/// The end of the time axis: 1.1 times the 98th percentile of the event's times. The maximum would let a
/// few very long runs compress the rest of the plot.
fn time_axis_end(analysis: &Analysis, event: &str) -> f64 {
    let mut times: Vec<f64> = analysis.event_times(event).collect();
    times.sort_by(f64::total_cmp);
    times.get(times.len() * 98 / 100).map_or(1.0, |time| time * 1.1)
}

/// A scatter plot of `metric` against traffic, with a series for each value of the compared key and a point for each
/// value of a second key, preferably a numeric one.
pub(super) fn against_traffic(analysis: &Analysis, metric: &Metric) -> Option<Figure> {
    let traffic = analysis.metric(analysis.shown(TRAFFIC))?;
    let compared = analysis.compared_key();
    let second = keys_except(analysis, compared).into_iter().min_by_key(|&key| !analysis.is_numeric(key));
    let mut all_series = Vec::new();
    for group in analysis.group_by(&analysis.all_arms(), compared) {
        let mut series = Series::new(group.value);
        for Group { arms, .. } in analysis.group_by(&group.arms, second) {
            let Some(x) = traffic.estimate(&arms) else { continue };
            let Some(y) = metric.estimate(&arms) else { continue };
            series.push(x.value, y, metric.run_count(&arms));
        }
        all_series.push(series);
    }
    let mut remarks = Vec::new();
    if second.is_some() {
        remarks.push(format!("a point for each {}", key_name(analysis, second)));
    }
    if let Some(scope) = analysis.averaged_over(&[compared, second]) {
        remarks.push(scope);
    }
    let chart = Chart {
        title: format!("{} against traffic", label_without_unit(metric)),
        subtitle: Some(remarks.join(", ")),
        x_label: traffic.label.clone(),
        y_label: metric.label.clone(),
        legend_title: key_name(analysis, compared),
        kind: ChartKind::Scatter { is_joined: second.is_some_and(|key| analysis.is_numeric(key)) },
        reference_line: (metric.name == CALIBRATION).then_some(0.9),
        series: all_series,
    };
    Some(Figure::new(&format!("{}-by-traffic", metric.name), chart.to_svg()))
}

/// Plots of the mean of `metric` against each varied key, followed by plots of paired differences from the compared
/// key's first value.
pub(super) fn against_keys(analysis: &Analysis, metric: &Metric) -> Vec<Figure> {
    let varied = &analysis.manifest().varied;
    let figure = |kind: &str, key: usize, chart: Chart| {
        Figure::new(&format!("{}-{kind}-{}-{}", metric.name, key + 1, varied[key].key), chart.to_svg())
    };
    let mut figures = Vec::new();
    for key in 0..varied.len() {
        let mean = |arms: &[usize], _| Some((metric.estimate(arms)?, metric.run_count(arms)));
        figures.push(figure("by", key, chart_by_key(analysis, metric, key, mean)));
    }
    let compared = analysis.compared_key();
    if compared.is_some_and(|key| varied[key].values.len() > 1) {
        for key in 0..varied.len() {
            if Some(key) != compared || varied.len() == 1 {
                figures.push(figure("paired-by", key, paired_chart(analysis, metric, key)));
            }
        }
    }
    figures
}

/// A chart, against `key`, of the paired differences in `metric` from the compared key's first value.
fn paired_chart(analysis: &Analysis, metric: &Metric, key: usize) -> Chart {
    let compared = analysis.compared_key();
    // Each value of `key` has its own baseline, unless `key` is the compared key itself.
    let has_one_baseline = Some(key) == compared;
    let baseline_key = if has_one_baseline { None } else { Some(key) };
    let mut baselines = Vec::new();
    for category in analysis.group_by(&analysis.all_arms(), baseline_key) {
        let arms = analysis.group_by(&category.arms, compared).swap_remove(0).arms;
        let sample = metric.sample(&arms);
        baselines.push((arms, sample));
    }
    let mut chart = chart_by_key(analysis, metric, key, |arms, value_index| {
        let (baseline_arms, baseline) = &baselines[if has_one_baseline { 0 } else { value_index }];
        if baseline_arms == arms {
            return None;
        }
        let differences = paired_differences(&metric.sample(arms), baseline);
        Some((Estimate::mean(&differences)?, differences.len() * arms.len()))
    });
    let baseline_name = analysis.manifest().describe(0, |key| Some(key) == compared);
    let unit_and_bracket = metric.label.split_once('(').map_or("count)", |(_, rest)| rest);
    chart.title = format!("{}: paired difference from {baseline_name}", label_without_unit(metric));
    chart.y_label = format!("Difference ({unit_and_bracket}");
    chart.reference_line = Some(0.0);
    chart
}

/// A chart with a category for each value of `key`, and a series for each value of the compared key.
///
/// `point` takes the arms of one point and the index of their value of `key`. It returns the point's estimate and the
/// number of runs used.
fn chart_by_key(
    analysis: &Analysis,
    metric: &Metric,
    key: usize,
    point: impl Fn(&[usize], usize) -> Option<(Estimate, usize)>,
) -> Chart {
    let all_arms = analysis.all_arms();
    let series_key = analysis.compared_key().filter(|&compared| compared != key);
    let mut all_series = Vec::new();
    for group in analysis.group_by(&all_arms, series_key) {
        let mut series = Series::new(group.value);
        for (value_index, category) in analysis.group_by(&group.arms, Some(key)).iter().enumerate() {
            if let Some((estimate, run_count)) = point(&category.arms, value_index) {
                series.push(value_index as f64, estimate, run_count);
            }
        }
        all_series.push(series);
    }
    let names = category_names(&analysis.group_by(&all_arms, Some(key)));
    Chart {
        title: format!("{} against {}", label_without_unit(metric), key_name(analysis, Some(key))),
        subtitle: analysis.averaged_over(&[Some(key), series_key]),
        x_label: key_name(analysis, Some(key)),
        y_label: metric.label.clone(),
        legend_title: key_name(analysis, series_key),
        kind: ChartKind::Categorical { names, is_joined: analysis.is_numeric(key) },
        reference_line: None,
        series: all_series,
    }
}

fn keys_except(analysis: &Analysis, excluded: Option<usize>) -> Vec<usize> {
    (0..analysis.manifest().varied.len()).filter(|&key| Some(key) != excluded).collect()
}

fn key_name(analysis: &Analysis, key: Option<usize>) -> String {
    key.map_or(String::new(), |key| analysis.manifest().varied[key].key.clone())
}

fn label_without_unit(metric: &Metric) -> &str {
    metric.label.split(" (").next().unwrap_or_default()
}

/// The categories' values. If all of them are paths with distinct file names, only the file names are kept.
fn category_names(categories: &[Group]) -> Vec<String> {
    let paths = categories
        .iter()
        .map(|category| Path::new(&category.value))
        .filter(|path| path.extension().is_some());
    let files: Vec<String> = paths.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
    let are_distinct = files.iter().collect::<BTreeSet<_>>().len() == categories.len();
    if are_distinct { files } else { categories.iter().map(|category| category.value.clone()).collect() }
}
