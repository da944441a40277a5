//! Real processes that freeze, die and come back. Deadlines are counted in the world's ticks, ten to a second.
#![cfg(unix)]

mod support;

use rustix::process::Signal;
use serde_json::{Value, json};
use support::wire::{self, Caller, KEY, assert_refused};
use support::{Process, Sandbox, eventually, signal, stderr};
use tonic::Code;

const SQUAD: &str = "patrol-handover --particles 20 --observer-listen 0";

/// Starts a guard by hand, and returns him with his address.
fn agent(sandbox: &Sandbox, world: &str, args: &str) -> (Process, String) {
    let mut guard = sandbox.start(&format!("agent --world {world} --listen 0 {args}"));
    let address = guard.address("guard.started");
    (guard, address)
}

fn await_tick(sandbox: &Sandbox, least: u64) -> Value {
    let mut line = Value::Null;
    eventually("the world gets there", || {
        let trace = std::fs::read_to_string(sandbox.path("trace.jsonl")).unwrap_or_default();
        line = trace.lines().rev().find_map(|line| serde_json::from_str(line).ok()).unwrap_or_default();
        line["tick"].as_u64() >= Some(least)
    });
    line
}

#[test]
fn a_frozen_guard_delays_nobody_is_down_within_8_s_and_yields_his_route_on_waking() {
    let sandbox = Sandbox::new();
    let pause = "--set faults=[{kind='pause',guard='guard-2',tick=30,ticks=90}]";
    let mut squad = sandbox.start(&format!("up {SQUAD} --port 0 --no-viewer {pause} --ticks 170 --json"));
    assert!(squad.tick_of(json!({ "event": "guard.down", "guard": "guard-2" })) <= 30 + 80);
    let route = squad.expect(json!({ "event": "layer.reclaimed", "peer": "guard-2" }))["layer"].clone();
    let back = squad.tick_of(json!({ "event": "guard.joined", "guard": "guard-2", "incarnation": 2 }));
    let is_yielded = |event: &Value| {
        event["event"] == "layer.released" && event["guard"] == "guard-2" && event["layer"] == route
    };
    assert!(squad.expect_where("he yields", is_yielded)["tick"].as_u64() > Some(back));

    let acted_meanwhile = |event: &&Value| {
        event["guard"] == "guard-2"
            && event["event"] != "guard.down"
            && event["event"] != "world.lost"
            && (40..back).contains(&event["tick"].as_u64().unwrap())
    };
    assert_eq!(
        squad.events.iter().filter(acted_meanwhile).find(|event| event["event"] != "guard.lagged"),
        None
    );
    assert!(squad.seen(&["peer.silent"]).iter().all(|event| event["peer"] == "guard-2"));
    let summary: Value = serde_json::from_str(&squad.finish().1).unwrap();
    squad.drain();
    assert_eq!(squad.seen(&["guard.down"]).len(), 1);
    // He alone is late for some 70 ticks. Had he held up one more guard, there would be twice as many.
    assert!((40..120).contains(&summary["late_actions"].as_u64().unwrap()), "{summary}");
}

#[test]
fn after_a_short_freeze_he_skips_his_backlog_and_stays_up() {
    let sandbox = Sandbox::new();
    let pause = "--set faults=[{kind='pause',guard='guard-1',tick=10,ticks=40}]";
    let mut squad = sandbox.start(&format!("up {SQUAD} --port 0 --no-viewer --tick-rate 20 {pause}"));
    let lagged = squad.expect(json!({ "event": "guard.lagged", "guard": "guard-1" }));
    assert!(lagged["skipped"].as_u64() >= Some(20) && lagged["tick"].as_u64() >= Some(50), "{lagged}");
    assert!(squad.seen(&["guard.down"]).is_empty());
}

#[test]
fn scheduled_kills_and_restarts_strike_real_processes() {
    let sandbox = Sandbox::new();
    let faults = "faults=[{kind='kill',guard='guard-1',tick=25},{kind='restart',guard='guard-1',tick=40},\
                  {kind='restart',guard='guard-2',tick=40,blank=true}]";
    let mut squad = sandbox.start(&format!("up {SQUAD} --port 0 --no-viewer --tick-rate 20 --set {faults}"));
    assert!(squad.tick_of(json!({ "event": "guard.down", "guard": "guard-1" })) >= 25);
    assert!(squad.tick_of(json!({ "event": "guard.restored", "guard": "guard-1" })) > 40);
    squad.expect(json!({ "event": "checkpoint.unusable", "guard": "guard-2" }));

    let alone = sandbox.run(&format!("world {SQUAD} --port 0 --set {faults}"));
    assert!(alone.status.code() == Some(2) && stderr(&alone).contains("faults[0]: only `posse up`"));
}

#[test]
fn a_frozen_world_causes_no_suspicion() {
    let sandbox = Sandbox::new();
    let mut squad =
        sandbox.start(&format!("up {SQUAD} --port 0 --no-viewer --trace trace.jsonl --ticks 100"));
    let world = squad.expect(json!({ "event": "world.started" }))["pid"].as_u64().unwrap();
    await_tick(&sandbox, 30);
    signal(world, Signal::STOP);
    // By then it has been frozen for longer than any ping may go unanswered.
    for guard in ["sergeant", "guard-1", "guard-2", "guard-3", "guard-4"] {
        squad.expect(json!({ "event": "world.silent", "guard": guard }));
    }
    signal(world, Signal::CONT);
    assert_eq!(squad.finish().0, Some(0));
    squad.drain();
    assert_eq!(
        squad.seen(&["guard.down", "peer.silent", "layer.reclaimed", "world.lost"]),
        Vec::<&Value>::new()
    );
    assert_eq!(squad.seen(&["guard.joined"]).len(), 5);
}

