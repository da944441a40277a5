//! Reading the folders of earlier releases as this one would have written them.

use posse_common::spec::Params;
use serde_json::Value;

use crate::manifest::{Cell, Manifest};
use crate::measure::{CAPTURE, DETECTION};
use crate::plan::CENSORING_TICK;
use crate::run::Run;

/// `min_particles` could be above `particles`, and then counted as equal to it.
pub(crate) fn upgrade_manifest(manifest: &mut Manifest) {
    for cell in manifest.cells.iter_mut().filter(|cell| cell.scenario.contains("min_particles")) {
        let Ok(mut scenario) = cell.scenario.parse::<toml::Table>() else { continue };
        scenario.iter_mut().for_each(|(_, value)| cap_min_particles(value));
        cell.scenario = scenario.to_string();
    }
}

fn cap_min_particles(value: &mut toml::Value) {
    match value {
        toml::Value::Array(items) => items.iter_mut().for_each(cap_min_particles),
        toml::Value::Table(table) => {
            let count = |key| table.get(key).and_then(toml::Value::as_integer);
            if let Some((least, most)) = count("min_particles").zip(count("particles")) {
                table.insert("min_particles".to_owned(), least.min(most).into());
            }
            table.iter_mut().for_each(|(_, value)| cap_min_particles(value));
        }
        _ => {}
    }
}

/// A run that was still waiting for its event was stored as a failure. It is a censored run, of which nothing else is
/// known.
pub(crate) fn upgrade_run(run: Run, cell: &Cell) -> Run {
    if !run.error.as_ref().is_some_and(|error| error.starts_with("what --until names had not happened")) {
        return run;
    }
    let awaited = if cell.stops_at_detection { DETECTION } else { CAPTURE };
    let summary = [("ticks".to_owned(), CENSORING_TICK.into()), (awaited.to_owned(), Value::Null)];
    Run { summary: Params::from_iter(summary), error: None, ..run }
}
