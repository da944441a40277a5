//! Commands reach the squad that was meant, and show secrets to nobody else.
#![cfg(unix)]

mod support;

use std::net::TcpListener;

use posse_proto::v1;
use rustix::process::Signal;
use serde_json::json;
use support::wire::{self, Caller, KEY};
use support::{Process, Sandbox, eventually, signal, stderr};

const SQUAD: &str = "patrol-handover --particles 20 --guards 2 --tick-rate 50 --port 0 --observer-listen 0";

fn up(sandbox: &Sandbox, flags: &str) -> Process {
    let mut squad = sandbox.start(&format!("up {SQUAD} --no-viewer {flags}"));
    squad.expect(json!({ "event": "layer.accepted" }));
    squad
}

/// Somebody else, who listens at `address`. There is none if the address is taken.
fn stranger(address: &str) -> Option<TcpListener> {
    TcpListener::bind(address).ok().inspect(|listener| listener.set_nonblocking(true).unwrap())
}

#[test]
fn with_several_squads_ctl_asks_which_and_keeps_to_the_one_named() {
    let sandbox = Sandbox::new();
    let (mut first, mut second) = (up(&sandbox, ""), up(&sandbox, ""));
    let observer = |squad: &mut Process| {
        squad.expect(json!({ "event": "world.started" }))["observer"].to_string().replace('"', "")
    };
    let (pid, at_second) = (first.child.id(), observer(&mut second));
    assert!(sandbox.run(&format!("ctl kill guard-1 --observer {at_second}")).status.success());
    second.expect(json!({ "event": "guard.down", "guard": "guard-1" }));
    for (line, cause) in [
        ("ctl kill guard-1", "several squads are running"),
        ("ctl revive guard-1", "several squads are running"),
        ("ctl pause", "several squads are running"),
        ("agent --recruit --listen 0", "several worlds are running"),
        ("view --port 0", "several worlds are running"),
        (&format!("ctl pause --squad {pid} --observer {at_second}"), "are not the same squad"),
    ] {
        let output = sandbox.run(line);
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains(cause),
            "{line}: {}",
            stderr(&output)
        );
    }
    drop(second);
    assert!(
        stderr(&sandbox.run(&format!("ctl kill guard-1 --observer {at_second}")))
            .contains("is not that of a")
    );
    assert!(
        sandbox
            .command(&format!("ctl pause --squad {pid}"))
            .env("POSSE_OBSERVER", at_second)
            .status()
            .unwrap()
            .success()
    );
    first.expect(json!({ "event": "clock.changed" }));
    assert!(first.seen(&["guard.down"]).is_empty());
}

#[test]
fn processes_with_no_address_find_the_users_own_world_and_call_no_stranger() {
    let sandbox = Sandbox::new();
    let mut strangers: Vec<_> =
        (7400..=7402).filter_map(|port| stranger(&format!("127.0.0.1:{port}"))).collect();
    let (mut sergeant, mut viewer) = (sandbox.start("agent sergeant"), sandbox.start("view --port 0"));
    let page = viewer.page();
    sergeant.expect(json!({ "event": "world.awaited" }));
    assert!(page.get("/api/scene")["scene"].is_null());

    let mut world = sandbox.start(&format!("world {SQUAD}"));
    let mut first = sandbox.start("agent guard-1");
    first.expect(json!({ "event": "layer.accepted", "peer": "sergeant" }));
    page.await_frame("it shows the squad", |frame| frame["guards"][1]["up"] == true);

    let abandoned = first.address("guard.started");
    drop(first);
    strangers.extend(stranger(&abandoned));
    sergeant.expect(json!({ "event": "layer.reclaimed" }));

    let started = world.expect(json!({ "event": "world.started" }));
    drop(world);
    strangers.extend(["address", "observer"].iter().filter_map(|key| stranger(started[key].as_str()?)));
    assert_eq!(
        page.request("/api/control", &[("content-type", "application/json")], Some(r#"{"pause":true}"#)).0,
        502
    );
    sergeant.expect_where("he waits again", |event| event["event"] == "world.lost");
    sergeant.events.clear();
    assert!(sergeant.expect(json!({ "event": "world.awaited" }))["reason"].to_string().contains("has ended"));
    assert!(!strangers.is_empty() && strangers.iter().all(|stranger| stranger.accept().is_err()));
}

#[test]
fn two_squads_cannot_share_a_state_dir() {
    let sandbox = Sandbox::new();
    let first = up(&sandbox, "--state-dir state");
    let mut world = sandbox.start(&format!("world {SQUAD}"));
    let by_hand = format!("agent sergeant --listen 0 --world {}", world.address("world.started"));
    for line in [format!("up {SQUAD} --no-viewer"), by_hand] {
        let output = sandbox.run(&format!("{line} --state-dir ./state/"));
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains("another squad is using it"),
            "{line}"
        );
    }
    drop(first);
    let next = format!("up {SQUAD} --no-viewer --ticks 1 --state-dir state");
    eventually("the directory is free", || sandbox.run(&next).status.success());
}

#[test]
fn a_viewer_that_dies_is_logged_and_the_squad_plays_on() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up {SQUAD} --viewer-port 0"));
    let pid = squad.expect(json!({ "event": "viewer.started" }))["pid"].clone();
    squad.expect(json!({ "event": "guard.started" }));
    signal(pid.as_u64().unwrap(), Signal::KILL);
    squad.expect(json!({ "event": "viewer.down", "level": "WARN", "pid": pid }));
    squad.expect(json!({ "event": "layer.accepted" }));
}

