//! A map that changes in play.

mod support;

use posse_agent_core::Agent;
use posse_common::geometry::Point;
use posse_common::observation::SeenFixture;
use posse_lab::Lab;
use posse_scenario::Scenario;
use posse_world_core::{Event, Order};
use support::*;

/// Two rooms, with a door between.
fn rooms(more: &str) -> Lab {
    let map = r#"version = 1
        map.text = ".......#...\n...........\n.......#..."
        doors = [{ name = "gate", at = [7.5, 1.5] }]
        belief.particles = 500
    "#;
    written(&format!("{map}{more}"), &[]).checked()
}

fn swing(lab: &mut Lab, open: bool) {
    lab.obey(Order::Door { name: "gate".to_owned(), open }).unwrap();
}

fn is_open(lab: &Lab) -> bool {
    lab.referee().world().grid().is_on(0)
}

#[test]
fn a_squad_waits_at_closed_doors_and_catches_once_they_open() {
    let error = support::mean(5, |seed| {
        let mut lab = builtin("lockdown", &[seed, "belief.particles=500"]).checked();
        let mut scorer = posse_lab::Scorer::default();
        let swings: Vec<_> = (0..80)
            .flat_map(|_| support::step_scored(&mut lab, &mut scorer).world)
            .filter(|(_, event)| matches!(event, Event::Swung { .. }))
            .map(|(tick, event)| (tick.0, event.name()))
            .collect();
        assert_eq!(
            swings,
            [(1, "door.closed"), (1, "door.closed"), (80, "door.opened"), (80, "door.opened")]
        );
        assert!(belief(&lab, "guard-1").mass_where(|point| point.x > 19.0) > 0.8);
        assert_eq!(lab.referee().summary().first_detection_tick, None);
        let is_caught = (0..400).any(|_| {
            support::step_scored(&mut lab, &mut scorer);
            lab.referee().summary().captures > 0
        });
        assert!(is_caught, "{seed}");
        assert_eq!(lab.findings().unwrap().violation, None);
        scorer.score().belief_error.unwrap()
    });
    assert!(error < 0.12, "{error}");
}

