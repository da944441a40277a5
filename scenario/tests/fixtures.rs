//! Doors, light, lamps, lockers, vents and loot in a scenario file.

use std::path::Path;

use posse_common::grid::FixtureKind;
use posse_scenario::{Overrides, Scenario};

fn load(text: &str) -> Result<Scenario, String> {
    Scenario::from_toml(text, Path::new("s.toml"), &Overrides::default(), &Default::default())
        .map_err(|error| error.to_string())
}

fn in_two_rooms(version: u32, tables: &str) -> Result<Scenario, String> {
    load(&format!(
        "version = {version}\nmap.text = \"....###....\\n...........\\n....###....\\n###########\\n###########\"\n{tables}"
    ))
}

#[test]
fn a_door_of_version_1_still_opens_only_on_schedule() {
    let kind = |version| {
        let scenario =
            in_two_rooms(version, "doors = [{ name = 'd', at = [5.5, 1.5], swings = [9] }]").unwrap();
        scenario.setup.grid.fixtures()[0].kind.clone()
    };
    assert_eq!(
        [kind(1), kind(2)],
        [FixtureKind::RemoteDoor, FixtureKind::Door { key: None, is_kept_open: false }]
    );
}

#[test]
fn a_resolved_scenario_keeps_its_fixtures_and_light() {
    for (name, known) in [("heist", true), ("heist", false), ("lockdown", true)] {
        let scenario = Scenario::load(name, &Overrides::default().set("map.known", known)).unwrap();
        let again = load(&scenario.to_toml()).unwrap();
        assert!(again.setup.grid == scenario.setup.grid && !again.setup.grid.fixtures().is_empty(), "{name}");
        assert_eq!((&again.setup.schedules, again.setup.is_map_unknown), (&scenario.setup.schedules, !known));
        assert_eq!(again.setup.targets[0].loot, scenario.setup.targets[0].loot);
    }
}

#[test]
fn bad_fixtures_are_refused_with_the_cause() {
    for (tables, cause) in [
        ("light.ambient = 1.5", "light.ambient"),
        (
            "light_regions = [{ at = [0.5, 0.5], to = [50, 1] }]",
            "light_regions[0].to: [50.0, 1.0] is outside",
        ),
        ("lamps = [{ at = [5.5, 0.5] }]", "lamps[0].at"),
        ("lamps = [{ at = [0.5, 0.5], radius = 500 }]", "lamps[0].radius"),
        ("lamps = [{ at = [0.5, 0.5], switches = [5, 5] }]", "the ticks must rise"),
        ("lockers = [{ at = [5.5, 4.5] }]", "it has no open floor beside it"),
        ("lockers = [{ at = [5.5, 1.5] }]", "it would be a way through a wall"),
        (
            "lockers = [{ at = [4.5, 1.5] }, { at = [5.5, 1.5] }, { at = [6.5, 1.5] }]",
            "it would be a way through a wall",
        ),
        (
            "doors = [{ name = 'd', at = [5.5, 1.5] }]\nlockers = [{ at = [4.5, 0.5], to = [6.5, 0.5] }]",
            "it would be a way through a wall",
        ),
        ("vents = [{ at = [2.5, 4.5], to = [6.5, 4.5] }]", "it leads nowhere"),
        (
            "doors = [{ name = 'd', at = [5.5, 1.5], by_hand = false, key = 'k' }]",
            "only a door that opens by hand",
        ),
        (
            "doors = [{ name = 'd', at = [5.5, 1.5] }]\nlamps = [{ name = 'd', at = [0.5, 0.5] }]",
            "called `d`",
        ),
        ("doors = [{ name = 'd', at = [5.5, 1.5] }]\nlockers = [{ at = [5.5, 1.5] }]", "overlaps"),
        ("targets = [{ loot = 'cup' }]", "it needs an `objective`"),
        ("lockers = [{ at = [0.5, 0.5] }]\nguards = [{ at = [0.5, 0.5] }]", "guards[0].at"),
    ] {
        let error = in_two_rooms(2, tables).err().unwrap_or_else(|| panic!("{tables} was taken"));
        assert!(error.contains(cause), "{error}");
    }
}

const LOCKED: &str = "doors = [{ name = 'd', at = [5.5, 1.5], key = 'brass' }]";

#[test]
fn a_route_that_passes_a_locked_door_requires_its_key() {
    let route = "routes = [{ name = 'r', points = [[0.5, 0.5], [10.5, 0.5]] }]";
    let guards = "guards = [{ at = [1.5, 1.5] }, { at = [2.5, 1.5], items = ['brass'] }]";
    let setup = in_two_rooms(2, &[LOCKED, route, guards].join("\n")).unwrap().setup;
    let layers = &setup.guards[1].kit.layers;
    let names: Vec<_> = layers.iter().map(|layer| &*layer.name).collect();
    assert_eq!(names, ["wander", "search", "r", "investigate", "pursue"]);
    assert_eq!(layers[2].requires.items, ["brass".to_owned()].into());

    let error = in_two_rooms(2, &[LOCKED, route].join("\n")).unwrap_err();
    assert!(error.contains("nobody has `brass`"), "{error}");
}

#[test]
fn a_door_that_closes_nothing_and_a_thief_with_no_way_in_are_warned_of() {
    let warnings = |tables: &str| in_two_rooms(2, tables).unwrap().warnings().concat();
    assert_eq!(warnings(LOCKED), "");
    assert!(warnings("doors = [{ name = 'd', at = [1.5, 1.5] }]").contains("`d` can be walked round"));
    let thief = "targets = [{ at = [0.5, 0.5], objective = [10.5, 0.5], evades = true }]";
    assert!(warnings(&[LOCKED, thief].join("\n")).contains("only with a key taken from a guard"));
    assert_eq!(Scenario::load("heist", &Overrides::default()).unwrap().warnings(), [""; 0]);
}
