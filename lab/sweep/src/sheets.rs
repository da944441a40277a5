//! The CSV files.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::results::Results;

/// One row for each run. A field that is null in the summary is empty.
pub(crate) fn runs(results: &Results) -> Vec<u8> {
    let manifest = &results.manifest;
    let fields: BTreeSet<&str> = results
        .runs()
        .flat_map(|run| run.summary.keys())
        .map(String::as_str)
        .filter(|&field| field != "seed")
        .collect();
    let keys = manifest.varied.iter().map(|varied| &*varied.key);
    let header =
        ["seed"].into_iter().chain(keys).chain(fields.iter().copied()).chain(["error"]).map(inert).collect();
    let rows = results.runs().map(|run| {
        let summary = fields.iter().map(|&field| match run.summary.get(field) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(word)) => inert(word),
            Some(number) => number.to_string(),
        });
        let error = inert(run.error.as_deref().unwrap_or_default());
        [run.seed.to_string()]
            .into_iter()
            .chain(manifest.values(run.cell).map(inert))
            .chain(summary)
            .chain([error])
            .collect()
    });
    write(header, rows)
}

/// One row for each metric of each cell.
pub(crate) fn means(results: &Results) -> Vec<u8> {
    let manifest = &results.manifest;
    let keys = manifest.varied.iter().map(|varied| &*varied.key);
    let header = keys.chain(["metric", "runs", "mean", "low", "high", "horizon"]).map(inert).collect();
    let pairs = (0..manifest.cells.len())
        .flat_map(|cell| results.measures.iter().map(move |measure| (cell, measure)));
    let rows = pairs.filter_map(|(cell, measure)| {
        let estimate = measure.estimate(&[cell])?;
        let (low, high) = estimate.interval.map(<(f64, f64)>::from).unzip();
        let numbers =
            [Some(measure.by_cell[cell].len() as f64), Some(estimate.value), low, high, measure.horizon];
        let numbers = numbers.map(|number| number.map(|number| number.to_string()).unwrap_or_default());
        Some(manifest.values(cell).chain([measure.name]).map(inert).chain(numbers).collect())
    });
    write(header, rows)
}

fn write(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    [header].into_iter().chain(rows).for_each(|row| writer.write_record(row).expect("every row is as long"));
    writer.into_inner().expect("it is all in memory")
}

/// A spreadsheet would take some text for a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}
