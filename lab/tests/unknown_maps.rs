//! Squads that are briefed with the size of the map alone.

mod support;

use posse_agent_core::{Agent, Snapshot};
use posse_common::ids::Tick;
use posse_lab::Lab;
use serde_json::json;
use support::*;

/// Two rooms, of which each guard can see and reach only his own.
const APART: &str = "
    version = 2
    map.known = false
    map.text = '''
        ..........#.....~...
        ..##......#..55.~...
        ..........#.........
        ......#...#...###...
        ..........#.........
    '''
    doors = [{ name = 'door', at = [16.5, 2.5] }]
    belief.particles = 300
    guards = [{ name = 'west', at = [0.5, 0.5] }, { name = 'east', at = [19.5, 4.5] }]
    targets = [{ absent = true }]";

/// The cells at which the guard's map is not the true one.
fn mistakes(lab: &Lab, guard: &str) -> usize {
    let (own, truth) = (lab.agent(&id(guard)).unwrap().grid(), lab.referee().world().grid());
    truth.bounds().cells().filter(|&cell| own.is_walkable(cell) != truth.is_walkable(cell)).count()
}

#[test]
fn a_guard_starts_with_a_blank_map_and_belief_all_over_it() {
    let mut lab = written(APART, &[]);
    let briefed = &lab.agent(&id("west")).unwrap().briefing().grid;
    assert_eq!((briefed.sectors().walkable().len(), briefed.fixtures().len()), (100, 0));
    let east = |lab: &Lab| belief(lab, "west").mass_where(|point| point.x > 11.0);
    play(&mut lab, 2);
    assert!(east(&lab) > 0.3, "{}", east(&lab));
}

#[test]
fn guards_map_their_own_rooms_and_learn_the_others_by_radio() {
    for sets in [&[][..], &["radio.loss=0.5", "radio.delay=3"]] {
        let mut lab = written(APART, sets).checked();
        assert!(within(&mut lab, 400, |lab| mistakes(lab, "west") + mistakes(lab, "east") == 0), "{sets:?}");
        assert!(within(&mut lab, 200, |lab| lab
            .agent(&id("west"))
            .unwrap()
            .grid()
            .fixture_named("door")
            .is_some()));
        assert_eq!(lab.findings().unwrap().violation, None);
    }
    let mut lab = written(APART, &["belief.fusion=silent"]);
    play(&mut lab, 400);
    assert_eq!(mistakes(&lab, "west"), 5, "the walls and glass of the other room");
}

#[test]
fn belief_leaves_what_is_walled_off_but_not_a_room_that_is_seen_through_glass() {
    let text = "version = 2
        map.known = false
        map.text = \".....~.....#....\\n.....~.....#....\\n.....~.....#....\"
        belief.particles = 500
        guards = [{ at = [0.5, 1.5], heading = 0, speed = 0, sensors = [{ kind = 'cone', angle = 120, range = 30 }] }]
        targets = [{ at = [8.5, 1.5], motion = { kind = 'walk', sigma = 0 } }]";
    let mut lab = written(text, &[]);
    play(&mut lab, 20);
    assert!(mass_near(&lab, "guard-1", [8.5, 1.5], 2.0) > 0.9);
    let mut lab = written(text, &["targets.0.absent=true"]);
    play(&mut lab, 20);
    assert_eq!(belief(&lab, "guard-1").mass_where(|point| point.x > 11.0), 0.0);
}

#[test]
fn a_guard_who_restarts_blank_is_sent_the_map() {
    let mut lab = written(APART, &[]).checked();
    assert!(within(&mut lab, 400, |lab| mistakes(lab, "west") + mistakes(lab, "east") == 0));
    lab.kill(&id("west"));
    play(&mut lab, 5);
    lab.revive(&id("west"), None).unwrap();
    assert!(within(&mut lab, 60, |lab| mistakes(lab, "west") == 0));
}

#[test]
fn a_restored_guard_has_its_map_and_takes_the_same_steps() {
    for (name, sets) in [
        ("heist", &["belief.particles=200"][..]),
        ("heist", &["belief.particles=200", "map.known=false"]),
        ("resource-hunt", &["map.known=false"]),
    ] {
        let mut lab = builtin(name, &[sets, &["belief.fusion=silent", "targets.0.absent=true"]].concat());
        play(&mut lab, 150);
        let (guard, agent) = lab.agents().next().map(|(guard, agent)| (guard.clone(), agent)).unwrap();
        let saved: Snapshot =
            serde_json::from_str(&serde_json::to_string(&agent.snapshot()).unwrap()).unwrap();
        let mut twin = Agent::new(agent.briefing().clone(), Default::default()).unwrap();
        twin.restore(saved).unwrap();
        for _ in 0..100 {
            lab.open_tick();
            let tick: Tick = lab.referee().world().tick();
            twin.step(tick, lab.observation(&guard).unwrap(), Vec::new());
            assert!(
                json!(twin.snapshot()) == json!(lab.agent(&guard).unwrap().snapshot()),
                "{name} {sets:?} at {tick}"
            );
            lab.step();
        }
    }
}

#[test]
fn scouts_secure_every_resource_in_at_most_twice_the_time_and_sooner_with_a_radio() {
    let ticks = |sets: &[&str]| {
        mean(8, |seed| {
            let more = [seed, "run.round_ticks=5000"];
            let summary = builtin("resource-hunt", &[sets, &more].concat()).run();
            assert_eq!(summary.captures, 1, "{sets:?} {seed}");
            summary.ticks as f64
        })
    };
    let (known, unknown) = (ticks(&[]), ticks(&["map.known=false"]));
    let silent = ticks(&["map.known=false", "belief.fusion=silent"]);
    assert!(unknown <= 2.0 * known && unknown < silent, "{known}, {unknown} and {silent}");
}
