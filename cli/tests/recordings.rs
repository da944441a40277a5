//! `--record` and `posse replay`.

mod support;

use std::fs::File;

use posse_recording::Recording;
use prost::Message;
use serde_json::{Value, json};
use support::{Sandbox, eventually};

fn open(sandbox: &Sandbox, name: &str) -> Option<Recording<File>> {
    Recording::open(File::open(sandbox.path(name)).ok()?).ok()
}

fn stderr(output: &std::process::Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn up_and_run_record_the_same_frames_and_replay_repeats_their_summary() {
    let (sandbox, flags) = (Sandbox::new(), "demo --seed 3 --ticks 25 --particles 200");
    let summary = sandbox.summary(&format!("run {flags} --record run.mcap"));
    sandbox.summary(&format!("up {flags} --lockstep --port 0 --no-viewer --record up.mcap"));
    let [mut run, mut up] = ["run.mcap", "up.mcap"].map(|name| {
        assert_eq!(sandbox.summary(&format!("replay {name}")), summary);
        open(&sandbox, name).unwrap()
    });
    for tick in 1..=25 {
        let [run, up] = [&mut run, &mut up].map(|recording| recording.frame(tick).unwrap().unwrap());
        assert!(
            run.guards == up.guards && run.targets == up.targets && run.events.len() == up.events.len(),
            "tick {tick}"
        );
    }
    assert!(run.marks().iter().any(|mark| mark.event == "layer.accepted"));
    std::fs::write(sandbox.path("again.toml"), sandbox.run("replay up.mcap --scenario").stdout).unwrap();
    assert_eq!(sandbox.summary("run again.toml"), summary);
}

#[test]
fn a_recording_cut_off_by_a_kill_opens_with_a_warning() {
    let sandbox = Sandbox::new();
    let run = sandbox.start("run range-bearing --particles 200 --until never --record cut.mcap");
    eventually("some chunks are written", || {
        open(&sandbox, "cut.mcap").is_some_and(|cut| *cut.ticks().end() >= 30)
    });
    drop(run);
    let output = sandbox.run("replay cut.mcap --json");
    let ticks = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["ticks"];
    assert_eq!(
        stderr(&output),
        format!("warning: cut.mcap: the recording was cut off, and opens up to tick {ticks}\n")
    );
    assert!(output.status.success() && ticks.as_u64() >= Some(30));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_ends_the_recording_but_not_the_run() {
    let sandbox = Sandbox::new();
    // The limit on a file's size stands in for a full disk.
    let script =
        r#"trap '' XFSZ; ulimit -f 200; exec "$0" run range-bearing --ticks 400 --record full.mcap --json"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_posse")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(stderr(&output).contains("error: full.mcap: cannot write the recording: File too large"));
    assert_eq!(
        (output.status.code(), &serde_json::from_slice::<Value>(&output.stdout).unwrap()["ticks"]),
        (Some(1), &json!(400))
    );
    let recording = open(&sandbox, "full.mcap").unwrap();
    assert!(!recording.is_whole() && (10..400).contains(recording.ticks().end()));
}

#[test]
fn a_picture_shows_the_tick_that_was_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.summary("run demo --ticks 60 --particles 200 --record run.mcap");
    let mut recording = open(&sandbox, "run.mcap").unwrap();
    let thief = recording.frame(20).unwrap().unwrap().targets[0].position.unwrap();
    for (flags, is_there) in [("--tick 20", true), ("--tick 60", false), ("--tick 20 --hide-truth", false)] {
        assert!(sandbox.run(&format!("replay run.mcap --png frame.png --size 640 {flags}")).status.success());
        let picture = tiny_skia::Pixmap::load_png(sandbox.path("frame.png")).unwrap();
        let pixel = picture.pixel((10.0 * thief.x) as u32, (10.0 * thief.y) as u32).unwrap();
        assert_eq!(
            (picture.width(), [pixel.red(), pixel.green(), pixel.blue()] == [255; 3]),
            (640, is_there),
            "{flags}"
        );
    }
}

#[test]
fn bad_files_and_flags_get_a_clear_error_and_cost_no_recording() {
    let sandbox = Sandbox::new();
    sandbox.summary("run range-bearing --ticks 5 --record run.mcap");
    std::fs::write(sandbox.path("notes.txt"), "not a recording at all").unwrap();
    for (line, said) in [
        ("replay notes.txt", "notes.txt: it is not a recording"),
        ("replay absent.mcap --json", "absent.mcap: cannot read it: "),
        ("replay run.mcap --png a.png --tick 6", "run.mcap: it has ticks 1 to 5, not 6"),
        ("replay run.mcap --png a.png --guard rang", "unknown guard `rang`; did you mean `range`?"),
        ("replay run.mcap --png ./run.mcap", "./run.mcap: the picture would overwrite the recording"),
        ("run --record absent/run.mcap", "absent/run.mcap: cannot write the recording: "),
        ("run --record run.mcap --trace absent/trace", "absent/trace: cannot write the trace: "),
        ("run --record run.mcap --trace run.mcap", "run.mcap: --trace and --record need a file each"),
    ] {
        let output = sandbox.run(line);
        assert!(stderr(&output).starts_with(&format!("error: {said}")), "`{line}` said {}", stderr(&output));
        assert_eq!(output.status.code(), Some(2));
    }
    assert_eq!(sandbox.summary("replay run.mcap")["ticks"], 5);
}

/// A watcher gets at most ten frames a second, so 5,000 bytes a frame is 50 KB/s.
#[test]
fn a_guards_share_of_a_frame_stays_within_its_budget() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("wide.txt"), format!("{}\n", ".".repeat(512)).repeat(512)).unwrap();
    for scenario in posse_scenario::builtin_names().chain(["demo --map wide.txt"]) {
        sandbox.summary(&format!("run {scenario} --ticks 20 --record run.mcap"));
        let mut recording = open(&sandbox, "run.mcap").unwrap();
        let frames: Vec<_> = (1..=20).map(|tick| recording.frame(tick).unwrap().unwrap()).collect();
        let shares = frames.len() * frames[0].guards.len();
        let as_protobuf: usize = frames.iter().map(|frame| frame.encoded_len()).sum();
        let as_json: usize = frames.iter().map(|frame| serde_json::to_vec(frame).unwrap().len()).sum();
        assert!(as_protobuf.max(as_json) <= 5000 * shares, "{scenario}: {} bytes", as_json / shares);
    }
}

#[test]
fn the_librarys_observers_write_the_files_that_the_command_does() {
    use posse_lab::{Recorder, ScenarioSource, Simulation, Tracer};
    let sandbox = Sandbox::new();
    sandbox.summary("run demo --ticks 25 --particles 50 --record command.mcap --trace command.jsonl");
    let file = |name| std::fs::File::create(sandbox.path(name)).unwrap();
    let mut simulation =
        Simulation::new(ScenarioSource::new("demo").with("ticks=25").with("particles=50")).unwrap();
    simulation.attach(Recorder::new(file("library.mcap"), simulation.scenario()).unwrap()).unwrap();
    simulation.attach(Tracer::new(file("library.jsonl"))).unwrap();
    simulation.run().unwrap();
    for extension in ["mcap", "jsonl"] {
        let [command, library] = ["command", "library"]
            .map(|name| std::fs::read(sandbox.path(&format!("{name}.{extension}"))).unwrap());
        assert!(command == library, "{extension}");
    }
}
