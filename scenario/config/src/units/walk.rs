//! Visits each value of a scenario together with its schema, which says what the value measures.

use std::sync::LazyLock;

use posse_agent_core::Registries;
use posse_common::schema::schema_of;
use posse_common::settings::{AlertSettings, BeliefSettings, RadioSettings, TeamingSettings};
use posse_common::spec::Invalid;
use posse_common::units::Dimension;
use posse_scene::Evasion;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::file::{File, SharedLayerKeys};

/// The schemas that do not depend on the registries, by the names under which they are referred to.
static FIXED: LazyLock<Value> = LazyLock::new(|| {
    json!({
        "scenario": schema_of::<File>(),
        "alert": schema_of::<AlertSettings>(),
        "belief": schema_of::<BeliefSettings>(),
        "radio": schema_of::<RadioSettings>(),
        "teaming": schema_of::<TeamingSettings>(),
        "evasion": schema_of::<Evasion>(),
        "layer": schema_of::<SharedLayerKeys>(),
    })
});

/// Gets a value's key in its table, its schema and the value, before the values inside it are visited.
type Visit<'v> = dyn FnMut(&str, &Value, &mut Value) -> Result<(), Invalid> + 'v;

/// Visits `value`, which is a `definition` such as `scenario`, `belief` or `sensor`, and everything in it.
/// A value that has no schema is skipped, and is left for the parser to refuse.
pub(super) fn walk(
    registries: &Registries,
    definition: &str,
    value: &mut Value,
    visit: &mut Visit<'_>,
) -> Result<(), Invalid> {
    Walker { registries, visit }.definition(definition, value)
}

pub(super) fn dimension_of(schema: &Value) -> Option<Dimension> {
    Dimension::deserialize(schema.get("dimension")?).ok()
}

pub(super) fn is_position(schema: &Value) -> bool {
    schema["position"] == true
}

struct Walker<'a, 'v> {
    registries: &'a Registries,
    visit: &'a mut Visit<'v>,
}

impl<'a> Walker<'a, '_> {
    fn definition(&mut self, definition: &str, value: &mut Value) -> Result<(), Invalid> {
        if let Some(schema) = FIXED.get(definition) {
            self.value("", schema, value)?;
        }
        if let Some(kind) = value.as_str() {
            // A bare name stands for a table with only a `kind`, to which the visitor may add parameters.
            let bare = json!({ "kind": kind });
            let mut table = bare.clone();
            self.kind(definition, &mut table)?;
            if table != bare {
                *value = table;
            }
            return Ok(());
        }
        self.kind(definition, value)
    }

    fn kind(&mut self, definition: &str, table: &mut Value) -> Result<(), Invalid> {
        let Some(schema) = table["kind"].as_str().and_then(|kind| self.kind_schema(definition, kind)) else {
            return Ok(());
        };
        self.value("", schema, table)?;
        match table.get_mut("assume") {
            Some(assumed) if definition == "sensor" => {
                self.value("assume", schema, assumed).map_err(|bad| bad.under("assume"))
            }
            _ => Ok(()),
        }
    }

    fn kind_schema(&self, definition: &str, kind: &str) -> Option<&'a Value> {
        let is_kind = |(name, _): &(&str, _)| *name == kind;
        let registries = self.registries;
        let (_, description) = match definition {
            "sensor" => registries.sensors.kinds().find(is_kind),
            "motion" => registries.motion_models.kinds().find(is_kind),
            "layer" => registries.layers.kinds().find(is_kind),
            "planner" => registries.planners.kinds().find(is_kind),
            "fusion" => registries.fusion_rules.kinds().find(is_kind),
            _ => None,
        }?;
        description.schema()
    }

    fn value(&mut self, key: &str, schema: &Value, value: &mut Value) -> Result<(), Invalid> {
        if !schema.is_object() {
            return Ok(());
        }
        let reference = schema["allOf"][0]["$ref"].as_str();
        if let Some(definition) = reference.and_then(|target| target.strip_prefix("#/definitions/")) {
            return self.definition(definition, value);
        }
        if let Some(alternative) = choose_alternative(schema, value) {
            return self.value(key, alternative, value);
        }
        (self.visit)(key, schema, value)?;
        match value {
            Value::Object(table) => table.iter_mut().try_for_each(|(key, member)| {
                let schema = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                self.value(key, schema, member).map_err(|bad| bad.under(key.escape_debug()))
            }),
            Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
                self.value(key, &schema["items"], item).map_err(|bad| bad.under(format!("[{index}]")))
            }),
            _ => Ok(()),
        }
    }
}

/// Where `schema` is a choice: the constant that `value` is, or the table of its `kind`, the number, or else the one
/// list or table that it could be.
fn choose_alternative<'s>(schema: &'s Value, value: &Value) -> Option<&'s Value> {
    let alternatives = schema.get("oneOf").or(schema.get("anyOf"))?.as_array()?;
    let is_match = |alternative: &&Value| match value.get("kind") {
        Some(kind) => alternative["properties"]["kind"]["const"] == *kind,
        None => alternative["const"] == *value,
    };
    let is_measured = |alternative: &&Value| dimension_of(alternative).is_some();
    let shape = if value.is_object() { "object" } else { "array" };
    let has_its_shape = |alternative: &&Value| value.get("kind").is_none() && alternative["type"] == shape;
    let measured = || alternatives.iter().find(is_measured);
    alternatives.iter().find(is_match).or_else(measured).or_else(|| alternatives.iter().find(has_its_shape))
}
