//! Feasibility checks. They refuse a layer whose places are out of reach or whose requirements no guard meets, and a
//! fusion rule that cannot work with the squad's sensors.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::Registries;
use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::Point;
use posse_common::grid::{Access, Grid, MapView};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::spec::{Invalid, Params, parse};
use posse_common::waypoint::Waypoint;
use posse_scene::GuardSetup;
use serde_json::Value;

use crate::roster::Roster;

pub(crate) fn check(
    roster: &Roster,
    objects: &[(String, Point)],
    (map, grid): (&MapView, &Grid),
    registries: &Registries,
) -> Result<(), Invalid> {
    let squad: Vec<&GuardSetup> = roster.entries.iter().map(|guard| &guard.setup).collect();
    let object_kinds: BTreeSet<&str> = objects.iter().map(|(kind, _)| kind.as_str()).collect();
    let mut attainable: Vec<Abilities> =
        squad.iter().chain([&&roster.recruit]).map(|guard| attainable(guard, &object_kinds)).collect();
    attainable.dedup();
    for guard in &roster.entries {
        for (layer, key) in guard.setup.kit.layers.iter().zip(&guard.layer_keys) {
            let possible_holders =
                if layer.transfer == Transfer::Never { &[&guard.setup][..] } else { &squad };
            check_requirements(layer, &attainable).map_err(|bad| bad.under("requires").under(key))?;
            let context = Context {
                possible_holders,
                map,
                grid,
                object_kinds: &object_kinds,
                is_from_routes: key.starts_with("routes"),
            };
            context.check(&layer.behavior.kind, &layer.behavior.params).map_err(|bad| bad.under(key))?;
        }
    }
    // A squad with no blank guard has the blank role's layers only once a recruit joins.
    for (index, layer) in roster.recruit.kit.layers.iter().enumerate() {
        check_requirements(layer, &attainable)
            .map_err(|bad| bad.under(format!("roles.blank.layers[{index}].requires")))?;
    }
    check_identical_sensors(squad.into_iter().chain([&roster.recruit]), registries)
        .map_err(|bad| bad.under("belief.fusion"))
}

/// Under a rule such as `query`, a guard scores its peers' readings with its own sensors.
fn check_identical_sensors<'a>(
    squad: impl Iterator<Item = &'a GuardSetup>,
    registries: &Registries,
) -> Result<(), Invalid> {
    let mut first_by_rule: BTreeMap<&str, &GuardSetup> = BTreeMap::new();
    for guard in squad {
        let rule = &guard.kit.settings.belief.fusion;
        let first = *first_by_rule.entry(&rule.kind).or_insert(guard);
        if first.kit.sensors != guard.kit.sensors && registries.rule_properties(rule)?.needs_identical_sensors
        {
            return Err(Invalid::new(format!(
                "`{}` passes raw readings, so it needs identical sensors, but those of {} and {} differ",
                rule.kind, first.id, guard.id
            )));
        }
    }
    Ok(())
}

/// The guard's abilities, with every item that it could pick up.
fn attainable(guard: &GuardSetup, object_kinds: &BTreeSet<&str>) -> Abilities {
    let mut abilities = guard.kit.starting_abilities();
    if guard.kit.can(Ability::PickUp) {
        abilities.items.extend(object_kinds.iter().map(|&kind| kind.to_owned()));
    }
    abilities
}

fn check_requirements(layer: &LayerSpec, squad: &[Abilities]) -> Result<(), Invalid> {
    if squad.iter().any(|abilities| abilities.shortfall(&layer.requires).is_none()) {
        return Ok(());
    }
    let items: BTreeSet<&str> =
        squad.iter().flat_map(|abilities| &abilities.items).map(String::as_str).collect();
    if let Some(item) = layer.requires.items.iter().find(|item| !items.contains(item.as_str())) {
        let hint = if items.is_empty() {
            String::new()
        } else {
            format!(" ({})", Invalid::unknown("item", item, items))
        };
        let problem = format!(
            "nobody has `{item}` or can pick it up; add it to a guard's `items` or to `[[objects]]`{hint}"
        );
        return Err(Invalid::new(problem).under("items"));
    }
    for action in &layer.requires.actions {
        if squad.iter().all(|abilities| !abilities.actions.contains(action)) {
            let problem = format!("nobody can {action}; add it to a guard's `actions`");
            return Err(Invalid::new(problem).under("actions"));
        }
    }
    Err(Invalid::new("no one guard meets all of these; give them all to the same guard"))
}

struct Context<'a> {
    /// The guards that could come to hold the layer.
    possible_holders: &'a [&'a GuardSetup],
    map: &'a MapView,
    /// The ground of a guard who has every key.
    grid: &'a Grid,
    object_kinds: &'a BTreeSet<&'a str>,
    /// Whether the layer comes from `[[routes]]`, where the key for its waypoints is `points`.
    is_from_routes: bool,
}

impl Context<'_> {
    /// Checks the places and objects that a layer names. Its parameters have already been validated for its kind.
    fn check(&self, kind: &str, params: &Params) -> Result<(), Invalid> {
        let get = |key: &str| params.get(key).cloned().unwrap_or_default();
        match kind {
            "patrol" => {
                let key = if self.is_from_routes { "points" } else { "route" };
                let route = Waypoint::positions(&get("route"));
                self.check_route(route).map_err(|bad| bad.under(key))
            }
            "hold" => {
                parse(get("at")).map_or(Ok(()), |post| self.check_reach(post)).map_err(|bad| bad.under("at"))
            }
            "collect" => match params.get("object").and_then(Value::as_str) {
                Some(object) => Invalid::find("object", object, self.object_kinds.iter().copied())
                    .map(drop)
                    .map_err(|bad| bad.under("object")),
                None => Ok(()),
            },
            "group" => {
                let members: Vec<Params> = parse(get("layers")).unwrap_or_default();
                for (index, member) in members.iter().enumerate() {
                    let kind = member.get("kind").and_then(Value::as_str).unwrap_or_default();
                    self.check(kind, member).map_err(|bad| bad.under(format!("layers[{index}]")))?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn check_route(&self, route: Vec<Point>) -> Result<(), Invalid> {
        let Some(&first) = route.first() else { return Ok(()) };
        match route.iter().position(|waypoint| !self.grid.connects(first.cell(), waypoint.cell())) {
            Some(index) => {
                let problem = format!(
                    "no path leads to {} from the first waypoint, {first}; move it or open a way",
                    route[index]
                );
                Err(Invalid::new(problem).under(format!("[{index}]")))
            }
            None => (0..).zip(route).try_for_each(|(index, waypoint): (usize, _)| {
                self.check_reach(waypoint).map_err(|bad| bad.under(format!("[{index}]")))
            }),
        }
    }

    fn check_reach(&self, place: Point) -> Result<(), Invalid> {
        let leads_there =
            |ground: &Grid, guard: &GuardSetup| ground.connects(guard.pose.position.cell(), place.cell());
        let own_ground = |guard| self.map.ground(&Access::of_guard(&attainable(guard, self.object_kinds)));
        if self.possible_holders.iter().any(|guard| leads_there(&own_ground(guard), guard)) {
            return Ok(());
        }
        let advice = if self.possible_holders.iter().any(|guard| leads_there(self.grid, guard)) {
            "a door is in the way, which needs its key and the action `open`"
        } else {
            "move it or open a way"
        };
        let start = match self.possible_holders {
            [only] => format!("{}, who starts at {}", only.id, only.pose.position),
            _ => "where any guard starts".to_owned(),
        };
        Err(Invalid::new(format!("no path leads to {place} from {start}; {advice}")))
    }
}
