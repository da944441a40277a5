//! Rejects items and objects that nothing uses, since their names are probably misspelt.

use std::collections::BTreeSet;

use posse_common::spec::{Invalid, Params};
use serde_json::Value;

use crate::file::File;
use crate::roster::Roster;

/// Rejects an item or object kind that no layer or door uses, if one uses a kind whose name is one edit away.
pub(crate) fn check_kinds(file: &File, roster: &Roster) -> Result<(), Invalid> {
    let mut asked_for = BTreeSet::new();
    let squad = roster.entries.iter().map(|guard| &guard.setup).chain([&roster.recruit]);
    for layer in squad.flat_map(|guard| &guard.kit.layers) {
        asked_for.extend(layer.requires.items.iter().map(String::as_str));
        add_collected(&layer.behavior.params, &mut asked_for);
    }
    asked_for.extend(file.doors.iter().filter_map(|door| door.key.as_deref()));
    let roles = file.roles.iter().map(|(name, role)| (format!("roles.{name}.items"), role));
    let guards =
        file.guards.iter().enumerate().map(|(index, guard)| (format!("guards[{index}].items"), guard));
    for (key, member) in roles.chain(guards) {
        for item in member.items.iter().flatten() {
            check_kind(item, &asked_for).map_err(|bad| bad.under(&key))?;
        }
    }
    for (index, target) in file.targets.iter().flatten().enumerate() {
        for item in &target.items {
            check_kind(item, &asked_for).map_err(|bad| bad.under(format!("targets[{index}].items")))?;
        }
    }
    for (index, objects) in file.objects.iter().enumerate() {
        check_kind(&objects.kind, &asked_for).map_err(|bad| bad.under(format!("objects[{index}].kind")))?;
    }
    Ok(())
}

/// Adds the object kind that a `collect` layer seeks to `kinds`. Recurses into groups.
fn add_collected<'a>(layer: &'a Params, kinds: &mut BTreeSet<&'a str>) {
    if let Some(kind) = layer.get("object").and_then(Value::as_str) {
        kinds.insert(kind);
    }
    let members = layer.get("layers").and_then(Value::as_array).into_iter().flatten();
    for member in members.filter_map(Value::as_object) {
        add_collected(member, kinds);
    }
}

fn check_kind(kind: &str, asked_for: &BTreeSet<&str>) -> Result<(), Invalid> {
    // Names more than one edit apart, such as `east-key` and `west-key`, probably differ on purpose.
    let is_typo = |other: &&str| strsim::osa_distance(&kind.to_lowercase(), &other.to_lowercase()) <= 1;
    match asked_for.iter().copied().filter(is_typo).find(|other| !are_of_one_series(kind, other)) {
        Some(likely) if !asked_for.contains(kind) => {
            Err(Invalid::new(format!("no layer or door has a use for `{kind}`; did you mean `{likely}`?")))
        }
        _ => Ok(()),
    }
}

/// Whether two names differ only in a trailing number or letter, as `key1` and `key2` or `key-a` and `key-b` do.
fn are_of_one_series(one: &str, other: &str) -> bool {
    fn stem(name: &str) -> Option<&str> {
        let lettered = name.rsplit_once(['-', '_']).filter(|(_, last)| last.len() == 1).map(|(stem, _)| stem);
        let numbered = Some(name.trim_end_matches(char::is_numeric)).filter(|stem| *stem != name);
        lettered.or(numbered)
    }
    stem(one).is_some() && stem(one) == stem(other)
}
