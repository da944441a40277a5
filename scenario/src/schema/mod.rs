//! The JSON Schema of scenario files. Sensors and layers are built through registries, so it cannot be derived from
//! their types; `tests/schema.rs` holds it to what the loader accepts.

mod annotate;
mod faults;
mod kinds;
mod settings;
mod shapes;

use posse_common::limits::{MAX_GUARDS, MAX_MAP_SIDE, MAX_OBJECTS, MAX_SPEED};
use posse_common::sensor::Sound;
use serde_json::{Value, json};

pub use self::annotate::annotated;
use self::shapes::*;
use crate::file::VERSION;
use crate::load::Scenario;

/// A JSON Schema (draft 7) of scenario files with the standard sensors and layers.
pub fn schema() -> Value {
    let mut root = needing(&["version"], table(top_level().into_iter().chain(settings())));
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "A Posse scenario".into();
    root["definitions"] = json!({
        "belief": settings::belief(),
        "radio": settings::radio(),
        "teaming": settings::teaming(),
        "sensor": kinds::sensor(),
        "layer": kinds::layer(),
        "motion": kinds::motion(),
    });
    root
}

fn top_level() -> Vec<Key> {
    let squad = table([
        ("size", whole(0..=MAX_GUARDS), "Guards who walk; any beyond those listed are blank"),
        ("muster", point(), "Where recruits arrive"),
        (
            "tactics",
            word(&["search", "wander", "last-known"]),
            "A baseline in place of searching and pursuing by belief",
        ),
    ]);
    vec![
        ("version", json!({ "const": VERSION }), "The version of this file's format"),
        ("seed", either(at_least(0), text()), "The root of all randomness"),
        ("preset", word(&["easy", "normal", "hard"]), "The difficulty: easy, normal or hard"),
        ("map", map(), "The level, from `file`, `text` or `builtin`"),
        ("run", run(), "The clock, and when things end"),
        ("squad", squad, "The squad as a whole"),
        ("roles", by_name(table(outfit())), "Outfits that guards can share; all inherit from `blank`"),
        ("guards", list(guard()), "One table for each guard or fixed device"),
        ("routes", list(route()), "Patrols that the squad shares out"),
        ("targets", list(target()), "Whom they hunt"),
        ("doors", list(door()), "Cells that open and close"),
        ("noises", list(noise()), "Noises that come in every round"),
        ("objects", list(objects()), "What lies on the floor"),
        ("faults", list(faults::fault()), "What goes wrong, and when"),
    ]
}

fn settings() -> [Key; 3] {
    [
        ("belief", defined("belief"), "The particle filters, and when guards speak"),
        ("radio", defined("radio"), "Range, loss and delay"),
        ("teaming", defined("teaming"), "How guards trade layers and look out for one another"),
    ]
}

fn map() -> Value {
    let cells = table([
        ("width", at_least(1), "Cells in a row"),
        ("base64", text(), "A byte a cell, as in the protocol's Grid"),
    ]);
    table([
        ("file", text(), "A Tiled, LDtk, ROS, Moving AI, picture or text map, relative to this file"),
        ("text", text(), "One row a line: # wall, . floor, 1 to 9 foliage, ~ see-through"),
        (
            "builtin",
            word(&["manor", "field", "jungle", "islands"]),
            "manor, field, jungle or islands; or write `file = \"level.tmx\"` instead",
        ),
        ("cells", needing(&["width", "base64"], cells), "An exact grid, as a resolved scenario has it"),
        ("walls", either(text(), list(text())), "Tiled and LDtk: what marks walls"),
        ("level", either(text(), at_least(0)), "LDtk: the level's name or number"),
        ("unknown", word(&["wall", "floor", "see-through"]), "ROS: what unknown cells become"),
        (
            "ros_rules",
            word(&["documented", "ros1", "nav2"]),
            "ROS: whose rules for thresholds and alpha to follow",
        ),
        (
            "terrain_only",
            flag(),
            "Tiled and LDtk: ignores the guards, routes and intruders that are drawn on it",
        ),
        (
            "coarsen",
            whole(1..=MAX_MAP_SIDE as usize),
            "Makes each cell out of this many by this many of the map's",
        ),
        (
            "cell_size",
            json!({ "type": "number", "exclusiveMinimum": 0 }),
            "Coarsens to cells of about this many metres",
        ),
        ("resolution", number(1e-6..=1e6), "Metres for each of the map's own cells"),
        ("origin", numbers(3), "The x, y and yaw of its bottom-left corner, in metres and radians"),
    ])
}