#[test]
fn a_door_stops_sight_and_belief() {
    let mut lab = rooms(
        "guards = [{ at = [0.5, 1.5], heading = 0, speed = 0 }]\ntargets = [{ at = [9.5, 1.5], motion = { kind = 'walk', sigma = 0 } }]",
    );
    play(&mut lab, 30);
    assert_eq!(lab.referee().summary().first_detection_tick, None);
    swing(&mut lab, true);
    assert!(within(&mut lab, 10, |lab| mass_near(lab, "guard-1", [9.5, 1.5], 2.0) > 0.9));
    play(&mut lab, 2);
    swing(&mut lab, false);
    play(&mut lab, 30);
    assert!(belief(&lab, "guard-1").mass_where(|point| point.x >= 8.0) > 0.9);
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn a_door_waits_for_whoever_is_in_the_way() {
    let mut lab = rooms(
        "guards = [{ at = [7.5, 1.5], speed = 0.1, layers = [{ kind = 'hold', at = [0.5, 1.5] }] }]\ntargets = [{ absent = true }]",
    );
    assert!(within(&mut lab, 10, |lab| !is_open(lab)));
    assert!((6.8..7.0).contains(&pose(&lab, "guard-1").position.x));
}

#[test]
fn a_post_behind_a_closed_door_fails_until_it_opens() {
    let mut lab = rooms(
        "guards = [{ at = [0.5, 1.5], layers = [{ kind = 'hold', at = [10.5, 0.5] }] }]\ntargets = [{ absent = true }]",
    );
    play(&mut lab, 5);
    assert_eq!(reason(&lab, "guard-1", "hold"), "the post is out of reach");
    swing(&mut lab, true);
    assert!(within(&mut lab, 40, |lab| pose(lab, "guard-1").position.distance(Point::new(10.5, 0.5)) < 0.6));
}

#[test]
fn a_thief_who_is_shut_out_goes_on_when_the_door_opens() {
    for evades in [false, true] {
        let mut lab = rooms(&format!(
            "guards = [{{ at = [0.5, 0.5], speed = 0, sensors = [] }}]\ntargets = [{{ at = [0.5, 1.5], objective = [10.5, 1.5], evades = {evades} }}]"
        ));
        assert!(!within(&mut lab, 150, |lab| truth(lab).x > 7.0));
        swing(&mut lab, true);
        assert!(within(&mut lab, 150, |lab| lab.referee().summary().escapes == 1));
    }
}

#[test]
fn a_belief_that_is_all_in_a_doorway_spreads_when_that_closes() {
    let mut lab = rooms(
        "belief.motion = { kind = 'walk', sigma = 0 }\nguards = [{ at = [0.5, 1.5], heading = 0, speed = 0 }]\ntargets = [{ at = [7.5, 1.5], motion = { kind = 'walk', sigma = 0 } }]",
    );
    play(&mut lab, 60);
    let agent = lab.agent(&id("guard-1")).unwrap();
    let mut twin = Agent::new(agent.briefing().clone(), Default::default()).unwrap();
    twin.restore(agent.snapshot()).unwrap();
    let mut observation =
        posse_common::observation::Observation::new(agent.snapshot().round(), pose(&lab, "guard-1"));
    let far_side = agent.grid().bounds().cells().filter(|cell| cell.x >= 4);
    observation.changed_cells = far_side.map(|cell| (cell, posse_common::grid::Terrain::WALL)).collect();
    observation.fixtures = vec![SeenFixture { name: "gate".to_owned(), is_on: false, is_attended: false }];
    twin.step(posse_common::ids::Tick(61), &observation, Vec::new());
    let belief = twin.belief(posse_common::ids::TargetId(0)).unwrap();
    assert!((belief.mass_where(|point| point.x < 4.0) - 1.0).abs() < 1e-3 && belief.len() == 500);
}

#[test]
fn a_guard_saved_behind_closed_doors_carries_on_after_they_have_opened() {
    let mut lab = builtin("lockdown", &["belief.particles=200", "targets.0.absent=true"]).checked();
    play(&mut lab, 70);
    let saved = lab.kill(&id("guard-1"));
    play(&mut lab, 15);
    lab.revive(&id("guard-1"), saved).unwrap();
    assert!(within(&mut lab, 100, |lab| pose(lab, "guard-1").position.x > 20.0));
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn bad_doors_are_refused_with_the_cause() {
    for (doors, cause) in [
        ("{name='a', at=[0.5,0.5]}", "draw the map with the door open"),
        ("{name='a', at=[1.5,1.5], to=[99,1]}", "doors[0].to: [99.0, 1.0] is outside"),
        ("{name='a', at=[1.5,1.5]}, {name='a', at=[2.5,1.5]}", "two doors are called `a`"),
        ("{name='a', at=[1.5,1.5], swings=[9,3]}", "the ticks must rise"),
    ] {
        let error = Scenario::load("lockdown", &overrides(&[&format!("doors=[{doors}]")])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let refusal = rooms("").obey(Order::Door { name: "gat".to_owned(), open: true }).unwrap_err();
    assert!(refusal.to_string().contains("did you mean `gate`"), "{refusal}");
}

/// `far` has the post beyond the door, and is killed at tick 20.
fn squad_with_a_far_post(door: &str) -> Lab {
    let holder =
        |name, at| format!("{{ name = '{name}', at = {at}, layers = [{{ kind = 'hold', at = {at} }}] }}");
    let others =
        [("a", "[0.5, 0.5]"), ("b", "[5.5, 2.5]"), ("c", "[2.5, 2.5]")].map(|(name, at)| holder(name, at));
    written(
        &format!(
            r#"version = 1
            map.text = ".......#...\n...........\n.......#..."
            belief.particles = 20
            doors = [{{ name = "gate", at = [7.5, 1.5], open = true, swings = {door} }}]
            guards = [{{ name = "far", at = [5.5, 1.5], layers = [{{ kind = "hold", name = "post", transfer = "move", at = [10.5, 0.5] }}] }}, {}]
            targets = [{{ absent = true }}]
            faults = [{{ kind = "kill", guard = "far", tick = 20 }}]"#,
            others.join(", ")
        ),
        &[],
    )
    .checked()
}

#[test]
fn only_the_fittest_takes_a_vacant_post_when_its_door_opens() {
    let mut lab = squad_with_a_far_post("[19, 150]");
    let heirs = play(&mut lab, 300).into_iter().filter(|(_, event)| event.name() == "layer.reclaimed");
    assert_eq!(heirs.map(|(guard, _)| guard).collect::<Vec<_>>(), [id("b")]);
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn a_post_that_nobody_living_can_reach_is_not_called_lost() {
    let mut lab = squad_with_a_far_post("[19]");
    play(&mut lab, 300);
    assert_eq!((holders(&lab, "post").len(), lab.findings().unwrap().violation), (0, None));
}

#[test]
fn no_intruder_appears_in_a_closed_door() {
    let mut lab = rooms("run.round_ticks = 1\nguards = [{ at = [0.5, 0.5], speed = 0, sensors = [] }]");
    assert!(!within(&mut lab, 200, is_open));
}

/// The holder of both routes may be shut in on either side, and the other guards there are idle or busy.
#[test]
fn a_route_behind_a_closed_door_changes_hands() {
    for (size, seed) in [2, 6].into_iter().flat_map(|size| (1..=6).map(move |seed| (size, seed))) {
        let sets = [format!("squad.size={size}"), format!("seed={seed}")];
        let mut lab = written(include_str!("swinging-doors.toml"), &[&sets[0], &sets[1]]).checked();
        assert!(within(&mut lab, 2000, |lab| lab.findings().unwrap().is_final));
        assert_eq!(lab.findings().unwrap().violation, None, "{sets:?}");
    }
}

#[test]
fn a_busy_guard_takes_the_post_that_only_he_can_reach() {
    let guard = |name, at, post| {
        format!(
            "{{ name = '{name}', at = {at}, layers = [{{ kind = 'hold', name = '{name}-post', transfer = 'move', at = {post} }}] }}"
        )
    };
    let (west, east) =
        (guard("west", "[0.5, 1.5]", "[10.5, 0.5]"), guard("east", "[9.5, 1.5]", "[9.5, 2.5]"));
    let mut lab = rooms(&format!("guards = [{west}, {east}]\ntargets = [{{ absent = true }}]"));
    assert!(within(&mut lab, 100, |lab| holders(lab, "west-post") == ["east"]));
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn a_guard_goes_back_to_try_a_door_that_he_last_saw_closed() {
    let text = "version = 1
        map.text = '..............................'
        doors = [{ name = 'gate', at = [20.5, 0.5], swings = [200] }]
        belief.particles = 20
        guards = [{ at = [0.5, 0.5], sensors = [], layers = [{ kind = 'patrol', route = [[28.5, 0.5], [0.5, 0.5]] }] }]
        targets = [{ absent = true }]";
    assert!(within(&mut written(text, &[]), 500, |lab| pose(lab, "guard-1").position.x > 27.0));
}
