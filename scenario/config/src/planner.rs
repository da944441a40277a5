//! `squad.planner`: one search planner for the whole squad.

use posse_agent_core::Registries;
use posse_common::briefing::Kit;
use posse_common::spec::{Invalid, Params};
use posse_scene::Setup;
use serde_json::{Value, json};

use crate::file::Squad;
use crate::tactics::Tactics;

/// Writes the squad's planner into its `search` layers, so that the planner travels with a transferred layer.
/// A layer that names a planner keeps it, unless `is_override` says that the squad's was chosen by a flag or `--set`.
pub(crate) fn apply(
    squad: &Squad,
    is_override: bool,
    setup: &mut Setup,
    registries: &Registries,
) -> Result<(), Invalid> {
    let Some(planner) = &squad.planner else { return Ok(()) };
    registries.planners.build(&planner.0)?;
    let planner = json!(planner);
    let mut is_used = false;
    for guard in setup.guards.iter_mut().chain([&mut setup.recruit]) {
        for layer in &mut guard.kit.layers {
            is_used |= set_planner(&layer.behavior.kind, &mut layer.behavior.params, &planner, is_override);
        }
    }
    // A baseline replaces the `search` layers on purpose.
    let is_baseline = squad.tactics.unwrap_or_default() != Tactics::Search;
    if is_used || is_baseline {
        return Ok(());
    }
    Err(Invalid::new("nothing would use it: no guard has a `search` layer without a planner of its own"))
}

/// As [`apply`], for a guard that joins later.
pub(crate) fn apply_to_guard(squad: &Squad, kit: &mut Kit) {
    let Some(planner) = &squad.planner else { return };
    for layer in &mut kit.layers {
        set_planner(&layer.behavior.kind, &mut layer.behavior.params, &json!(planner), false);
    }
}

/// Returns whether the layer, or any member of it if it is a group, took the planner.
fn set_planner(kind: &str, params: &mut Params, planner: &Value, is_override: bool) -> bool {
    if kind == "search" && (is_override || !params.contains_key("planner")) {
        params.insert("planner".to_owned(), planner.clone());
        return true;
    }
    let mut is_used = false;
    if kind == "group"
        && let Some(Value::Array(members)) = params.get_mut("layers")
    {
        for member in members.iter_mut().filter_map(Value::as_object_mut) {
            let kind = member.get("kind").and_then(Value::as_str).unwrap_or_default().to_owned();
            is_used |= set_planner(&kind, member, planner, is_override);
        }
    }
    is_used
}
