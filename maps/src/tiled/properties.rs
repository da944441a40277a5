//! Custom properties, as a file declares them and as the importer uses them.

use posse_common::spec::Params;
use serde::Deserialize;
use serde::de::Deserializer;
use serde_json::Value;

/// Properties with plain values, by their names in lower case. A member of a class has a dotted name.
#[derive(Clone, Debug, Default)]
pub(super) struct Properties(pub(super) Params);

impl Properties {
    /// Copies each property of `defaults` that is not already set.
    pub(super) fn inherit(&mut self, defaults: &Properties) {
        for (name, value) in &defaults.0 {
            self.0.entry(name).or_insert_with(|| value.clone());
        }
    }

    /// Sets a property, or one property for each member if `value` is a table.
    pub(super) fn insert_flattened(&mut self, name: String, value: Value) {
        let Value::Object(members) = value else {
            self.0.insert(name, value);
            return;
        };
        for (member, value) in members {
            self.insert_flattened(format!("{name}.{member}"), value);
        }
    }
}

/// The properties that a file lists for one item, or the members of a class.
#[derive(Clone, Default)]
pub(super) struct Declarations(pub(super) Vec<Declaration>);

/// One property, class member or list item.
#[derive(Clone)]
pub(super) struct Declaration {
    /// The name in lower case. Empty for a list item.
    pub(super) name: String,
    /// The built-in type, such as `float` or `object`.
    pub(super) kind: String,
    /// The name of the project's class or enum, or empty.
    pub(super) custom_type: String,
    pub(super) value: Value,
}

impl Declaration {
    /// Reads a table with the keys `name`, `type` and `value`. Returns `None` if there is no value.
    pub(super) fn from_entry(entry: &Value) -> Option<Self> {
        let text = |key: &str| entry[key].as_str().map(str::to_owned);
        Some(Self {
            name: key_of(entry["name"].as_str().unwrap_or_default()),
            kind: text("type").unwrap_or_default(),
            // Maps spell the key in one way, and projects in the other.
            custom_type: text("propertytype").or_else(|| text("propertyType")).unwrap_or_default(),
            value: entry.get("value")?.clone(),
        })
    }

    /// Whether the value is Tiled's placeholder for nothing: empty text, an empty list or a reference to no object.
    pub(super) fn is_unset(&self) -> bool {
        self.value == ""
            || self.value.as_array().is_some_and(Vec::is_empty)
            || self.kind == "object" && self.value == 0
    }
}

/// The form in which a property's name is kept.
pub(super) fn key_of(name: &str) -> String {
    name.trim().to_lowercase()
}

impl<'de> Deserialize<'de> for Declarations {
    /// Reads a list of names and values, or a table as written before Tiled 1.2.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let untyped = |(name, value): (String, Value)| Declaration {
            name: key_of(&name),
            kind: String::new(),
            custom_type: String::new(),
            value,
        };
        let mut declarations: Vec<Declaration> = match Value::deserialize(deserializer)? {
            Value::Array(entries) => entries.iter().filter_map(Declaration::from_entry).collect(),
            Value::Object(table) => table.into_iter().map(untyped).collect(),
            _ => Vec::new(),
        };
        declarations.retain(|declaration| !declaration.name.is_empty());
        Ok(Self(declarations))
    }
}
