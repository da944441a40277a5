//! The objects and entities with which a scenario is drawn in an editor.

use std::collections::BTreeSet;

use posse_common::geometry::Point;
use posse_common::spec::{Params, nearest};

use super::{Raster, names};

/// What an object stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A guard who walks.
    Guard,
    /// A fixed sensor, such as a camera.
    Device,
    /// A patrol route.
    Route,
    /// Where an intruder enters.
    Intruder,
    /// What an intruder has come for.
    Objective,
    /// Where recruits arrive.
    Muster,
}

const ROLES: [(Role, &str); 6] = [
    (Role::Guard, "guard"),
    (Role::Device, "device"),
    (Role::Route, "route"),
    (Role::Intruder, "intruder"),
    (Role::Objective, "objective"),
    (Role::Muster, "muster"),
];

impl Role {
    pub(super) fn of(class: &str) -> Option<Self> {
        ROLES.into_iter().find(|(_, name)| names::same(name, class)).map(|(role, _)| role)
    }

    /// The class name that an editor's object needs, such as `guard`.
    pub fn name(self) -> &'static str {
        ROLES[self as usize].1
    }
}

/// One object that is drawn on a map.
#[derive(Clone, Debug)]
pub struct Marker {
    /// What it stands for.
    pub role: Role,
    /// Empty if it has none but its role's.
    pub name: String,
    /// What other objects refer to it by.
    pub id: String,
    /// How to find it in the editor.
    pub label: String,
    /// Where it is, in cells, followed by the rest of its line if it has one.
    pub points: Vec<Point>,
    /// Coarsening may have put a wall on it, through no fault of its author's.
    pub may_shift: bool,
    /// With names in lower case.
    pub properties: Params,
}

impl Marker {
    pub(super) fn new(role: Role, name: &str, id: String, label: String, points: Vec<Point>) -> Self {
        let name =
            Some(name.trim()).filter(|name| !names::same(name, role.name())).unwrap_or_default().to_owned();
        Self { role, name, id, label, points, may_shift: false, properties: Params::new() }
    }

    pub(super) fn shrink(&mut self, factor: u32, fine: &Raster) {
        let is_on_floor = |point: &Point| {
            let (x, y) = (point.cell().x as u32, point.cell().y as u32);
            x < fine.width && y < fine.height && fine.terrain[(y * fine.width + x) as usize].is_walkable()
        };
        self.may_shift = self.points.iter().all(is_on_floor);
        self.points
            .iter_mut()
            .for_each(|point| *point = Point::new(point.x / factor as f32, point.y / factor as f32));
    }
}

/// Warnings about the classes that look like a role misspelt.
pub(super) fn near_misses<'a>(classes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let strangers: BTreeSet<&str> = classes.filter(|class| Role::of(class).is_none()).collect();
    let warn = |class: &str| {
        let role = nearest(&class.to_lowercase(), ROLES.map(|(_, name)| name))?;
        Some(format!("objects of the class `{}` are ignored; did you mean `{role}`?", class.escape_debug()))
    };
    strangers.into_iter().filter_map(warn).collect()
}

pub(super) fn census(markers: &[Marker]) -> Option<String> {
    let counts = ROLES.into_iter().filter_map(|(role, name)| {
        match markers.iter().filter(|marker| marker.role == role).count() {
            0 => None,
            1 => Some(format!("1 {name}")),
            count => Some(format!("{count} {name}s")),
        }
    });
    Some(names::listed(counts)).filter(|census| !census.is_empty())
}
