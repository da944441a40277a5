//! The schema of `[belief]`, `[radio]` and `[teaming]`.

use posse_common::limits::{
    MAX_HOPS, MAX_LINGER, MAX_MESSAGE_PARTICLES, MAX_PARTICLES, MAX_REACH, MAX_TARGETS,
    MESSAGE_LIFETIME_TICKS,
};
use serde_json::Value;

use super::shapes::*;

const LIFETIME: usize = MESSAGE_LIFETIME_TICKS as usize;

pub(super) fn belief() -> Value {
    table([
        (
            "fusion",
            word(&["evidence", "mixture", "query", "silent", "shared"]),
            "How guards use one another's beliefs",
        ),
        ("particles", whole(1..=MAX_PARTICLES), "Particles for each target, at most"),
        ("min_particles", whole(1..=MAX_PARTICLES), "With it, the count adapts between this and `particles`"),
        ("kld_error", number(0.001..=1.0), "The error that the adaptive count allows, in nats"),
        (
            "particle_budget",
            whole(1..=MAX_PARTICLES * MAX_TARGETS),
            "The most particles in all his beliefs together",
        ),
        ("motion", defined("motion"), "How he assumes that targets move"),
        ("motion_of", by_name(defined("motion")), "Exceptions to `motion`, by target"),
        ("resample_below", share(), "He resamples when the effective share of particles is less"),
        ("tau", share(), "He radios when the likelihood of what he has sensed falls below this"),
        ("min_interval", ticks(), "The least ticks between his messages about one target"),
        ("period", ticks(), "With it, he radios at this interval and not when he is surprised"),
        ("tile", whole(1..=64), "The side of a tile of evidence, in cells"),
        ("message_particles", whole(1..=MAX_MESSAGE_PARTICLES), "Particles in a message"),
        ("max_age", whole(1..=LIFETIME), "Messages older than this many ticks are dropped"),
        ("trust", share(), "His trust in a peer, where his trust in himself is 1"),
        ("trust_in", by_name(share()), "Exceptions to `trust`, by peer"),
    ])
}

pub(super) fn radio() -> Value {
    let schedule = table([
        ("every", at_least(1), "The ticks in one cycle"),
        ("open", at_least(1), "Those in which he is on the air"),
        ("offset", at_least(0), "The tick at which the first cycle starts"),
    ]);
    table([
        ("range", either(number(0.0..=10_000.0), word(&["unlimited"])), "How far he can send, in cells"),
        ("wall_loss", number(0.0..=10_000.0), "The cells of range that each wall cell in the way costs"),
        ("loss", share(), "The chance that a message to him is lost"),
        ("delay", whole(0..=LIFETIME / 4), "A message to him is held for up to this many extra ticks"),
        ("max_peers", whole(3..=MAX_REACH), "The most guards that he sends to in one tick"),
        ("hops", whole(1..=MAX_HOPS as usize), "How many hops his evidence and claims may make"),
        (
            "linger",
            whole(0..=MAX_LINGER as usize),
            "The ticks that routine messages wait, in a crowd, to share a batch",
        ),
        ("budget", number(0.01..=1e9), "Bytes of belief a tick"),
        ("schedule", needing(&["every", "open"], schedule), "When he is on the air, if not always"),
    ])
}

pub(super) fn teaming() -> Value {
    table([
        (
            "ask_when",
            list(word(&["idle", "failing", "underloaded", "alarm"])),
            "When he asks a peer for a layer",
        ),
        ("ask_whom", word(&["busiest", "nearest", "random"]), "Whom he asks"),
        ("offer", word(&["suited", "highest"]), "Which layer he offers"),
        ("place", word(&["priority", "by-sort", "top"]), "Where a new layer goes in his stack"),
        ("patience", whole(2..=LIFETIME), "The ticks that he waits for an answer"),
        ("retry_after", ticks(), "The ticks for which he leaves alone a peer who refused"),
        ("check_in_interval", ticks(), "The ticks between his check-ins"),
        (
            "silent_after",
            whole(5..=1_000_000),
            "The ticks for which he calls an overdue peer before taking him for silent",
        ),
        (
            "silence_odds",
            number(1.0..=1000.0),
            "How many times likelier a silence makes a target near the peer",
        ),
        ("takeover", flag(), "Whether he takes over a silent peer's `move` layers"),
        ("claims", flag(), "Whether he announces his goals and heeds those of others"),
    ])
}
