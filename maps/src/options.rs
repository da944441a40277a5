//! How to read a map. Each is a flag, and a key of a scenario's `[map]`.

use posse_common::limits::MAX_MAP_SIDE;
use posse_common::spec::{Invalid, within};
use posse_common::survey::Survey;
use posse_common::units::{Dimension, Quantity};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Format, lenient};

/// How to read a map file. The default suits most.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Map", about = None, long_about = None))]
#[serde(default)]
#[non_exhaustive]
pub struct MapOptions {
    /// Tiled and LDtk: the layer, property, class or value that marks walls, `except:NAME` for one that marks floor, or `none`; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", global = true))]
    #[serde(deserialize_with = "lenient::one_or_many", skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "one_or_many_schema")]
    pub walls: Vec<String>,
    /// LDtk: the level's name, or its number from 0 [default: the first]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", global = true))]
    #[serde(deserialize_with = "lenient::name_or_number")]
    #[schemars(schema_with = "name_or_number_schema")]
    pub level: Option<String>,
    /// ROS: what unknown cells become [default: wall]
    #[cfg_attr(feature = "clap", arg(long, value_name = "TERRAIN", value_parser = ["wall", "floor", "see-through"], global = true))]
    #[schemars(extend("enum" = ["wall", "floor", "see-through"]))]
    pub unknown: Option<String>,
    /// ROS: whose rules for pixels to follow; nav2 is Jazzy and later, and Humble reads trinary maps as ros1 does [default: documented]
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULES", value_parser = ["documented", "ros1", "nav2"], global = true))]
    #[schemars(extend("enum" = ["documented", "ros1", "nav2"]))]
    pub ros_rules: Option<String>,
    /// Tiled and LDtk: use only the terrain, and no guards, routes or intruders that are drawn on it
    #[cfg_attr(feature = "clap", arg(long, global = true))]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub terrain_only: bool,
    /// Make each cell out of N by N of the file's, keeping thin walls
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", global = true))]
    #[schemars(range(min = 1, max = MAX_MAP_SIDE))]
    pub coarsen: Option<u32>,
    /// Coarsen to cells of about this size, for a map that has a resolution
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "METRES", value_parser = parse_metres, conflicts_with = "coarsen", global = true)
    )]
    #[serde(deserialize_with = "metres")]
    #[schemars(extend("exclusiveMinimum" = 0, "dimension" = Dimension::Length))]
    pub cell_size: Option<f64>,
    /// Metres for each of the file's cells, in place of the file's own.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(deserialize_with = "metres")]
    #[schemars(range(min = 1e-6, max = 1e6), extend("dimension" = Dimension::Length))]
    pub resolution: Option<f64>,
    /// The x, y and yaw of the map's bottom-left corner, in metres and radians, in place of the file's own.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub origin: Option<[f64; 3]>,
}

/// Reads a length such as `20 cm`. A bare number is metres.
fn parse_metres(text: &str) -> Result<f64, Invalid> {
    text.parse().or_else(|_| Quantity::read_metres(text))
}

fn metres<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => parse_metres(&text).map(Some).map_err(D::Error::custom),
        other => Option::deserialize(other).map_err(D::Error::custom),
    }
}

fn one_or_many_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "array"], "items": { "type": "string" } })
}

fn name_or_number_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "integer"], "minimum": 0 })
}

impl MapOptions {
    /// The keys of a scenario's `[map]` that are options.
    pub const KEYS: [&str; 9] = [
        "walls",
        "level",
        "unknown",
        "ros_rules",
        "terrain_only",
        "coarsen",
        "cell_size",
        "resolution",
        "origin",
    ];

    /// An option that would do nothing is a mistake.
    pub(super) fn check_apply_to(&self, format: Format) -> Result<(), Invalid> {
        let misplaced = [
            ("walls", !self.walls.is_empty() && !matches!(format, Format::Tiled | Format::Ldtk)),
            ("level", self.level.is_some() && format != Format::Ldtk),
            ("unknown", self.unknown.is_some() && format != Format::Ros),
            ("ros_rules", self.ros_rules.is_some() && format != Format::Ros),
        ];
        let key = misplaced.into_iter().find_map(|(key, is_misplaced)| is_misplaced.then_some(key));
        key.map_or(Ok(()), |key| {
            Err(Invalid::new(format!("this option does not apply to {format}")).under(key))
        })
    }

    pub(super) fn survey(&self, own: Option<Survey>, rows: u32) -> Result<Option<Survey>, Invalid> {
        let Some(resolution) = self.resolution.or(own.map(|own| own.resolution)) else {
            return self
                .origin
                .map_or(Ok(None), |_| Err(Invalid::new("it needs a `resolution`").under("origin")));
        };
        within("resolution", resolution, 1e-6..=1e6)?;
        Ok(Some(Survey {
            resolution,
            origin: self.origin.or(own.map(|own| own.origin)).unwrap_or_default(),
            rows,
        }))
    }

    /// How many of the file's cells go along the side of one of ours.
    pub(super) fn factor(&self, survey: Option<Survey>) -> Result<u32, Invalid> {
        match (self.coarsen, self.cell_size, survey) {
            (Some(_), Some(_), _) => {
                Err(Invalid::new("give `coarsen` or `cell_size`, not both").under("cell_size"))
            }
            (_, Some(_), None) => {
                Err(Invalid::new("this map has no resolution in metres; use `coarsen`").under("cell_size"))
            }
            (_, Some(size), Some(Survey { resolution, .. })) => {
                within("cell_size", size, resolution..=resolution * f64::from(MAX_MAP_SIDE))?;
                Ok((size / resolution).round() as u32)
            }
            (factor, None, _) => {
                within("coarsen", factor.unwrap_or(1), 1..=MAX_MAP_SIDE).map(|()| factor.unwrap_or(1))
            }
        }
    }
}
