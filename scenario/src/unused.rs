//! Settings that would do nothing, and so are most likely misspelt.

use std::collections::BTreeSet;

use posse_common::spec::{Invalid, Params, nearest};
use serde_json::Value;

use crate::file::File;
use crate::overrides::Overrides;
use crate::squad::{BLANK, Roll};

/// Refuses a role that nobody has. The file's own may be spared, if flags have taken away those who had it.
pub(crate) fn check_roles(file: &File, written: &Value, overrides: &Overrides) -> Result<(), Invalid> {
    let in_use: BTreeSet<&str> =
        file.guards.iter().filter_map(|guard| guard.role.as_deref()).chain([BLANK]).collect();
    let written_guards = written["guards"].as_array().map_or(&[][..], Vec::as_slice);
    let is_map_changed = overrides.map.is_some() || overrides.touches("map");
    for role in file.roles.keys().filter(|role| !in_use.contains(role.as_str())) {
        let likely = nearest(role, in_use.iter().copied());
        let was_written_for_somebody = written_guards.iter().any(|guard| guard["role"] == **role);
        let may_be_drawn_elsewhere = is_map_changed && likely.is_none();
        if !overrides.touches_role(role) && (was_written_for_somebody || may_be_drawn_elsewhere) {
            continue;
        }
        let advice = match likely {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => format!("the roles in use are {}", Vec::from_iter(in_use).join(", ")),
        };
        let role = role.escape_debug();
        return Err(
            Invalid::new(format!("nobody has the role `{role}`; {advice}")).under(format!("roles.{role}"))
        );
    }
    Ok(())
}

/// Refuses an item or an object that no layer asks for, if some layer asks for one whose name is one slip away.
pub(crate) fn check_kinds(file: &File, roll: &Roll) -> Result<(), Invalid> {
    let mut asked_for = BTreeSet::new();
    let squad = roll.everybody.iter().map(|guard| &guard.setup).chain([&roll.recruit]);
    for layer in squad.flat_map(|guard| &guard.kit.layers) {
        asked_for.extend(layer.requires.items.iter().map(String::as_str));
        add_collected(&layer.behavior.params, &mut asked_for);
    }
    let roles = file.roles.iter().map(|(name, role)| (format!("roles.{name}.items"), role));
    let guards =
        file.guards.iter().enumerate().map(|(index, guard)| (format!("guards[{index}].items"), guard));
    for (key, member) in roles.chain(guards) {
        for item in member.items.iter().flatten() {
            check_kind(item, &asked_for).map_err(|bad| bad.under(&key))?;
        }
    }
    for (index, objects) in file.objects.iter().enumerate() {
        check_kind(&objects.kind, &asked_for).map_err(|bad| bad.under(format!("objects[{index}].kind")))?;
    }
    Ok(())
}

/// Adds the kinds that a `collect` layer, or those in a group, go looking for.
fn add_collected<'a>(layer: &'a Params, kinds: &mut BTreeSet<&'a str>) {
    kinds.extend(layer.get("object").and_then(Value::as_str));
    let members = layer.get("layers").and_then(Value::as_array).into_iter().flatten();
    members.filter_map(Value::as_object).for_each(|member| add_collected(member, kinds));
}

fn check_kind(kind: &str, asked_for: &BTreeSet<&str>) -> Result<(), Invalid> {
    // Names that differ by more, as `east-key` and `west-key` do, are most likely meant to.
    let is_slip = |other: &&str| strsim::osa_distance(&kind.to_lowercase(), &other.to_lowercase()) <= 1;
    match asked_for.iter().copied().filter(is_slip).find(|other| !are_of_one_series(kind, other)) {
        Some(likely) if !asked_for.contains(kind) => {
            Err(Invalid::new(format!("no layer has a use for `{kind}`; did you mean `{likely}`?")))
        }
        _ => Ok(()),
    }
}

/// As `key1` and `key2` are, or `key-a` and `key-b`.
fn are_of_one_series(one: &str, other: &str) -> bool {
    fn stem(name: &str) -> Option<&str> {
        let lettered = name.rsplit_once(['-', '_']).filter(|(_, last)| last.len() == 1).map(|(stem, _)| stem);
        let numbered = Some(name.trim_end_matches(char::is_numeric)).filter(|stem| *stem != name);
        lettered.or(numbered)
    }
    stem(one).is_some() && stem(one) == stem(other)
}
