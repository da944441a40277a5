//! The rules and tactics that Posse's own are compared with do what their names say.

mod support;

use posse_agent_core::Event;
use posse_common::message::SendReason;
use posse_lab::Lab;
use support::{builtin, id, mass_near, mean, play, pose, reason, run_scored, stack, truth, within, written};

/// Only `ada` can see the intruder, who stands still in her room. `bob` is round the corner.
const TWO_ROOMS: &str = r#"
    version = 1
    map.text = """
..........#.........
..........#.........
....................
"""
    belief = { particles = 500, motion = { kind = "step" } }
    roles.blank = { layers = [], sensors = [{ kind = "cone", range = 8, detection = 1 }] }
    guards = [{ name = "ada", at = [0.5, 0.5], heading = 0 }, { name = "bob", at = [19.5, 0.5], heading = 0 }]
    targets = [{ entries = [[5.5, 0.5]], motion = { kind = "step" } }]
"#;

fn reasons(lab: &mut Lab, ticks: usize, of: &str) -> Vec<SendReason> {
    let sent = |(guard, event)| match event {
        Event::BeliefSent { reason, .. } if guard == id(of) => Some(reason),
        _ => None,
    };
    play(lab, ticks).into_iter().filter_map(sent).collect()
}

#[test]
fn a_periodic_guard_speaks_by_the_clock_whatever_he_senses() {
    for guard in ["ada", "bob"] {
        // A capture would start a new round, and with it a new period.
        let mut lab = written(TWO_ROOMS, &["belief.period=4", "targets.0.motion={kind='walk', sigma=0}"]);
        assert_eq!(reasons(&mut lab, 9, guard), [SendReason::Period; 3]);
    }
}

#[test]
fn a_query_fetches_the_sighting_that_the_asker_least_expects() {
    let said = reasons(&mut written(TWO_ROOMS, &["belief.fusion=query"]), 3, "ada");
    assert_eq!(said, [SendReason::Query, SendReason::Answer]);
    let [told, untold] = ["belief.fusion=query", "belief.fusion=silent"].map(|rule| {
        mean(30, |seed| {
            let mut lab = written(TWO_ROOMS, &[rule, seed]);
            play(&mut lab, 3);
            mass_near(&lab, "bob", truth(&lab), 2.5).into()
        })
    });
    assert!(told > 0.8 && untold < 0.4, "{told} and {untold}");
}

#[test]
fn queries_carry_empty_looks_too() {
    let error = |rule: &str| {
        mean(3, |seed| {
            let mut lab = builtin("coverage", &[seed, rule, "run.ticks=80", "squad.size=3"]);
            run_scored(&mut lab).belief_error.unwrap()
        })
    };
    assert!(error("belief.fusion=query") < 0.85 * error("belief.fusion=silent"));
}

#[test]
fn tactics_replace_the_layers_that_go_by_belief() {
    let layers = |tactics| stack(&builtin("search", &[tactics]), "guard-1");
    assert_eq!(layers("squad.tactics=wander"), ["wander", "roam", "pursue"]);
    assert_eq!(layers("squad.tactics=last-known"), ["wander", "roam", "last-known"]);
}

#[test]
fn a_guard_goes_to_the_last_known_position_looks_round_and_gives_up() {
    let sets = [
        "targets=[{ absent = true }]",
        "noises=[{ tick = 2, at = [6.5, 1.5], loudness = 100 }]",
        "roles.blank.sensors=[{ kind = 'hearing', range = 12, noise = 0.3, false_alarm = 0 }]",
        "guards.ada.layers=[{ kind = 'last-known' }]",
    ];
    let mut lab = written(TWO_ROOMS, &sets);
    assert!(within(&mut lab, 40, |lab| reason(lab, "ada", "last-known") == "looking round"));
    assert!(pose(&lab, "ada").position.distance([6.5, 1.5].into()) < 2.0);
    assert!(within(&mut lab, 12, |lab| reason(lab, "ada", "last-known") == "it has not been sensed lately"));
}

#[test]
fn without_fusion_layers_are_handed_over_but_no_belief_is_sent() {
    let counters = builtin("patrol-handover", &["fusion=none", "ticks=200"]).run().counters;
    assert!(counters.transfers > 0);
    assert_eq!(counters.belief_messages, 0);
}
