//! Scenarios that are drawn in an editor.

#[path = "../../maps/tests/support/mod.rs"]
mod support;

use posse_common::geometry::Point;
use posse_scenario::{Overrides, Scenario};
use posse_scene::{Plan, Setup};
use serde_json::{Value, json};
use support::ldtk::{entities, entity, int_grid, project, with_field};
use support::{Folder, LDTK, tmx};

const BANK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/bank");

fn squad(setup: &Setup) -> Vec<String> {
    let describe = |guard: &posse_scene::GuardSetup| {
        let (layers, sensors) = (
            guard.kit.layers.iter().map(|layer| &*layer.name),
            guard.kit.sensors.iter().map(|sensor| &*sensor.kind),
        );
        format!(
            "{} {}: {}",
            guard.id,
            guard.pose.position,
            sensors.chain(layers).collect::<Vec<_>>().join(" ")
        )
    };
    setup.guards.iter().map(describe).collect()
}

fn drawn(objects: &str) -> Result<Scenario, String> {
    let folder = Folder::new();
    let wall = "<objectgroup name='Collision'><object x='20' y='0' width='10' height='20'/></objectgroup>";
    let path = folder.write("m.tmx", tmx(&format!("{wall}<objectgroup name='o'>{objects}</objectgroup>")));
    let loaded = Scenario::load(path.to_str().unwrap(), &Overrides::default());
    loaded.map_err(|error| error.to_string().split_once("m.tmx: ").unwrap().1.to_owned())
}

/// An LDtk entity in the cell `x`, 0, with fields that are each a name, an LDtk type and a value.
fn ldtk_entity(class: &str, x: i32, fields: &[(&str, &str, Value)]) -> Value {
    let bare = entity(class, [10 * x, 0, 10, 10]);
    fields.iter().fold(bare, |entity, (name, kind, value)| with_field(entity, name, kind, value.clone()))
}

/// Loads a scenario with the given `tables`, whose own map is an LDtk level with the given entities.
fn drawn_in_ldtk(drawn: &[Value], tables: &str) -> Scenario {
    let folder = Folder::new();
    let layers = [entities("People", drawn), int_grid("Walls", 10, &[], "0000 0001")];
    folder.write("m.ldtk", project([40, 20], &layers));
    let path = folder.write("s.toml", format!("version = 1\nmap.file = 'm.ldtk'\n{tables}"));
    Scenario::load(path.to_str().unwrap(), &Overrides::default()).unwrap()
}

#[test]
fn a_whole_scenario_can_be_drawn_in_tiled() {
    let setup = Scenario::load(&format!("{BANK}.tmx"), &Overrides::default()).unwrap().setup;
    let expected = [
        "ada [9.5, 7.5]: cone wander search hall pursue",
        "bob [22.5, 17.5]: cone wander search pursue",
        "cleo [4.5, 21.5]: cone wander search grounds pursue",
        "camera [22.5, 5.5]: camera sweep look-at",
        "laser [25.5, 11.5]: tripwire",
    ];
    assert_eq!(squad(&setup), expected);
    let thief = &setup.targets[0];
    assert!(
        matches!(thief.plan, Plan::Heist { objective: Point { x: 30.5, y: 12.5 }, .. })
            && thief.evasion.is_some()
    );
    assert_eq!(
        (&thief.entries[..], setup.guards[3].pose.heading),
        (&[Point::new(0.5, 0.5), Point::new(39.5, 23.5)][..], 90.0)
    );
}

#[test]
fn a_scenario_adds_to_its_own_drawing_and_gives_way_to_anothers() {
    let own = Scenario::load(&format!("{BANK}.toml"), &Overrides::default().set("guards.cleo.speed", 2))
        .unwrap()
        .setup;
    assert_eq!(squad(&own)[0], "bob [22.5, 17.5]: cone hearing wander search hall pursue");
    assert_eq!(
        (own.guards.len(), own.guards[0].kit.settings.belief.tau.unwrap(), own.guards[2].kit.body.speed),
        (5, 0.5, 2.0)
    );

    let demo = Scenario::load("demo", &Overrides::default().on_map(format!("{BANK}.tmx"))).unwrap().setup;
    assert_eq!(
        (demo.guards.len(), &*squad(&demo)[0]),
        (5, "ada [9.5, 7.5]: cone hearing wander search hall revive investigate pursue")
    );
}

