//! `squad.planner`: one search planner for the whole squad.

use posse_agent_core::Registries;
use posse_common::spec::{Invalid, Params};
use posse_world_core::Setup;
use serde_json::{Value, json};

use crate::file::PlannerSpec;

/// Writes `planner` into every `search` layer that names none, so that the planner travels with a transferred layer.
pub(crate) fn apply(
    planner: &PlannerSpec,
    setup: &mut Setup,
    registries: &Registries,
) -> Result<(), Invalid> {
    registries.planners.build(&planner.0)?;
    let planner = json!(planner);
    let mut is_used = false;
    for guard in setup.guards.iter_mut().chain([&mut setup.recruit]) {
        for layer in &mut guard.kit.layers {
            is_used |= set_planner(&layer.behavior.kind, &mut layer.behavior.params, &planner);
        }
    }
    if is_used { Ok(()) } else { Err(Invalid::new("no guard has a `search` layer that would use it")) }
}

/// Returns whether the layer, or any member of it if it is a group, took the planner.
fn set_planner(kind: &str, params: &mut Params, planner: &Value) -> bool {
    if kind == "search" && !params.contains_key("planner") {
        params.insert("planner".to_owned(), planner.clone());
        return true;
    }
    let mut is_used = false;
    if kind == "group"
        && let Some(Value::Array(members)) = params.get_mut("layers")
    {
        for member in members.iter_mut().filter_map(Value::as_object_mut) {
            let kind = member.get("kind").and_then(Value::as_str).unwrap_or_default().to_owned();
            is_used |= set_planner(&kind, member, planner);
        }
    }
    is_used
}
