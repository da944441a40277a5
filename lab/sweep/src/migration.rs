//! Upgrades the manifests and runs of earlier releases to what this release would have written.

use posse_common::spec::Params;
use serde_json::Value;

use crate::manifest::{Arm, CENSORING_TICK, Manifest};
use crate::run::{CAPTURE, DETECTION, Run};

pub(crate) fn upgrade_manifest(manifest: &mut Manifest) {
    for arm in &mut manifest.arms {
        arm.scenario = posse_scenario::upgrade_resolved(&arm.scenario);
    }
    for map in &mut manifest.maps {
        *map = posse_scenario::upgrade_resolved(map);
    }
}

/// Converts a run that an earlier release stored as failed, because its `until` event had not happened, into a
/// censored run. Nothing else is known about such a run.
pub(crate) fn upgrade_run(run: Run, arm: &Arm) -> Run {
    if !run.error.as_ref().is_some_and(|error| error.starts_with("what --until names had not happened")) {
        return run;
    }
    let event = if arm.stops_at_detection { DETECTION } else { CAPTURE };
    let summary = [("ticks".to_owned(), CENSORING_TICK.into()), (event.to_owned(), Value::Null)];
    Run { summary: Params::from_iter(summary), error: None, ..run }
}
