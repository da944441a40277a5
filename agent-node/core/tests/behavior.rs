//! The stack and its layers.

mod support;

use posse_agent_core::{Agent, Step};
use posse_common::geometry::Point;
use posse_common::layer::{Effector, LayerSpec};
use posse_common::spec::{Spec, parse};
use serde_json::{Value, json};
use support::{Bench, belief_at, kit, open_map};

const TWO_ROOMS: &str = "
    ............#........
    ............#........
    ............#........";

/// A guard at [1.5, 1.5] with `layers`, lowest first, who hunts a target that stands still.
fn guard(map: &str, layers: Value) -> Bench {
    let settings = json!({ "belief": { "fusion": "mixture", "motion": { "kind": "walk", "sigma": 0 } } });
    let mut kit = kit(settings, &[Spec::new("cone").with("range", 6)]);
    for mut behavior in parse::<Vec<Spec>>(layers).unwrap() {
        let name = behavior.params.remove("name").map_or(behavior.kind.clone(), |name| parse(name).unwrap());
        kit.layers.push(LayerSpec::new(behavior));
        kit.layers.last_mut().unwrap().name = name;
    }
    Bench::new(map, [1.5, 1.5], kit)
}

/// Peers tell him, until he is sure, that the target is at one of `places`.
fn convince(bench: &mut Bench, places: &[[f32; 2]]) -> Step {
    let chorus: Vec<_> = (0..30).map(|peer| belief_at(&format!("peer-{peer}"), bench.tick, places)).collect();
    bench.step(&[], &chorus)
}

fn outcome<'a>(step: &'a Step, layer: &str) -> (&'a [Effector], &'a str) {
    let report =
        step.reply.report.as_ref().unwrap().layers.iter().find(|report| report.name == layer).unwrap();
    (&report.won, &report.reason)
}

/// The order in which he comes to `places` within `ticks`.
fn visits(bench: &mut Bench, places: &[[f32; 2]], ticks: usize) -> Vec<usize> {
    let mut visited: Vec<usize> = (0..ticks)
        .filter_map(|_| {
            bench.idle(1);
            places.iter().position(|&place| bench.observation.pose.position.distance(place.into()) <= 1.0)
        })
        .collect();
    visited.dedup();
    visited
}

#[test]
fn a_layer_subsumes_only_the_effectors_that_it_uses() {
    let mut bench = guard(
        &open_map(30, 9),
        json!([{ "kind": "wander" }, { "kind": "search" }, { "kind": "patrol", "route": [[28.5, 1.5]] }]),
    );
    let step = bench.step(&[], &[]);
    assert_eq!(outcome(&step, "patrol").0, [Effector::Legs]);
    assert_eq!(outcome(&step, "search").0, [Effector::Gaze]);
    assert_eq!(outcome(&step, "wander"), (&[][..], "legs subsumed by patrol"));
}

#[test]
fn a_pre_empted_layer_stops_moving_him_in_that_tick() {
    let mut bench =
        guard(&open_map(60, 3), json!([{ "kind": "patrol", "route": [[58.5, 1.5]] }, { "kind": "pursue" }]));
    bench.idle(40);
    let before = bench.observation.pose.position.x;
    let step = convince(&mut bench, &[[2.5, 1.5]]);
    assert!(step.reply.action.move_to.unwrap().x < before);
    assert_eq!(outcome(&step, "patrol").1, "legs subsumed by pursue");
}

#[test]
fn a_peak_in_an_unreachable_room_lets_patrol_run() {
    let mut bench =
        guard(TWO_ROOMS, json!([{ "kind": "patrol", "route": [[9.5, 1.5]] }, { "kind": "pursue" }]));
    bench.idle(1);
    let step = convince(&mut bench, &[[17.5, 1.5]]);
    assert_eq!(outcome(&step, "pursue"), (&[][..], "the peak is out of reach"));
    assert_eq!(outcome(&step, "patrol").0, [Effector::Legs]);
}

