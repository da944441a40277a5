//! Scenarios in metres and seconds.

use std::path::Path;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Terrain;
use posse_common::spec::Spec;
use posse_scenario::{Overrides, Scenario};
use posse_scene::Plan;

/// A bare room of 40 by 40 cells of 25 cm.
fn load(text: &str, sets: &[&str]) -> Result<Scenario, String> {
    let room = format!("{}\n", ".".repeat(40)).repeat(40);
    let text = format!("version = 1\nmap.text = '''\n{room}'''\nmap.resolution = '25 cm'\n{text}");
    let overrides = sets.iter().fold(Overrides::default(), |overrides, set| overrides.assign(set).unwrap());
    Scenario::from_toml(&text, Path::new("s.toml"), &overrides, &Default::default())
        .map_err(|bad| bad.to_string())
}

fn number(spec: &Spec, key: &str) -> f64 {
    spec.params[key].as_f64().unwrap()
}

#[test]
fn every_quantity_gives_the_scenario_that_its_cells_and_ticks_give() {
    // Each blank is `<quantity|number>`, for cells of 0.25 m and ticks of 0.5 s.
    let template = "
        run = { tick = '0.5 s', defaults = 'metres', round_ticks = <'1 min'|120>, ticks = <'1 h'|7200> }
        squad.muster = <['1 m', '2 m']|[4, 32]>
        belief = { tile = <'1 m'|4>, min_interval = <'2 s'|4>, period = <'3 s'|6>, max_age = <'10 s'|20>, peak_radius = <'1 m'|4>, quarantine = <'5 s'|10> }
        radio = { range = <'5 m'|20>, wall_loss = <'1 m'|4>, delay = <'1 s'|2>, linger = <'1 s'|2>, budget = <'1 kB/s'|500>, schedule = { every = <'4 s'|8>, open = <'1 s'|2>, offset = <'2 s'|4> } }
        teaming = { patience = <'4 s'|8>, retry_after = <'4 s'|8>, check_in_interval = <'1 s'|2>, silent_after = <'9 s'|18>, errand_timeout = <'9 s'|18> }
        alert = { chasing_for = <'1 s'|2>, searching_for = <'2 s'|4>, bark_cooldown = <'3 s'|6> }
        routes = [{ name = 'r', points = [<['1 m', '1 m']|[4, 36]>, [9, 9]] }]
        doors = [{ name = 'd', at = <['5 m', '5 m']|[20, 20]>, swings = [<'1 s'|2>, 9] }]
        noises = [{ tick = <'2 s'|4>, at = <['3 m', '3 m']|[12, 28]> }]
        faults = [{ kind = 'reordering', tick = <'1 s'|2>, ticks = <'2 s'|4>, delay = <'1 s'|2> }]
        [[guards]]
        at = <['2 m', '9 m']|[8, 4]>
        heading = <'90 deg'|90>
        speed = <'1 m/s'|2>
        turn_rate = <'90 deg/s'|45>
        notice = <'2 m'|8>
        reach = <'50 cm'|2>
        belief.motion_of.a = { kind = 'runner', speed = <'0.5 m/s'|1>, turn = <'10 deg'|10> }
        sensors = [
            { kind = 'camera', angle = <'60 deg'|60>, range = <'4 m'|16>, fade = <'2 m'|8>, noise = <'25 cm'|1>, assume = { range = <'5 m'|20> } },
            { kind = 'direction', noise = <'3 deg'|3>, detection = <'2 /s'|0.63212055> },
            { kind = 'scent', fade = <'10 s'|20>, noise = <'1 s'|2>, pace = <'1 m/s'|2> },
            { kind = 'pad', size = <'1 m'|4> },
            { kind = 'tripwire', width = <'1 m'|4>, false_alarm = <'0 /h'|0> },
        ]
        layers = [
            { kind = 'sweep', between = [<'0 rad'|0>, <'90 deg'|90>], turn_rate = <'20 deg/s'|10>, cooldown = <'3 s'|6> },
            { kind = 'group', layers = [{ kind = 'hold', at = <['2 m', '2 m']|[8, 32]>, watch = <'5 s'|10> }, { kind = 'pursue', ring = <'3 m'|12> }] },
        ]
        [[targets]]
        name = 'a'
        motion = { kind = 'walk', sigma = <'25 cm'|1> }
        [[targets]]
        name = 'b'
        entries = [<['9 m', '9 m']|[36, 4]>]
        objective = [3, 3]
        speed = <'0.5 m/s'|1>
        linger = <'4 s'|8>
        evades = true
        evasion = { sight = <'5 m'|20>, knock_out_ticks = <'1 min'|120>, throw_range = <'3 m'|12>, strike_range = <'1 m'|4> }
    ";
    let [with_units, bare] = [0, 1].map(|choice| {
        let pieces = template.split(['<', '>']).enumerate();
        let text: String = pieces
            .map(|(index, piece)| if index % 2 == 0 { piece } else { piece.split('|').nth(choice).unwrap() })
            .collect();
        load(&text, &[]).unwrap().to_toml()
    });
    assert_eq!(with_units, bare);
}

