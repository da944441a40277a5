//! The shape of a scenario file. These types read a file, write one back, and give the JSON Schema, in which each
//! field's doc comment is the key's description.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::ability::{Abilities, Ability};
use posse_common::condition::Condition;
use posse_common::fault::Fault;
use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::layer::Transfer;
use posse_common::limits::{MAX_GUARDS, MAX_OBJECTS, MAX_SPEED};
use posse_common::schema::reference;
use posse_common::sensor::Sound;
use posse_common::spec::{Params, Spec, name_or_table};
use posse_common::units::Dimension;
use posse_common::waypoint::Waypoint;
use posse_scene::{Evasion, Until};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::fixture_tables::{Door, Enclosure, Lamp, Light, LightRegion};
use crate::preset::Preset;
use crate::tactics::Tactics;

/// The latest version of the format.
pub const VERSION: u64 = 2;
/// The first version. It differs only in that a door does not open by hand unless the file says so.
pub const FIRST_VERSION: u64 = 1;
/// The slowest and fastest values of `run.tick_rate`.
pub const TICK_RATES: std::ops::RangeInclusive<f64> = 0.01..=1_000_000.0;

/// A Posse scenario.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["version"]))]
pub struct File {
    /// The version of this file's format.
    #[schemars(extend("enum" = [FIRST_VERSION, VERSION], "default" = VERSION))]
    pub version: u64,
    /// The seed from which all randomness derives.
    pub seed: Option<FileSeed>,
    /// The difficulty: easy, normal or hard.
    pub preset: Option<Preset>,
    /// The level, from `file`, `text` or `builtin`.
    // It is read before the rest, since the rest depends on what is drawn on the map.
    #[schemars(schema_with = "map_schema")]
    pub map: Value,
    /// The clock, and when rounds and the run end.
    pub run: Run,
    /// The particle filters, and when guards send their beliefs.
    #[serde(skip_serializing_if = "Params::is_empty")]
    #[schemars(schema_with = "belief_schema")]
    pub belief: Params,
    /// The radio's range, loss and delay.
    #[serde(skip_serializing_if = "Params::is_empty")]
    #[schemars(schema_with = "radio_schema")]
    pub radio: Params,
    /// How guards transfer layers and detect failed peers.
    #[serde(skip_serializing_if = "Params::is_empty")]
    #[schemars(schema_with = "teaming_schema")]
    pub teaming: Params,
    /// What alerts guards, how long they stay alert, and how they respond.
    #[serde(skip_serializing_if = "Params::is_empty")]
    #[schemars(schema_with = "alert_schema")]
    pub alert: Params,
    /// The squad as a whole.
    pub squad: Squad,
    /// Equipment and settings that guards can share. Every role inherits from `blank`.
    #[schemars(transform = without_placement_keys)]
    pub roles: BTreeMap<String, Member>,
    /// One table for each guard or fixed device.
    pub guards: Vec<Member>,
    /// Patrols that the squad shares out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
    /// The intruders that the squad hunts.
    pub targets: Option<Vec<Target>>,
    /// Cells that open and close.
    pub doors: Vec<Door>,
    /// The light that comes from no lamp.
    #[serde(skip_serializing_if = "Light::is_unset")]
    pub light: Light,
    /// Boxes that are darker or brighter than the rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub light_regions: Vec<LightRegion>,
    /// Lights that cast shadows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lamps: Vec<Lamp>,
    /// Hiding places that a guard must open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lockers: Vec<Enclosure>,
    /// Ground that only an intruder can cross.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vents: Vec<Enclosure>,
    /// Noises that come in every round.
    pub noises: Vec<Noise>,
    /// Where guards expect a target to start. The default is anywhere.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub priors: Vec<PriorPart>,
    /// Tip-offs that guards get in every round.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tips: Vec<TipOff>,
    /// Objects that lie on the floor.
    pub objects: Vec<Objects>,
    /// Injected faults, and when they happen.
    pub faults: Vec<Fault>,
}

impl File {
    /// Whether guards and intruders open `door` themselves.
    pub(crate) fn is_by_hand(&self, door: &Door) -> bool {
        door.by_hand.unwrap_or(self.version > FIRST_VERSION || door.key.is_some())
    }

