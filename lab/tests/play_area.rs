//! Bodies start, and belief lives, only where an intruder could be.

mod support;

use std::path::Path;

use posse_common::geometry::Point;
use posse_common::ids::TargetId;
use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario, upgrade_resolved};
use support::{play, written};

/// A hall, and a closet from x = 13 that has a window but no door.
const HALL: &str = "version = 1
map.text = '''
............#...
............~...
............#...
'''
belief.particles = 200
run.round_ticks = 30
";

/// A building from x = 3 to 19 and y = 3 to 13, in a margin that is larger than its inside.
fn building() -> String {
    let cell = |x: usize, y: usize| match (x, y) {
        (3 | 18, 3..=12) | (3..=18, 3 | 12) => '#',
        _ => '.',
    };
    let rows: String = (0..16).flat_map(|y| (0..22).map(move |x| cell(x, y)).chain(['\n'])).collect();
    format!("version = 1\nbelief.particles = 200\nmap.text = '''\n{rows}'''\n")
}

fn is_in_closet(point: Point) -> bool {
    point.x > 13.0
}

fn is_in_building(point: Point) -> bool {
    (3.0..19.0).contains(&point.x) && (3.0..13.0).contains(&point.y)
}

/// The greatest share of any belief that is in `region` during some rounds, and whether a body is there at the end.
fn use_of(mut lab: Lab, region: impl Fn(Point) -> bool) -> (f32, bool) {
    let mut most = 0.0_f32;
    for _ in 0..60 {
        play(&mut lab, 1);
        let beliefs = lab.agents().filter_map(|(_, agent)| agent.belief(TargetId(0)));
        most = beliefs.map(|belief| belief.mass_where(&region)).fold(most, f32::max);
    }
    let world = lab.referee().world();
    let mut bodies = world.guards().map(|(_, pose, _)| pose.position).chain(world.target_positions());
    (most, bodies.any(region))
}

#[test]
fn no_rule_and_no_false_alarm_puts_belief_in_a_sealed_pocket() {
    let noisy = "roles.blank.sensors=[{ kind = 'heartbeat', range = 20, noise = 3, false_alarm = 0.3 }]";
    for rule in ["evidence", "mixture", "query", "shared", "silent"] {
        let lab = written(HALL, &[&format!("fusion={rule}"), noisy]);
        assert_eq!(use_of(lab, is_in_closet), (0.0, false), "{rule}");
    }
}

#[test]
fn a_camera_in_a_pocket_does_not_bring_belief_there() {
    let lab = written(HALL, &["guards=[{}, { at = [14.5, 1.5], speed = 0, layers = [] }]"]);
    assert_eq!(use_of(lab, is_in_closet), (0.0, true));
}

#[test]
fn an_entrance_or_the_key_area_puts_a_pocket_in_play() {
    for set in ["targets=[{ at = [14.5, 1.5] }]", "map.area=[14, 1]", "map.area=all"] {
        assert!(use_of(written(HALL, &[set]), is_in_closet).0 > 0.1, "{set}");
    }
    assert_eq!(use_of(written(HALL, &["map.area=[14, 1]"]), |point| !is_in_closet(point)), (0.0, false));
}

#[test]
fn the_inside_is_chosen_unless_the_scenario_uses_the_margin() {
    assert_eq!(use_of(written(&building(), &[]), |point| !is_in_building(point)), (0.0, false));
    for set in ["map.area=[1, 1]", "routes=[{ name = 'r', points = [[1, 1], [20, 1]] }]"] {
        assert_eq!(use_of(written(&building(), &[set]), is_in_building), (0.0, false), "{set}");
    }
}

fn resolved(text: &str, sets: &[&str]) -> Result<String, String> {
    let overrides = sets.iter().fold(Overrides::default(), |overrides, set| overrides.assign(set).unwrap());
    let scenario = Scenario::from_toml(text, Path::new("s.toml"), &overrides, &Default::default());
    scenario.map(|scenario| scenario.to_toml()).map_err(|bad| bad.to_string())
}

#[test]
fn a_resolved_scenario_keeps_its_play_area() {
    let apart = ["map.area=[14, 1]", "guards=[{ at = [1, 1] }]", "targets=[{}, { name = 'b', at = [9, 1] }]"];
    for sets in [&[][..], &apart[..2], &apart, &["map.area=all"]] {
        let hash = |mut lab: Lab| lab.run().state_hash;
        let again = written(&resolved(HALL, sets).unwrap(), &["seed=1"]);
        assert_eq!(hash(again), hash(written(HALL, &[sets, &["seed=1"]].concat())), "{sets:?}");
    }
}

#[test]
fn a_scenario_that_an_earlier_release_resolved_has_every_area_in_play() {
    let today = resolved(HALL, &["map.area=all"]).unwrap();
    let earlier = today.replace("area = \"all\"\n", "");
    assert_ne!(earlier, today);
    assert_eq!(upgrade_resolved(&earlier).parse::<toml::Table>().unwrap(), today.parse().unwrap());
}

#[test]
fn an_area_off_the_floor_is_refused() {
    for (set, cause) in [("map.area=[12, 0]", "is not on walkable ground"), ("map.area=inside", "or \"all\"")]
    {
        let error = resolved(HALL, &[set]).unwrap_err();
        assert!(error.contains("map.area") && error.contains(cause), "{error}");
    }
}
