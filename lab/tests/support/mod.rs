//! Labs from scenario text or built-in names.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::Path;

use posse_common::geometry::{Point, Pose};
use posse_common::ids::{GuardId, TargetId};
use posse_common::observation::Wanted;
use posse_common::particles::Particles;
use posse_lab::{Lab, Observer, Score, Scorer, TickEvents};
use posse_scenario::{Overrides, Scenario};
use posse_world_core::Setup;

/// `POSSE_TEST_SEED` replaces the seed of each test that sets none, which shows whether a test passes only by luck.
pub(crate) fn overrides(sets: &[&str]) -> Overrides {
    let mut overrides = Overrides::default();
    if let Ok(seed) = std::env::var("POSSE_TEST_SEED") {
        overrides = overrides.set("seed", seed);
    }
    sets.iter().fold(overrides, |overrides, set| overrides.assign(set).unwrap())
}

pub(crate) fn lab(setup: Setup) -> Lab {
    let mut wanted = Wanted::default();
    (wanted.digest, wanted.report) = (true, true);
    Lab::new(setup, Default::default(), wanted).unwrap()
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

pub(crate) fn belief<'a>(lab: &'a Lab, guard: &str) -> &'a Particles {
    lab.agent(&id(guard)).unwrap().belief(TargetId(0)).unwrap()
}

pub(crate) fn mass_near(lab: &Lab, guard: &str, at: impl Into<Point> + Copy, radius: f32) -> f32 {
    belief(lab, guard).mass_where(|point| point.distance(at.into()) <= radius)
}

pub(crate) fn pose(lab: &Lab, guard: &str) -> Pose {
    lab.referee().world().guards().find(|(name, ..)| name.as_str() == guard).unwrap().1
}

pub(crate) fn truth(lab: &Lab) -> Point {
    lab.referee().world().target_positions().next().unwrap()
}

/// The mean of `measure` over seeds 1 to `seeds`. It is given the assignment that sets the seed.
pub(crate) fn mean(seeds: u32, measure: impl Fn(&str) -> f64) -> f64 {
    (1..=seeds).map(|seed| measure(&format!("seed={seed}"))).sum::<f64>() / f64::from(seeds)
}

pub(crate) fn stack(lab: &Lab, guard: &str) -> Vec<String> {
    lab.agent(&id(guard)).unwrap().layers().map(|layer| layer.name.clone()).collect()
}

pub(crate) fn holders(lab: &Lab, layer: &str) -> Vec<String> {
    let holding = lab.agents().filter(|(_, agent)| agent.layers().any(|held| held.name == layer));
    holding.map(|(guard, _)| guard.to_string()).collect()
}

/// What `layer` of `guard` is doing, or why it is not.
pub(crate) fn reason(lab: &Lab, guard: &str, layer: &str) -> String {
    let trace =
        lab.referee().trace_line().guards.into_iter().find(|trace| trace.id.as_str() == guard).unwrap();
    trace
        .layers
        .iter()
        .position(|name| name == layer)
        .map(|place| trace.reasons[place].clone())
        .unwrap_or_default()
}

/// Plays until `holds`, and returns whether that was within `ticks`.
pub(crate) fn within(lab: &mut Lab, ticks: usize, holds: impl Fn(&Lab) -> bool) -> bool {
    (0..ticks).any(|_| {
        lab.step();
        holds(lab)
    })
}

/// Plays one tick, which `scorer` watches.
pub(crate) fn step_scored(lab: &mut Lab, scorer: &mut Scorer) -> TickEvents {
    lab.open_tick();
    scorer.after_guards(lab);
    lab.step()
}

/// Plays to the end, and returns the score.
pub(crate) fn run_scored(lab: &mut Lab) -> Score {
    let mut scorer = Scorer::default();
    while !lab.is_over() {
        step_scored(lab, &mut scorer);
    }
    scorer.score()
}