    /// Whether the level has a door, a lamp or a locker for a guard to work.
    pub(crate) fn has_work_for_hands(&self) -> bool {
        self.doors.iter().any(|door| self.is_by_hand(door))
            || !self.lamps.is_empty()
            || !self.lockers.is_empty()
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// A name that is unique among routes and layers.
    pub name: String,
    /// The waypoints.
    pub points: Vec<Waypoint>,
    /// The guard that starts with the route.
    pub guard: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// The simulated length of a tick, such as "0.1 s". A bare number is seconds.
    #[schemars(extend("type" = ["number", "string"], "default" = "0.1 s"))]
    pub tick: Option<Value>,
    /// The unit of the lengths and speeds that the scenario leaves out. It is metres if the scenario uses them.
    pub defaults: Option<LengthUnit>,
    /// Ticks a second, when the run is played in real time.
    #[schemars(range(min = *TICK_RATES.start(), max = *TICK_RATES.end()))]
    pub tick_rate: Option<f64>,
    /// A round times out after this many ticks.
    #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
    pub round_ticks: Option<u64>,
    /// The run ends after this many ticks.
    #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
    pub ticks: Option<u64>,
    /// The run ends at this event.
    pub until: Option<Until>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LengthUnit {
    Cells,
    #[serde(alias = "meters")]
    Metres,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Squad {
    /// The number of guards that walk. Any beyond those listed have the role `blank`.
    #[schemars(range(min = 0, max = MAX_GUARDS))]
    pub size: Option<usize>,
    /// The point at which recruits arrive.
    pub muster: Option<Point>,
    /// A baseline that replaces searching and pursuing by belief.
    pub tactics: Option<Tactics>,
    /// The planner of every `search` layer that names none.
    pub planner: Option<PlannerSpec>,
}

// A guard or a role. It inherits whatever it leaves out.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Member {
    /// A name that is unique in the squad.
    pub name: Option<GuardId>,
    /// The role that the guard inherits from.
    pub role: Option<String>,
    /// The starting position: [x, y] in cells from the top-left corner, or in metres.
    pub at: Option<Point>,
    /// The starting heading in degrees, where 0 is right and 90 is down.
    #[schemars(extend("dimension" = Dimension::Angle))]
    pub heading: Option<f32>,
    /// The walking speed in cells a tick. A speed of 0 makes a fixed device.
    #[schemars(range(min = 0, max = MAX_SPEED), extend("dimension" = Dimension::Speed))]
    pub speed: Option<f32>,
    /// The speed in a chase. The default is `speed`, or a multiple of it under a preset.
    #[schemars(range(min = 0, max = MAX_SPEED), extend("dimension" = Dimension::Speed))]
    pub run_speed: Option<f32>,
    /// The fastest turn, in degrees a tick.
    #[schemars(range(min = 0, max = 180), extend("dimension" = Dimension::AngleRate))]
    pub turn_rate: Option<f32>,
    /// The guard notices objects and fallen comrades within this many cells, whichever way it faces.
    #[schemars(range(min = 0, max = 1000), extend("dimension" = Dimension::Length))]
    pub notice: Option<f32>,
    /// The guard catches a target, picks up an object or revives a guard within this many cells.
    #[schemars(range(min = 0.01, max = 1000), extend("dimension" = Dimension::Length))]
    pub reach: Option<f32>,
    /// What the guard can do: pick-up, revive, speak and open.
    pub actions: Option<BTreeSet<Ability>>,
    /// The kinds of item that the guard starts with.
    pub items: Option<BTreeSet<String>>,
    /// The guard's sensors.
    #[schemars(schema_with = "sensors_schema")]
    pub sensors: Option<Vec<Spec>>,
    /// The behaviour stack, lowest layer first.
    #[schemars(schema_with = "layers_schema")]
    pub layers: Option<Vec<Spec>>,
    /// The particle filters, and when guards send their beliefs.
    #[schemars(schema_with = "belief_schema")]
    pub belief: Params,
    /// The radio's range, loss and delay.
    #[schemars(schema_with = "radio_schema")]
    pub radio: Params,
    /// How guards transfer layers and detect failed peers.
    #[schemars(schema_with = "teaming_schema")]
    pub teaming: Params,
    /// What alerts guards, how long they stay alert, and how they respond.
    #[serde(skip_serializing_if = "Params::is_empty")]
    #[schemars(schema_with = "alert_schema")]
    pub alert: Params,
}

// The keys of a sensor's table that are not parameters of its kind.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SensorKeys {
    /// Values that the guard is told in place of the true ones.
    pub assume: Option<Params>,
}

// The keys of a layer's table that are not parameters of its kind.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LayerKeys {
    /// A name that is unique in the stack, and for a `move` layer in the squad.
    pub name: Option<String>,
    /// What happens to the layer when another guard takes it.
    pub transfer: Transfer,
    /// The layer's place in a receiver's stack, from 0 (bottom) to 1 (top).
    #[schemars(range(min = 0, max = 1))]
    pub priority: Option<f32>,
    /// What a guard needs in order to run the layer.
    pub requires: Abilities,
    /// The ticks for which a guard keeps the layer after giving or taking it.
    #[schemars(extend("dimension" = Dimension::Duration))]
    pub cooldown: u32,
    /// The most copies that may be made in all.
    pub copies: Option<u32>,
}

