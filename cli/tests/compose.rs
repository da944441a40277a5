//! The files that `posse compose` writes. `.ci/compose-test` runs them in real containers.

mod support;

use std::path::Path;

use serde_json::Value;
use support::{Sandbox, released, stderr};

const ODD_NAMES: [&str; 7] = ["Old Tom", "$HOME ${X:?}", "-v", "viewer", "no", "衛兵", "a\", b: [c] #'\\"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn compose(sandbox: &Sandbox, args: &[&str]) -> Value {
    let output = sandbox.command("compose").args(args).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    yaml_serde::from_slice(&output.stdout).unwrap()
}

/// The text as Compose reads it when no variable is set.
fn interpolated(text: &Value) -> String {
    let expand = |part: &str| {
        let inner = ["FUSION", "PRESET", "SEED"].map(|name| format!("${{POSSE_{name}:-}}"));
        let part = inner.iter().fold(part.to_owned(), |part, variable| part.replace(variable, ""));
        let mut pieces = part.split("${");
        let mut expanded = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (variable, rest) = piece.split_once('}').unwrap();
            assert!(variable.starts_with("POSSE_"), "{variable}");
            expanded.extend([variable.split_once(":-").map_or("", |(_, default)| default), rest]);
        }
        assert!(!expanded.contains('$'), "{expanded}");
        expanded
    };
    text.as_str().unwrap().split("$$").map(expand).collect::<Vec<_>>().join("$")
}

/// Plays the world of `file` with its guards, in a folder that has none of the scenario's files.
fn play_elsewhere(file: &Value) -> Value {
    let elsewhere = Sandbox::new();
    let config = &file["configs"][file["services"]["files"]["configs"][0].as_str().unwrap()];
    std::fs::write(elsewhere.path("scenario"), interpolated(&config["content"])).unwrap();
    let on_loopback = |word: String| {
        word.replace("/run/posse/files/", "").replace("0.0.0.0:7400", "0").replace("0.0.0.0:7402", "0")
    };
    let words = shlex::split(&interpolated(&file["services"]["world"]["command"])).unwrap();
    let mut world = elsewhere
        .start_command(elsewhere.command("world --json").args(words.into_iter().skip(1).map(on_loopback)));
    let address = world.address("world.started");

    let commands =
        file["services"].as_object().unwrap().values().filter_map(|service| service["command"].as_array());
    let guards = commands.filter(|words| words[0] == "agent" && words[1] != "--recruit");
    let start = |words: &Vec<Value>| {
        let mut command = elsewhere.command(&format!("agent --world {address} --listen 0"));
        elsewhere.start_command(command.args(words[1..].iter().map(interpolated)))
    };
    let _guards: Vec<_> = guards.map(start).collect();
    serde_json::from_str(&world.finish().1).unwrap()
}

#[test]
fn the_shipped_file_is_the_demos() {
    let written = String::from_utf8(Sandbox::new().run("compose").stdout).unwrap();
    let shipped = std::fs::read_to_string(root().join("docker-compose.yml")).unwrap();
    assert!(written.lines().eq(shipped.lines()), "run `cargo run -- compose > docker-compose.yml`");
}

#[test]
fn a_file_plays_the_same_run_without_the_scenarios_files() {
    let sandbox = Sandbox::new();
    let folder = sandbox.path("Ada's $levels #1");
    std::fs::create_dir(&folder).unwrap();
    for name in ["bank.toml", "bank.tmx"] {
        std::fs::copy(root().join("examples").join(name), folder.join(name)).unwrap();
    }
    let scenario = folder.join("bank.toml");
    let flags = [
        scenario.to_str().unwrap(),
        "--seed=5",
        "--fusion=mixture",
        "--particles=30",
        "--ticks=30",
        "--set",
        "radio.loss = 0.25",
    ];
    let headless = sandbox.command("run --json").args(flags).output().unwrap();
    let file = compose(&sandbox, &[&flags[..], &["--lockstep", "--tick-rate=1000"]].concat());
    drop(sandbox);

    assert_eq!(file["name"], "posse-bank");
    assert!(
        file["services"]["world"]["command"].as_str().unwrap().contains("--fusion=${POSSE_FUSION:-mixture}")
    );
    assert_eq!(play_elsewhere(&file), serde_json::from_slice::<Value>(&headless.stdout).unwrap());
}

#[test]
fn a_file_that_a_release_wrote_still_plays() {
    let file = std::fs::read(released("v2").join("compose.yml")).unwrap();
    let summary = play_elsewhere(&yaml_serde::from_slice(&file).unwrap());
    assert_eq!((&summary["ticks"], &summary["actions"]), (&30.into(), &60.into()));
}

#[test]
fn every_guard_has_a_service_whatever_its_name() {
    let sandbox = Sandbox::new();
    let guards: Vec<String> = ODD_NAMES.iter().map(|name| format!("{{ name = {name:?} }}")).collect();
    let scenario =
        format!("version = 2\nmap.text = \"........\\n........\"\nguards = [{}]\n", guards.join(", "));
    std::fs::write(sandbox.path("odd.toml"), scenario).unwrap();
    let file = compose(&sandbox, &["odd.toml", "--ticks=5", "--particles=10", "--lockstep"]);

    let services: Vec<&str> = file["services"].as_object().unwrap().keys().map(String::as_str).collect();
    let expected = [
        "HOME-X", "Old-Tom", "a-b-c", "files", "guard", "no", "recruit", "secrets", "v", "viewer",
        "viewer-2", "world",
    ];
    assert_eq!(services, expected);
    let summary = play_elsewhere(&file);
    assert_eq!(summary["actions"], summary["ticks"].as_u64().unwrap() * ODD_NAMES.len() as u64);
}

#[test]
fn a_changed_file_changes_the_worlds_service_so_that_compose_recreates_it() {
    let sandbox = Sandbox::new();
    let [before, after] = ["......\n......\n", "......\n..#...\n"].map(|map| {
        std::fs::write(sandbox.path("map.txt"), map).unwrap();
        compose(&sandbox, &["search", "--map", "map.txt"])["services"]["world"].clone()
    });
    assert_ne!(before, after);
}

#[test]
fn what_containers_cannot_play_is_refused_and_nothing_is_printed() {
    let cases = [
        ("--fusion shared", "shared"),
        ("--set faults=[{kind='kill',guard='dog',tick=5}]", "can kill, restart or pause a process"),
        ("--port 9000", "POSSE_WORLD_PORT"),
        ("missing.toml", "missing.toml"),
    ];
    for (flags, cause) in cases {
        let output = Sandbox::new().run(&format!("compose {flags}"));
        assert!(stderr(&output).contains(cause), "{flags}: {}", stderr(&output));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    }
}
