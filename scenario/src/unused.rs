//! Rejects roles that nothing uses, since their names are probably misspelt.

use std::collections::BTreeSet;

use posse_common::spec::{Invalid, nearest};
use posse_config::file::File;
use posse_config::squad::BLANK;
use serde_json::Value;

use crate::overrides::Overrides;

/// Rejects a role that no guard has.
///
/// A role that no override sets is exempt if the file gave it to a guard that has since been removed. Such a role is
/// also exempt if the map was overridden and no role in use has a similar name.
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
