//! `[[routes]]`: patrols that are listed apart from the guards who start with them.

use posse_agent_core::Registries;
use posse_common::condition::Condition;
use posse_common::ids::check_name;
use posse_common::layer::LayerSpec;
use posse_common::spec::{Invalid, Spec};
use posse_common::team::Alert;

use crate::file::Route;
use crate::placement::Placer;
use crate::roles;
use crate::roster::RosterEntry;

/// A route is inserted just above the highest layer of these kinds that runs while the guard is calm, and so below the guard's reflexes.
const KINDS_BELOW_ROUTES: [&str; 5] = ["wander", "search", "sweep", "patrol", "hold"];

fn is_below_routes(layer: &LayerSpec) -> bool {
    let condition = Condition::take_from(&mut layer.behavior.params.clone()).unwrap_or_default();
    KINDS_BELOW_ROUTES.contains(&layer.behavior.kind.as_str()) && condition.holds(Alert::Calm, false)
}

/// Gives each route to a guard as a `move` patrol layer, which the squad can then share out and take over.
pub(crate) fn assign_routes(
    routes: &[Route],
    entries: &mut [RosterEntry],
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<(), Invalid> {
    for (index, route) in routes.iter().enumerate() {
        let key = format!("routes[{index}]");
        assign_route(route, &key, entries, placer, registries).map_err(|bad| bad.under(key))?;
    }
    Ok(())
}

fn assign_route(
    route: &Route,
    key: &str,
    entries: &mut [RosterEntry],
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<(), Invalid> {
    check_name(&route.name).map_err(|bad| bad.under("name"))?;
    if entries.iter().flat_map(|guard| &guard.setup.kit.layers).any(|layer| layer.name == route.name) {
        return Err(Invalid::new(format!("another route or layer is called `{}`; rename one", route.name))
            .under("name"));
    }
    let patrol = Spec::new("patrol")
        .with("name", &*route.name)
        .with("transfer", "move")
        .with("route", serde_json::json!(route.points));
    let layer = roles::layer(&patrol, placer, registries)
        .map_err(|bad| Invalid::new(bad.problem()).under(bad.key().replacen("route", "points", 1)))?;
    let holder = &mut entries[holder(route, &layer, entries, placer)?];
    let place = insert_duty(&mut holder.setup.kit.layers, layer);
    holder.layer_keys.insert(place, key.to_owned());
    holder.setup.kit.validate()
}

/// Puts a patrol or a post into a stack, and returns its index there.
pub(crate) fn insert_duty(layers: &mut Vec<LayerSpec>, duty: LayerSpec) -> usize {
    let place = layers.iter().rposition(is_below_routes).map_or(0, |below| below + 1);
    layers.insert(place, duty);
    place
}

/// The index of the route's first holder: the guard that it names, or else the first that can walk to it, or else the
/// first that can walk at all.
fn holder(
    route: &Route,
    layer: &LayerSpec,
    entries: &[RosterEntry],
    placer: &Placer<'_>,
) -> Result<usize, Invalid> {
    if let Some(name) = &route.guard {
        return Invalid::find("guard", name, entries.iter().map(|guard| guard.setup.id.as_str()))
            .map_err(|bad| bad.under("guard"));
    }
    let walkers = entries.iter().enumerate().filter(|(_, guard)| guard.setup.kit.body.has_legs());
    let is_cut_off = |guard: &RosterEntry| {
        !placer.grid.connects(guard.setup.pose.position.cell(), route.points[0].0.at.cell())
            || !layer.requires.items.is_subset(&guard.setup.kit.abilities.items)
    };
    walkers
        .min_by_key(|(_, guard)| is_cut_off(guard))
        .map(|(index, _)| index)
        .ok_or_else(|| Invalid::new("no guard can walk"))
}