#[test]
fn an_ldtk_guard_walks_his_points() {
    let folder = Folder::new();
    let setup =
        Scenario::load(folder.write("m.ldtk", LDTK).to_str().unwrap(), &Overrides::default()).unwrap().setup;
    assert_eq!(squad(&setup), ["Zoë [0.5, 1.5]: cone wander search beat of Zoë pursue"]);
    assert_eq!(setup.guards[0].kit.layers[2].behavior.params["route"], json!([[0.5, 1.5], [3.5, 1.5]]));
}

#[test]
fn ldtk_enums_match_the_scenarios_names() {
    let fields = [
        ("name", "String", json!("Old Tom")),
        ("Role", "LocalEnum.Role", json!("GuardDog")),
        ("sensor", "ExternEnum.Sensor", json!("Scent")),
        ("actions", "Array<LocalEnum.Action>", json!(["Pick_up", null, "SPEAK"])),
        ("items", "Array<LocalEnum.Item>", json!(["Cell_key", "Torch"])),
        ("layers", "Array<LocalEnum.Layer>", json!(["Wander", "Last_known"])),
        ("belief_fusion", "LocalEnum.Fusion", json!("Mixture")),
        ("teaming_ask_when", "LocalEnum.Motive", json!("Alarm")),
        ("teaming_place", "LocalEnum.Place", json!("By_sort")),
    ];
    let drawn = [
        ldtk_entity("Guard", 0, &fields),
        ldtk_entity("Intruder", 1, &[("name", "String", json!("Cat Burglar"))]),
        ldtk_entity("Objective", 2, &[("target", "LocalEnum.Thief", json!("Cat_burglar"))]),
    ];
    let setup = drawn_in_ldtk(&drawn, "roles.guard_dog.speed = 2\nobjects = [{ kind = 'CellKey' }]").setup;
    assert_eq!(squad(&setup), ["Old Tom [0.5, 0.5]: scent wander last-known"]);
    let kit = &setup.guards[0].kit;
    assert_eq!(kit.body.speed, 2.0);
    assert_eq!(json!(kit.abilities.actions), json!(["pick-up", "speak"]));
    assert_eq!(json!(kit.abilities.items), json!(["CellKey", "torch"]));
    assert_eq!(kit.settings.belief.fusion.kind, "mixture");
    let teaming = json!(kit.settings.teaming);
    assert_eq!([&teaming["ask_when"], &teaming["place"]], [&json!(["alarm"]), &json!("by-sort")]);
    assert!(matches!(setup.targets[0].plan, Plan::Heist { .. }));
}

#[test]
fn a_setting_is_spelt_with_dots_or_underscores() {
    let settings = [
        ("belief.tau", json!(0.25)),
        ("belief.min_interval", json!(7)),
        ("belief.motion", json!("runner")),
        ("belief.motion.turn", json!(5)),
        ("belief.trust_in.guard_2", json!(0.5)),
        ("radio.schedule.every", json!(40)),
        ("radio.schedule.open", json!(4)),
        ("TurnRate", json!(10)),
    ];
    for separator in [".", "_"] {
        let names = settings.each_ref().map(|(name, _)| name.replace('.', separator));
        let fields: Vec<_> = names
            .iter()
            .zip(&settings)
            .map(|(name, (_, value))| (name.as_str(), "", value.clone()))
            .collect();
        let scenario = drawn_in_ldtk(&[ldtk_entity("Guard", 0, &fields), ldtk_entity("Guard", 1, &[])], "");
        let kit = &scenario.setup.guards[0].kit;
        let belief = &kit.settings.belief;
        assert_eq!((belief.tau, belief.min_interval, kit.body.turn_rate), (Some(0.25), 7, 10.0));
        assert_eq!((&*belief.motion.kind, belief.motion.params["turn"].as_f64()), ("runner", Some(5.0)));
        assert_eq!(json!(belief.trust_in), json!({ "guard-2": 0.5 }));
        assert_eq!(json!(kit.settings.radio.schedule)["every"], 40);
    }
    let misspelt = drawn_in_ldtk(&[ldtk_entity("Guard", 0, &[("radio_rnage", "Int", json!(3))])], "");
    assert!(misspelt.map.unwrap().warnings.last().unwrap().ends_with("did you mean `radio_range`?"));
}