#[tokio::test]
async fn after_the_world_is_killed_guards_join_the_new_run_and_refuse_the_old() {
    let sandbox = Sandbox::new();
    let start_world =
        |at: &str| sandbox.start(&format!("world {SQUAD} --guards 3 --wait-for-squad 0 --listen {at}"));
    let mut world = start_world("0");
    let address = world.address("world.started");
    let (mut sergeant, at) = agent(&sandbox, &address, "sergeant");
    let (mut first, _) = agent(&sandbox, &address, &format!("guard-1 --peer {at}"));
    first.expect(json!({ "event": "layer.accepted" }));
    let (identity, _stream) =
        wire::seat(sandbox.line(&json!(address), KEY), wire::join("guard-2")).await.unwrap();
    let mut veteran = Caller::new(sandbox.line(&json!(at), KEY), identity, "sergeant");
    veteran.deliver(Vec::new()).await.unwrap();

    drop(world);
    sergeant.expect(json!({ "event": "world.lost" }));
    first.expect(json!({ "event": "world.lost" }));
    first.events.clear();
    let mut world = start_world(&address);
    world.expect(json!({ "event": "guard.joined", "guard": "sergeant", "incarnation": 1 }));
    first.expect(json!({ "event": "layer.accepted", "peer": "sergeant" }));
    let old_run = format!("the caller is in run {:016x}", veteran.identity.run());
    assert_refused(veteran.deliver(Vec::new()).await, Code::FailedPrecondition, &old_run);
    assert_refused(veteran.hello(1, None).await, Code::FailedPrecondition, &old_run);
}

#[test]
fn a_guard_at_a_new_address_is_reached_within_5_s() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world {SQUAD} --guards 2 --port 0"));
    let address = world.address("world.started");
    let (_sergeant, at) = agent(&sandbox, &address, "sergeant");
    let (mut first, old) = agent(&sandbox, &address, &format!("guard-1 --peer {at}"));
    let route = first.expect(json!({ "event": "layer.accepted" }))["layer"].clone();
    drop(first);
    // The old address now swallows calls, as a host that has gone does.
    let _black_hole = std::net::TcpListener::bind(&old);
    let (mut again, new) = agent(&sandbox, &address, &format!("guard-1 --peer {at}"));
    assert_ne!(new, old);
    let joined = world.tick_of(json!({ "event": "guard.joined", "guard": "guard-1", "incarnation": 2 }));
    assert!(again.tick_of(json!({ "event": "layer.resumed", "layer": route })) <= joined + 50);
}

#[test]
fn the_squad_forms_whichever_seed_is_dead() {
    for (dead, blow) in [(0, Signal::KILL), (1, Signal::STOP), (2, Signal::KILL)] {
        let sandbox = Sandbox::new();
        // Ports that were free a moment ago, since the seeds must be named before anybody starts.
        let holders = [(); 3].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let seeds = holders.each_ref().map(|holder| holder.local_addr().unwrap().to_string());
        let mut world = sandbox.start("world search --particles 20 --port 0 --observer-listen 0 --set belief.tau=1 --tick-rate 30 --wait-for-squad 0");
        let address = world.address("world.started");
        let start =
            |args: &str| sandbox.start(&format!("agent --world {address} --peer {} {args}", seeds.join(",")));
        let mut guards = Vec::new();
        for (index, holder) in holders.into_iter().enumerate() {
            drop(holder);
            let mut guard = start(&format!("guard-{} --listen {}", index + 1, seeds[index]));
            guard.expect(json!({ "event": "guard.started" }));
            if index == dead {
                signal(guard.child.id().into(), blow);
            }
            guards.push(guard);
        }
        let mut last = start("guard-4 --listen 0");
        for (index, guard) in guards.iter_mut().enumerate().filter(|&(index, _)| index != dead) {
            guard.expect(json!({ "event": "belief.received", "peer": "guard-4" }));
            last.expect(json!({ "event": "belief.received", "peer": format!("guard-{}", index + 1) }));
        }
    }
}

#[tokio::test]
async fn another_version_or_map_is_refused_with_both_values() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world {SQUAD} --port 0"));
    let started = world.expect(json!({ "event": "world.started" }));
    let (address, map) = (started["address"].as_str().unwrap(), started["map_revision"].as_str().unwrap());
    let line = || sandbox.line(&started["address"], KEY);
    let newer = posse_proto::v1::Join { protocol_version: 7, ..wire::join("guard-1") };
    assert_refused(
        wire::seat(line(), newer).await,
        Code::FailedPrecondition,
        "version 7, and the world version 1",
    );
    let astray = sandbox.run(&format!("agent guard-1 --world {address} --listen 0 --map-revision abc"));
    assert_eq!(astray.status.code(), Some(1));
    assert!(stderr(&astray).contains(&format!("expects map 0000000000000abc, and the world has map {map}")));

    let (_sergeant, at) = agent(&sandbox, address, &format!("sergeant --map-revision {map}"));
    world.expect(json!({ "event": "guard.joined", "guard": "sergeant" }));
    let (identity, _stream) = wire::seat(line(), wire::join("guard-1")).await.unwrap();
    let mut caller = Caller::new(sandbox.line(&json!(at), KEY), identity, "sergeant");
    assert_refused(
        caller.hello(7, None).await,
        Code::FailedPrecondition,
        "version 7, and this guard version 1",
    );
    assert_refused(
        caller.hello(1, Some(0xabc)).await,
        Code::FailedPrecondition,
        &format!("abc, and this guard has map {map}"),
    );
    caller.hello(1, u64::from_str_radix(map, 16).ok()).await.unwrap();
}
