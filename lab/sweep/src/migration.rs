//! Reading the folders of earlier releases as this one would have written them.

use posse_common::spec::Params;
use serde_json::Value;

use crate::manifest::{Cell, Manifest};
use crate::measure::{CAPTURE, DETECTION};
use crate::plan::CENSORING_TICK;
use crate::run::Run;

pub(crate) fn upgrade_manifest(manifest: &mut Manifest) {
    for cell in &mut manifest.cells {
        cell.scenario = posse_scenario::upgrade_resolved(&cell.scenario);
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
