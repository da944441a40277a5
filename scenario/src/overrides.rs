//! Overrides of a scenario's keys and map, as `--set`, `--map` and the other flags give them.

use std::path::PathBuf;

use posse_common::spec::{Invalid, Params};
use posse_config::document::to_json;
use posse_config::error::parts;
use serde_json::{Value, json};

use crate::keys::Assignment;
use crate::map_table::SOURCES;

/// The keys whose value is a kind: either its name, or a table with `kind` and the parameters.
const KIND_KEYS: [&str; 3] = ["fusion", "motion", "planner"];

/// Changes to a scenario: keys to set, in order, and optionally a replacement map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub(crate) map: Option<PathBuf>,
    keys: Vec<(String, Value)>,
}

impl Overrides {
    /// Sets a dotted key. A list entry is addressed by its index or its name, as in `guards.sergeant.speed`.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys.push((key.to_owned(), value.into()));
        self
    }

    /// Sets a key from `KEY=VALUE`, as `--set` does. The value is parsed as TOML, or else taken as a string.
    pub fn assign(self, assignment: &str) -> Result<Self, Invalid> {
        let assignment = Assignment::parse(assignment)?;
        match assignment.map_file() {
            Some(file) => Ok(self.on_map(file)),
            None => Ok(self.set(assignment.key, read_value(assignment.value)?)),
        }
    }

    /// Replaces the scenario's map. Spawns and routes that do not fit the new map are sampled from the seed.
    pub fn on_map(self, file: impl Into<PathBuf>) -> Self {
        Self { map: Some(file.into()), ..self }
    }

    /// Whether any key of the top-level `table` is set.
    pub(crate) fn touches(&self, table: &str) -> bool {
        self.keys.iter().any(|(key, _)| parts(key).next() == Some(table))
    }

    /// Whether the squad's planner is chosen here, and not only given a parameter.
    pub(crate) fn chooses_planner(&self) -> bool {
        self.keys.iter().any(|(key, _)| key == "squad.planner" || key == "squad.planner.kind")
    }

    /// Whether any key of the role called `name` is set.
    pub(crate) fn touches_role(&self, name: &str) -> bool {
        self.keys.iter().any(|(key, value)| match parts(key).collect::<Vec<_>>()[..] {
            ["roles"] => value.get(name).is_some(),
            ["roles", role, ..] => role == name,
            _ => false,
        })
    }

    /// Applies the `map.*` overrides. These go first, since other overrides may refer to what is drawn on the map.
    pub(crate) fn apply_to_map(&self, document: &mut Value) -> Result<(), Invalid> {
        for (key, value) in self.keys.iter().filter(|(key, _)| is_map_key(key)) {
            // The keys of each group are mutually exclusive, so an override of one removes the file's choice.
            for group in [&SOURCES[..], &["coarsen", "cell_size"]] {
                let is_in_group = parts(key).nth(1).is_some_and(|key| group.contains(&key));
                if let Some(table) = document["map"].as_object_mut()
                    && is_in_group
                {
                    table.retain(|other, _| !group.contains(&other.as_str()));
                }
            }
            assign(document, key, value)?;
        }
        Ok(())
    }

    /// Applies every override outside `map.*`.
    pub(crate) fn apply(&self, document: &mut Value) -> Result<(), Invalid> {
        if self.keys.iter().any(|(key, _)| key == "preset") {
            for setting in posse_config::preset::SETTINGS {
                remove_member_settings(document, "belief", setting);
                remove_setting(document, "belief", setting);
            }
        }
        let particles = self.keys.iter().rfind(|(key, _)| key == "belief.particles");
        if let Some(most) = particles.and_then(|(_, value)| value.as_u64()) {
            lower_min_particles(document, most);
        }
        let mut keys: Vec<_> = self.keys.iter().filter(|(key, _)| !is_map_key(key)).collect();
        // Overrides for one role or guard go last, since a squad-wide override would remove them.
        // Likewise a parameter goes after the choice of its kind, which would replace the table that holds it.
        keys.sort_by_key(|(key, _)| (is_member_setting(key), is_parameter_of_a_kind(key)));
        for (key, value) in keys {
            assign(document, key, value)?;
            if let [section @ ("belief" | "radio" | "teaming" | "alert"), setting] =
                parts(key).collect::<Vec<_>>()[..]
            {
                remove_member_settings(document, section, setting);
            }
        }
        Ok(())
    }
}

