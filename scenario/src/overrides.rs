//! Changes to a scenario from the command line.

use std::path::PathBuf;

use posse_common::spec::{Invalid, Params};
use serde_json::Value;

use crate::error::parts;
use crate::file::to_json;
use crate::keys::Assignment;
use crate::map_table::SOURCES;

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

    /// Sets a key from `KEY=VALUE`, as `--set` does. The value is read as TOML, and failing that as a bare word.
    pub fn assign(self, assignment: &str) -> Result<Self, Invalid> {
        let assignment = Assignment::parse(assignment)?;
        match assignment.map_file() {
            Some(file) => Ok(self.on_map(file)),
            None => Ok(self.set(assignment.key, read_value(assignment.value)?)),
        }
    }

    /// Plays on another map. Spawns and routes that do not fit it are drawn from the seed.
    pub fn on_map(self, file: impl Into<PathBuf>) -> Self {
        Self { map: Some(file.into()), ..self }
    }

    /// Whether any key of the top-level `table` is set.
    pub(crate) fn touches(&self, table: &str) -> bool {
        self.keys.iter().any(|(key, _)| parts(key).next() == Some(table))
    }

    /// Whether any key of the role called `name` is set.
    pub(crate) fn touches_role(&self, name: &str) -> bool {
        self.keys.iter().any(|(key, value)| match parts(key).collect::<Vec<_>>()[..] {
            ["roles"] => value.get(name).is_some(),
            ["roles", role, ..] => role == name,
            _ => false,
        })
    }

    /// Sets the keys of `[map]`, which come first since the others may refer to what is drawn on it.
    pub(crate) fn apply_to_map(&self, document: &mut Value) -> Result<(), Invalid> {
        for (key, value) in self.keys.iter().filter(|(key, _)| is_of_map(key)) {
            // One source, or one way of coarsening, takes the place of the file's.
            for rivals in [&SOURCES[..], &["coarsen", "cell_size"]] {
                if let Some(table) = document["map"]
                    .as_object_mut()
                    .filter(|_| parts(key).nth(1).is_some_and(|key| rivals.contains(&key)))
                {
                    table.retain(|other, _| !rivals.contains(&other.as_str()));
                }
            }
            assign(document, key, value)?;
        }
        Ok(())
    }

    /// Sets all other keys.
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
        let particles = self.keys.iter().rfind(|(key, _)| key == "belief.particles");
        if let Some(most) = particles.and_then(|(_, value)| value.as_u64()) {
            lower_min_particles(document, most);
        }
        let mut keys: Vec<_> = self.keys.iter().filter(|(key, _)| !is_of_map(key)).collect();
        // Last, or a key for the whole squad would undo them.
        keys.sort_by_key(|(key, _)| is_exception(key));
        for (key, value) in keys {
            assign(document, key, value)?;
            if let [section @ ("belief" | "radio" | "teaming"), setting] = parts(key).collect::<Vec<_>>()[..]
            {
                drop_exceptions(document, section, setting);
            }
        }
        Ok(())
    }
}

/// As TOML, and failing that as a bare word.
pub(crate) fn read_value(text: &str) -> Result<Value, Invalid> {
    text.trim().parse().map_or_else(|_| Ok(text.trim().into()), to_json)
}

fn is_of_map(key: &str) -> bool {
    parts(key).next() == Some("map")
}

/// Whether it is a setting for one role or one guard.
fn is_exception(key: &str) -> bool {
    matches!(parts(key).collect::<Vec<_>>()[..], ["roles" | "guards", _, "belief" | "radio" | "teaming", ..])
}

fn assign(document: &mut Value, key: &str, value: &Value) -> Result<(), Invalid> {
    if parts(key).next().is_none() {
        return Err(Invalid::new("a key to set cannot be empty"));
    }
    *parts(key).try_fold(document, child).map_err(|bad| bad.under(key.escape_debug()))? = value.clone();
    Ok(())
}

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

/// A flag is meant for the whole squad, so it also beats what the file says of a role or a guard.
fn drop_exceptions(document: &mut Value, section: &str, setting: &str) {
    for_each_member(document, |member| {
        if let Some(settings) = member.get_mut(section).and_then(Value::as_object_mut) {
            settings.remove(setting);
        }
    });
}

/// A flag that asks for few particles also beats a file that asks for at least so many.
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
            Some(Value::Object(roles)) => roles.values_mut().for_each(&mut visit),
            Some(Value::Array(guards)) => guards.iter_mut().for_each(&mut visit),
            _ => {}
        }
    }
}
