//! What a game may get wrong about a guard, and the defaults that it may leave alone.

mod support;

use std::sync::Arc;

use posse_agent_core::prelude::*;
use serde_json::json;
use support::{Bench, identity, kit, open_map};

fn with_eyes() -> Kit {
    kit(json!({}), &[Spec::new("cone")])
}

#[test]
fn a_guard_that_is_pushed_into_a_wall_or_off_the_map_walks_on_from_the_nearest_floor() {
    let map = "......\n#####.\n......";
    for (start, goal_row) in [([1.5, 1.05], 0.5), ([1.5, 1.95], 2.5), ([-0.05, 0.5], 0.5), ([1.5, 1e9], 2.5)]
    {
        let mut kit = with_eyes();
        kit.layers.push(LayerSpec::new(Spec::new("patrol").with("route", vec![vec![4.5, goal_row]])));
        let mut bench = Bench::new(map, start, kit);
        bench.idle(12);
        let end = bench.observation.pose.position;
        assert!(end.distance(Point::new(4.5, goal_row)) <= 0.5, "from {start:?}, it is at {end}");
    }
}

#[test]
fn a_guard_that_is_pushed_into_a_wall_sees_as_from_the_floor() {
    let mut bench = Bench::new(&format!("##########\n{}", open_map(10, 6)), [0.5, 0.95], with_eyes());
    bench.step(&[7.5, 3.5], &[]);
    assert!(bench.mass_near([7.5, 3.5], 2.0) > 0.9);
}

#[test]
fn a_mistake_in_a_step_is_named_and_changes_nothing() {
    let mut bench = Bench::new(&open_map(8, 8), [0.5, 0.5], with_eyes());
    bench.idle(2);
    let before = json!(bench.agent.snapshot());
    let mut refusal = |tick: u64, spoil: fn(&mut Observation)| {
        let mut observation = bench.observation.clone();
        spoil(&mut observation);
        bench.agent.try_step(Tick(tick), &observation, Vec::new()).unwrap_err().to_string()
    };
    let refusals = [
        refusal(2, |_| ()),
        refusal(3, |seen| seen.pose.heading = f32::NAN),
        refusal(3, |seen| seen.readings[0].sensor = 1),
        refusal(3, |seen| seen.readings[0].target = TargetId(1)),
        refusal(3, |seen| seen.readings[0].values = vec![4.0]),
        refusal(3, |seen| seen.readings[0].values = vec![4.0, f32::INFINITY]),
        refusal(3, |seen| seen.awareness.push(MeterLevel { sensor: 2, target: TargetId(0), level: 1.0 })),
        refusal(3, |seen| seen.tips.push(Tip::new(TargetId(3), Point::new(1.0, 1.0), 1.0, 0.5).unwrap())),
    ];
    let expected = [
        "ticks must rise, and 2 is not after 2",
        "pose: [0.5, 0.5] with the heading NaN is not a pose",
        "readings[0].sensor: the briefing has 1, so none has the index 1",
        "readings[0].target: the briefing has 1, so none has the index 1",
        "readings[0].values: a detection has the length 2, and [4.0] does not",
        "readings[0].values: [4.0, inf] is not finite",
        "awareness[0].sensor: the briefing has 1, so none has the index 2",
        "tips[0].target: the briefing has 1, so none has the index 3",
    ];
    assert_eq!(refusals, expected);
    assert_eq!(json!(bench.agent.snapshot()), before);
}

#[test]
#[should_panic(expected = "ada cannot take this step: ticks must rise")]
fn a_plain_step_does_not_pass_over_a_mistake() {
    let mut bench = Bench::new(&open_map(8, 8), [0.5, 0.5], with_eyes());
    bench.idle(2);
    bench.agent.step(Tick(1), &bench.observation, Vec::new());
}

#[test]
fn a_guard_with_the_default_kit_barks() {
    let mut bench = Bench::new(&open_map(12, 3), [0.5, 1.5], with_eyes());
    assert_eq!(bench.step(&[8.5, 1.5], &[]).reply.action.bark.as_deref(), Some("spotted"));
}

#[test]
fn guards_that_are_given_no_seed_have_different_ones() {
    let seed = |name| Briefing::new(identity(name), Arc::new("..".parse().unwrap()), Kit::default()).seed;
    assert!(seed("ada") != seed("bob") && seed("ada") == seed("ada"));
}

#[test]
fn a_sighting_from_behind_a_wall_or_behind_the_guard_is_believed() {
    let map = "........#.......\n".repeat(6);
    for place in [[13.5, 2.5], [0.5, 2.5]] {
        let mut bench = Bench::new(&map, [4.5, 2.5], with_eyes());
        bench.idle(2);
        bench.step(&place, &[]);
        assert!(bench.mass_near(place, 2.0) > 0.9 && bench.agent.alert() == Alert::Chasing, "{place:?}");
    }
}