#[test]
fn midway_between_two_equal_peaks_he_reaches_one() {
    for layer in [json!({ "kind": "search" }), json!({ "kind": "pursue", "confidence": 0.3 })] {
        let mut bench = guard(&open_map(61, 3), json!([layer]));
        bench.observation.pose.position = Point::new(30.5, 1.5);
        let peaks = [[4.5, 1.5], [56.5, 1.5]];
        bench.idle(1);
        convince(&mut bench, &peaks);
        let arrived = (0..60).any(|_| {
            bench.idle(1);
            (bench.observation.pose.position.x - 30.5).abs() > 19.0
        });
        assert!(arrived, "{layer}");
    }
}

#[test]
fn a_patrol_goes_round_and_several_take_turns() {
    let places = [[1.5, 1.5], [6.5, 1.5], [12.5, 7.5], [18.5, 7.5]];
    let mut bench = guard(
        &open_map(20, 9),
        json!([
            { "kind": "patrol", "name": "far", "route": places[2..] },
            { "kind": "patrol", "name": "near", "route": places[..2] },
        ]),
    );
    assert_eq!(visits(&mut bench, &places, 140)[..7], [0, 1, 0, 2, 3, 2, 1]);
}

#[test]
fn a_sweep_swings_across_the_seam_and_gives_way_to_a_suspicion() {
    let mut bench = guard(
        &open_map(9, 30),
        json!([{ "kind": "sweep", "between": [340, 20], "rate": 10 }, { "kind": "look-at", "confidence": 0.5 }]),
    );
    let headings: Vec<f32> = bench.idle(8).iter().map(|step| step.reply.action.face.unwrap()).collect();
    assert_eq!(headings, [10.0, 20.0, 10.0, 0.0, 350.0, 340.0, 350.0, 0.0]);
    let action = convince(&mut bench, &[[1.5, 25.5]]).reply.action;
    assert!(action.move_to.is_none() && (action.face.unwrap() - 90.0).abs() < 1.0);
}

#[test]
fn he_investigates_and_then_goes_back_to_his_route() {
    let mut bench = guard(
        &open_map(100, 9),
        json!([{ "kind": "patrol", "route": [[1.5, 1.5]] }, { "kind": "investigate", "confidence": 0.4 }]),
    );
    bench.idle(1);
    convince(&mut bench, &[[25.5, 4.5]]);
    let columns: Vec<f32> =
        bench.idle(100).iter().filter_map(|step| step.reply.action.move_to).map(|to| to.x).collect();
    assert!(columns.iter().any(|&x| x > 19.0) && bench.observation.pose.position.x < 2.0, "{columns:?}");
}

#[test]
fn a_wanderer_gets_about() {
    let mut bench = guard(&open_map(24, 8), json!([{ "kind": "wander" }]));
    let columns: Vec<f32> =
        bench.idle(600).iter().filter_map(|step| step.reply.action.move_to).map(|to| to.x).collect();
    assert!(columns.len() > 500 && columns.iter().any(|&x| x > 18.0));
}

#[test]
fn a_guard_saved_and_restored_carries_on_exactly() {
    let layers = json!([{ "kind": "wander" }, { "kind": "patrol", "route": [[9.5, 1.5], [25.5, 7.5]] }, { "kind": "search" }, { "kind": "pursue" }]);
    let (mut original, mut copy) = (guard(&open_map(30, 9), layers.clone()), guard(&open_map(30, 9), layers));
    original.observation.wanted.digest = true;
    for _ in 0..12 {
        original.idle(5);
        let saved = serde_json::to_string(&original.agent.snapshot()).unwrap();
        copy.agent = Agent::new(original.agent.briefing().clone(), Default::default()).unwrap();
        copy.agent.restore(serde_json::from_str(&saved).unwrap()).unwrap();
        (copy.tick, copy.observation) = (original.tick, original.observation.clone());
        assert_eq!(copy.idle(8), original.idle(8));
    }
}
