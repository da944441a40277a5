//! Gives the names in a drawn table the spelling that the scenario uses.
//!
//! An LDtk enum cannot be spelt `guard-dog`, and the names of properties lose their case. A drawn name therefore stands
//! for the one name in the scenario that has the same letters and digits.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::spec::Params;
use posse_config::squad::BLANK;
use serde_json::Value;

use crate::drawing::properties::letters_and_digits;
use crate::drawing::{Drawing, DrawnTable};

/// The names that a drawn table may refer to.
pub(super) struct Spellings {
    roles: Names,
    guards: Names,
    targets: Names,
    items: Names,
}

/// The spellings of some names, by their letters and digits.
#[derive(Default)]
struct Names(BTreeMap<String, BTreeSet<String>>);

impl Spellings {
    pub(super) fn new(document: &Params, drawing: &Drawing) -> Self {
        let roles = document.get("roles").and_then(Value::as_object).into_iter().flat_map(Params::keys);
        let names = |key: &str, drawn: &[DrawnTable]| {
            let written = list(document.get(key)).filter_map(|table| table["name"].as_str());
            written.chain(drawn.iter().map(DrawnTable::name)).collect()
        };
        let mut items: Names =
            list(document.get("objects")).filter_map(|object| object["kind"].as_str()).collect();
        let drawn_layers = drawing.guards.iter().filter_map(|guard| guard.table.get("layers"));
        for value in document.values().chain(drawn_layers) {
            items.add_items_in(value);
        }
        Self {
            roles: roles.map(String::as_str).chain([BLANK]).collect(),
            guards: names("guards", &drawing.guards),
            targets: names("targets", &drawing.targets),
            items,
        }
    }

    pub(super) fn apply(&self, table: &mut Params) {
        for (key, value) in table {
            match (key.as_str(), value) {
                ("role", Value::String(role)) => self.roles.respell(role),
                ("guard", Value::String(guard)) => self.guards.respell(guard),
                ("items", Value::Array(items)) => {
                    for item in items {
                        if let Value::String(item) = item {
                            self.items.respell(item);
                        }
                    }
                }
                ("belief", Value::Object(belief)) => {
                    self.guards.respell_keys(belief.get_mut("trust_in"));
                    self.targets.respell_keys(belief.get_mut("motion_of"));
                }
                _ => {}
            }
        }
    }
}

impl Names {
    fn add(&mut self, name: &str) {
        self.0.entry(letters_and_digits(name)).or_default().insert(name.to_owned());
    }

    /// Adds the kinds that any `items` list or `collect` layer within `value` names.
    fn add_items_in(&mut self, value: &Value) {
        for kind in list(value.get("items")).chain(value.get("object")).filter_map(Value::as_str) {
            self.add(kind);
        }
        let members = value.as_object().into_iter().flat_map(Params::values);
        for inner in members.chain(list(Some(value))) {
            self.add_items_in(inner);
        }
    }

    fn respell(&self, name: &mut String) {
        if let Some(spellings) = self.0.get(&letters_and_digits(name))
            && let [only] = Vec::from_iter(spellings)[..]
        {
            name.clone_from(only);
        }
    }

    fn respell_keys(&self, table: Option<&mut Value>) {
        let Some(Value::Object(table)) = table else { return };
        for (mut key, value) in std::mem::take(table) {
            self.respell(&mut key);
            table.insert(key, value);
        }
    }
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(spellings: I) -> Self {
        let mut names = Self::default();
        for name in spellings {
            names.add(name);
        }
        names
    }
}

/// The items of `value`, if it is a list.
fn list(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.and_then(Value::as_array).into_iter().flatten()
}
