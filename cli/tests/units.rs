//! Metres and seconds through the whole command, and fine maps with no flags.

mod support;

use std::fs;

use serde_json::json;
use support::{Sandbox, stderr};

const PORTS: &str = "--port 0 --observer-listen 0";

/// A ROS map of 12 by 8 m in cells of 5 cm. Two rooms, joined by a door of 0.9 m, stand in a white margin of 1.5 m.
fn sandbox() -> Sandbox {
    let is_wall = |x: usize, y: usize| match (x, y) {
        (120, 70..88) => false,
        (30 | 120 | 209, 30..130) | (30..210, 30 | 129) => true,
        _ => false,
    };
    let pixels = (0..160).flat_map(|y| (0..240).map(move |x| if is_wall(x, y) { 0 } else { 254 }));
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("m.pgm"), b"P5 240 160 255\n".iter().copied().chain(pixels).collect::<Vec<u8>>())
        .unwrap();
    let yaml =
        "image: m.pgm\nresolution: 0.05\norigin: [-6, -4, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196";
    fs::write(sandbox.path("m.yaml"), yaml).unwrap();
    let scenario = "version = 1
        map = { file = 'm.yaml', cell_size = '25 cm' }
        run = { tick = '0.2 s', round_ticks = '1 min' }
        belief.particles = 100
        roles.blank = { speed = '0.5 m/s', sensors = [{ kind = 'cone', range = '2 m' }, { kind = 'hearing' }] }
        squad.size = 2";
    fs::write(sandbox.path("s.toml"), scenario).unwrap();
    sandbox
}

fn printed(sandbox: &Sandbox, line: &str) -> String {
    let output = sandbox.run(line);
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_fine_map_is_coarsened_only_when_nothing_chooses_its_grid() {
    let sandbox = sandbox();
    fs::write(sandbox.path("own.toml"), "version = 1\nmap.file = 'm.yaml'").unwrap();
    let cell = |line: &str| {
        sandbox.summary(&format!("run {line} --ticks 1s --particles 20"))["cell_metres"].as_f64().unwrap()
    };
    assert!((0.3..=0.5).contains(&cell("m.yaml")));
    assert_eq!(cell("search --map m.yaml"), cell("m.yaml"));
    assert_eq!(cell("s.toml --map m.yaml"), 0.25, "a range of 2 m needs smaller cells");
    assert_eq!(
        [cell("own.toml"), cell("m.yaml --coarsen 1"), cell("m.yaml --cell-size 10cm")],
        [0.05, 0.05, 0.1]
    );
    assert!(printed(&sandbox, "map info m.yaml").contains("240 x 160 cells"));

    let mut run = sandbox.start("run m.yaml --ticks 1");
    assert!(
        run.expect(json!({ "event": "map.loaded" }))["coarsened"].as_str().unwrap().contains("cells of 0.")
    );
}

#[test]
fn a_position_means_the_same_place_whatever_size_is_chosen() {
    let sandbox = sandbox();
    for at in ["[160,60]", r#"["2m","1m"]"#] {
        printed(&sandbox, &format!("run m.yaml --ticks 1 --set guards=[{{at={at}}}] --trace t.jsonl"));
        let line: serde_json::Value =
            serde_json::from_slice(&fs::read(sandbox.path("t.jsonl")).unwrap()).unwrap();
        let metres = [0, 1].map(|axis| line["guards"][0]["metres"][axis].as_f64().unwrap());
        assert!((metres[0] - 2.0).abs() < 0.01 && (metres[1] - 1.0).abs() < 0.01, "{at}: {metres:?}");
    }
}

#[test]
fn a_summary_has_seconds_only_if_the_scenario_has_units() {
    let sandbox = sandbox();
    let summary = sandbox.summary("run s.toml --ticks 30s");
    assert_eq!(
        [&summary["ticks"], &summary["seconds"], &summary["tick_seconds"]],
        [&json!(150), &json!(30.0), &json!(0.2)]
    );
    let detection = summary["first_detection_tick"].as_f64().unwrap() / 5.0;
    assert_eq!(summary["first_detection_seconds"], detection);
    assert!(printed(&sandbox, "run s.toml --ticks 30s").contains(&format!("{detection} s (tick")));
    assert!(sandbox.summary("run search --ticks 3").get("seconds").is_none());

    let refused = sandbox.run("run s.toml --ticks 30m");
    assert!(refused.status.code() == Some(2) && stderr(&refused).contains("expected a duration"));
}

#[test]
fn a_sweep_over_the_tick_compares_seconds() {
    let sandbox = sandbox();
    let line =
        "sweep s.toml --vary run.tick=0.1s,0.4s --seeds 4 --no-score --until detection --ticks 20s --out o";
    assert!(printed(&sandbox, line).contains("first_detection_seconds"));
    let means = fs::read_to_string(sandbox.path("o/means.csv")).unwrap();
    let mean = |start: &str| -> f64 {
        means
            .lines()
            .find(|line| line.starts_with(start))
            .unwrap()
            .split(',')
            .nth(3)
            .unwrap()
            .parse()
            .unwrap()
    };
    assert!((mean("0.4s,seconds,") - 0.4 * mean("0.4s,ticks,")).abs() < 1e-6);
    assert!((mean("0.1s,bytes_per_guard_second,") - 10.0 * mean("0.1s,bytes_per_guard_tick,")).abs() < 1e-6);
    let report = fs::read_to_string(sandbox.path("o/report.html")).unwrap();
    assert!(report.contains("Time to first detection (s"));

    let mixed = "sweep m.yaml --vary roles.blank.speed=0.5,1m/s --seeds 1 --ticks 1 --no-score --out mixed";
    assert!(printed(&sandbox, mixed).contains("set run.defaults"));
}

#[test]
fn processes_get_the_scale_and_the_play_area() {
    let sandbox = sandbox();
    let flags = "s.toml --ticks 8s --set roles.blank.reach=30cm --set alert.chasing_for=1s";
    let processes =
        sandbox.summary(&format!("up {flags} {PORTS} --viewer-port 0 --tick-rate 5000 --lockstep"));
    assert_eq!(processes["state_hash"], sandbox.summary(&format!("run {flags}"))["state_hash"]);
}

#[test]
fn ctl_takes_metres_and_seconds() {
    let sandbox = sandbox();
    let mut squad = sandbox.start(&format!("up s.toml {PORTS} --viewer-port 0 --paused --lockstep"));
    squad.page().await_frame("every guard is up", |frame| {
        frame["guards"].as_array().unwrap().iter().all(|guard| guard["up"] == true)
    });
    printed(&sandbox, "ctl noise -2m 1m");
    assert_eq!(printed(&sandbox, "ctl step 1s"), "stepping by 5 at tick 0\n");
    squad.expect(json!({ "event": "noise.made", "x": 16.0, "y": 12.0 }));
    assert!(stderr(&sandbox.run("ctl step 1m")).contains("expected a duration"));
}
