//! A scenario that is drawn in a map editor, as the tables that a scenario file would have.

mod merge;
mod properties;

use std::collections::BTreeSet;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::{Invalid, Params, count_within};
use serde_json::{Value, json};

pub(crate) use self::merge::take_list;
use posse_maps::{Marker, Role};

/// After coarsening, a point may move this many cells to get out of a wall.
const MAX_SHIFT: f32 = 2.0;
const MAX_MARKERS: usize = 4096;
const USUAL_TARGET: &str = "intruder";

/// One table, and the object that it came from.
#[derive(Debug)]
struct Item {
    label: String,
    table: Params,
}

#[derive(Debug, Default)]
pub(crate) struct Drawing {
    guards: Vec<Item>,
    routes: Vec<Item>,
    targets: Vec<Item>,
    muster: Option<Point>,
    /// Every point, which is known to be on walkable ground.
    pub(crate) points: Vec<Point>,
    /// Where the first guard who walks is.
    pub(crate) first_spawn: Option<Point>,
    pub(crate) warnings: Vec<String>,
}

impl Drawing {
    pub(crate) fn new(mut markers: Vec<Marker>, grid: &Grid) -> Result<Self, Invalid> {
        count_within("guards, routes and so on that are drawn on it", markers.len(), 0..=MAX_MARKERS)?;
        name_the_nameless(&mut markers);
        markers.iter_mut().try_for_each(|marker| put_on_floor(marker, grid))?;
        // An objective needs its intruder, wherever that is in the file.
        markers.sort_by_key(|marker| marker.role == Role::Objective);
        let mut drawing = Self::default();
        for marker in &markers {
            drawing.points.extend(&marker.points);
            drawing.add(marker, &markers).map_err(|bad| blame(marker, bad))?;
        }
        Ok(drawing)
    }

    fn add(&mut self, marker: &Marker, all: &[Marker]) -> Result<(), Invalid> {
        let (mut table, at) = (properties::read(marker, &mut self.warnings)?, marker.points[0]);
        for key in ["guard", "target"] {
            // An editor refers to another object by its id, and to none by 0.
            table.retain(|name, value| name != key || !matches!(properties::text(value).as_str(), "" | "0"));
            if let Some(value) = table.get_mut(key) {
                let given = properties::text(value);
                *value = all
                    .iter()
                    .find(|other| other.id == given)
                    .map_or(given, |other| other.name.clone())
                    .into();
            }
        }
        match marker.role {
            Role::Guard | Role::Device => self.add_guard(marker, table)?,
            Role::Route => {
                table.extend([("points".to_owned(), json!(marker.points))]);
                push_named(&mut self.routes, marker, table)?;
            }
            Role::Intruder => {
                let target = self.target(marker, &marker.name);
                target.extend(table);
                target["entries"].as_array_mut().into_iter().for_each(|entries| entries.push(json!(at)));
            }
            Role::Objective => self.add_objective(marker, table.get("target").map(properties::text))?,
            Role::Muster if self.muster.replace(at).is_some() => {
                return Err(Invalid::new("a map can have only one"));
            }
            Role::Muster => {}
        }
        Ok(())
    }

    /// A guard who is drawn as a line starts at its first point, and walks it.
    fn add_guard(&mut self, marker: &Marker, mut table: Params) -> Result<(), Invalid> {
        table.insert("at".to_owned(), json!(marker.points[0]));
        push_named(&mut self.guards, marker, table)?;
        if marker.role == Role::Guard {
            self.first_spawn.get_or_insert(marker.points[0]);
        }
        if marker.role == Role::Guard && marker.points.len() > 1 {
            let beat = Marker { name: format!("beat of {}", marker.name), ..marker.clone() };
            let table = Params::from_iter([
                ("points".to_owned(), json!(marker.points)),
                ("guard".to_owned(), json!(marker.name)),
            ]);
            push_named(&mut self.routes, &beat, table)?;
        }
        Ok(())
    }

    fn add_objective(&mut self, marker: &Marker, owner: Option<String>) -> Result<(), Invalid> {
        let names: Vec<String> = self.targets.iter().map(|target| target.name().to_owned()).collect();
        let owner = match (owner, &names[..]) {
            (Some(owner), _) => {
                Invalid::find("intruder", &owner, names.iter().map(String::as_str)).map(|_| owner)?
            }
            (None, []) => USUAL_TARGET.to_owned(),
            (None, [only]) => only.clone(),
            (None, _) => {
                return Err(Invalid::new("there are several intruders; name one in its `target` property"));
            }
        };
        match self.target(marker, &owner).insert("objective".to_owned(), json!(marker.points[0])) {
            Some(_) => Err(Invalid::new(format!("`{owner}` has an objective already"))),
            None => Ok(()),
        }
    }

    fn target(&mut self, marker: &Marker, name: &str) -> &mut Params {
        let index = self.targets.iter().position(|target| target.name() == name).unwrap_or_else(|| {
            let table =
                Params::from_iter([("name".to_owned(), name.into()), ("entries".to_owned(), json!([]))]);
            self.targets.push(Item { label: describe(marker), table });
            self.targets.len() - 1
        });
        &mut self.targets[index].table
    }
}

impl Item {
    fn name(&self) -> &str {
        self.table.get("name").and_then(Value::as_str).unwrap_or_default()
    }
}

fn push_named(items: &mut Vec<Item>, marker: &Marker, mut table: Params) -> Result<(), Invalid> {
    if let Some(twin) = items.iter().find(|item| item.name() == marker.name) {
        return Err(Invalid::new(format!("{} has the same name; rename one of them", twin.label)));
    }
    table.insert("name".to_owned(), marker.name.clone().into());
    items.push(Item { label: describe(marker), table });
    Ok(())
}

/// Nameless intruders are all one, with several entries.
fn name_the_nameless(markers: &mut [Marker]) {
    let taken: BTreeSet<String> = markers.iter().map(|marker| marker.name.clone()).collect();
    for role in [Role::Guard, Role::Device, Role::Route, Role::Intruder] {
        let mut spare =
            (1..).map(|number| format!("{}-{number}", role.name())).filter(|name| !taken.contains(name));
        for marker in markers.iter_mut().filter(|marker| marker.role == role && marker.name.is_empty()) {
            marker.name = spare.next().filter(|_| role != Role::Intruder).unwrap_or(USUAL_TARGET.to_owned());
        }
    }
}

fn put_on_floor(marker: &mut Marker, grid: &Grid) -> Result<(), Invalid> {
    for point in marker.points.iter_mut().filter(|point| marker.may_shift && !grid.is_walkable(point.cell()))
    {
        *point = grid.floor_near(*point, MAX_SHIFT).unwrap_or(*point);
    }
    marker.points.iter().try_for_each(|&point| grid.check_walkable(point)).map_err(|bad| blame(marker, bad))
}

fn describe(marker: &Marker) -> String {
    let name =
        if marker.name.is_empty() { String::new() } else { format!(" `{}`", marker.name.escape_debug()) };
    format!("the {}{name} ({})", marker.role.name(), marker.label)
}

fn blame(marker: &Marker, problem: Invalid) -> Invalid {
    Invalid::new(format!("{}: {problem}", describe(marker)))
}

/// The object may be the game's own, and nothing to do with Posse.
pub(crate) fn with_way_out(problem: &Invalid) -> Invalid {
    Invalid::new(format!("{problem} (--terrain-only ignores what is drawn)"))
}
