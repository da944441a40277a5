//! Scenario and map files, good and bad.

use std::path::{Path, PathBuf};

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Terrain;
use posse_common::spec::parse;
use posse_scenario::{Overrides, Scenario, builtin_names, read_map};
use posse_world_core::{Plan, Setup};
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
        ("belief.trust_in.guard_1 = 0", "belief.trust_in: unknown guard `guard_1`; did you mean `guard-1`?"),
        ("preset = 'hrad'", "preset: unknown value `hrad`; did you mean `hard`?"),
        ("teaming.ask_when = ['idel']", "teaming.ask_when[0]: unknown value `idel`; did you mean `idle`?"),
        (
            "roles.blank.actions = ['pickup']",
            "roles.blank.actions[0]: unknown value `pickup`; did you mean `pick-up`?",
        ),
        (
            "objects = [{kind = 'coin', at = [4.5, 0.5]}]",
            "objects[0].at: [4.5, 0.5] is not on walkable ground",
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
        ("[[guards]]\nat = [4.5, 0.5]", "guards[0].at: [4.5, 0.5] is not on walkable ground"),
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
        ("[[guards]]\nname = 'a'\n[[guards]]\nname = 'a'", "guards: two guards are called `a`"),
        (
            "[[targets]]\nat = [0, 0]\nobjective = [5, 0]",
            "targets[0].objective: no path leads there from [0.0, 0.0]",
        ),
        (
            "[roles.blank]\nlayers = [{kind = 'wander', transfer = 'move'}]",
            "guards: guard-1 and guard-4 both have `wander`, but a `move` layer has one holder",
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(load(body, &[]).unwrap_err(), format!("s.toml: {expected}"));
    }
    assert!(load("seed = = 1", &[]).unwrap_err().starts_with("s.toml: line 3, column 8: "));
    assert_eq!(load("", &["version=2"]).unwrap_err(), "s.toml: version: this build reads version 1, not 2");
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
            .map(|guard| guard.kit.settings.belief.tau())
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
            kit.settings.belief.tau(),
            kit.settings.belief.trust,
            kit.sensors[0].params["range"].as_f64().unwrap(),
        )
    };
    assert_eq!(keenness(&[]), (0.1, 0.4, 10.5));
    assert_eq!(keenness(&["preset=hard"]), (0.985, 1.0, 17.5));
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
    assert!(!waypoints.is_empty());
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
    write(&directory, "m.map", "\u{feff}type octile\r\nheight 1\r\nwidth 7\r\nmap\r\n.GS@OTW\r\n");
    let path = write(&directory, "s.toml", "version = 1\nmap.file = 'm.map'");
    let grid = Scenario::load(path.to_str().unwrap(), &Overrides::default()).unwrap().setup.grid;
    let terrain: Vec<Terrain> = grid.bounds().cells().map(|cell| grid.terrain(cell)).collect();
    assert_eq!(terrain, [&[Terrain::FLOOR; 3][..], &[Terrain::WALL; 3], &[Terrain::SEE_THROUGH]].concat());
}

#[test]
fn a_bad_moving_ai_map_says_why() {
    let directory = TempDir::new().unwrap();
    for (text, expected) in [
        ("height 2\nwidth 2\nmap\n..", "there are 1 rows, but the header says 2"),
        ("height 1\nwidth 2\nmap\n...", "line 4 has 3 cells, but the header says 2"),
        ("height 1\nwidth 2\nmap\n.x", "line 4, column 2: 'x' is no Moving AI terrain"),
        (
            "height 1\nwidth 99999999999\nmap\n.",
            "the map is 99999999999x1; each side must be from 1 to 4096 cells",
        ),
        ("type octile\nheight 1\nmap\n.", "the header needs a width and a height"),
    ] {
        let error = read_map(&write(&directory, "m.map", text)).unwrap_err().to_string();
        assert!(error.ends_with(&format!("m.map: {expected}")), "{error}");
    }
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
