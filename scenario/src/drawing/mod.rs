//! Converts the markers that are drawn in a map editor into the tables of a scenario file.
//!
//! A map is *foreign* if `--map` has put it in the place of the scenario's own map.

mod merge;
mod properties;
mod scenery;
mod table;

use std::collections::BTreeSet;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::{Invalid, Params, count_within};
use posse_maps::{Marker, Role};
use serde_json::json;

pub(crate) use self::merge::take_list;
use self::scenery::Scenery;
use self::table::DrawnTable;

const MAX_MARKERS: usize = 4096;
/// The name of the target that unnamed intruder markers define.
const DEFAULT_TARGET: &str = "intruder";

/// The guards, routes, targets and muster point that are drawn on a map.
#[derive(Debug, Default)]
pub(crate) struct Drawing {
    guards: Vec<DrawnTable>,
    routes: Vec<DrawnTable>,
    targets: Vec<DrawnTable>,
    priors: Vec<DrawnTable>,
    scenery: Scenery,
    muster: Option<Point>,
    /// The points of all markers but priors and scenery. Each has been checked to be walkable.
    pub(crate) points: Vec<Point>,
    /// The corners of the priors and the positions of the scenery, which may be in walls.
    pub(crate) corners: Vec<Point>,
    /// The position of the first guard that is not a device.
    pub(crate) first_spawn: Option<Point>,
    pub(crate) warnings: Vec<String>,
}

impl Drawing {
    pub(crate) fn new(mut markers: Vec<Marker>, grid: &Grid) -> Result<Self, Invalid> {
        count_within("guards, routes and so on that are drawn on it", markers.len(), 0..=MAX_MARKERS)?;
        assign_default_names(&mut markers);
        let mut drawing = Self::default();
        for marker in markers.extract_if(.., |marker| marker.role.is_scenery()) {
            if let Err(problem) = drawing.add_scenery(&marker, grid) {
                drawing.warnings.push(format!("ignoring {}", locate(&marker, problem)));
            }
        }
        for marker in markers.iter().filter(|marker| marker.role != Role::Prior) {
            if !drawing.scenery.encloses(marker.points[0].cell()) || marker.role != Role::Intruder {
                check_on_floor(marker, grid)?;
            }
        }
        // Objectives go last, because each refers to an intruder that may come later in the file.
        markers.sort_by_key(|marker| marker.role == Role::Objective);
        for marker in &markers {
            if marker.role != Role::Prior {
                drawing.points.extend(&marker.points);
            }
            drawing.add(marker, &markers).map_err(|bad| locate(marker, bad))?;
        }
        Ok(drawing)
    }

    fn add(&mut self, marker: &Marker, all: &[Marker]) -> Result<(), Invalid> {
        let mut table = properties::read(marker, &mut self.warnings)?;
        resolve_references(&mut table, all);
        let at = marker.points[0];
        match marker.role {
            Role::Guard | Role::Device => self.add_guard(marker, table)?,
            Role::Route => {
                table.insert("points".to_owned(), json!(marker.points));
                push_named(&mut self.routes, marker, table)?;
            }
            Role::Intruder => {
                let target = self.target(marker, &marker.name);
                target.extend(table);
                if let Some(entries) = target["entries"].as_array_mut() {
                    entries.push(json!(at));
                }
            }
            Role::Objective => self.add_objective(marker, table)?,
            Role::Prior => self.add_prior(marker, table),
            Role::Muster if self.muster.is_some() => return Err(Invalid::new("a map can have only one")),
            Role::Muster => self.muster = Some(at),
            // The importer has applied the first already, and the rest are taken out beforehand.
            Role::Area | Role::Door | Role::Lamp | Role::Locker | Role::Vent | Role::LightRegion => {}
        }
        Ok(())
    }

    /// Adds a guard or a device. A guard that is drawn as a line starts at the first point and patrols the line.
    fn add_guard(&mut self, marker: &Marker, mut table: Params) -> Result<(), Invalid> {
        table.insert("at".to_owned(), json!(marker.points[0]));
        push_named(&mut self.guards, marker, table)?;
        if marker.role == Role::Guard {
            self.first_spawn.get_or_insert(marker.points[0]);
        }
        if marker.role == Role::Guard && marker.points.len() > 1 {
            let route = Marker { name: format!("beat of {}", marker.name), ..marker.clone() };
            let table = Params::from_iter([
                ("points".to_owned(), json!(marker.points)),
                ("guard".to_owned(), json!(marker.name)),
            ]);
            push_named(&mut self.routes, &route, table)?;
        }
        Ok(())
    }

    fn add_scenery(&mut self, marker: &Marker, grid: &Grid) -> Result<(), Invalid> {
        let table = properties::read(marker, &mut self.warnings)?;
        let cells = self.scenery.add(
            marker,
            DrawnTable { label: describe(marker), table },
            inner_corners(marker),
            grid,
        )?;
        self.corners.extend([cells.min.centre(), cells.max.centre()]);
        Ok(())
    }

    fn add_prior(&mut self, marker: &Marker, mut table: Params) {
        for (key, corner) in ["at", "to"].into_iter().zip(inner_corners(marker)) {
            table.insert(key.to_owned(), json!(corner));
            self.corners.push(corner);
        }
        table.insert("name".to_owned(), format!("prior-{}", self.priors.len() + 1).into());
        self.priors.push(DrawnTable { label: describe(marker), table });
    }