#[tokio::test]
async fn a_guard_on_a_wildcard_advertises_an_address_that_other_hosts_have() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world {SQUAD}"));
    let at_world = world.address("world.started");
    let mut guard = sandbox.start(&format!("agent sergeant --listen 0.0.0.0:0 --plaintext --key-file {KEY}"));
    let at_guard = guard.address("guard.started").replace("0.0.0.0", "127.0.0.1");
    eventually("he is on the air", || sandbox.run(&format!("ctl health {at_guard}")).status.success());
    let (identity, _seat) =
        wire::seat(sandbox.line(&json!(at_world), KEY), wire::join("recruit-1")).await.unwrap();
    let mut caller = Caller::new(sandbox.line(&json!(at_guard), KEY), identity, "sergeant");
    let hello = v1::HelloRequest { sender: caller.contact(), protocol_version: 1, ..Default::default() };
    let book = caller.client.hello(hello).await.unwrap().into_inner().book;
    let advertised: std::net::SocketAddr = book.last().unwrap().address.parse().unwrap();
    let interfaces = if_addrs::get_if_addrs().unwrap();
    let has_network = interfaces.iter().any(|it| it.ip().is_ipv4() && it.is_oper_up() && !it.is_loopback());
    assert!(
        interfaces.iter().any(|it| it.ip() == advertised.ip())
            && advertised.ip().is_loopback() != has_network
    );
}

#[test]
fn each_link_is_private_and_says_which_squad_it_shows() {
    use std::os::unix::fs::PermissionsExt;

    let (sandbox, mode) = (Sandbox::new(), std::fs::Permissions::from_mode);
    let (runtime, printed) =
        (sandbox.path("runtime"), |line: &str| String::from_utf8(sandbox.run(line).stdout).unwrap());
    std::fs::create_dir(&runtime).unwrap();
    std::fs::set_permissions(&runtime, mode(0o775)).unwrap();
    assert!(stderr(&sandbox.run("secrets")).contains("other users can write in it"));
    std::fs::set_permissions(&runtime, mode(0o755)).unwrap();

    let mut early = sandbox.start("view --port 0");
    let (early_link, mut world) = (early.page().0, sandbox.start(&format!("world {SQUAD}")));
    let by_name = world.expect(json!({ "event": "world.started" }))["observer"]
        .as_str()
        .unwrap()
        .replace("127.0.0.1", "localhost");
    eventually("the viewer has found it", || {
        printed(&format!("ctl link --observer {by_name}")).trim() == early_link
    });

    let mut squad = sandbox.start(&format!("up {SQUAD} --viewer-port 0"));
    let (link, world_pid) =
        (squad.page().0, squad.expect(json!({ "event": "world.started" }))["pid"].clone());
    assert_eq!(printed(&format!("ctl link --squad {world_pid}")).trim(), link);
    assert!(printed("ctl link").contains(&format!("{link}  --squad {} (patrol-handover)", squad.child.id())));
    let entries = std::fs::read_dir(&runtime).unwrap().filter_map(|entry| entry.ok()?.metadata().ok());
    assert!(entries.map(|entry| entry.permissions().mode() & 0o077).all(|others| others == 0));
}
