//! Logs by topic, and `posse traffic` on the logs and recordings of real runs.

mod support;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use support::{Sandbox, stderr};

const RUN: &str = "run demo --particles 60 --ticks 260";
const EVERY_MESSAGE: &str = "info,posse::radio=debug";
const BASIC_TOTALS: [&str; 3] = ["belief_messages", "belief_bytes", "transfers"];
const RADIO_TOTALS: [&str; 5] =
    ["radio_bytes", "lost_messages", "dropped_messages", "stale_messages", "repeated_messages"];
const BAD_RADIO: &str = "--set radio.loss=0.2 --set radio.range=30 --set radio.delay=2";
const KILL: &str =
    "--set faults=[{kind='kill',guard='guard-2',tick=30},{kind='restart',guard='guard-2',tick=100}]";

/// Plays a run with its log in `log`, and returns its summary.
fn play(sandbox: &Sandbox, line: &str, filter: &str) -> Value {
    let log = File::create(sandbox.path("log")).unwrap();
    let output =
        sandbox.command(&format!("{line} --json")).env("RUST_LOG", filter).stderr(log).output().unwrap();
    assert!(output.status.success(), "{}", read(sandbox, "log"));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}

fn events(sandbox: &Sandbox) -> Vec<Value> {
    read(sandbox, "log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn piped(sandbox: &Sandbox, line: &str, input: &[u8]) -> Value {
    let mut child = sandbox.command(line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

fn assert_same(keys: &[&str], figures: &Value, summary: &Value) {
    for key in keys {
        assert!(summary[key].is_u64());
        assert_eq!(figures[key], summary[key], "{key}");
    }
}

#[test]
fn a_default_log_gives_the_summarys_totals_under_every_rule() {
    let sandbox = Sandbox::new();
    for (fusion, format) in [("evidence", "text"), ("mixture", "json"), ("none", "json")] {
        let summary = play(&sandbox, &format!("{RUN} {KILL} --fusion {fusion} --log-format {format}"), "");
        assert!(summary["transfers"].as_u64() > Some(3));
        assert_same(&BASIC_TOTALS, &sandbox.summary("traffic log"), &summary);
    }
    let summary = play(&sandbox, "run search --fusion query --particles 60 --ticks 100", "");
    assert!(summary["belief_messages"].as_u64() > Some(0));
    assert_same(&BASIC_TOTALS, &sandbox.summary("traffic log"), &summary);
}

#[test]
fn a_log_of_every_message_and_a_recording_account_for_all_traffic_on_a_bad_radio() {
    let sandbox = Sandbox::new();
    for conditions in
        [format!("{RUN} {BAD_RADIO} {KILL}"), "run heist --particles 40 --chaos --seed 3".to_owned()]
    {
        let summary = play(&sandbox, &format!("{conditions} --record run.mcap"), EVERY_MESSAGE);
        let [logged, recorded] = ["log", "run.mcap"].map(|file| sandbox.summary(&format!("traffic {file}")));
        assert!(summary["lost_messages"].as_u64() > Some(0));
        assert_same(&BASIC_TOTALS, &logged, &summary);
        assert_same(&RADIO_TOTALS, &logged, &summary);
        assert_eq!(logged["links"], recorded["links"]);
        assert_same(&BASIC_TOTALS, &recorded, &summary);
    }
}

#[test]
fn a_guard_that_is_killed_in_the_tick_in_which_it_sends_has_that_tick_logged() {
    let sandbox = Sandbox::new();
    play(&sandbox, RUN, "");
    let sent = events(&sandbox).into_iter().find(|event| event["event"] == "belief.sent").unwrap();
    let kill = format!("faults=[{{kind='kill',guard={},tick={}}}]", sent["guard"], sent["tick"]);
    let summary = play(&sandbox, &format!("{RUN} --set {kill}"), "");
    assert_same(&BASIC_TOTALS, &sandbox.summary("traffic log"), &summary);
}

#[test]
fn what_a_filter_left_out_is_unknown_and_what_did_not_happen_is_zero() {
    let sandbox = Sandbox::new();
    let known = |flags: &str, filter: &str| {
        play(&sandbox, &format!("run demo --particles 30 --ticks 100 {flags}"), filter);
        let figures = sandbox.summary("traffic log");
        let beliefs = &figures["by_kind"]["belief"];
        [&figures["belief_messages"], &figures["transfers"], &beliefs["received"], &beliefs["lost"]]
            .map(Value::is_u64)
    };
    assert_eq!(known("", ""), [true; 4]);
    assert_eq!(known("--fusion silent", ""), [true, true, false, false]);
    assert_eq!(known("", "posse::layers=info"), [false, true, false, false]);
    assert_eq!(known("", "posse::belief=info"), [true, false, true, false]);
    assert_eq!(known("", "info,posse::belief::received=off,posse::layers=off"), [true, false, false, true]);
}

#[cfg(unix)]
#[test]
fn a_guard_that_is_told_to_stop_first_reports_what_it_has_logged() {
    let sandbox = Sandbox::new();
    let scenario = "search --guards 2 --particles 20 --fusion mixture --set belief.period=1 --set belief.min_interval=1 --until never";
    let mut world = sandbox
        .start(&format!("world {scenario} --port 0 --observer-listen 0 --lockstep --tick-rate 1000 --json"));
    let address = world.address("world.started");
    let mut guards = ["guard-1", "guard-2"]
        .map(|name| sandbox.start(&format!("agent {name} --world {address} --listen 0")));
    guards[0].expect_where("the run is under way", |event| event["tick"].as_u64() > Some(30));
    let mut logged = 0;
    for guard in &mut guards {
        support::signal(guard.child.id().into(), rustix::process::Signal::TERM);
        guard.finish();
        guard.drain();
        logged += guard.seen(&["belief.sent"]).len();
    }
    support::signal(world.child.id().into(), rustix::process::Signal::TERM);
    let summary: Value = serde_json::from_str(&world.finish().1).unwrap();
    assert!(logged > 30);
    assert_eq!(summary["belief_messages"], logged);
}

#[test]
fn real_processes_log_what_the_summary_counts() {
    let sandbox = Sandbox::new();
    let up = "up demo --particles 60 --ticks 200 --lockstep --tick-rate 1000 --no-viewer --port 0 --observer-listen 0";
    let summary = play(&sandbox, &format!("{up} --set radio.loss=0.2"), EVERY_MESSAGE);
    let figures = sandbox.summary("traffic log");
    assert_same(&BASIC_TOTALS, &figures, &summary);
    assert_same(&RADIO_TOTALS, &figures, &summary);
}

#[test]
fn every_copy_that_is_sent_is_logged_once_at_its_receiver_under_the_same_id() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run heist --particles 40 --ticks 300 --set radio.loss=0.3", EVERY_MESSAGE);
    let events = events(&sandbox);
    let copies = |names: &[&str], receiver: &str| {
        let is_wanted = |event: &&Value| {
            let sent_at = event["tick"].as_u64().unwrap() - event["age"].as_u64().unwrap_or(0);
            names.iter().any(|name| event["event"] == *name) && sent_at < 280
        };
        let copy =
            |event: &Value| json!([event["id"], event[receiver], event["kind"], event["bytes"]]).to_string();
        let mut copies: Vec<String> = events.iter().filter(is_wanted).map(copy).collect();
        copies.sort();
        copies
    };
    assert_eq!(copies(&["message.sent"], "peer"), copies(&["message.received", "message.lost"], "guard"));
    let lost = events.iter().filter(|event| event["event"] == "message.lost");
    let kinds: BTreeSet<&str> = lost.map(|event| event["kind"].as_str().unwrap()).collect();
    assert!(
        kinds.is_superset(&["belief", "layer", "alarm", "check-in", "claim", "holders"].into()),
        "{kinds:?}"
    );
}

#[test]
fn logging_every_message_changes_nothing_in_the_run() {
    let sandbox = Sandbox::new();
    let [quiet, full] = ["off", "debug"].map(|filter| play(&sandbox, &format!("{RUN} {BAD_RADIO}"), filter));
    assert_eq!(quiet, full);
}

#[test]
fn the_topics_divide_the_log() {
    let sandbox = Sandbox::new();
    let families = |filter: &str| {
        play(&sandbox, &format!("{RUN} {KILL} --set radio.loss=0.1"), filter);
        let events = events(&sandbox);
        let family = |event: &Value| event["event"].as_str().unwrap().split('.').next().unwrap().to_owned();
        (events.len(), events.iter().map(family).collect::<BTreeSet<String>>())
    };
    let topics = ["belief", "layers", "peers", "alerts", "radio", "world", "process"];
    let parts = topics.map(|topic| families(&format!("posse::{topic}=info")));
    assert_eq!(parts.iter().map(|(count, _)| count).sum::<usize>(), families("").0);
    assert_eq!(
        [&parts[1].1, &parts[2].1, &parts[4].1],
        ["layer", "peer", "message"].map(|name| BTreeSet::from([name.to_owned()])).each_ref()
    );

    play(&sandbox, RUN, "info,posse::belief::received=off");
    let log = read(&sandbox, "log");
    assert!(log.contains("belief.sent") && !log.contains("belief.received"));
}

#[test]
fn a_hand_over_is_followed_through_every_step_and_message() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run demo --particles 20 --ticks 40", EVERY_MESSAGE);
    let accepted = events(&sandbox).into_iter().find(|event| event["event"] == "layer.accepted").unwrap();
    let trail = sandbox.summary(&format!("traffic log --id {}", accepted["id"].as_str().unwrap()));
    let steps = trail["events"].as_array().unwrap().iter().map(|event| event["event"].as_str().unwrap());
    let (layer, radio): (Vec<&str>, Vec<&str>) = steps.partition(|event| event.starts_with("layer."));
    assert_eq!(layer, ["layer.requested", "layer.offered", "layer.released", "layer.accepted"]);
    assert_eq!(radio, ["message.sent", "message.received"].repeat(3));
}

#[test]
fn the_default_diagram_tells_of_the_kill_and_its_takeover_from_a_log_or_a_recording() {
    let sandbox = Sandbox::new();
    play(&sandbox, &format!("{RUN} {KILL} --record run.mcap"), "");
    let takeover = events(&sandbox).into_iter().find(|event| event["event"] == "layer.reclaimed").unwrap();
    let title =
        format!("guard-2 dies at tick 30, and {} takes over its task", takeover["guard"].as_str().unwrap());
    for file in ["log", "run.mcap"] {
        sandbox.summary(&format!("traffic {file} --svg kill.svg"));
        let svg = read(&sandbox, "kill.svg");
        assert!(
            svg.contains(&title) && svg.contains("finds guard-2 silent") && svg.contains("guard-2 starts"),
            "{file}"
        );
    }
}

#[test]
fn a_log_gives_the_same_figures_however_it_was_saved_or_passed() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run demo --particles 20 --ticks 100 --log-format text --record run.mcap", "");
    let (log, clean) = (read(&sandbox, "log"), sandbox.summary("traffic log"));
    let prefixed: String = log.lines().map(|line| format!("guard-1-1  | {line}\r\n")).collect();
    let utf16: Vec<u8> = format!("\u{feff}{prefixed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [
        log.replace('\n', "\n \n").as_bytes(),
        prefixed.as_bytes(),
        &utf16,
        format!("\u{feff}{}", log.trim_end()).as_bytes(),
    ] {
        assert_eq!(piped(&sandbox, "traffic --json", input), clean);
    }

    let noisy = [b"Attaching to \xff\n", "x".repeat(200_000).as_bytes(), b"\n", log.as_bytes()].concat();
    let figures = piped(&sandbox, "traffic - --json", &noisy);
    assert_eq!((&figures["skipped_lines"], &figures["links"]), (&json!(2), &clean["links"]));
    assert_eq!(piped(&sandbox, "traffic --json", log.repeat(2).as_bytes())["links"], clean["links"]);
    let recording = std::fs::read(sandbox.path("run.mcap")).unwrap();
    assert_eq!(piped(&sandbox, "traffic --json", &recording), sandbox.summary("traffic run.mcap"));
}