    fn add_objective(&mut self, marker: &Marker, mut table: Params) -> Result<(), Invalid> {
        let owner = table.remove("target").as_ref().map(properties::text);
        let names: Vec<String> = self.targets.iter().map(|target| target.name().to_owned()).collect();
        let owner = match (owner, &names[..]) {
            (Some(owner), _) => {
                Invalid::find("intruder", &owner, names.iter().map(String::as_str))?;
                owner
            }
            (None, []) => DEFAULT_TARGET.to_owned(),
            (None, [only]) => only.clone(),
            (None, _) => {
                return Err(Invalid::new("there are several intruders; name one in its `target` property"));
            }
        };
        table.retain(|_, value| *value != "");
        self.target(marker, &owner).extend(table);
        match self.target(marker, &owner).insert("objective".to_owned(), json!(marker.points[0])) {
            Some(_) => Err(Invalid::new(format!("`{owner}` has an objective already"))),
            None => Ok(()),
        }
    }

    /// The table of the target called `name`. If there is none, one is created and labelled after `marker`.
    fn target(&mut self, marker: &Marker, name: &str) -> &mut Params {
        let existing = self.targets.iter().position(|target| target.name() == name);
        let index = existing.unwrap_or(self.targets.len());
        if existing.is_none() {
            let table =
                Params::from_iter([("name".to_owned(), name.into()), ("entries".to_owned(), json!([]))]);
            self.targets.push(DrawnTable { label: describe(marker), table });
        }
        &mut self.targets[index].table
    }
}

/// The corners of the box of the cells whose centres are within the marker's bounds, or the nearest cell if there are none.
fn inner_corners(marker: &Marker) -> [Point; 2] {
    let span = |of: fn(&Point) -> f32| {
        let least = marker.points.iter().map(of).fold(f32::INFINITY, f32::min);
        let most = marker.points.iter().map(of).fold(f32::NEG_INFINITY, f32::max);
        let inset = ((most - least) / 2.0).min(0.5);
        (least + inset, most - inset)
    };
    let ((left, right), (top, bottom)) = (span(|point| point.x), span(|point| point.y));
    [Point::new(left, top), Point::new(right, bottom)]
}

/// Replaces an object id in the `guard` and `target` properties with that object's name. An editor writes 0 or an
/// empty string for no object, and such a property is removed.
fn resolve_references(table: &mut Params, markers: &[Marker]) {
    for key in ["guard", "target"] {
        table.retain(|name, value| name != key || !matches!(properties::text(value).as_str(), "" | "0"));
        if let Some(value) = table.get_mut(key) {
            let given = properties::text(value);
            let referenced = markers.iter().find(|marker| marker.id == given);
            *value = referenced.map_or(given, |marker| marker.name.clone()).into();
        }
    }
}

/// Appends `table` under the marker's name, which must be unique in `items`.
fn push_named(items: &mut Vec<DrawnTable>, marker: &Marker, mut table: Params) -> Result<(), Invalid> {
    if let Some(duplicate) = items.iter().find(|item| item.name() == marker.name) {
        return Err(Invalid::new(format!("{} has the same name; rename one of them", duplicate.label)));
    }
    table.insert("name".to_owned(), marker.name.clone().into());
    items.push(DrawnTable { label: describe(marker), table });
    Ok(())
}

/// Names unnamed markers `guard-1`, `guard-2` and so on. Unnamed intruders all get one name, and so become one target
/// with several entries.
fn assign_default_names(markers: &mut [Marker]) {
    let taken: BTreeSet<String> = markers.iter().map(|marker| marker.name.clone()).collect();
    for role in [Role::Guard, Role::Device, Role::Route, Role::Intruder] {
        let mut free_names =
            (1..).map(|number| format!("{}-{number}", role.name())).filter(|name| !taken.contains(name));
        for marker in markers.iter_mut().filter(|marker| marker.role == role && marker.name.is_empty()) {
            marker.name = match role {
                Role::Intruder => DEFAULT_TARGET.to_owned(),
                _ => free_names.next().expect("the sequence is endless"),
            };
        }
    }
}

fn check_on_floor(marker: &Marker, grid: &Grid) -> Result<(), Invalid> {
    for &point in &marker.points {
        grid.check_walkable(point).map_err(|bad| locate(marker, bad))?;
    }
    Ok(())
}

fn describe(marker: &Marker) -> String {
    let name =
        if marker.name.is_empty() { String::new() } else { format!(" `{}`", marker.name.escape_debug()) };
    format!("the {}{name} ({})", marker.role.name(), marker.label)
}

/// Prefixes `problem` with a description of the marker.
fn locate(marker: &Marker, problem: Invalid) -> Invalid {
    Invalid::new(format!("{}: {problem}", describe(marker)))
}

/// Appends a hint about `--terrain-only`, since the object at fault may belong to the game and not be meant for Posse.
pub(crate) fn with_terrain_only_hint(problem: &Invalid) -> Invalid {
    Invalid::new(format!("{problem} (--terrain-only ignores what is drawn)"))
}
