//! Changes to a scenario from the command line.

use std::path::PathBuf;

use posse_common::spec::{Invalid, Params};
use serde_json::Value;

use crate::file::to_json;

/// Keys to set, in order, and perhaps another map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub(crate) map: Option<PathBuf>,
    keys: Vec<(String, Value)>,
}

impl Overrides {
    /// Sets a dotted key. An item of a list goes by its index or its name: `guards.sergeant.speed`.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys.push((key.to_owned(), value.into()));
        self
    }

    /// Sets a key from `KEY=VALUE`. The value is read as TOML, and failing that as a bare word.
    pub fn assign(self, assignment: &str) -> Result<Self, Invalid> {
        let (key, text) = assignment.split_once('=').ok_or_else(|| Invalid::new("expected KEY=VALUE"))?;
        let value = match text.trim().parse::<toml::Value>() {
            Ok(value) => to_json(value)?,
            Err(_) => text.trim().into(),
        };
        Ok(self.set(key.trim(), value))
    }

    /// Plays on another map. Spawns and routes that do not fit it are drawn from the seed.
    pub fn on_map(self, file: impl Into<PathBuf>) -> Self {
        Self { map: Some(file.into()), ..self }
    }

    pub(crate) fn apply(&self, document: &mut Value) -> Result<(), Invalid> {
        if self.keys.iter().any(|(key, _)| key == "preset") {
            for setting in crate::preset::SETTINGS {
                drop_exceptions(document, "belief", setting);
                document
                    .get_mut("belief")
                    .and_then(Value::as_object_mut)
                    .map(|belief| belief.remove(setting));
            }
        }
        for (key, value) in &self.keys {
            let path: Vec<&str> = key.split(['.', '[', ']']).filter(|part| !part.is_empty()).collect();
            if path.is_empty() {
                return Err(Invalid::new("a key to set cannot be empty"));
            }
            let place = path.iter().try_fold(&mut *document, |parent, part| child(parent, part));
            *place.map_err(|bad| bad.under(key.escape_debug()))? = value.clone();
            if let [section @ ("belief" | "radio" | "teaming"), setting] = path[..] {
                drop_exceptions(document, section, setting);
            }
        }
        Ok(())
    }
}

fn child<'a>(parent: &'a mut Value, part: &str) -> Result<&'a mut Value, Invalid> {
    match parent {
        Value::Object(table) => Ok(table.entry(part).or_insert_with(|| Params::new().into())),
        Value::Array(items) => {
            let names: Vec<&str> = items.iter().map(|item| label(item).unwrap_or_default()).collect();
            let index = match part.parse::<usize>() {
                Ok(index) if index < items.len() => index,
                Ok(index) => {
                    return Err(Invalid::new(format!("a list of {} has no item {index}", items.len())));
                }
                Err(_) => {
                    let unknown = || {
                        Invalid::unknown("item", part, names.iter().copied().filter(|name| !name.is_empty()))
                    };
                    names.iter().position(|&name| name == part).ok_or_else(unknown)?
                }
            };
            Ok(&mut items[index])
        }
        other => Err(Invalid::new(format!("`{part}` cannot be a key of {other}"))),
    }
}

fn label(item: &Value) -> Option<&str> {
    item.get("name").or(item.get("kind"))?.as_str()
}

/// A flag is meant for the whole squad, so it also beats what a role or a guard says.
fn drop_exceptions(document: &mut Value, section: &str, setting: &str) {
    for list in ["roles", "guards"] {
        let members: Vec<&mut Value> = match document.get_mut(list) {
            Some(Value::Object(roles)) => roles.values_mut().collect(),
            Some(Value::Array(guards)) => guards.iter_mut().collect(),
            _ => continue,
        };
        for settings in members.into_iter().filter_map(|member| member.get_mut(section)?.as_object_mut()) {
            settings.remove(setting);
        }
    }
}
