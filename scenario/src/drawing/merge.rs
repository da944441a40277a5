//! Merges a drawing's tables into a scenario document, and removes the entries that the drawing supersedes.

mod spelling;

use posse_common::spec::{Params, nearest};
use posse_config::squad::DEFAULT_SIZE;
use serde_json::{Value, json};

use self::spelling::Spellings;
use super::Drawing;
use super::table::DrawnTable;

impl Drawing {
    /// Adds the drawn guards, routes, targets and muster point to `document`.
    ///
    /// Where a written table has the name of a drawn one, the written keys win on the scenario's own map. On a foreign
    /// map, the drawn table replaces the written one. Returns each drawn table's key, such as `guards[2]`, and label.
    pub(crate) fn merge_into(&self, document: &mut Params, is_foreign: bool) -> Vec<(String, String)> {
        let lists_guards =
            document.get("guards").and_then(Value::as_array).is_some_and(|guards| !guards.is_empty());
        if let Value::Object(squad) = document.entry("squad").or_insert(json!({})) {
            if let Some(muster) = self.muster
                && !squad.contains_key("muster")
            {
                squad.insert("muster".to_owned(), json!(muster));
            }
            // If only devices are drawn, they would otherwise count as the whole squad.
            if !lists_guards && !self.guards.is_empty() && self.first_spawn.is_none() {
                squad.entry("size").or_insert(DEFAULT_SIZE.into());
            }
        }
        let spellings = Spellings::new(document, self);
        let mut labels = Vec::new();
        for (key, items) in self.lists() {
            if items.is_empty() {
                continue;
            }
            if let Value::Array(list) = document.entry(key).or_insert(json!([])) {
                for item in items {
                    let mut table = item.table.clone();
                    spellings.apply(&mut table);
                    let index = merge_table(list, &table, is_foreign);
                    labels.push((format!("{key}[{index}]"), item.label.clone()));
                }
            }
        }
        labels
    }

    /// Each list of drawn tables, with its key in a scenario.
    fn lists(&self) -> [(&'static str, &[DrawnTable]); 9] {
        [
            ("guards", &self.guards),
            ("routes", &self.routes),
            ("targets", &self.targets),
            ("priors", &self.priors),
            ("doors", &self.scenery.doors),
            ("lamps", &self.scenery.lamps),
            ("lockers", &self.scenery.lockers),
            ("vents", &self.scenery.vents),
            ("light_regions", &self.scenery.light_regions),
        ]
    }

    /// Warnings about written tables whose names nearly match a drawn object's. Such a table is not merged with the
    /// object, and so adds a second one.
    pub(crate) fn similar_name_warnings(&self, document: &Value) -> Vec<String> {
        let mut warnings = Vec::new();
        for (key, items) in self.lists() {
            for table in document[key].as_array().into_iter().flatten() {
                let Some(name) = table["name"].as_str() else { continue };
                if table.get("at").is_some() || name.ends_with(char::is_numeric) {
                    continue;
                }
                if let Some(near) = nearest(name, items.iter().map(DrawnTable::name))
                    && near != name
                {
                    warnings.push(format!(
                        "the scenario's `{name}` is not the `{near}` that is drawn, so there are two"
                    ));
                }
            }
        }
        warnings
    }

    /// Removes the entries of `document` that a foreign map's drawing supersedes, and describes each removal.
    pub(crate) fn drop_superseded(&self, document: &mut Params) -> Vec<String> {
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

/// Removes a top-level list, and describes its entries. Returns `None` if the list is absent or empty.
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

/// Removes `table.key`, and describes it if it was set.
fn take_key(document: &mut Params, table: &str, key: &str) -> Option<String> {
    document.get_mut(table)?.as_object_mut()?.remove(key)?;
    Some(format!("the scenario's `{table}.{key}`"))
}

/// Removes the `patrol` layers of the listed guards, and describes them if there were any.
fn take_patrols(document: &mut Params) -> Option<String> {
    let mut removed = 0;
    for guard in document.get_mut("guards")?.as_array_mut()? {
        if let Some(layers) = guard.get_mut("layers").and_then(Value::as_array_mut) {
            let before = layers.len();
            layers.retain(|layer| layer["kind"] != "patrol");
            removed += before - layers.len();
        }
    }
    (removed > 0).then(|| "the `patrol` layers of the scenario's guards".to_owned())
}

/// Merges `drawn` into the table of `list` that has the same name, or else appends it, and returns the table's index.
/// Written keys win, also one level down, unless `replaces` is set.
fn merge_table(list: &mut Vec<Value>, drawn: &Params, replaces: bool) -> usize {
    let index = match list.iter().position(|table| table.get("name") == drawn.get("name")) {
        Some(index) => index,
        None => {
            list.push(json!({}));
            list.len() - 1
        }
    };
    if let Value::Object(table) = &mut list[index] {
        if replaces {
            table.clear();
        }
        for (key, value) in drawn {
            let merged = table.entry(key).or_insert_with(|| value.clone());
            if let (Value::Object(written), Value::Object(drawn)) = (merged, value) {
                *written = drawn.clone().into_iter().chain(written.clone()).collect();
            }
        }
    }
    index
}
