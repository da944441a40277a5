//! Labs from scenario text or built-in names.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::Path;

use posse_common::ids::GuardId;
use posse_common::observation::Wanted;
use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario};
use posse_world_core::Setup;

pub(crate) fn overrides(sets: &[&str]) -> Overrides {
    sets.iter().fold(Overrides::default(), |overrides, set| overrides.assign(set).unwrap())
}

pub(crate) fn lab(setup: Setup) -> Lab {
    Lab::new(setup, Default::default(), Wanted { digest: true, ..Wanted::default() }).unwrap()
}

pub(crate) fn builtin(name: &str, sets: &[&str]) -> Lab {
    lab(Scenario::load(name, &overrides(sets)).unwrap().setup)
}

pub(crate) fn written(text: &str, sets: &[&str]) -> Lab {
    lab(Scenario::from_toml(text, Path::new("test.toml"), &overrides(sets), &Default::default())
        .unwrap()
        .setup)
}

pub(crate) fn id(name: &str) -> GuardId {
    name.parse().unwrap()
}

pub(crate) fn play(lab: &mut Lab, ticks: usize) -> Vec<(GuardId, posse_agent_core::Event)> {
    (0..ticks).flat_map(|_| lab.step().guards).collect()
}