#[test]
fn a_growing_log_is_followed_through_a_half_written_line_and_an_overwrite() {
    let sandbox = Sandbox::new();
    let line = |bytes: u64| {
        format!("INFO tick=1 guard=ada event=belief.sent id=ada/1/1 reason=period bytes={bytes}\n")
    };
    let mut log = File::create(sandbox.path("log")).unwrap();
    let second = line(2000);
    let (start, end) = second.split_at(second.len() - 3);
    write!(log, "{}{start}", line(100)).unwrap();

    let mut follower = sandbox.start("traffic log --follow --json");
    let mut reports = BufReader::new(follower.child.stdout.take().unwrap()).lines();
    let mut next =
        || serde_json::from_str::<Value>(&reports.next().unwrap().unwrap()).unwrap()["belief_bytes"].clone();
    assert_eq!(next(), 100);
    write!(log, "{end}").unwrap();
    assert_eq!(next(), 2100);
    std::fs::write(sandbox.path("log"), line(7).repeat(3)).unwrap();
    // A report may come between the truncation and the new lines.
    assert!(next() == 21 || next() == 21);
}

#[test]
fn a_released_recording_gives_its_own_totals() {
    let sandbox = Sandbox::new();
    std::fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/v1/run.mcap"),
        sandbox.path("run.mcap"),
    )
    .unwrap();
    let summary = sandbox.summary("replay run.mcap");
    assert!(summary["belief_messages"].as_u64() > Some(0));
    assert_same(&BASIC_TOTALS, &sandbox.summary("traffic run.mcap --svg old.svg"), &summary);
}

#[test]
fn bad_input_is_named_and_nothing_is_overwritten() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run demo --particles 20 --ticks 20 --record run.mcap", "");
    std::fs::write(sandbox.path("notes.txt"), "mine").unwrap();
    let cases = [
        ("missing.log", "missing.log: cannot read it"),
        ("notes.txt --svg new.svg", "none of its lines is an event"),
        ("log --id ada/9/9", "no event has the id"),
        ("log --ticks 500.. --svg new.svg", "the events are of ticks 1 to"),
        ("log --guard nobody --svg new.svg", "no event names the guard"),
        ("log run.mcap", "read without other files"),
        ("log --svg new.png", "is SVG"),
        ("log --svg log", "would overwrite the log"),
        ("log --svg notes.txt", "not a diagram of Posse's"),
    ];
    for (flags, cause) in cases {
        let output = sandbox.run(&format!("traffic {flags}"));
        assert!(stderr(&output).contains(cause), "{flags}: {}", stderr(&output));
        assert_eq!(output.status.code(), Some(2));
    }
    assert_eq!(read(&sandbox, "notes.txt"), "mine");
    assert!(!sandbox.path("new.svg").exists());
}
