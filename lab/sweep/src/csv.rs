//! The contents of `runs.csv` and `means.csv`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::analysis::Analysis;

/// `runs.csv`, with one row for each run. A summary field that is null or absent is left empty.
pub(crate) fn runs(analysis: &Analysis) -> Vec<u8> {
    let manifest = analysis.manifest();
    let mut fields: BTreeSet<&str> =
        analysis.runs().flat_map(|run| run.summary.keys()).map(String::as_str).collect();
    fields.remove("seed");

    let mut header = vec!["seed".to_owned()];
    header.extend(manifest.varied.iter().map(|varied| escape_formula(&varied.key)));
    header.extend(fields.iter().map(|field| escape_formula(field)));
    header.push("error".to_owned());

    let mut buffer = CsvBuffer::new(header);
    for run in analysis.runs() {
        let mut row = vec![run.seed.to_string()];
        row.extend(manifest.values(run.arm).map(escape_formula));
        row.extend(fields.iter().map(|&field| format_field(run.summary.get(field))));
        row.push(escape_formula(run.error.as_deref().unwrap_or_default()));
        buffer.push(row);
    }
    buffer.into_bytes()
}

/// `means.csv`, with one row for each metric of each arm.
pub(crate) fn means(analysis: &Analysis) -> Vec<u8> {
    let manifest = analysis.manifest();
    let mut header: Vec<_> = manifest.varied.iter().map(|varied| escape_formula(&varied.key)).collect();
    header.extend(["metric", "runs", "mean", "low", "high", "horizon"].map(str::to_owned));

    let mut buffer = CsvBuffer::new(header);
    for arm in analysis.all_arms() {
        for metric in analysis.metrics() {
            let Some(estimate) = metric.estimate(&[arm]) else { continue };
            let mut row: Vec<_> = manifest.values(arm).map(escape_formula).collect();
            row.extend([
                metric.name.to_owned(),
                metric.arm_sample(arm).len().to_string(),
                estimate.value.to_string(),
                format_number(estimate.interval.map(|[low, _]| low)),
                format_number(estimate.interval.map(|[_, high]| high)),
                format_number(metric.horizon),
            ]);
            buffer.push(row);
        }
    }
    buffer.into_bytes()
}

/// A CSV file that is built in memory.
struct CsvBuffer(csv::Writer<Vec<u8>>);

impl CsvBuffer {
    fn new(header: Vec<String>) -> Self {
        let mut buffer = Self(csv::Writer::from_writer(Vec::new()));
        buffer.push(header);
        buffer
    }

    fn push(&mut self, row: Vec<String>) {
        self.0.write_record(row).expect("every row is as long");
    }

    fn into_bytes(self) -> Vec<u8> {
        self.0.into_inner().expect("it is all in memory")
    }
}

fn format_field(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => escape_formula(text),
        Some(other) => other.to_string(),
    }
}

fn format_number(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// Prevents CSV injection, by putting an apostrophe before text that a spreadsheet would evaluate as a formula.
fn escape_formula(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}
