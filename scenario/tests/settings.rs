//! No setting silently does nothing.

#[path = "../../maps/tests/support/mod.rs"]
mod support;

use std::path::Path;

use posse_scenario::{Overrides, Scenario};
use support::{Folder, tmx};

fn load(text: &str, sets: &[&str]) -> Result<Scenario, String> {
    let overrides = sets.iter().fold(Overrides::default(), |overrides, set| overrides.assign(set).unwrap());
    Scenario::from_toml(&format!("version = 1\n{text}"), Path::new("s.toml"), &overrides, &Default::default())
        .map_err(|error| error.to_string())
}

fn in_a_room(body: &str, sets: &[&str]) -> Result<Scenario, String> {
    load(&format!("map.text = '......'\n{body}"), sets)
}

#[test]
fn a_setting_that_would_do_nothing_is_refused() {
    let dog = "roles.dog.speed = 1\nguards = [{ role = 'dog' }]";
    let keyed = "{ items = ['key'], layers = [{ kind = 'wander', requires.items = ['key'] }] }";
    let collector =
        "roles.blank.layers = [{ kind = 'group', layers = [{ kind = 'collect', object = 'coin' }] }]";
    for (body, sets, cause) in [
        ("roles.blnak.speed = 3", &[][..], "roles.blnak: nobody has the role `blnak`; did you mean `blank`?"),
        ("roles.sniper.speed = 3", &[], "nobody has the role `sniper`; the roles in use are blank"),
        (dog, &["roles.dgo.speed=2"], "did you mean `dog`?"),
        (dog, &["guards=[{}]", "roles.dog.speed=2"], "nobody has the role `dog`"),
        (dog, &["roles={dog={}, cat={}}"], "nobody has the role `cat`"),
        (
            &format!("guards = [{keyed}, {{ items = ['kye'] }}]"),
            &[],
            "guards[1].items: no layer or door has a use for `kye`",
        ),
        (&format!("guards = [{keyed}]\nobjects = [{{ kind = 'keys' }}]"), &[], "did you mean `key`?"),
        (
            &format!("{collector}\nobjects = [{{ kind = 'coin' }}, {{ kind = 'cion' }}]"),
            &[],
            "objects[1].kind: no layer",
        ),
        (
            "roles.blank.layers = [{ kind = 'wander', requires.items = ['kye'] }]\nguards = [{ items = ['key'], layers = [] }]",
            &[],
            "nobody has `kye`",
        ),
        ("belief = { particles = 50, min_particles = 51 }", &[], "51 is above `particles`, which is 50"),
        ("", &["particles=50", "belief.min_particles=51"], "51 is above `particles`, which is 50"),
    ] {
        let error = in_a_room(body, sets).unwrap_err();
        assert!(error.contains(cause), "{body} {sets:?}: {error}");
    }
}

#[test]
fn what_only_looks_like_a_mistake_is_accepted() {
    let series = "guards = [{ items = ['key1', 'key2', 'hat'], layers = [{ kind = 'wander', requires.items = ['key1'] }] }]";
    in_a_room(series, &[]).unwrap();
    in_a_room(&series.replace("key1", "east-key").replace("key2", "west-key"), &[]).unwrap();
    in_a_room("roles.dog.speed = 1\nguards = [{ role = 'dog' }]", &["guards=[{}]"]).unwrap();
    let fewer = in_a_room("belief.min_particles = 300", &["particles=50"]).unwrap();
    assert_eq!(fewer.setup.guards[0].kit.settings.belief.min_particles, Some(50));
}

#[test]
fn a_flags_name_is_a_key_and_guards_is_also_the_list() {
    let setup = |sets| in_a_room("", sets).unwrap().setup;
    assert_eq!((setup(&["guards=3"]).guards.len(), setup(&["ticks=9"]).limits.ticks), (3, Some(9)));
    assert_eq!(setup(&["guards=[{name='ada'}]"]).guards[0].id.as_str(), "ada");
}

#[test]
fn a_key_for_one_guard_or_role_beats_a_key_for_the_squad_in_either_order() {
    let body = "roles.dog.belief.particles = 7\nguards = [{ name = 'ada' }, { role = 'dog' }]";
    let mut sets = ["guards.ada.belief.particles=10", "particles=50"];
    for _ in 0..2 {
        let guards = in_a_room(body, &sets).unwrap().setup.guards;
        assert!(guards.iter().map(|guard| guard.kit.settings.belief.particles).eq([10, 50]));
        sets.reverse();
    }
}

