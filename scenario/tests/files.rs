//! Scenario and map files, good and bad.

use std::path::{Path, PathBuf};

use posse_common::geometry::{Cell, Point};
use posse_common::spec::parse;
use posse_scenario::{Overrides, Scenario, builtin_names};
use posse_scene::{GuardSetup, Plan, Setup};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

const HEAD: &str = "version = 1\nmap.text = '....#.'\n";

fn load(body: &str, sets: &[&str]) -> Result<Setup, String> {
    let overrides = sets.iter().fold(Overrides::default(), |overrides, set| overrides.assign(set).unwrap());
    let loaded =
        Scenario::from_toml(&format!("{HEAD}{body}"), Path::new("s.toml"), &overrides, &Default::default());
    loaded.map(|scenario| scenario.setup).map_err(|error| error.to_string())
}

fn write(directory: &TempDir, name: &str, text: &str) -> PathBuf {
    std::fs::write(directory.path().join(name), text).unwrap();
    directory.path().join(name)
}

fn names(setup: &Setup) -> Vec<&str> {
    setup.guards.iter().map(|guard| guard.id.as_str()).collect()
}

#[test]
fn every_built_in_loads() {
    for name in builtin_names() {
        assert!(!Scenario::load(name, &Overrides::default()).unwrap().setup.guards.is_empty());
    }
}

#[test]
fn a_mistake_is_one_line_that_names_the_key() {
    let cases = [
        ("[belief]\npartcles = 5", "belief.partcles: unknown key `partcles`; did you mean `particles`?"),
        ("[belief]\ntau = 2", "belief.tau: must be from 0 to 1, not 2"),
        (
            "belief.trust_in.guard_1 = 0",
            "belief.trust_in.guard_1: unknown guard `guard_1`; did you mean `guard-1`?",
        ),
        ("preset = 'hrad'", "preset: unknown value `hrad`; did you mean `hard`?"),
        ("teaming.ask_when = ['idel']", "teaming.ask_when[0]: unknown value `idel`; did you mean `idle`?"),
        (
            "roles.blank.actions = ['pickup']",
            "roles.blank.actions[0]: unknown value `pickup`; did you mean `pick-up`?",
        ),
        (
            "objects = [{kind = 'coin', at = [4.5, 0.5]}]",
            "objects[0].at: [4.5, 0.5] is not on walkable ground; the nearest is at [3.5, 0.5]",
        ),
        ("targets = [{evasion.throws = 1}]", "targets[0].evasion: it is used only with `evades = true`"),
        (
            "guards = [{layers = [{kind = 'wander', copies = 2}]}]",
            "guards[0].layers[0].copies: only a layer with `transfer = \"copy\"` has copies",
        ),
        (
            "guards = [{layers = [{kind = 'group', layers = [{kind = 'sweap'}]}]}]",
            "guards[0].layers[0].layers[0]: unknown layer kind `sweap`; did you mean `sweep`?",
        ),
        ("[belief]\ntau = nan", "belief.tau: NaN is not a usable number"),
        (
            "[[guards]]\nat = [4.5, 0.5]",
            "guards[0].at: [4.5, 0.5] is not on walkable ground; the nearest is at [3.5, 0.5]",
        ),
        ("[[guards]]\nat = [9, 0]", "guards[0].at: [9.0, 0.0] is outside the 6x1 map"),
        ("[[guards]]\nrole = 'blanc'", "guards[0].role: unknown role `blanc`; did you mean `blank`?"),
        (
            "[roles.dog]\nsensors = [{kind = 'cone', angle = 0}]",
            "roles.dog.sensors[0].angle: must be from 1 to 360, not 0",
        ),
        (
            "[[guards]]\nlayers = [{kind = 'patorl'}]",
            "guards[0].layers[0]: unknown layer kind `patorl`; did you mean `patrol`?",
        ),
        (
            "[[guards]]\nname = 'a'\n[[guards]]\nname = 'a'",
            "guards[1].name: two guards are called `a`; rename one",
        ),
        (
            "[[targets]]\nat = [0, 0]\nobjective = [5, 0]",
            "targets[0].objective: no path leads there from [0.0, 0.0]",
        ),
        (
            "[roles.blank]\nlayers = [{kind = 'wander', transfer = 'move'}]",
            "roles.blank.layers[0]: guard-1 and guard-4 both have `wander`, but a `move` layer has one holder",
        ),
        (
            "guards = [{ items = ['key'], layers = [{ kind = 'wander', requires.items = ['keys'] }] }]",
            "guards[0].layers[0].requires.items: nobody has `keys` or can pick it up; add it to a guard's `items` or to \
             `[[objects]]` (unknown item `keys`; did you mean `key`?)",
        ),
        (
            "roles.blank = { actions = [], layers = [{ kind = 'wander', requires.actions = ['speak'] }] }",
            "roles.blank.layers[0].requires.actions: nobody can speak; add it to a guard's `actions`",
        ),
        (
            "objects = [{ kind = 'coin' }]\nroles.blank.layers = [{ kind = 'collect', object = 'coins' }]",
            "roles.blank.layers[0].object: unknown object `coins`; did you mean `coin`?",
        ),
        (
            "guards = [{ name = 'a', at = [0, 0], layers = [{ kind = 'hold', at = [5, 0] }] }]",
            "guards[0].layers[0].at: no path leads to [5.0, 0.0] from a, who starts at [0.0, 0.0]; move it or open a way",
        ),
        (
            "routes = [{ name = 'r', points = [[0, 0], [5, 0]] }]",
            "routes[0].points[1]: no path leads to [5.0, 0.0] from the first waypoint, [0.0, 0.0]; move it or open a way",
        ),
        (
            "routes = [{ name = 'r', points = [[0, 0]], guard = 'guard_1' }]",
            "routes[0].guard: unknown guard `guard_1`; did you mean `guard-1`?",
        ),
        ("[run]\nseed = 4", "run.seed: `seed` belongs at the top of the file, above the first table"),
        (
            "[guards]",
            "guards: invalid type: a table, expected a list; write its header with double brackets, as in [[guards]]",
        ),
        ("map.wals = 'x'", "map.wals: unknown key `wals`; did you mean `walls`?"),
        ("map.builtin = 'manor'", "map: give only one of `builtin` and `text`"),
    ];
    for (body, expected) in cases {
        let error = load(body, &[]).unwrap_err();
        let (place, problem) =
            error.strip_prefix("s.toml: line ").and_then(|rest| rest.split_once(": ")).expect(&error);
        let line = place.split(',').next().unwrap().parse::<usize>().unwrap();
        assert_eq!(problem, expected);
        assert_eq!(line, if expected.starts_with("map:") { 2 } else { 2 + body.lines().count() }, "{error}");
    }
    assert!(load("seed = = 1", &[]).unwrap_err().starts_with("s.toml: line 3, column 8: "));
    assert_eq!(
        load("", &["version=3"]).unwrap_err(),
        "s.toml: version: this build reads versions 1 and 2, not 3"
    );
}