#[test]
fn a_list_may_hold_toml_and_a_sensor_may_have_members() {
    let layers = ("layers", "Array<String>", json!(["{ kind = 'wander', radius = 3 }", "pursue"]));
    let members = [("sensor.kind", "", json!("pad")), ("sensor.size", "", json!(2)), layers];
    let setup = drawn_in_ldtk(&[ldtk_entity("Guard", 0, &members)], "").setup;
    assert_eq!(squad(&setup), ["guard-1 [0.5, 0.5]: pad wander pursue"]);
    let kit = &setup.guards[0].kit;
    assert_eq!([&kit.sensors[0].params["size"], &kit.layers[0].behavior.params["radius"]], [2, 3]);
}

#[test]
fn a_sweep_may_have_a_unit() {
    let fields = [("heading", "Int", json!(100)), ("sweep", "String", json!("60 deg"))];
    let setup = drawn_in_ldtk(&[ldtk_entity("Device", 0, &fields)], "").setup;
    assert_eq!(setup.guards[0].kit.layers[0].behavior.params["between"], json!([70.0, 130.0]));
}

#[test]
fn devices_alone_leave_the_usual_guards_and_stay_where_they_are_drawn() {
    let setup = drawn("<object id='1' name='device' x='35' y='5'/>").unwrap().setup;
    assert_eq!((setup.guards.len(), &*squad(&setup)[0]), (5, "device-1 [3.5, 0.5]: camera look-at"));
}

#[test]
fn a_mistake_names_its_object() {
    let guard = |id, x, property: &str| {
        format!(
            "<object id='{id}' name='ada' type='guard' x='{x}' y='5'><properties>{property}</properties></object>"
        )
    };
    for (objects, expected) in [
        (
            guard(1, 24, ""),
            "the guard `ada` (object 1): [2.4, 0.5] is not on walkable ground; the nearest is at [1.5, 0.5]",
        ),
        (
            guard(1, 5, "") + &guard(2, 5, ""),
            "the guard `ada` (object 2): the guard `ada` (object 1) has the same name; rename one of them",
        ),
        (
            guard(1, 5, "<property name='Speed' value='-1'/>"),
            "the guard `ada` (object 1): speed: must be from 0 to 100, not -1",
        ),
        (
            guard(1, 5, "")
                + "<object id='3' type='route' x='5' y='5'><polyline points='0,0 30,0'/></object>",
            "the route `route-1` (object 3): points[1]: no path leads to [3.5, 0.5] from the first waypoint, [0.5, 0.5]; move it or open a way",
        ),
    ] {
        assert_eq!(
            drawn(&objects).unwrap_err(),
            format!("{expected} (--terrain-only ignores what is drawn)")
        );
    }
    let warnings = drawn(&guard(1, 5, "<property name='sped' value='1'/>")).unwrap().map.unwrap().warnings;
    assert_eq!(
        warnings,
        ["the guard `ada` (object 1): ignoring the unknown property `sped`; did you mean `speed`?"]
    );
}

