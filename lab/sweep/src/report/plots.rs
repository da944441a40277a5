//! Which plots a sweep's results call for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Figure;
use super::chart::{Chart, Series, Shape};
use crate::measure::{CAPTURE, Measure, TRAFFIC};
use crate::results::{Group, Results};
use crate::statistics::{Estimate, difference};
use crate::survival;

/// Curves are drawn for no more than this many combinations of the other keys.
pub(super) const MOST_PANELS: usize = 24;

/// How soon `event` happens: a curve for each rival, in a panel for each combination of the other keys.
pub(super) fn survival(results: &Results, event: &str) -> Vec<Figure> {
    let (rival, manifest) = (results.rival_key(), &results.manifest);
    let others = |cell: usize| {
        (0..manifest.varied.len())
            .filter(|&key| Some(key) != rival)
            .map(|key| manifest.value_index(cell, key))
            .collect()
    };
    let mut panels = BTreeMap::<Vec<usize>, Vec<usize>>::new();
    results.all_cells().into_iter().for_each(|cell| panels.entry(others(cell)).or_default().push(cell));
    let (name, end) =
        (if event == CAPTURE { "caught" } else { "detected" }, time_worth_showing(results, event));
    let panel = |(cells, number): (&Vec<usize>, usize)| {
        let curve = |group: Group| {
            let waits = results.waits(group.cells[0], event);
            let watched = waits.iter().map(|wait| wait.ticks).fold(0.0, f64::max);
            let run_counts = vec![waits.len()];
            let mut points = survival::curve(waits);
            let last = points.last().map_or(Estimate { value: 0.0, interval: None }, |&(_, share)| share);
            points.push((if last.value < 1.0 { watched } else { end }, last));
            Series { name: group.value, points, run_counts }
        };
        let chart = Chart {
            title: format!("Share {name} against time"),
            subtitle: Some(manifest.describe(cells[0], |key| Some(key) != rival)),
            x_label: "Time (ticks)".to_owned(),
            y_label: format!("Intruder {name} (share of runs)"),
            legend: key_name(results, rival),
            shape: Shape::Steps { end },
            mark: None,
            series: results.split(cells, rival).into_iter().map(curve).collect(),
        };
        Figure::new(&format!("{name}-{number}"), chart.to_svg())
    };
    panels.values().zip(1..=MOST_PANELS).filter(|_| results.measure(event).is_some()).map(panel).collect()
}

/// A few very long runs would squeeze the rest against the axis.
fn time_worth_showing(results: &Results, event: &str) -> f64 {
    let mut ticks: Vec<f64> = results.runs().filter_map(|run| run.number(event)).collect();
    ticks.sort_by(f64::total_cmp);
    ticks.get(ticks.len() * 98 / 100).map_or(1.0, |tick| tick * 1.1)
}

/// `measure` against traffic, with a point for each value of a second key.
pub(super) fn against_traffic(results: &Results, measure: &Measure) -> Option<Figure> {
    let (traffic, rival) = (results.measure(TRAFFIC)?, results.rival_key());
    let others = (0..results.manifest.varied.len()).filter(|&key| Some(key) != rival);
    let second = others.min_by_key(|&key| !results.is_numeric(key));
    let trace = |group: Group| {
        let point = |Group { cells, .. }: Group| {
            Some(((traffic.estimate(&cells)?.value, measure.estimate(&cells)?), measure.run_count(&cells)))
        };
        let (points, run_counts) = results.split(&group.cells, second).into_iter().filter_map(point).unzip();
        Series { name: group.value, points, run_counts }
    };
    let points = second.map(|_| format!("a point for each {}", key_name(results, second)));
    let remarks: Vec<String> = points.into_iter().chain(results.averaged_over(&[rival, second])).collect();
    let chart = Chart {
        title: format!("{} against traffic", title(measure)),
        subtitle: Some(remarks.join(", ")),
        x_label: traffic.label.clone(),
        y_label: measure.label.clone(),
        legend: key_name(results, rival),
        shape: Shape::Scatter { is_joined: second.is_some_and(|key| results.is_numeric(key)) },
        mark: (measure.name == "calibration").then_some(0.9),
        series: results.split(&results.all_cells(), rival).into_iter().map(trace).collect(),
    };
    Some(Figure::new(&format!("{}-by-traffic", measure.name), chart.to_svg()))
}

