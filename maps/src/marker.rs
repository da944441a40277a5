//! Markers: the Tiled objects and LDtk entities that place a scenario's guards, routes and intruders on a map.

use std::collections::BTreeSet;

use posse_common::geometry::Point;
use posse_common::spec::{Params, nearest};

use crate::names;

/// The part of a scenario that a marker defines.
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
    /// The place that an intruder tries to reach.
    Objective,
    /// Where recruits arrive.
    Muster,
    /// A place in the play area. The import applies this marker and removes it, so no [`Map`](crate::Map) lists it.
    Area,
    /// A region in which guards expect an intruder to start. Its points are its outline.
    Prior,
    /// A door. Its points are its outline, as are those of a locker, a vent and a region of light.
    Door,
    /// A lamp.
    Lamp,
    /// A hiding place.
    Locker,
    /// Ground that only an intruder can cross.
    Vent,
    /// A region with a light level of its own.
    LightRegion,
}

/// Each role with its class name, in the order of the variants, which [`Role::name`] relies on.
const ROLES: [(Role, &str); 13] = [
    (Role::Guard, "guard"),
    (Role::Device, "device"),
    (Role::Route, "route"),
    (Role::Intruder, "intruder"),
    (Role::Objective, "objective"),
    (Role::Muster, "muster"),
    (Role::Area, "play-area"),
    (Role::Prior, "prior"),
    (Role::Door, "door"),
    (Role::Lamp, "lamp"),
    (Role::Locker, "locker"),
    (Role::Vent, "vent"),
    (Role::LightRegion, "light-region"),
];

impl Role {
    pub(super) fn of(class: &str) -> Option<Self> {
        // An LDtk identifier cannot have a hyphen.
        let joined = |name: &str| name.replace(['-', '_', ' '], "");
        ROLES.into_iter().find(|(_, name)| names::same(&joined(name), &joined(class))).map(|(role, _)| role)
    }

    /// Whether the marker covers a box of cells, and not a point or a line.
    pub fn is_box(self) -> bool {
        matches!(self, Self::Prior | Self::Door | Self::Locker | Self::Vent | Self::LightRegion)
    }

    /// Whether the marker is part of the level itself. Games have objects of these classes for ends of their own, so such
    /// an object is also read as terrain, and one that does not fit is no error.
    pub fn is_scenery(self) -> bool {
        matches!(self, Self::Door | Self::Lamp | Self::Locker | Self::Vent | Self::LightRegion)
    }

    /// The class name that an editor's object needs, such as `guard`.
    pub fn name(self) -> &'static str {
        ROLES[self as usize].1
    }
}

/// A scenario object that is drawn on a map.
#[derive(Clone, Debug)]
pub struct Marker {
    /// The part of the scenario that the marker defines.
    pub role: Role,
    /// The object's name. Empty if the object is unnamed, or is named after its role.
    pub name: String,
    /// The editor's id, by which other objects refer to this one.
    pub id: String,
    /// A description by which the user can find the object in the editor.
    pub label: String,
    /// The marker's position, in cells, followed by the other vertices if the marker is a line.
    pub points: Vec<Point>,
    /// The object's custom properties, with their names in lower case.
    pub properties: Params,
}

impl Marker {
    pub(super) fn new(role: Role, name: &str, id: String, label: String, points: Vec<Point>) -> Self {
        let name = if names::same(name, role.name()) { String::new() } else { name.trim().to_owned() };
        Self { role, name, id, label, points, properties: Params::new() }
    }

    /// Converts the points to cells that are `factor` times as wide.
    pub(super) fn coarsen(&mut self, factor: u32) {
        for point in &mut self.points {
            *point = Point::new(point.x / factor as f32, point.y / factor as f32);
        }
    }
}

/// Warnings about the class names that look like a misspelt role.
pub(super) fn misspelling_warnings<'a>(classes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let unknown_classes: BTreeSet<&str> = classes.filter(|class| Role::of(class).is_none()).collect();
    let warn = |class: &str| {
        // An `event` or a `ramp` is no misspelt `vent` or `lamp`.
        let names = ROLES.into_iter().filter(|(role, _)| !role.is_scenery()).map(|(_, name)| name);
        let role = nearest(&class.to_lowercase(), names)?;
        Some(format!("objects of the class `{}` are ignored; did you mean `{role}`?", class.escape_debug()))
    };
    unknown_classes.into_iter().filter_map(warn).collect()
}

/// The number of markers of each role, such as "2 guards, 1 route", or `None` if there are no markers.
pub(super) fn describe_counts(markers: &[Marker]) -> Option<String> {
    let mut counts = Vec::new();
    for (role, name) in ROLES {
        match markers.iter().filter(|marker| marker.role == role).count() {
            0 => {}
            1 => counts.push(format!("1 {name}")),
            count => counts.push(format!("{count} {name}s")),
        }
    }
    if counts.is_empty() { None } else { Some(names::join_truncated(counts)) }
}