// The keys that a layer of any kind takes. The scenario reads the first part, and the guard's stack the second.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct SharedLayerKeys {
    #[serde(flatten)]
    keys: LayerKeys,
    #[serde(flatten)]
    condition: Condition,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// A name that is unique among targets.
    pub name: Option<String>,
    /// The point at which the target starts each round.
    pub at: Option<Point>,
    /// The entrances. The target starts at one of them, and leaves by one.
    pub entries: Vec<Point>,
    /// The motion model by which the target wanders.
    #[schemars(schema_with = "motion_schema")]
    #[serde(deserialize_with = "name_or_table::optional")]
    pub motion: Option<Spec>,
    /// The target walks to this point and out again, and does not wander.
    pub objective: Option<Point>,
    /// The speed on the way to the objective, in cells a tick.
    #[schemars(range(min = 0.01, max = MAX_SPEED), extend("dimension" = Dimension::Speed))]
    pub speed: Option<f32>,
    /// The ticks that the target spends at the objective.
    #[schemars(extend("dimension" = Dimension::Duration))]
    pub linger: Option<u64>,
    /// The guards hunt the target, but it is not on the map.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub absent: bool,
    /// The target keeps out of sight and fights back.
    pub evades: Option<bool>,
    /// What the target can do when it evades.
    pub evasion: Option<Evasion>,
    /// The kinds of item that the target starts with, such as keys.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub items: BTreeSet<String>,
    /// A name for what lies at the objective. With one, a guard who sees that it has gone raises the alarm.
    pub loot: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Objects {
    /// The kind of item that the object is once it is picked up.
    pub kind: String,
    /// The point at which the object lies.
    pub at: Option<Point>,
    /// The number of objects.
    #[schemars(range(min = 0, max = MAX_OBJECTS))]
    pub count: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Noise {
    /// The tick of the round, counting from 1.
    #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
    pub tick: u64,
    /// The point that the noise comes from.
    pub at: Point,
    /// A factor on the chance of hearing the noise.
    #[schemars(range(min = 0, max = Sound::MAX_LOUDNESS))]
    pub loudness: Option<f32>,
    /// The target that listeners attribute the noise to.
    pub target: Option<String>,
}

/// One part of a prior: a box, a picture or the entrances.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PriorPart {
    /// A name by which `--set` can address this part.
    pub name: Option<String>,
    /// The target that this part is about. The default is every target.
    pub target: Option<String>,
    /// One corner of a box.
    #[schemars(extend("corner" = true))]
    pub at: Option<Point>,
    /// The opposite corner. The default is `at`.
    #[schemars(extend("corner" = true))]
    pub to: Option<Point>,
    /// A picture that is stretched over the map. The darker a pixel, the likelier its place.
    pub picture: Option<String>,
    /// Whether this part is the target's `entries`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub entrances: bool,
    /// This part's probability, relative to the other parts. The default is 1.
    #[schemars(range(min = 0, max = 1e9))]
    pub weight: Option<f32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TipOff {
    /// The tick of the round, counting from 1.
    #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
    pub tick: u64,
    /// The guard that is told.
    pub guard: String,
    /// The point that the target is said to be near.
    #[schemars(extend("corner" = true))]
    pub at: Point,
    /// How near, in cells. The default is 4 m.
    #[schemars(range(min = 0.01, max = 10_000), extend("dimension" = Dimension::Length))]
    pub radius: Option<f32>,
    /// The probability that the tip is true. The default is 0.9.
    #[schemars(range(min = 0, max = 1))]
    pub confidence: Option<f32>,
    /// The target that the tip is about. The default is the first.
    pub target: Option<String>,
}

// A planner's name, or a table with its kind and parameters.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PlannerSpec(
    #[serde(with = "name_or_table")]
    #[schemars(schema_with = "planner_schema")]
    pub Spec,
);

// TOML's integers are signed, so the upper half of the seeds are written in quotes.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(extend("type" = ["integer", "string"]))]
pub struct FileSeed(pub u64);

impl Serialize for FileSeed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match i64::try_from(self.0) {
            Ok(seed) => serializer.serialize_i64(seed),
            Err(_) => serializer.collect_str(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for FileSeed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match value.as_u64().or_else(|| value.as_str()?.parse().ok()) {
            Some(seed) => Ok(Self(seed)),
            None => Err(serde::de::Error::custom(format!("expected a whole number from 0, not {value}"))),
        }
    }
}

/// Defines functions that refer to the definitions which `posse_scenario::schema` fills in.
macro_rules! references {
    ($($function:ident => $definition:literal,)*) => {
        $(fn $function(_: &mut SchemaGenerator) -> Schema {
            reference($definition)
        })*
    };
}

references! {
    alert_schema => "alert",
    belief_schema => "belief",
    map_schema => "map",
    motion_schema => "motion",
    planner_schema => "planner",
    radio_schema => "radio",
    teaming_schema => "teaming",
}

fn sensors_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": reference("sensor") })
}

fn layers_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": reference("layer") })
}

/// A role has the keys of a guard, except those that say which guard it is and where it stands.
fn without_placement_keys(roles: &mut Schema) {
    if let Some(Value::Object(keys)) = roles.pointer_mut("/additionalProperties/properties") {
        keys.retain(|key, _| !["name", "role", "at", "heading"].contains(&key.as_str()));
    }
}
