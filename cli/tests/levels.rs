//! `posse map`, `posse scenario`, and squads on other people's maps.

mod support;

use serde_json::{Value, json};
use support::Sandbox;

const BANK: &str = include_str!("../../examples/bank.tmx");

/// The status, standard output and standard error.
fn outcome(sandbox: &Sandbox, line: &str) -> (i32, String, String) {
    let output = sandbox.run(line);
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn show_prints_only_the_map_and_what_it_prints_is_a_map() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("bank.tmx"), BANK).unwrap();
    let (status, shown, said) = outcome(&sandbox, "map show bank.tmx");
    assert_eq!(
        (status, shown.lines().nth(10).unwrap(), &*said),
        (0, ".666..~.....##....##.....#.......#..666.", "walls: layer:Collision\n")
    );
    std::fs::write(sandbox.path("bank.txt"), &shown).unwrap();
    assert_eq!(outcome(&sandbox, "map show bank.txt"), (0, shown, String::new()));
    assert_eq!(outcome(&sandbox, "map show bank.tmx --png bank.png").1, "");
    assert_eq!(tiny_skia::Pixmap::load_png(sandbox.path("bank.png")).unwrap().width(), 1280);
    let info = outcome(&sandbox, "map info bank.tmx").1;
    assert!(
        ["40 x 24 cells", "1; the largest has", "3 guards, 2 devices, 2 routes"]
            .iter()
            .all(|fact| info.contains(fact)),
        "{info}"
    );
}

#[test]
fn path_prints_a_length_in_cells_or_metres_and_a_trace_has_metres() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("m.pgm"), "P2 4 2 255 255 255 0 255 255 255 0 255\n").unwrap();
    let yaml = "image: m.pgm\nresolution: 0.5\norigin: [-1, 2, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196";
    std::fs::write(sandbox.path("m.yaml"), yaml).unwrap();
    for (ends, status, printed, said) in [
        ("0 0 1 1", 0, "1.4142\n", ""),
        ("-0.9 2.1 -0.4 2.1 --metres", 0, "0.5000\n", ""),
        ("0 0 3 0", 1, "", "error: m.yaml: no path leads from [0.0, 0.0] to [3.0, 0.0]\n"),
        ("0 0 9 0", 2, "", "error: m.yaml: [9.0, 0.0] is outside the 4x2 map\n"),
    ] {
        assert_eq!(
            outcome(&sandbox, &format!("map path m.yaml {ends}")),
            (status, printed.to_owned(), said.to_owned())
        );
    }
    sandbox.summary("run m.yaml --ticks 1 --set guards=[{at=[0.5,0.5]}] --trace t.jsonl");
    let line: Value = serde_json::from_slice(&std::fs::read(sandbox.path("t.jsonl")).unwrap()).unwrap();
    assert_eq!(line["guards"][0]["metres"], json!([-0.75, 2.75]));
}

#[test]
fn a_shown_scenario_checks_and_a_mistake_in_it_is_underlined() {
    let sandbox = Sandbox::new();
    assert!(outcome(&sandbox, "scenario list").1.starts_with("demo             A wary thief"));
    let shown = outcome(&sandbox, "scenario show demo").1;
    std::fs::write(sandbox.path("mine.toml"), &shown).unwrap();
    assert_eq!(
        outcome(&sandbox, "scenario check mine.toml").1,
        "mine.toml is ok: 64 x 40 cells; guards 6, devices 2, targets 1\n"
    );
    std::fs::write(sandbox.path("mine.toml"), shown.replace("linger =", "lingr =")).unwrap();
    let line = shown.lines().position(|line| line.starts_with("linger")).unwrap() + 1;
    let said = format!(
        "error: mine.toml: line {line}, column 1: targets[0].lingr: unknown key `lingr`; did you mean `linger`?\n{line} | lingr = 45\n    | ^^^^^\n"
    );
    assert_eq!(outcome(&sandbox, "scenario check mine.toml"), (2, String::new(), said));
}

#[test]
fn a_drawn_level_plays_as_processes_with_its_options() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("bank.tmx"), BANK.replace("\"Collision\"", "\"Stone\"")).unwrap();
    let mut squad = sandbox.start("up --map bank.tmx --walls stone --particles 300 --port 0 --no-viewer --tick-rate 50 --until detection");
    squad.expect(json!({ "event": "map.loaded", "walls": "layer:Stone", "width": 40 }));
    squad.expect(json!({ "event": "guard.joined", "guard": "cleo" }));
    squad.expect(json!({ "event": "target.detected" }));
    assert_eq!(squad.finish().0, Some(0));
}

#[test]
#[ignore = "takes gigabytes"]
fn the_largest_map_reaches_the_guards_and_a_larger_one_is_refused() {
    let sandbox = Sandbox::new();
    let picture =
        |side: usize| [format!("P5 {side} {side} 255 ").into_bytes(), vec![255; side * side]].concat();
    std::fs::write(sandbox.path("largest.pgm"), picture(4096)).unwrap();
    std::fs::write(sandbox.path("larger.pgm"), picture(4097)).unwrap();
    let summary = sandbox.summary("up largest.pgm --guards 2 --ticks 3 --lockstep --port 0 --no-viewer");
    assert_eq!((&summary["actions"], &summary["late_actions"]), (&json!(6), &json!(0)));
    assert_eq!(
        outcome(&sandbox, "up larger.pgm").2,
        "error: larger.pgm: the map is 4097x4097; each side must be from 1 to 4096 cells\n"
    );
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn a_squad_runs_to_a_detection_on_public_maps() {
    let (sandbox, maps) = (Sandbox::new(), std::env::var("POSSE_MAPS").expect("set POSSE_MAPS"));
    for map in [
        "ros/willow/willow-2010-02-18-0.10.yaml",
        "tiled/phaser/tuxemon-town.json",
        "ldtk/Typical_TopDown_example.ldtk",
        "movingai/Berlin_0_1024.map",
    ] {
        let summary =
            sandbox.summary(&format!("run search --map {maps}/{map} --until detection --ticks 200000"));
        assert!(summary["first_detection_tick"].is_u64(), "{map}");
    }
}