fn run() -> Value {
    table([
        ("tick_rate", number(Scenario::TICK_RATES), "Ticks a second in real time"),
        ("round_ticks", at_least(1), "A round is given up after this many ticks"),
        ("ticks", at_least(1), "The run ends after this many ticks"),
        ("until", word(&["detection", "capture", "never"]), "The run ends at this event"),
    ])
}

fn outfit() -> impl Iterator<Item = Key> {
    let own = [
        ("speed", number(0.0..=MAX_SPEED.into()), "Cells a tick; 0 makes a fixed device"),
        ("turn_rate", number(0.0..=180.0), "Degrees a tick"),
        ("notice", number(0.0..=100.0), "He notices objects and fallen comrades within this many cells"),
        ("actions", list(kinds::action()), "What he can do: pick-up, revive and speak"),
        ("items", list(text()), "The kinds of item that he starts with"),
        ("sensors", list(defined("sensor")), "What he senses with"),
        ("layers", list(defined("layer")), "His behaviour stack, lowest first"),
    ];
    own.into_iter().chain(settings())
}

fn guard() -> Value {
    let own = [
        ("name", text(), "Unique in the squad"),
        ("role", text(), "The role that he inherits from"),
        ("at", point(), "Where he starts: [x, y] in cells from the top-left corner"),
        ("heading", degrees(), "Which way he faces: 0 is right and 90 is down"),
    ];
    table(own.into_iter().chain(outfit()))
}

fn route() -> Value {
    let keys = [
        ("name", text(), "Unique among routes and layers"),
        ("points", list(point()), "The waypoints"),
        ("guard", text(), "Who starts with it"),
    ];
    needing(&["name", "points"], table(keys))
}

fn target() -> Value {
    let evasion = table([
        ("sight", number(0.0..=1000.0), "How far it sees guards"),
        ("throws", at_least(0), "The noises that it can throw in a round"),
        ("knock_outs", at_least(0), "The guards that it can knock out in a round"),
        ("knock_out_ticks", ticks(), "How long each stays out"),
    ]);
    table([
        ("name", text(), "Unique among targets"),
        ("at", point(), "Where it starts each round"),
        ("entries", list(point()), "It starts at one of these, and leaves by one"),
        ("motion", defined("motion"), "How it wanders"),
        ("objective", point(), "It walks here and out again, instead of wandering"),
        ("speed", number(0.01..=MAX_SPEED.into()), "Cells a tick, on the way to its objective"),
        ("linger", at_least(0), "The ticks that it stays at its objective"),
        ("absent", flag(), "The guards hunt it, but it is not there"),
        ("evades", flag(), "It keeps out of sight and fights back"),
        ("evasion", evasion, "What it can do when it evades"),
    ])
}

fn door() -> Value {
    let keys = [
        ("name", text(), "Unique among doors"),
        ("at", point(), "One of its cells, which the map has as walkable"),
        ("to", point(), "The cell at its other end, if it has several"),
        ("open", flag(), "It is open as each round begins"),
        ("swings", list(at_least(1)), "The ticks of the round at which it opens or closes"),
    ];
    needing(&["name", "at"], table(keys))
}

fn noise() -> Value {
    let keys = [
        ("tick", at_least(1), "The tick of the round, counting from 1"),
        ("at", point(), "Where it comes from"),
        ("loudness", number(0.0..=Sound::MAX_LOUDNESS.into()), "Multiplies the chance of hearing it"),
        ("target", text(), "The target that it is taken for"),
    ];
    needing(&["tick", "at"], table(keys))
}

fn objects() -> Value {
    let keys = [
        ("kind", text(), "The item that it is once picked up"),
        ("at", point(), "Where it lies"),
        ("count", whole(0..=MAX_OBJECTS), "How many"),
    ];
    needing(&["kind"], table(keys))
}
