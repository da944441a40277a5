//! The keys that say when a layer of any kind may run. They are among its parameters, and so travel with it.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::spec::{Invalid, Params, parse, parse_params, within};
use crate::team::Alert;
use crate::units::Dimension;

const KEYS: [&str; 3] = ["when", "responding", "time_limit"];

/// When a layer may run. The default is always.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Condition {
    /// The alert level, or the list of levels, at which the layer runs.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(schema_with = "levels_schema", skip_serializing)]
    pub when: Option<Vec<Alert>>,
    /// The layer runs only while the guard is one of those that respond to a stimulus, or only while it is not.
    pub responding: Option<bool>,
    /// The ticks for which the layer runs before it gives way.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub time_limit: Option<u64>,
}

impl Condition {
    /// Removes the keys of a condition from `params`, and parses them.
    pub fn take_from(params: &mut Params) -> Result<Self, Invalid> {
        let keys: Params = KEYS.iter().filter_map(|key| params.remove_entry(*key)).collect();
        let condition: Self = parse_params(&keys)?;
        within("time_limit", condition.time_limit.unwrap_or(1), 1..=1_000_000)?;
        if condition.when.as_ref().is_some_and(Vec::is_empty) {
            return Err(Invalid::new("it lists no alert level, so the layer would never run").under("when"));
        }
        if condition.responding == Some(true) && condition.when.as_deref() == Some(&[Alert::Calm]) {
            return Err(Invalid::new("a calm guard is never responding").under("responding"));
        }
        Ok(condition)
    }

    /// Whether the condition holds, apart from any time limit.
    pub fn holds(&self, alert: Alert, is_responding: bool) -> bool {
        self.when.as_ref().is_none_or(|levels| levels.contains(&alert))
            && self.responding.is_none_or(|wanted| wanted == is_responding)
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Alert>>, D::Error> {
    let levels = match Value::deserialize(deserializer)? {
        list @ Value::Array(_) => parse(list),
        one => parse(one).map(|level| vec![level]),
    };
    levels.map(Some).map_err(serde::de::Error::custom)
}

fn levels_schema(_: &mut SchemaGenerator) -> Schema {
    let level = json_schema!({ "enum": ["calm", "suspicious", "searching", "chasing"] });
    json_schema!({ "anyOf": [level, { "type": "array", "items": level, "minItems": 1 }] })
}
