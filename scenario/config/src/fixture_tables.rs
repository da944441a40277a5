//! The tables of a scenario file that furnish its map: doors, light, lamps, lockers and vents.

use posse_common::geometry::Point;
use posse_common::limits::MAX_LAMP_RADIUS;
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Door {
    /// A name that is unique among doors, lamps, lockers, vents and loot.
    pub name: String,
    /// One of the door's cells, which must be walkable on the map.
    #[schemars(extend("corner" = true))]
    pub at: Point,
    /// The cell at the door's other end, if the door has several cells.
    #[schemars(extend("corner" = true))]
    pub to: Option<Point>,
    /// The door is open as each round begins.
    #[serde(default)]
    pub open: bool,
    /// The ticks of the round at which the door opens or closes by itself.
    #[serde(default)]
    #[schemars(inner(range(min = 1)), extend("dimension" = Dimension::Duration))]
    pub swings: Vec<u64>,
    /// Whether guards and intruders open the door themselves. The default is true, except in a file of version 1.
    pub by_hand: Option<bool>,
    /// The kind of item without which the door does not open.
    pub key: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    /// The light outside every region, from 0 (pitch dark) to 1 (daylight). The default is 1.
    #[schemars(range(min = 0, max = 1))]
    pub ambient: Option<f32>,
}

impl Light {
    pub(crate) fn is_unset(&self) -> bool {
        self.ambient.is_none()
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LightRegion {
    /// A name by which `--set` can address the region.
    pub name: Option<String>,
    /// One corner of the box.
    #[schemars(extend("corner" = true))]
    pub at: Point,
    /// The opposite corner.
    #[schemars(extend("corner" = true))]
    pub to: Option<Point>,
    /// The light in the box before any lamp's, from 0 to 1.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub level: f32,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lamp {
    /// A name that is unique among doors, lamps, lockers, vents and loot.
    pub name: Option<String>,
    /// The lamp's position, which must not be in a wall.
    pub at: Point,
    /// The distance in cells at which its light has faded to nothing. The default is 6 m.
    #[schemars(range(min = 0.5, max = MAX_LAMP_RADIUS), extend("dimension" = Dimension::Length))]
    pub radius: Option<f32>,
    /// The light that it adds beside itself, from 0 to 1. The default is 1.
    #[schemars(range(min = 0, max = 1))]
    pub brightness: Option<f32>,
    /// Whether it is lit as each round begins. The default is true.
    pub on: Option<bool>,
    /// Whether somebody within reach can switch it. The default is true.
    pub by_hand: Option<bool>,
    /// The ticks of the round at which it goes on or off by itself.
    #[serde(default)]
    #[schemars(inner(range(min = 1)), extend("dimension" = Dimension::Duration))]
    pub switches: Vec<u64>,
}

// A locker or a vent.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Enclosure {
    /// A name that is unique among doors, lamps, lockers, vents and loot.
    pub name: Option<String>,
    /// One of its cells, which may be wall or floor on the map.
    #[schemars(extend("corner" = true))]
    pub at: Point,
    /// The cell at its other end, if it has several cells.
    #[schemars(extend("corner" = true))]
    pub to: Option<Point>,
}
