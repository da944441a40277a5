//! `posse up` as real processes.
#![cfg(unix)]

mod support;

use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::{Value, json};
use support::{Sandbox, eventually, signal, stderr};

/// The thief hardly moves and nobody can catch him soon, so one round outlasts a test.
const LONG_ROUND: &str = "up demo --port 0 --tick-rate 20 --particles 100 --set roles.blank.speed=0.001 \
                          --set targets.thief.speed=0.01 --set run.round_ticks=1000000";

/// A test that is about checkpoints must not race a takeover.
const NO_TAKEOVER: &str = "--set teaming.takeover=false --set teaming.ask_when=['idle']";

#[test]
fn lockstep_equals_the_headless_run() {
    let sandbox = Sandbox::new();
    let mut hashes = BTreeSet::new();
    for flags in [
        "demo --seed 1",
        "garbage --guards 9",
        "lockdown",
        "demo --seed 3 --set faults=[{kind='loss',tick=1,ticks=90,chance=0.3},{kind='duplication',tick=1,ticks=99,chance=0.5},\
         {kind='reordering',tick=3,ticks=80,delay=9},{kind='partition',tick=20,ticks=70,guards=['dog','guard-1'],flap=9}]",
        "demo --seed 2 --guards 12 --set radio.max_peers=3",
        "search --guards 11 --set radio.loss=0.2 --set radio.delay=3 --set belief.tau=0.9",
    ] {
        let flags = format!("{flags} --ticks 150 --particles 300 --trace-particles --trace-readings --trace");
        let headless = sandbox.summary(&format!("run {flags} run.jsonl"));
        assert_eq!(
            sandbox.summary(&format!("up --lockstep --tick-rate 5000 --port 0 {flags} up.jsonl")),
            headless
        );
        assert!(["belief_messages", "transfers"].iter().any(|key| headless[key].as_u64() > Some(0)));
        let [up, run] = ["up.jsonl", "run.jsonl"]
            .map(|name| std::fs::read_to_string(sandbox.0.path().join(name)).unwrap());
        assert!(up == run && run.lines().count() == 150);
        assert!(
            run.contains(r#""readings":["#)
                && headless["radio_bytes"].as_u64() > headless["belief_bytes"].as_u64()
        );
        hashes.insert(headless["state_hash"].to_string());
    }
    assert_eq!(hashes.len(), 6);
}

#[test]
fn the_portable_kernels_play_the_same_run() {
    let sandbox = Sandbox::new();
    for scenario in ["demo", "search", "jungle", "range-bearing", "bench"] {
        let run = format!("run {scenario} --ticks 100 --particles 700 --json");
        let [best, portable] =
            ["", "portable"].map(|level| sandbox.command(&run).env("POSSE_KERNELS", level).output().unwrap());
        assert!(best.status.success() && best.stdout == portable.stdout, "{scenario}");
    }
    let misspelt = sandbox.command("run search").env("POSSE_KERNELS", "protable").output().unwrap();
    assert_eq!(misspelt.status.code(), Some(2));
    assert!(support::stderr(&misspelt).contains("POSSE_KERNELS must be `portable`"));
}

#[test]
fn a_large_squad_has_the_same_summary_on_any_number_of_threads() {
    let (sandbox, run) = (Sandbox::new(), "run search --guards 20 --particles 50 --ticks 30");
    let usual = sandbox.summary(run);
    for threads in [1, 3] {
        assert_eq!(sandbox.summary(&format!("{run} --threads {threads}")), usual);
    }
}

#[test]
fn separate_processes_hunt_to_a_capture() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox
        .start("up search --guards 4 --until capture --tick-rate 100 --port 0 --json --set belief.tau=0.9");
    let pids: BTreeSet<u64> = (1..=4).map(|number| squad.pid_of(&format!("guard-{number}"))).collect();
    assert_eq!(pids.len(), 4);
    let received = squad.expect(json!({ "event": "belief.received" }));
    squad.expect(json!({ "event": "belief.sent", "id": received["id"], "guard": received["peer"] }));
    let ended = squad.expect(json!({ "event": "round.ended", "outcome": "capture" }));
    let (status, summary) = squad.finish();
    assert_eq!(
        (status, &serde_json::from_str::<Value>(&summary).unwrap()["capture_tick"]),
        (Some(0), &ended["tick"])
    );
    assert!(
        squad
            .events
            .iter()
            .all(|event| event["event"].is_string() && event["guard"].is_string() && event["tick"].is_u64())
    );
}

#[test]
fn a_killed_guard_stays_down_until_revived_and_then_passes_on_what_he_knew() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("{LONG_ROUND} {NO_TAKEOVER} --state-dir state"));
    let route = squad.expect(json!({ "event": "layer.accepted", "guard": "guard-2" }))["layer"]
        .as_str()
        .unwrap()
        .to_owned();
    let checkpoint = sandbox.0.path().join("state/guard-2.checkpoint");
    let saved = || std::fs::read(&checkpoint).unwrap_or_default();
    // The record of who holds the route is saved long before it is his, so this waits for a later write.
    for _ in 0..2 {
        let before = saved();
        eventually("he writes a checkpoint", || saved() != before);
    }
    assert!(stderr(&sandbox.run("ctl revive guard-2")).contains("guard-2 is already up"));

    signal(squad.pid_of("guard-2"), Signal::KILL);
    squad.expect(json!({ "event": "guard.down", "guard": "guard-2" }));
    let is_listed_down = |line: &str| line.contains("guard-2") && line.ends_with("down");
    eventually("he is listed as down", || {
        String::from_utf8_lossy(&sandbox.run("ctl list").stdout).lines().any(is_listed_down)
    });

    assert!(sandbox.run("ctl revive guard-2").status.success());
    let restored = squad.expect(json!({ "event": "guard.restored", "guard": "guard-2", "belief": "kept" }));
    assert!(restored["layers"].as_str().unwrap().contains(&route));
    let news = squad.expect(json!({ "event": "belief.sent", "guard": "guard-2", "reason": "rejoined" }));
    squad.expect(json!({ "event": "belief.received", "guard": "guard-3", "id": news["id"] }));
}

