//! The scenarios and maps inside the binary.

use posse_common::spec::Invalid;

macro_rules! embed {
    ($extension:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../builtin/", $name, $extension)))),*]
    };
}

const SCENARIOS: &[(&str, &str)] = embed!(".toml":
    "demo", "search", "coverage", "jungle", "range-bearing", "camera-tripwire", "decoy", "resource-hunt", "submarines",
    "patrol-handover", "garbage", "lockdown", "heist", "bench"
);

const MAPS: &[(&str, &str)] = embed!(".txt": "manor", "museum", "field", "jungle", "islands");

/// The names of the built-in scenarios.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().map(|&(name, _)| name)
}

/// The file of a built-in scenario.
pub fn builtin_text(name: &str) -> Result<&'static str, Invalid> {
    find(SCENARIOS, "scenario", name)
}

pub(crate) fn map_names() -> impl Iterator<Item = &'static str> {
    MAPS.iter().map(|&(name, _)| name)
}

pub(crate) fn map(name: &str) -> Result<&'static str, Invalid> {
    find(MAPS, "map", name)
}

fn find(entries: &[(&'static str, &'static str)], what: &str, name: &str) -> Result<&'static str, Invalid> {
    let found = entries.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
    found.ok_or_else(|| Invalid::unknown(what, name, entries.iter().map(|entry| entry.0)))
}
