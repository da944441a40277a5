//! The kinds of fault.

use posse_common::fault::LONGEST_DELAY;
use serde_json::{Value, json};

use super::shapes::*;

pub(super) fn fault() -> Value {
    let guard = || ("guard", text(), "Whose process");
    let ticks = || ("ticks", at_least(1), "How long it lasts");
    let chance = |meaning| ("chance", share(), meaning);
    let kinds = [
        one("kill", "Ends a guard's process", [guard()], []),
        one(
            "restart",
            "Starts a new process for a guard",
            [guard()],
            [("blank", flag(), "His checkpoint is lost")],
        ),
        one("pause", "Freezes a guard's process", [guard(), ticks()], []),
        one(
            "partition",
            "Cuts some guards off from the rest",
            [ticks(), ("guards", list(text()), "Those on one side")],
            [
                ("one_way", flag(), "They still hear the rest, but are not heard"),
                ("flap", at_least(1), "The link is down for this many ticks, then up for as many"),
            ],
        ),
        one("loss", "Loses messages", [ticks(), chance("The share that is lost")], []),
        one("duplication", "Delivers messages twice", [ticks(), chance("The share that comes twice")], []),
        one(
            "reordering",
            "Holds each message back for a time of its own",
            [ticks(), ("delay", whole(1..=LONGEST_DELAY as usize), "The most ticks for which one is held")],
            [],
        ),
    ];
    json!({ "oneOf": kinds })
}

fn one(
    name: &str,
    meaning: &'static str,
    needed: impl IntoIterator<Item = Key>,
    optional: impl IntoIterator<Item = Key>,
) -> Value {
    let needed: Vec<Key> = needed.into_iter().chain([("tick", at_least(1), "When it begins")]).collect();
    let names: Vec<&str> = needed.iter().map(|key| key.0).chain(["kind"]).collect();
    needing(&names, kind(name, meaning, needed.into_iter().chain(optional)))
}
