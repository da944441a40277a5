//! A table of a scenario file that was made from a marker.

use posse_common::spec::Params;
use serde_json::Value;

#[derive(Debug)]
pub(super) struct DrawnTable {
    /// Identifies the marker in errors.
    pub(super) label: String,
    pub(super) table: Params,
}

impl DrawnTable {
    pub(super) fn name(&self) -> &str {
        self.table.get("name").and_then(Value::as_str).unwrap_or_default()
    }
}
