//! The waypoints of a route: `[x, y]`, or a table that also says how long to wait there and which way to face.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::geometry::Point;
use crate::spec::parse;
use crate::units::Dimension;

/// One place on a route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// The position.
    pub at: Point,
    /// The ticks for which the guard stands there.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("dimension" = Dimension::Duration))]
    pub wait: Option<u32>,
    /// The heading that the guard faces there, in degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("dimension" = Dimension::Angle))]
    pub heading: Option<f32>,
}

/// A [`Stop`] that may be written as its bare position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint(pub Stop);

impl Waypoint {
    /// The positions of a route as it is written in a layer's parameters. A malformed route has none.
    pub fn positions(route: &Value) -> Vec<Point> {
        let waypoints = Vec::<Self>::deserialize(route).unwrap_or_default();
        waypoints.into_iter().map(|Self(stop)| stop.at).collect()
    }
}

impl Serialize for Waypoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Stop { at, wait: None, heading: None } => at.serialize(serializer),
            stop => stop.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Waypoint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(deserializer)?;
        let stop = if written.is_object() {
            parse(written)
        } else {
            parse(written).map(|at| Stop { at, wait: None, heading: None })
        };
        stop.map(Self).map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Waypoint {
    fn schema_name() -> Cow<'static, str> {
        "Waypoint".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Point>(), generator.subschema_for::<Stop>()] })
    }
}
