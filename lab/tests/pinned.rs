//! Behaviour is pinned: each case must play the run that `pinned.txt` records, so a refactoring cannot change one unnoticed.
//!
//! After a change that is meant to alter behaviour: `POSSE_RENEW=1 cargo test --package posse-lab --test pinned`

mod support;

use posse_scenario::{Scenario, builtin_names};
use rayon::prelude::*;

/// Conditions that the built-in scenarios do not reach by themselves. `chaos` adds the faults that the seed chooses.
const HARD_CASES: [(&str, &str); 10] = [
    ("search", "radio.loss=0.3 radio.delay=4 radio.range=25 belief.trust=0.7"),
    ("search", "guards=14 particles=200 radio.hops=3 radio.budget=20"),
    ("search", "guards=24 particles=50 ticks=100"),
    ("search", "belief.motion={kind='runner'} targets=[{motion={kind='runner'}}] belief.min_particles=100"),
    ("search", "belief.motion={kind='step'} squad.tactics=last-known teaming.ask_whom=random"),
    ("search", "chaos seed=2 particles=200"),
    ("resource-hunt", "radio.loss=0.2 chaos seed=3"),
    ("patrol-handover", "chaos seed=4 particles=50"),
    ("demo", "chaos seed=5 particles=300"),
    ("demo", "guards.sergeant.belief.fusion=mixture guards.dog.belief.fusion=evidence seed=6"),
];

/// One line of `pinned.txt`.
fn play(name: &str, rule: &str, conditions: &str) -> String {
    let case = format!("{name} {rule} {conditions}");
    let fusion = format!("fusion={rule}");
    let mut assignments = vec![fusion.as_str(), "ticks=300", "until=never"];
    assignments.extend(conditions.split_whitespace().filter(|&word| word != "chaos"));
    let Ok(Scenario { mut setup, .. }) = Scenario::load(name, &support::overrides(&assignments)) else {
        return format!("{}: refused\n", case.trim_end());
    };
    if conditions.contains("chaos") {
        setup.faults.extend(posse_lab::chaos(&setup));
    }
    let summary = support::lab(setup).run();
    let counters = summary.counters;
    let unheard = counters.lost_messages + counters.stale_messages + counters.dropped_messages;
    format!("{}: {} {} bytes {unheard} unheard\n", case.trim_end(), summary.state_hash, counters.belief_bytes)
}

#[test]
fn every_scenario_plays_its_pinned_run_under_every_rule() {
    let cases = builtin_names().map(|name| (name, "")).chain(HARD_CASES);
    let registries = posse_agent_core::Registries::default();
    let rules = || registries.fusion_rules.kinds().map(|(rule, _)| rule);
    let cases: Vec<_> =
        cases.flat_map(|(name, conditions)| rules().map(move |rule| (name, rule, conditions))).collect();
    let played: String =
        cases.par_iter().map(|(name, rule, conditions)| play(name, rule, conditions)).collect();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pinned.txt");
    if std::env::var_os("POSSE_RENEW").is_some() {
        std::fs::write(file, &played).unwrap();
    }
    let pinned = std::fs::read_to_string(file).unwrap();
    let changed: Vec<&str> = played.lines().filter(|&line| !pinned.lines().any(|old| old == line)).collect();
    assert!(changed.is_empty(), "these runs are not the pinned ones:\n{}", changed.join("\n"));
    assert_eq!(played.lines().count(), pinned.lines().count());
}