#[test]
fn a_near_miss_gets_a_warning_and_a_drawing_can_be_ignored() {
    let warnings = drawn("<object type='Gaurd' x='5' y='5'/><object type='Chest' x='5' y='5'/>")
        .unwrap()
        .map
        .unwrap()
        .warnings;
    assert_eq!(warnings, ["objects of the class `Gaurd` are ignored; did you mean `guard`?"]);
    let text = std::fs::read_to_string(format!("{BANK}.toml")).unwrap().replace("\"bob", "\"Bob");
    let load = |overrides| {
        Scenario::from_toml(&text, format!("{BANK}.toml").as_ref(), &overrides, &Default::default()).unwrap()
    };
    assert_eq!(
        load(Overrides::default()).map.unwrap().warnings,
        ["the scenario's `Bob` is not the `bob` that is drawn, so there are two"]
    );
    assert_eq!(load(Overrides::default().set("map.terrain_only", true)).setup.guards.len(), 1);
}

#[test]
fn a_drawn_prior_is_the_box_of_its_cells_and_may_overlap_a_wall() {
    let corners = |setup: &Setup| -> Vec<_> {
        let regions = setup.targets[0].prior.regions().iter();
        regions
            .map(|(cells, weight)| ([cells.min.x, cells.min.y, cells.max.x, cells.max.y], *weight))
            .collect()
    };
    let weight = "<properties><property name='weight' type='float' value='3'/></properties>";
    let tiled = drawn(&format!("<object type='prior' x='0' y='0' width='30' height='20'>{weight}</object>"));
    assert_eq!(corners(&tiled.unwrap().setup), [([0, 0, 2, 1], 3.0)]);
    let ldtk = drawn_in_ldtk(&[entity("Prior", [20, 0, 20, 20])], "");
    assert_eq!(corners(&ldtk.setup), [([2, 0, 3, 1], 1.0)]);
}

fn fixtures(setup: &Setup) -> Vec<String> {
    let describe = |fixture: &posse_common::grid::Fixture| {
        format!("{} {} {}", fixture.kind.name(), fixture.name, fixture.centre())
    };
    setup.grid.fixtures().iter().map(describe).collect()
}

#[test]
fn doors_lamps_lockers_vents_and_light_can_be_drawn_in_tiled() {
    let objects = "
        <object type='door' name='vault' x='10' y='0' width='10' height='10'><properties><property name='key' value='brass'/></properties></object>
        <object type='lamp' x='5' y='5'><properties><property name='radius' type='float' value='2'/></properties><point/></object>
        <object type='locker' x='30' y='0' width='10' height='10'/>
        <object type='vent' name='duct' x='20' y='10' width='10' height='10'/>
        <object type='light-region' x='30' y='0' width='10' height='20'><properties><property name='level' type='float' value='0.25'/></properties></object>";
    let setup = drawn(objects).unwrap().setup;
    let expected = [
        "door vault [1.5, 0.5]",
        "locker locker-3-0 [3.5, 0.5]",
        "vent duct [2.5, 1.5]",
        "lamp lamp-0-0 [0.5, 0.5]",
    ];
    assert_eq!(fixtures(&setup), expected);
    let locked = posse_common::grid::FixtureKind::Door { key: Some("brass".to_owned()), is_kept_open: false };
    assert_eq!(
        (&setup.grid.fixtures()[0].kind, setup.grid.light(Point::new(3.5, 0.5).cell())),
        (&locked, 0.25)
    );
}

#[test]
fn doors_lamps_lockers_vents_and_light_can_be_drawn_in_ldtk() {
    let drawn = [
        ldtk_entity("Locker", 0, &[]),
        ldtk_entity("Door", 1, &[("open", "Bool", json!(true)), ("key", "String", Value::Null)]),
        ldtk_entity("Lamp", 2, &[("on", "Bool", json!(false))]),
        ldtk_entity("LightRegion", 2, &[("level", "Float", json!(0.5))]),
        ldtk_entity("Vent", 3, &[]),
    ];
    let setup = drawn_in_ldtk(&drawn, "").setup;
    let kinds: Vec<_> =
        setup.grid.fixtures().iter().map(|fixture| (fixture.kind.name(), fixture.usual_state())).collect();
    assert_eq!(kinds, [("door", true), ("locker", false), ("vent", false), ("lamp", false)]);
    assert_eq!(setup.grid.light(Point::new(2.5, 0.5).cell()), 0.5);
}