/// `measure` against each varied key, and then each rival's paired difference from the first.
pub(super) fn against_keys(results: &Results, measure: &Measure) -> Vec<Figure> {
    let (keys, rival) = (0..results.manifest.varied.len(), results.rival_key());
    let means = keys.clone().map(|key| {
        let chart = by_key(results, measure, key, |cells, _| {
            Some((measure.estimate(cells)?, measure.run_count(cells)))
        });
        Figure::new(
            &format!("{}-by-{}-{}", measure.name, key + 1, key_name(results, Some(key))),
            chart.to_svg(),
        )
    });
    let has_rivals = rival.is_some_and(|key| results.manifest.varied[key].values.len() > 1);
    let paired =
        keys.clone().filter(|&key| has_rivals && (Some(key) != rival || keys.len() == 1)).map(|key| {
            let chart = paired_differences(results, measure, key);
            Figure::new(
                &format!("{}-paired-by-{}-{}", measure.name, key + 1, key_name(results, Some(key))),
                chart.to_svg(),
            )
        });
    means.chain(paired).collect()
}

fn paired_differences(results: &Results, measure: &Measure, key: usize) -> Chart {
    let rival = results.rival_key();
    // For each value of `key`, the first rival's cells and their sample.
    let columns = results.split(&results.all_cells(), Some(key).filter(|&key| Some(key) != rival));
    let reference_of = |column: &Group| {
        let cells = results.split(&column.cells, rival).swap_remove(0).cells;
        (measure.sample(&cells), cells)
    };
    let references: Vec<_> = columns.iter().map(reference_of).collect();
    let mut chart = by_key(results, measure, key, |cells, place| {
        let (reference, its_cells) = &references[if Some(key) == rival { 0 } else { place }];
        let differences = difference(&measure.sample(cells), reference);
        let mean = Estimate::mean(&differences).filter(|_| its_cells != cells)?;
        Some((mean, differences.len() * cells.len()))
    });
    let reference = results.manifest.describe(0, |key| Some(key) == rival);
    chart.title = format!("{}: paired difference from {reference}", title(measure));
    chart.y_label =
        format!("Difference ({}", measure.label.split_once('(').map_or("count)", |(_, unit)| unit));
    Chart { mark: Some(0.0), ..chart }
}

/// `estimate` is given the cells of one point and the place of their value of `key`. It also counts the runs used.
fn by_key(
    results: &Results,
    measure: &Measure,
    key: usize,
    estimate: impl Fn(&[usize], usize) -> Option<(Estimate, usize)>,
) -> Chart {
    let (everybody, rival) = (results.all_cells(), results.rival_key().filter(|&rival| rival != key));
    let columns = results.split(&everybody, Some(key));
    let trace = |group: Group| {
        let parts = results.split(&group.cells, Some(key));
        let point = |(place, part): (usize, &Group)| {
            estimate(&part.cells, place).map(|(estimate, run_count)| ((place as f64, estimate), run_count))
        };
        let (points, run_counts) = parts.iter().enumerate().filter_map(point).unzip();
        Series { name: group.value, points, run_counts }
    };
    Chart {
        title: format!("{} against {}", title(measure), key_name(results, Some(key))),
        subtitle: results.averaged_over(&[Some(key), rival]),
        x_label: key_name(results, Some(key)),
        y_label: measure.label.clone(),
        legend: key_name(results, rival),
        shape: Shape::Named { names: short_names(&columns), is_joined: results.is_numeric(key) },
        mark: None,
        series: results.split(&everybody, rival).into_iter().map(trace).collect(),
    }
}

fn key_name(results: &Results, key: Option<usize>) -> String {
    key.map_or(String::new(), |key| results.manifest.varied[key].key.clone())
}

fn title(measure: &Measure) -> &str {
    measure.label.split(" (").next().unwrap_or_default()
}

/// Without the folders, if they are all paths of files with different names.
fn short_names(columns: &[Group]) -> Vec<String> {
    let paths =
        columns.iter().map(|column| Path::new(&column.value)).filter(|path| path.extension().is_some());
    let files: Vec<String> = paths.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
    let are_distinct = files.iter().collect::<BTreeSet<_>>().len() == columns.len();
    if are_distinct { files } else { columns.iter().map(|column| column.value.clone()).collect() }
}