#[test]
fn a_wrong_quantity_names_its_key_and_what_was_expected() {
    for (text, cause) in [
        (
            "roles.blank.speed = '4 m'",
            r#"roles.blank.speed: expected a speed such as "0.5 m/s", not a length"#,
        ),
        ("radio.range = '15 s'", r#"radio.range: expected a length such as "4 m", not a duration"#),
        ("run.tick = '1 m'", "run.tick: expected a duration"),
        ("run.tick = '0 s'", "run.tick: in seconds, it must be from 0.001 to 3600"),
        (
            "guards = [{ sensors = [{ kind = 'cone', detection = '3 s' }] }]",
            "sensors[0].detection: expected a rate",
        ),
        ("guards = [{ sensors = [{ kind = 'direction', noise = '1 m' }] }]", "noise: expected an angle"),
        (
            "guards = [{ sensors = [{ kind = 'hearing', range = '60 m' }] }]",
            "`60 m` comes to 240 with cells of 0.25 m",
        ),
        ("guards = [{ speed = '-1 m/s' }]", "must be at least 0"),
        ("guards = [{ at = ['1 m', 2] }]", "guards[0].at: give both x and y with a unit"),
        ("guards = [{ notice = '3 furlongs' }]", "`3 furlongs` has an unknown unit"),
        ("run.round_ticks = '1e300 h'", "run.round_ticks: `1e300 h` comes to"),
        ("radio.loss = '3 /s'", "radio.loss: invalid type"),
    ] {
        let error = load(text, &[]).unwrap_err();
        assert!(error.contains(cause) && error.contains("line "), "{text}: {error}");
    }
}

#[test]
fn defaults_are_in_metres_only_if_the_scenario_is() {
    let range =
        |text, sets: &[&str]| number(&load(text, sets).unwrap().setup.guards[0].kit.sensors[0], "range");
    assert_eq!(range("", &[]), 14.0);
    assert_eq!(range("run.round_ticks = '1 min'", &[]), 14.0);
    assert_eq!(range("", &["radio.range=15 m"]), 14.0);
    assert_eq!(range("radio.range = '15 m'", &["run.defaults=cells"]), 14.0);
    assert_eq!(range("radio.range = '15 m'", &[]), 56.0);
    assert_eq!(range("", &["roles.blank.speed=1m/s"]), 56.0);
    assert_eq!(range("run.defaults = 'metres'", &[]), 56.0);
}

#[test]
fn defaults_keep_their_physical_size() {
    let text = "
        run = { tick = 0.4, defaults = 'metres' }
        guards = [{ sensors = [{ kind = 'camera' }, { kind = 'direction' }], layers = [{ kind = 'group', layers = [{ kind = 'return' }] }] }]
        targets = [{ name = 'a' }, { name = 'b', objective = [3, 3], evades = true, evasion.throws = 1 }]
    ";
    let setup = load(text, &[]).unwrap().setup;
    let kit = &setup.guards[0].kit;
    assert_eq!(
        [kit.body.speed, kit.body.turn_rate, kit.body.notice, kit.body.reach],
        [8.0, 180.0, 24.0, 4.0]
    );
    assert_eq!(["range", "fade", "noise"].map(|key| number(&kit.sensors[0], key)), [120.0, 48.0, 2.0]);
    assert_eq!(number(&kit.sensors[0], "detection"), 0.9999);
    assert!(!kit.sensors[1].params.contains_key("noise"), "an angle needs no conversion");
    assert_eq!(kit.layers[0].behavior.params["layers"][0]["wait"], 3);
    assert_eq!(number(&kit.settings.belief.motion, "top_speed"), 16.0);
    assert_eq!(setup.targets[0].plan, Plan::Wander(posse_common::spec::Spec::new("walk").with("sigma", 4.8)));
    assert_eq!(setup.targets[1].plan, Plan::Heist { objective: Point::new(3.0, 3.0), speed: 4.8, linger: 5 });
    assert_eq!(setup.targets[1].evasion.map(|kit| (kit.sight, kit.knock_out_ticks)), Some((56.0, 75)));
    assert_eq!(setup.limits.round_ticks, 500);

    assert_eq!(kit.settings.teaming.patience, 8, "a long tick leaves time for a round trip");
    let quick = load("run.tick = '25 ms'", &[]).unwrap().setup;
    assert_eq!(quick.guards[0].kit.settings.teaming.patience, 32);
}

#[test]
fn a_preset_is_as_hard_at_any_scale() {
    let cone = |tick: &str| {
        let text =
            "preset = 'easy'\nroles.blank.sensors = [{ kind = 'cone', range = '8 m', detection = '3 /s' }]";
        load(text, &[tick]).unwrap().setup.guards[0].kit.sensors[0].clone()
    };
    let (quick, slow) = (cone("run.tick=0.1"), cone("run.tick=0.4"));
    assert_eq!(number(&slow, "range"), 24.0);
    let missed = |cone| 1.0 - number(cone, "detection");
    assert!((missed(&quick).powi(4) - missed(&slow)).abs() < 1e-6);
}

#[test]
fn a_resolved_scenario_keeps_its_scale() {
    for text in ["run.tick = '50 ms'", "roles.blank.speed = '1 m/s'", "run.round_ticks = '1 min'"] {
        let scenario = load(text, &[]).unwrap();
        let resolved = scenario.to_toml();
        let again =
            Scenario::from_toml(&resolved, Path::new("r.toml"), &Default::default(), &Default::default());
        let again = again.unwrap();
        assert_eq!(again.to_toml(), resolved);
        assert!(again.setup.shows_units && again.setup.grid == scenario.setup.grid, "{text}");
    }
    assert!(!load("", &[]).unwrap().setup.shows_units);
}

#[test]
fn every_key_whose_description_names_a_unit_has_a_dimension() {
    fn undeclared(schema: &serde_json::Value, found: &mut Vec<String>) {
        for (key, field) in schema["properties"].as_object().into_iter().flatten() {
            let description = field["description"].as_str().unwrap_or_default().to_lowercase();
            let names_a_unit = ["cells", "tick", "degrees"].iter().any(|unit| description.contains(unit));
            if names_a_unit && ["number", "integer"].contains(&field["type"].as_str().unwrap_or_default()) {
                found.push(key.clone());
            }
        }
        let children = schema.as_object().into_iter().flat_map(|table| table.values());
        for child in children.chain(schema.as_array().into_iter().flatten()) {
            undeclared(child, found);
        }
    }
    let mut found = Vec::new();
    undeclared(&posse_scenario::schema(&Default::default()), &mut found);
    found.sort();
    found.dedup();
    // These are counts, shares, or the pace of playing.
    assert_eq!(found, ["budget", "max_peers", "restless", "tick_rate", "width"]);
}

/// A closet and a hall, in cells of 10 cm, with a wall at x = 1.2 m. `gap` has the rows of a doorway.
fn closet(gap: std::ops::Range<usize>, body: &str) -> Result<Scenario, String> {
    let row =
        |y| format!("{}{}{}\n", ".".repeat(12), if gap.contains(&y) { '.' } else { '#' }, ".".repeat(47));
    let rows: String = (0..24).map(row).collect();
    let text = format!("version = 1\nmap.text = '''\n{rows}'''\nmap.resolution = 0.1\n{body}");
    Scenario::from_toml(&text, Path::new("s.toml"), &Default::default(), &Default::default())
        .map_err(|bad| bad.to_string())
}

#[test]
fn coarsening_moves_no_position_through_a_wall() {
    let setup = closet(
        0..0,
        "map.cell_size = 0.4\nmap.area = ['1.35 m', '1 m']\nguards = [{ at = ['1.35 m', '1 m'] }]",
    )
    .unwrap()
    .setup;
    assert_eq!(setup.guards[0].pose.position.x, 4.5);
    assert!(setup.area.iter().all(|cell| cell.x >= 4));
    let in_wall = closet(0..0, "guards = [{ at = ['1.28 m', '1.05 m'] }]").unwrap_err();
    assert!(
        in_wall.contains(r#"not on walkable ground; the nearest is at ["1.35 m", "1.05 m"]"#),
        "{in_wall}"
    );
    let outside = closet(0..0, "guards = [{ at = ['9 m', '1 m'] }]").unwrap_err();
    assert!(outside.contains(r#"runs from ["0.00 m", "0.00 m"] to ["6.00 m", "2.40 m"]"#), "{outside}");
}

#[test]
fn a_door_in_metres_shuts_its_doorway_at_every_cell_size() {
    for factor in 1..=5 {
        let door = "doors = [{ name = 'd', at = ['1.2 m', '0.7 m'], to = ['1.3 m', '1.7 m'] }]";
        let setup = closet(7..17, &format!("map.coarsen = {factor}\n{door}")).unwrap().setup;
        let shut: Vec<_> = setup.grid.fixtures()[0].cells.cells().map(|cell| (cell, Terrain::WALL)).collect();
        let ends = (Cell::new(0, 0), Cell::new(60 / factor - 1, 0));
        assert!(
            setup.grid.connects(ends.0, ends.1) && !setup.grid.with_changes(&shut).connects(ends.0, ends.1),
            "{factor}"
        );
    }
}
