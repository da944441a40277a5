//! Adding a drawing to a scenario.

use posse_common::spec::{Params, nearest};
use serde_json::{Value, json};

use super::{Drawing, Item};
use crate::squad::DEFAULT_SIZE;

impl Drawing {
    /// On a scenario's own map, its tables add keys to the objects of the same name. On another, what is drawn takes
    /// the place of a table of the same name. Returns the key of each table that was drawn, with its label.
    pub(crate) fn merge_into(&self, document: &mut Params, is_foreign: bool) -> Vec<(String, String)> {
        let lists_guards =
            document.get("guards").and_then(Value::as_array).is_some_and(|guards| !guards.is_empty());
        if let Value::Object(squad) = document.entry("squad").or_insert(json!({})) {
            if let Some(muster) = self.muster.filter(|_| !squad.contains_key("muster")) {
                squad.insert("muster".to_owned(), json!(muster));
            }
            // Devices alone would otherwise count as the whole squad.
            if !lists_guards && !self.guards.is_empty() && self.first_spawn.is_none() {
                squad.entry("size").or_insert(DEFAULT_SIZE.into());
            }
        }
        let lists = [("guards", &self.guards), ("routes", &self.routes), ("targets", &self.targets)];
        let mut labels = Vec::new();
        for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            if let Value::Array(list) = document.entry(key).or_insert(json!([])) {
                labels.extend(
                    items
                        .iter()
                        .map(|item| (format!("{key}[{}]", add(list, item, is_foreign)), item.label.clone())),
                );
            }
        }
        labels
    }

    /// Warnings about the tables whose names nearly match an object's, and which therefore add a second one.
    pub(crate) fn near_namesakes(&self, document: &Value) -> Vec<String> {
        let mut warnings = Vec::new();
        for (key, items) in [("guards", &self.guards), ("routes", &self.routes), ("targets", &self.targets)] {
            let written =
                document[key].as_array().into_iter().flatten().filter(|table| table.get("at").is_none());
            for name in written
                .filter_map(|table| table["name"].as_str())
                .filter(|name| !name.ends_with(char::is_numeric))
            {
                let near = nearest(name, items.iter().map(Item::name)).filter(|near| *near != name);
                warnings.extend(near.map(|near| {
                    format!("the scenario's `{name}` is not the `{near}` that is drawn, so there are two")
                }));
            }
        }
        warnings
    }

    /// Makes room for what is drawn on a map that is not the scenario's own, and says what had to go.
    pub(crate) fn displace(&self, document: &mut Params) -> Vec<String> {
        let mut dropped = Vec::new();
        if self.first_spawn.is_some() {
            dropped.extend(take_list(document, "guards"));
            dropped.extend(take_key(document, "squad", "size"));
        }
        if self.first_spawn.is_some() || !self.routes.is_empty() {
            dropped.extend(take_list(document, "routes"));
        }
        if !self.targets.is_empty() {
            dropped.extend(take_list(document, "targets"));
            dropped.extend(take_list(document, "noises"));
            dropped.extend(take_key(document, "belief", "motion_of"));
        }
        if !self.routes.is_empty() {
            dropped.extend(take_patrols(document));
        }
        if self.muster.is_some() {
            dropped.extend(take_key(document, "squad", "muster"));
        }
        dropped
    }
}

/// Removes a top-level list, and names what was in it.
pub(crate) fn take_list(document: &mut Params, key: &str) -> Option<String> {
    let list = document.remove(key)?;
    let items = list.as_array().filter(|items| !items.is_empty())?;
    let names: Vec<&str> = items.iter().filter_map(|item| item["name"].as_str()).collect();
    Some(if names.len() == items.len() {
        format!("the scenario's {key}: {}", names.join(", "))
    } else {
        format!("the scenario's {key}")
    })
}

fn take_key(document: &mut Params, table: &str, key: &str) -> Option<String> {
    document.get_mut(table)?.as_object_mut()?.remove(key).map(|_| format!("the scenario's `{table}.{key}`"))
}

fn take_patrols(document: &mut Params) -> Option<String> {
    let guards = document.get_mut("guards")?.as_array_mut()?.iter_mut();
    let stacks = guards.filter_map(|guard| guard.get_mut("layers")?.as_array_mut());
    let taken: usize =
        stacks.map(|layers| layers.extract_if(.., |layer| layer["kind"] == "patrol").count()).sum();
    (taken > 0).then(|| "the `patrol` layers of the scenario's guards".to_owned())
}

/// Returns its place in the list.
fn add(list: &mut Vec<Value>, item: &Item, overrules: bool) -> usize {
    let namesake = list.iter().position(|table| table["name"] == item.name());
    let index = namesake.unwrap_or(list.len());
    list.extend(namesake.is_none().then(|| json!({})));
    if let Value::Object(table) = &mut list[index] {
        if overrules {
            table.clear();
        }
        for (key, value) in &item.table {
            match (table.entry(key).or_insert_with(|| value.clone()), value) {
                (Value::Object(written), Value::Object(drawn)) => {
                    *written = drawn.clone().into_iter().chain(written.clone()).collect()
                }
                _ => continue,
            }
        }
    }
    index
}
