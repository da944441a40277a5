//! Keeps each default physically the same, whatever the size of a cell and the length of a tick.

use posse_agent_core::Registries;
use posse_common::schema::widen;
use posse_common::spec::{Spec, parse};
use posse_common::units::{Dimension, Scale};
use serde_json::{Value, json};

use super::convert::{bounds, to_number};
use super::walk::{dimension_of, walk};

/// Converts defaults, which are written for [`Scale::DEFAULT`], to another scale.
#[derive(Clone, Copy)]
pub(crate) struct PhysicalDefaults<'a> {
    scale: Scale,
    registries: &'a Registries,
}

impl<'a> PhysicalDefaults<'a> {
    pub(crate) fn new(scale: Scale, registries: &'a Registries) -> Self {
        Self { scale, registries }
    }

    /// A real default.
    pub(crate) fn real(self, dimension: Dimension, default: f32) -> f32 {
        dimension.rescale(widen(default), self.scale) as f32
    }

    /// A default number of ticks.
    pub(crate) fn ticks(self, default: u64) -> u64 {
        Dimension::Duration.rescale(default as f64, self.scale).round().max(1.0) as u64
    }

    /// Writes out each default that the scale changes, in `value` and the tables within it. `definition` says what
    /// `value` is, such as `belief`.
    pub(crate) fn fill(self, definition: &str, value: &mut Value) {
        if self.scale.is_default() {
            return;
        }
        let mut visit = |_: &str, schema: &Value, value: &mut Value| {
            let Some(table) = value.as_object_mut() else { return Ok(()) };
            for (key, field) in schema["properties"].as_object().into_iter().flatten() {
                if let Some(default) = self.changed_default(field) {
                    table.entry(key).or_insert(default);
                }
            }
            Ok(())
        };
        walk(self.registries, definition, value, &mut visit).expect("the visitor never fails");
    }

    /// As [`fill`](Self::fill), for a kind such as a `sensor`.
    pub(crate) fn fill_spec(self, definition: &str, spec: &mut Spec) {
        if !self.scale.is_default() {
            let mut table = json!(spec);
            self.fill(definition, &mut table);
            *spec = parse(table).expect("the table keeps its kind");
        }
    }

    fn changed_default(self, field: &Value) -> Option<Value> {
        let default = field["default"].as_f64()?;
        let exact = dimension_of(field)?.rescale(default, self.scale);
        let (least, most) = bounds(field);
        let rounded = if field["type"] == "integer" { exact.round() } else { widen(exact as f32) };
        let number = rounded.clamp(least, most);
        (number != default).then(|| to_number(number))
    }
}

/// Fills in the defaults of the tables in a converted `document` that no role resolves.
pub fn fill_defaults(document: &mut Value, scale: Scale, registries: &Registries) {
    for target in document.get_mut("targets").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(evasion) = target.get_mut("evasion") {
            PhysicalDefaults::new(scale, registries).fill("evasion", evasion);
        }
    }
    if let Some(planner) = document.pointer_mut("/squad/planner") {
        PhysicalDefaults::new(scale, registries).fill("planner", planner);
    }
}