#[test]
fn five_processes_share_five_routes_and_a_dead_guards_route_lives_on() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start("up patrol-handover --port 0 --tick-rate 25 --trace trace.jsonl");
    // On a busy machine a route may change hands twice on the way, so this goes by the stacks and not the log.
    let await_one_route_each = |after: u64| {
        eventually("each has one route", || {
            let trace = std::fs::read_to_string(sandbox.0.path().join("trace.jsonl")).unwrap_or_default();
            let line: Value =
                trace.lines().rev().find_map(|line| serde_json::from_str(line).ok()).unwrap_or_default();
            let stacks = line["guards"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|guard| guard["layers"].as_array());
            let routes: BTreeSet<_> =
                stacks.filter(|stack| stack.len() == 2).map(|stack| stack[1].to_string()).collect();
            line["tick"].as_u64() > Some(after) && routes.len() == 5
        });
    };
    await_one_route_each(0);

    signal(squad.pid_of("guard-2"), Signal::KILL);
    squad.expect(json!({ "event": "peer.silent", "peer": "guard-2" }));
    squad.expect(json!({ "event": "layer.reclaimed", "peer": "guard-2" }));
    assert!(sandbox.run("ctl revive guard-2").status.success());
    let rejoined = squad.expect(json!({ "event": "guard.joined", "guard": "guard-2", "incarnation": 2 }));
    squad.expect(json!({ "event": "peer.back", "peer": "guard-2" }));
    await_one_route_each(rejoined["tick"].as_u64().unwrap());
}

#[test]
fn a_recruit_joins_gets_work_and_can_be_revived() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(LONG_ROUND);
    squad.expect(json!({ "event": "layer.accepted" }));
    assert!(sandbox.run("ctl recruit 2").status.success());
    squad.expect(json!({ "event": "layer.accepted", "guard": "recruit-2" }));
    assert!(
        sandbox.run("ctl kill recruit-2").status.success()
            && sandbox.run("ctl revive recruit-2").status.success()
    );
    squad.expect(json!({ "event": "guard.joined", "guard": "recruit-2", "incarnation": 2 }));
}

#[test]
fn a_missing_or_damaged_checkpoint_means_a_warning_and_a_blank_start() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("{LONG_ROUND} {NO_TAKEOVER} --state-dir state"));
    for (guard, problem) in [("guard-1", "missing"), ("guard-2", "damaged")] {
        let route = squad.expect(json!({ "event": "layer.accepted", "guard": guard }))["layer"].clone();
        assert!(sandbox.run(&format!("ctl kill {guard}")).status.success());
        let file = sandbox.0.path().join(format!("state/{guard}.checkpoint"));
        std::fs::write(&file, "rubbish").unwrap();
        if problem == "missing" {
            std::fs::remove_file(&file).unwrap();
        }
        assert!(sandbox.run(&format!("ctl revive {guard}")).status.success());
        let reason = format!("it is {problem}, so he starts blank");
        squad.expect(
            json!({ "event": "checkpoint.unusable", "level": "WARN", "guard": guard, "reason": reason }),
        );
        squad.expect(json!({ "event": "layer.resumed", "guard": guard, "layer": route }));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn however_the_launcher_ends_no_process_is_left() {
    // A process whose parent has died may linger as a zombie until the system collects it.
    let is_alive = |pid: &u64| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    };
    for (ending, status) in [(Signal::INT, Some(0)), (Signal::TERM, Some(0)), (Signal::KILL, None)] {
        let sandbox = Sandbox::new();
        let mut squad = sandbox.start(LONG_ROUND);
        squad.expect(json!({ "event": "layer.accepted" }));
        let pids: Vec<u64> = squad.events.iter().filter_map(|event| event["pid"].as_u64()).collect();
        assert!(pids.len() >= 6 && pids.iter().all(is_alive));
        signal(squad.pid_of("guard-1"), Signal::STOP);
        signal(squad.child.id().into(), ending);
        assert_eq!(squad.finish().0, status);
        eventually("every child is gone", || !pids.iter().any(is_alive));
        assert!(stderr(&sandbox.run("ctl list")).contains("no `posse up` is running"));
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn a_hunt_on_a_real_map_ends_in_a_capture() {
    let sandbox = Sandbox::new();
    let map = std::path::PathBuf::from(std::env::var_os("POSSE_MAPS").expect("set POSSE_MAPS"))
        .join("movingai/den312d.map");
    std::fs::copy(map, sandbox.0.path().join("den312d.map")).unwrap();
    let summary = sandbox.summary(
        "up search --map den312d.map --guards 4 --until capture --ticks 3000 --tick-rate 100 --port 0",
    );
    assert!(summary["capture_tick"].is_u64());
}
