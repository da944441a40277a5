//! The schema of sensors, layers and motion models.

use posse_common::limits::MAX_SPEED;
use serde_json::{Value, json};

use super::shapes::*;

pub(super) fn sensor() -> Value {
    let range = |most| ("range", number(0.5..=most), "How far it reaches, in cells");
    let sight = || {
        vec![
            range(10_000.0),
            ("angle", number(1.0..=360.0), "Its whole opening, in degrees"),
            ("fade", number(0.5..=10_000.0), "The distance at which the chance of detection has halved"),
        ]
    };
    let kinds = [
        ("cone", "A pair of eyes", sight()),
        ("camera", "Narrower than a cone, and poor at a distance", sight()),
        ("range", "Tells how far, but not which way", sight()),
        ("direction", "Tells which way, but not how far", sight()),
        ("heartbeat", "A rough position, through walls", vec![range(10_000.0)]),
        ("hearing", "Footsteps and noises, round corners", vec![range(200.0)]),
        (
            "tripwire",
            "A beam along its bearer's heading",
            vec![range(10_000.0), ("width", number(0.1..=100.0), "The beam's width, in cells")],
        ),
        ("pad", "A square of floor", vec![("size", number(0.5..=1000.0), "Its side, in cells")]),
        (
            "motion",
            "Whatever has just moved",
            vec![
                range(10_000.0),
                (
                    "restless",
                    number(0.01..=1.0),
                    "The share of ticks in which he assumes that a target moves",
                ),
            ],
        ),
        (
            "scent",
            "The age of a trail",
            vec![
                range(50.0),
                ("fade", number(1.0..=333.0), "The ticks in which a trail weakens by a factor of e"),
                ("pace", number(0.0..=100.0), "The speed at which he assumes that a target left"),
            ],
        ),
    ];
    let shared = || {
        [
            ("detection", share(), "The chance a tick of noticing a target that is fully exposed"),
            ("noise", number(0.05..=100.0), "A reading's standard deviation"),
            ("false_alarm", share(), "The chance a tick of a reading with nothing behind it"),
            ("assume", json!({ "type": "object" }), "Values that the guard is told instead of the true ones"),
        ]
    };
    json!({ "oneOf": kinds.map(|(name, meaning, keys)| kind(name, meaning, keys.into_iter().chain(shared()))) })
}

pub(super) fn layer() -> Value {
    let confidence = || ("confidence", share(), "The share of his belief that must be near its peak");
    let kinds = [
        (
            "wander",
            "Strolls between nearby places",
            vec![("radius", number(0.0..=10_000.0), "How far he strolls, in cells")],
        ),
        (
            "sweep",
            "Swings his gaze",
            vec![
                ("between", numbers(2), "The ends of the arc, in degrees"),
                ("turn_rate", number(0.01..=179.0), "Degrees a tick"),
            ],
        ),
        (
            "search",
            "Searches with the others",
            vec![("commit", ticks(), "The ticks for which he keeps a goal")],
        ),
        ("patrol", "Walks a closed route", vec![("route", list(point()), "The waypoints")]),
        (
            "hold",
            "Stands at a post",
            vec![
                ("at", point(), "The post"),
                ("heading", degrees(), "Which way he looks"),
                ("watch", ticks(), "The ticks in one turn"),
            ],
        ),
        ("collect", "Picks up what he notices", vec![("object", text(), "The only kind that he wants")]),
        ("look-at", "Faces the peak of his belief", vec![confidence()]),
        (
            "investigate",
            "Walks over to the peak",
            vec![confidence(), ("range", number(0.0..=10_000.0), "He ignores what is further off")],
        ),
        (
            "last-known",
            "Runs to where the target was last sensed",
            vec![("wait", whole(0..=1_000_000), "The ticks for which he looks round there")],
        ),
        (
            "pursue",
            "Runs at the peak",
            vec![
                confidence(),
                ("cover", flag(), "Whether he covers a way out when a nearer guard is chasing"),
            ],
        ),
        ("cut-off", "Covers a way out", vec![confidence()]),
        ("revive", "Wakes a fallen comrade", vec![("takes", ticks(), "The ticks that it takes")]),
        (
            "return",
            "Walks back to where he left off",
            vec![("wait", whole(0..=1_000_000), "The ticks that he stands first")],
        ),
        (
            "group",
            "Several layers that are transferred as one",
            vec![("layers", list(defined("layer")), "Lowest first")],
        ),
    ];
    let requires =
        || table([("items", list(text()), "Kinds of item"), ("actions", list(action()), "Actions")]);
    let shared = || {
        [
            ("name", text(), "Unique in the stack, and for a `move` layer in the squad"),
            ("transfer", word(&["never", "copy", "move"]), "What happens when another guard takes it"),
            ("priority", share(), "Where it goes in a receiver's stack, from 0 (bottom) to 1 (top)"),
            ("requires", requires(), "What a guard needs to run it"),
            ("cooldown", at_least(0), "The ticks for which a guard keeps it after giving or taking it"),
            ("copies", at_least(0), "How many copies may be made in all"),
        ]
    };
    json!({ "oneOf": kinds.map(|(name, meaning, keys)| kind(name, meaning, keys.into_iter().chain(shared()))) })
}

pub(super) fn action() -> Value {
    word(&["walk", "pick-up", "revive", "speak"])
}

pub(super) fn motion() -> Value {
    let speed = || number(0.0..=MAX_SPEED.into());
    json!({ "oneOf": [
        kind("walk", "A Gaussian random walk", [("sigma", speed(), "One tick's standard deviation along each axis, in cells")]),
        kind("step", "To a neighbouring cell or none", []),
        kind("runner", "Keeps its heading", [("speed", speed(), "Cells a tick"), ("turn", number(0.0..=180.0), "One tick's swerve, in degrees")]),
    ] })
}
