//! The journal's record of one run: its arm, its seed and its outcome.

use std::collections::BTreeMap;

use posse_common::spec::Params;
use serde::{Deserialize, Serialize};

/// The summary field that holds the tick of the first capture.
pub(crate) const CAPTURE: &str = "capture_tick";
/// The summary field that holds the tick of the first detection.
pub(crate) const DETECTION: &str = "first_detection_tick";

/// Runs, keyed by arm and seed.
pub(crate) type Runs = BTreeMap<(usize, u64), Run>;

/// The outcome of playing one arm on one seed, stored as one line of the journal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    /// An index into the manifest's arms.
    #[serde(rename = "cell")]
    pub(crate) arm: usize,
    pub(crate) seed: u64,
    /// The world's summary and the belief scores. Empty if the run failed.
    pub(crate) summary: Params,
    pub(crate) error: Option<String>,
    /// The run's encoded [`HeatmapCounts`](crate::heatmap::HeatmapCounts), if they were collected.
    #[serde(rename = "heat")]
    pub(crate) heatmap: Option<String>,
}

impl Run {
    /// The run's key in [`Runs`].
    pub(crate) fn key(&self) -> (usize, u64) {
        (self.arm, self.seed)
    }

    /// The value of a summary field, if the field exists and is a number.
    pub(crate) fn number(&self, field: &str) -> Option<f64> {
        self.summary.get(field)?.as_f64()
    }
}
