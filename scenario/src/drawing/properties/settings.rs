//! Recognises the properties that are settings, such as `belief.tau`. LDtk allows no dot in a field's name, so
//! `belief_tau` is the same setting.

use std::sync::LazyLock;

use posse_common::settings::{AlertSettings, BeliefSettings, RadioSettings, TeamingSettings};
use schemars::{JsonSchema, schema_for};

use super::letters_and_digits;

/// Each section of settings, with its keys.
static SECTIONS: LazyLock<[(&str, Vec<String>); 4]> = LazyLock::new(|| {
    [
        ("belief", keys::<BeliefSettings>()),
        ("radio", keys::<RadioSettings>()),
        ("teaming", keys::<TeamingSettings>()),
        ("alert", keys::<AlertSettings>()),
    ]
});

/// The settings that are tables, and so have keys of their own.
const TABLES: [&str; 5] = ["trust_in", "motion_of", "motion", "fusion", "schedule"];

/// The most keys that a dotted name is split into, since tables are parsed recursively.
const MAX_DEPTH: usize = 8;

fn keys<T: JsonSchema>() -> Vec<String> {
    let schema = schema_for!(T);
    let properties = schema.get("properties").and_then(|properties| properties.as_object());
    properties.into_iter().flat_map(|properties| properties.keys().cloned()).collect()
}

/// The keys that lead to the setting that the property `name` stands for, or `None` if it stands for none.
///
/// A dotted name is always meant for Posse, so an unknown key is left for the loader to refuse. A name such as
/// `radio_channel` may be the game's own.
pub(super) fn path(name: &str) -> Option<Vec<String>> {
    let (section, keys) = SECTIONS.iter().find(|(section, _)| name.starts_with(section))?;
    let rest = &name[section.len()..];
    let mut path = vec![(*section).to_owned()];
    if let Some(dotted) = rest.strip_prefix('.') {
        path.extend(dotted.splitn(MAX_DEPTH, '.').map(str::to_owned));
    } else if let Some(key) = keys.iter().find(|key| letters_and_digits(key) == letters_and_digits(rest)) {
        path.push(key.clone());
    } else {
        let inner_key = |table: &str| rest.strip_prefix('_')?.strip_prefix(table)?.strip_prefix('_');
        let mut tables = TABLES.into_iter().filter(|table| keys.iter().any(|key| key == table));
        let (table, inner) = tables.find_map(|table| Some((table, inner_key(table)?)))?;
        path.extend([table, inner].map(str::to_owned));
    }
    Some(path)
}

/// Every setting as LDtk spells it, for suggesting one in place of a misspelt name.
pub(super) fn field_names() -> Vec<String> {
    SECTIONS
        .iter()
        .flat_map(|(section, keys)| keys.iter().map(move |key| format!("{section}_{key}")))
        .collect()
}