#[test]
fn another_map_keeps_the_doors_that_were_asked_for_and_names_what_it_drops() {
    let folder = Folder::new();
    let hall = format!("map={}", folder.write("hall.txt", "...").display());
    let (door, own) = ("doors=[{name='gate', at=[1.5, 0.5]}]", "doors = [{ name = 'old', at = [4.5, 0.5] }]");
    assert_eq!(in_a_room(own, &[&hall, door]).unwrap().setup.grid.fixtures()[0].name, "gate");
    assert_eq!(load(door, &[&hall]).unwrap().setup.grid.fixtures()[0].name, "gate");

    let body = format!("map.coarsen = 1\n{own}\nguards = [{{ name = 'ada', at = [5.5, 0.5] }}]");
    let moved = in_a_room(&body, &[&hall]).unwrap();
    assert!(moved.setup.grid.fixtures().is_empty());
    assert_eq!(
        moved.map.unwrap().dropped,
        [
            "`map.coarsen`, which was for the scenario's own map",
            "the scenario's doors: old",
            "the positions of these, which do not fit and are drawn from the seed instead: ada"
        ]
    );

    let guard = "<objectgroup name='o'><object id='1' type='guard' x='5' y='5'/></objectgroup>";
    let drawn = format!("map={}", folder.write("drawn.tmx", tmx(guard)).display());
    let replaced = in_a_room("guards = [{ name = 'ada' }]", &[&drawn, "map.walls=none"]).unwrap();
    assert_eq!(replaced.map.unwrap().dropped, ["the scenario's guards: ada"]);
}

#[test]
fn a_limit_is_stated_in_plain_words() {
    for (body, problem) in [
        (
            "routes = [{ name = 'r', points = [] }]",
            "routes[0].points: the number of entries must be from 1 to 1000, not 0",
        ),
        ("targets = []", "the number of targets must be from 1 to 64, not 0"),
        (
            "squad.size = 1024\nbelief.particles = 1000000",
            "belief.particles: guards x targets x particles comes to 1024000000, and the limit is 150000000",
        ),
    ] {
        let error = in_a_room(body, &[]).unwrap_err();
        assert!(error.ends_with(&format!(": {problem}")), "{error}");
    }
}

#[test]
fn the_squads_planner_goes_to_each_search_layer_that_names_none() {
    let layers =
        "roles.blank.layers = [{ kind = 'search' }, { kind = 'group', layers = [{ kind = 'search' }] }]";
    let setup = in_a_room(layers, &["planner=greedy"]).unwrap().setup;
    for guard in [&setup.guards[0], &setup.recruit] {
        assert_eq!(guard.kit.layers[0].behavior.params["planner"], "greedy");
        assert_eq!(guard.kit.layers[1].behavior.params["layers"][0]["planner"], "greedy");
    }
    let refusal = |body, planner| in_a_room(body, &[planner]).unwrap_err();
    assert!(
        refusal("", "planner=gredy")
            .ends_with("squad.planner: unknown planner `gredy`; did you mean `greedy`?")
    );
    let own = "roles.blank.layers = [{ kind = 'search', planner = { kind = 'greedy' } }]";
    let overridden = in_a_room(own, &["planner=greedy"]).unwrap().setup;
    assert_eq!(overridden.guards[0].kit.layers[0].behavior.params["planner"], "greedy");
    let unused = in_a_room(&format!("squad.planner = 'greedy'\n{own}"), &[]).unwrap_err();
    assert!(unused.contains("squad.planner: nothing would use it"), "{unused}");
    in_a_room("squad.planner = 'greedy'", &["squad.tactics=wander"]).unwrap();
}

#[test]
fn a_parameter_of_a_kind_is_never_lost_to_the_choice_of_that_kind() {
    let speed = |body: &str, sets: &[&str]| {
        let setup = in_a_room(body, sets).unwrap().setup;
        setup.guards[0].kit.settings.belief.motion.params["speed"].as_f64()
    };
    assert_eq!(speed("", &["belief.motion.speed=2", "belief.motion=runner"]), Some(2.0));
    assert_eq!(speed("belief.motion = 'runner'", &["belief.motion.speed=2"]), Some(2.0));
    assert_eq!(speed("belief.motion = { kind = 'runner', speed = 2 }", &["belief.motion=runner"]), Some(2.0));
    assert_eq!(speed("belief.motion = { kind = 'walk', sigma = 2 }", &["belief.motion=runner"]), Some(0.7));
    for sets in [["belief.fusion.sdie=1", "fusion=mixture"], ["squad.planner.sdie=1", "planner=greedy"]] {
        assert!(in_a_room("", &sets).unwrap_err().contains("unknown key `sdie`"), "{sets:?}");
    }
    let bare = "belief.motion_of.intruder = 'step'\ntargets = [{ motion = 'runner' }]";
    assert!(in_a_room(bare, &[]).unwrap().to_toml().contains("kind = \"step\""));
}
