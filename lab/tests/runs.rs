//! Whole hunts.

mod support;

use support::{builtin, id, play};

#[test]
fn a_run_repeats_from_its_seed_and_seeds_differ() {
    let run = |seed| builtin("demo", &[seed, "run.ticks=60", "radio.loss=0.2"]).run();
    assert_eq!(run("seed=1"), run("seed=1"));
    assert_ne!(run("seed=1").state_hash, run("seed=2").state_hash);
}

#[test]
fn the_hash_covers_beliefs_that_have_moved_nobody_yet() {
    let hash = |particles| builtin("search", &[particles, "run.ticks=1"]).run().state_hash;
    assert_ne!(hash("belief.particles=100"), hash("belief.particles=101"));
}

#[test]
fn searchers_find_the_intruder_sooner_than_wanderers() {
    let total = |layers: &str| -> u64 {
        let ticks = |seed| {
            builtin("search", &[&format!("seed={seed}"), layers, "run.until=detection", "run.ticks=600"])
                .run()
                .ticks
        };
        (0..30).map(ticks).sum()
    };
    let (searching, wandering) =
        (total("roles.blank.layers=[{kind='search'}]"), total("roles.blank.layers=[{kind='wander'}]"));
    assert!(searching * 3 < wandering * 2, "{searching} against {wandering}");
}

#[test]
fn the_rest_catch_him_while_a_killed_guard_lies_where_he_fell() {
    let mut lab = builtin("search", &["run.until=capture", "run.ticks=2000"]);
    play(&mut lab, 3);
    lab.kill(&id("guard-2")).unwrap();
    let body =
        |lab: &posse_lab::Lab| lab.referee().world().guards().nth(1).map(|(_, pose, up)| (pose, up)).unwrap();
    let fallen = body(&lab);
    assert!(lab.run().capture_tick.is_some());
    assert_eq!(body(&lab), (fallen.0, false));
}