/// Parses `text` as a TOML value, or else takes it as a string.
pub(crate) fn read_value(text: &str) -> Result<Value, Invalid> {
    let text = text.trim();
    match text.parse() {
        Ok(value) => to_json(value),
        Err(_) => Ok(text.into()),
    }
}

fn is_map_key(key: &str) -> bool {
    parts(key).next() == Some("map")
}

/// Whether `key` is a belief, radio, teaming or alert setting of one role or one guard.
fn is_member_setting(key: &str) -> bool {
    matches!(
        parts(key).collect::<Vec<_>>()[..],
        ["roles" | "guards", _, "belief" | "radio" | "teaming" | "alert", ..]
    )
}

fn assign(document: &mut Value, key: &str, value: &Value) -> Result<(), Invalid> {
    if parts(key).next().is_none() {
        return Err(Invalid::new("a key to set cannot be empty"));
    }
    let mut target = document;
    let mut takes_a_kind = false;
    for part in parts(key) {
        // A bare name stands for a table with only a `kind`.
        if takes_a_kind && target.is_string() {
            *target = json!({ "kind": target.take() });
        }
        target = child(target, part).map_err(|bad| bad.under(key.escape_debug()))?;
        takes_a_kind = KIND_KEYS.contains(&part);
    }
    // Naming the kind that is already chosen keeps its parameters.
    let is_same_kind = takes_a_kind && target.get("kind") == Some(value);
    if !is_same_kind {
        *target = value.clone();
    }
    Ok(())
}

/// Whether `key` is a parameter of a fusion rule, a motion model or a planner, such as `belief.fusion.side`.
fn is_parameter_of_a_kind(key: &str) -> bool {
    let parts: Vec<&str> = parts(key).collect();
    parts.windows(2).any(|pair| KIND_KEYS.contains(&pair[0]) && pair[1] != "kind")
}

/// The entry `part` of a table, created if missing, or the entry of a list with that index, name or kind.
fn child<'a>(parent: &'a mut Value, part: &str) -> Result<&'a mut Value, Invalid> {
    match parent {
        Value::Object(table) => Ok(table.entry(part).or_insert_with(|| Params::new().into())),
        Value::Array(items) => {
            let names: Vec<&str> = items.iter().map(|item| label(item).unwrap_or_default()).collect();
            let index = match part.parse::<usize>() {
                Ok(index) if index < items.len() => index,
                Ok(index) => {
                    return Err(Invalid::new(format!("a list of {} has no entry {index}", items.len())));
                }
                Err(_) => {
                    let unknown = || {
                        Invalid::unknown("name", part, names.iter().copied().filter(|name| !name.is_empty()))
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

/// Removes a setting from every role and guard, so that a squad-wide override also applies to them.
fn remove_member_settings(document: &mut Value, section: &str, setting: &str) {
    for_each_member(document, |member| remove_setting(member, section, setting));
}

fn remove_setting(table: &mut Value, section: &str, setting: &str) {
    if let Some(settings) = table.get_mut(section).and_then(Value::as_object_mut) {
        settings.remove(setting);
    }
}

/// Caps every `belief.min_particles` at `most`, so that an override of `belief.particles` wins over the file's minimum.
fn lower_min_particles(document: &mut Value, most: u64) {
    let lower = |table: &mut Value| {
        if let Some(least) = table.pointer_mut("/belief/min_particles")
            && least.as_u64() > Some(most)
        {
            *least = most.into();
        }
    };
    lower(document);
    for_each_member(document, lower);
}

/// Visits every role and every guard.
fn for_each_member(document: &mut Value, mut visit: impl FnMut(&mut Value)) {
    for list in ["roles", "guards"] {
        match document.get_mut(list) {
            Some(Value::Object(roles)) => {
                for role in roles.values_mut() {
                    visit(role);
                }
            }
            Some(Value::Array(guards)) => {
                for guard in guards {
                    visit(guard);
                }
            }
            _ => {}
        }
    }
}