#[test]
fn a_guard_inherits_from_his_role_and_a_flag_beats_both() {
    let body = "belief.tau = 0.1\nroles.blank.speed = 2\nroles.keen.belief.tau = 0.2\n\
                guards = [{name = 'a'}, {name = 'b', role = 'keen'}, {name = 'c', role = 'keen', belief.tau = 0.3}]";
    let taus = |sets| {
        load(body, sets)
            .unwrap()
            .guards
            .iter()
            .map(|guard| guard.kit.settings.belief.tau.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(taus(&[]), [0.1, 0.2, 0.3]);
    assert_eq!(taus(&["belief.tau=0.9"]), [0.9; 3]);
    assert_eq!(taus(&["belief.tau=0.9", "guards.b.belief.tau=0.4"]), [0.9, 0.4, 0.9]);
    assert_eq!(load(body, &[]).unwrap().guards[2].kit.body.speed, 2.0);
}

#[test]
fn a_preset_gives_way_to_the_files_keys_unless_it_is_a_flag() {
    let keenness = |sets| {
        let kit = load("preset = 'easy'\nbelief.tau = 0.1", sets).unwrap().guards.remove(0).kit;
        (
            kit.settings.belief.tau.unwrap(),
            kit.settings.belief.trust,
            kit.sensors[0].params["range"].as_f64().unwrap(),
        )
    };
    assert_eq!(keenness(&[]), (0.1, 0.4, 10.5));
    assert_eq!(keenness(&["preset=hard"]), (0.998, 1.0, 17.5));
    assert_eq!(keenness(&["belief.tau=0.2", "preset=hard"]), (0.2, 1.0, 17.5));
}

#[test]
fn the_size_counts_guards_who_walk() {
    let body = "guards = [{name = 'guard-2'}, {name = 'boss'}, {name = 'camera', speed = 0}]";
    assert_eq!(names(&load(body, &["squad.size=1"]).unwrap()), ["guard-2", "camera"]);
    assert_eq!(
        names(&load(body, &["squad.size=4"]).unwrap()),
        ["guard-2", "boss", "camera", "guard-1", "guard-3"]
    );
}

#[test]
fn a_guard_can_be_told_other_than_the_truth_about_a_sensor() {
    let setup = load("[[guards]]\nsensors = [{kind = 'cone', detection = 0.2, assume.detection = 0.9}]", &[])
        .unwrap();
    let guard = &setup.guards[0];
    assert_eq!(
        (&guard.true_sensors[0].params["detection"], &guard.kit.sensors[0].params["detection"]),
        (&0.2.into(), &0.9.into())
    );
}

#[test]
fn on_another_map_everything_lands_in_one_area() {
    let directory = TempDir::new().unwrap();
    let map = write(&directory, "split.txt", &format!("{}#{}\n", ".".repeat(12), ".".repeat(20)).repeat(12));
    let setup = Scenario::load("demo", &Overrides::default().on_map(map)).unwrap().setup;
    let Plan::Heist { objective, .. } = setup.targets[0].plan else { panic!("the demo is a heist") };
    let routes = setup.guards[0].kit.layers.iter().filter_map(|layer| layer.behavior.params.get("route"));
    let waypoints: Vec<Point> =
        routes.flat_map(|route| parse::<Vec<Point>>(route.clone()).unwrap()).collect();
    let spawns = setup.guards.iter().map(|guard| guard.pose.position).chain(setup.targets[0].entries.clone());
    assert!(waypoints.contains(&objective));
    assert!(
        spawns
            .chain(waypoints)
            .chain([objective])
            .all(|point| setup.grid.connects(Cell::new(13, 0), point.cell()))
    );
}

#[test]
fn a_map_file_is_found_beside_its_scenario() {
    let directory = TempDir::new().unwrap();
    write(&directory, "plan d'étage.MAP", "type octile\nheight 1\nwidth 3\nmap\n.@W\n");
    let path = write(
        &directory,
        "s.toml",
        "version = 1.0\r\nmap.file = \"plan d'étage.MAP\"\r\nbelief.particles = 50.0",
    );
    let setup = Scenario::load(path.to_str().unwrap(), &Overrides::default()).unwrap().setup;
    assert_eq!((&*setup.grid, setup.guards[0].kit.settings.belief.particles), (&".#~".parse().unwrap(), 50));
}

#[test]
fn a_mistake_points_at_its_line_unless_a_flag_made_it() {
    let text = "version = 1\nmap.text = '..#.'\n\n[[guards]]\nlayers = [\n  { kind = 'patrol', route = [[0, 0], [3, 0]] },\n]\n";
    let fail = |overrides| {
        Scenario::from_toml(text, Path::new("s.toml"), &overrides, &Default::default()).unwrap_err()
    };
    let error = fail(Overrides::default());
    assert!(
        error
            .to_string()
            .starts_with("s.toml: line 6, column 39: guards[0].layers[0].route[1]: no path leads"),
        "{error}"
    );
    assert_eq!(
        error.excerpt().unwrap(),
        format!("6 | {}\n  | {:38}^^^^^^", text.lines().nth(5).unwrap(), "")
    );
    let flagged = fail(Overrides::default().set("map.text", "x"));
    assert_eq!(
        (flagged.excerpt(), flagged.to_string().starts_with("s.toml: map.text: within it, line 1")),
        (None, true)
    );
}

#[test]
fn a_route_goes_to_its_guard_or_to_the_first_who_can_walk_it() {
    let body = "guards = [{ name = 'far', at = [5, 0] }, { name = 'a', at = [0, 0] }, { name = 'b', at = [1, 0] }]\n\
                routes = [{ name = 'one', points = [[2, 0]] }, { name = 'two', points = [[3, 0]], guard = 'b' }]";
    let stack = |guard: &GuardSetup| {
        guard.kit.layers.iter().map(|layer| layer.name.clone()).collect::<Vec<_>>().join(" ")
    };
    let stacks: Vec<String> = load(body, &[]).unwrap().guards.iter().map(stack).collect();
    assert_eq!(stacks, ["wander search pursue", "wander search one pursue", "wander search two pursue"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_scenario_loads_or_gives_one_line(place: prop::sample::Index, cut in 0usize..12, filler in "[-0-9a-z\\[\\]{}=.,\"\n ]{0,6}") {
        let mut text = include_str!("../builtin/demo.toml").to_owned();
        let start = place.index(text.len() - cut);
        text.replace_range(start..start + cut, &filler);
        if let Err(error) = Scenario::from_toml(&text, Path::new("s.toml"), &Overrides::default(), &Default::default()) {
            prop_assert_eq!(error.to_string().lines().count(), 1);
        }
    }
}
