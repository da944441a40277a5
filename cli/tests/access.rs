//! Who gets in: the key, the token and the page's link.
#![cfg(unix)]

mod support;

use std::os::unix::fs::PermissionsExt;

use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_proto::v1::peer_service_client::PeerServiceClient;
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::world_service_client::WorldServiceClient;
use posse_proto::v1::{self, control_request::Order};
use serde_json::{Value, json};
use support::wire::{self, Caller, KEY, TOKEN, assert_refused};
use support::{Sandbox, endpoint, stderr};
use tonic::Code;

const SQUAD: &str = "patrol-handover --particles 20 --guards 2 --port 0 --observer-listen 0";

fn secret(sandbox: &Sandbox, file: &str) -> String {
    std::fs::read_to_string(sandbox.path(file)).unwrap().trim().to_owned()
}

#[tokio::test]
async fn each_secret_opens_its_own_doors_and_no_others() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up {SQUAD} --no-viewer"));
    let world = squad.expect(json!({ "event": "world.started" }));
    let guard = squad.expect(json!({ "event": "guard.started", "guard": "sergeant" }))["address"].clone();
    squad.expect(json!({ "event": "layer.accepted" }));
    let record = std::fs::read_dir(sandbox.path("runtime"))
        .unwrap()
        .flatten()
        .find_map(|entry| std::fs::read(entry.path().join("squad.json")).ok());
    let launcher = serde_json::from_slice::<Value>(&record.unwrap()).unwrap()["supervisor"].clone();
    let (bare, pause) = (
        |address: &Value| endpoint(address.as_str().unwrap()).connect_lazy(),
        v1::ControlRequest { order: Some(Order::Pause(true)) },
    );
    let kill = v1::KillGuardRequest { guard: "sergeant".to_owned() };

    let (code, needs_key, needs_token) =
        (Code::Unauthenticated, "needs the squad's key", "needs the observer token");
    assert_refused(
        WorldServiceClient::new(bare(&world["address"])).play(tokio_stream::pending()).await,
        code,
        needs_key,
    );
    assert_refused(
        PeerServiceClient::new(bare(&guard)).hello(v1::HelloRequest::default()).await,
        code,
        needs_key,
    );
    assert_refused(
        PeerServiceClient::new(bare(&guard)).deliver(tokio_stream::once(v1::DeliverRequest::default())).await,
        code,
        needs_key,
    );
    assert_refused(
        ObserverServiceClient::new(bare(&world["observer"])).watch(v1::WatchRequest {}).await,
        code,
        needs_token,
    );
    assert_refused(
        ObserverServiceClient::new(bare(&world["observer"])).control(pause.clone()).await,
        code,
        needs_token,
    );
    assert_refused(
        SupervisorServiceClient::new(bare(&launcher)).kill_guard(kill.clone()).await,
        code,
        needs_token,
    );

    let (not_key, not_token) = ("not the squad's key", "not the observer token");
    assert_refused(
        wire::seat(sandbox.line(&world["address"], TOKEN), wire::join("recruit-1")).await,
        code,
        not_key,
    );
    assert_refused(
        Caller::new(sandbox.line(&guard, TOKEN), Default::default(), "sergeant").hello(1, None).await,
        code,
        not_key,
    );
    let mut as_a_guard = ObserverServiceClient::new(sandbox.line(&world["observer"], KEY));
    assert_refused(as_a_guard.watch(v1::WatchRequest {}).await, code, not_token);
    assert_refused(as_a_guard.control(pause.clone()).await, code, not_token);
    assert_refused(
        SupervisorServiceClient::new(sandbox.line(&launcher, KEY)).kill_guard(kill).await,
        code,
        not_token,
    );
    let at_the_guards_door =
        ObserverServiceClient::new(sandbox.line(&world["address"], KEY)).watch(v1::WatchRequest {}).await;
    assert_refused(at_the_guards_door, Code::Unimplemented, "");
    squad.expect(json!({ "event": "access.refused", "level": "WARN" }));

    let usurper = wire::seat(sandbox.line(&world["address"], KEY), wire::join("sergeant")).await;
    assert_refused(usurper, Code::AlreadyExists, "sergeant is already up");
    ObserverServiceClient::new(sandbox.line(&world["observer"], TOKEN)).control(pause).await.unwrap();
    squad.expect(json!({ "event": "clock.changed" }));
    assert!(squad.seen(&["guard.down"]).is_empty() && squad.seen(&["clock.changed"]).len() == 1);
}

#[test]
#[cfg(target_os = "linux")]
fn up_makes_private_secrets_binds_to_loopback_and_shows_them_nowhere() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start_logging("up patrol-handover --guards 2 --metrics-listen 0", "debug");
    squad.expect(json!({ "event": "layer.accepted" }));
    let secrets = [KEY, TOKEN].map(|file| secret(&sandbox, file));
    assert!(secrets[0] != secrets[1] && secrets.iter().all(|secret| secret.len() == 64));
    for file in [KEY, TOKEN] {
        assert_eq!(std::fs::metadata(sandbox.path(file)).unwrap().permissions().mode() & 0o077, 0);
    }
    let starts = squad.seen(&["world.started", "viewer.started", "guard.started", "metrics.started"]);
    assert_eq!(starts.len(), 8);
    for event in starts {
        let places = ["address", "observer", "url"].iter().filter_map(|key| event[key].as_str());
        assert!(
            places.into_iter().all(|place| place.trim_start_matches("http://").starts_with("127.0.0.1:")),
            "{event}"
        );
        let shown = ["cmdline", "environ"]
            .map(|file| std::fs::read(format!("/proc/{}/{file}", event["pid"])).unwrap());
        let shown = String::from_utf8_lossy(&shown.concat()).into_owned();
        assert!(secrets.iter().all(|secret| !shown.contains(secret)));
        assert!(event["event"] != "guard.started" || !shown.contains("observer.token"));
    }
    let log = serde_json::to_string(&squad.events).unwrap();
    assert!(secrets.iter().all(|secret| !log.contains(secret)));
}

#[test]
fn listening_beyond_loopback_without_a_secret_and_unusable_secrets_are_refused() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("short"), "hunter2\n").unwrap();
    assert!(sandbox.run("secrets --key-file key --token-file token").status.success());
    let mut world = sandbox.start(&format!("world {SQUAD} --key-file key --token-file token"));
    let started = world.expect(json!({ "event": "world.started" }));
    let [address, observer] = ["address", "observer"].map(|key| started[key].as_str().unwrap());
    for (line, cause) in [
        ("world --listen 0.0.0.0:0", "beyond loopback, needs the squad's key: pass --key-file"),
        (
            "world --port 0 --observer-listen [::]:0 --key-file key",
            "needs the observer token: pass --token-file",
        ),
        ("agent guard-1 --listen 0.0.0.0:0", "beyond loopback, needs the squad's key"),
        ("view --listen 0.0.0.0:0", "beyond loopback, needs the observer token"),
        ("world --listen 0.0.0.0:0 --key-file key", "beyond loopback, needs TLS"),
        ("agent guard-1 --listen 0.0.0.0:0 --key-file key", "beyond loopback, needs TLS"),
        ("view --listen 0.0.0.0:0 --token-file token", "beyond loopback, needs TLS"),
        ("up --viewer-listen 0.0.0.0:0", "beyond loopback, needs TLS"),
        (
            "agent guard-1 --listen 0 --world elsewhere.invalid",
            "calling elsewhere.invalid:7400, beyond loopback",
        ),
        (
            "agent guard-1 --listen 0 --peer elsewhere.invalid",
            "calling elsewhere.invalid:7401, beyond loopback",
        ),
        ("view --port 0 --observer elsewhere.invalid", "calling elsewhere.invalid:7402, beyond loopback"),
        ("ctl pause --observer elsewhere.invalid", "calling elsewhere.invalid:7402, beyond loopback"),
        ("agent guard-1 --world elsewhere.invalid", "say where peers may call"),
        (
            "world --port 0 --key-file key --token-file key",
            "the observer token must differ from the squad's key",
        ),
        ("world --port 0 --key-file kye", "kye: the squad's key is missing"),
        ("up --port 0 --key-file kye", "kye: the squad's key is missing"),
        ("world --port 0 --key-file short", "short: the squad's key must be one line of 16 to 512"),
        (&format!("agent guard-1 --listen 0 --world {address}"), "refused: that is not the squad's key"),
        (&format!("ctl pause --observer {observer} --token-file key"), "that is not the observer token"),
    ] {
        let output = sandbox.run(line);
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains(cause),
            "{line}: {}",
            stderr(&output)
        );
    }
    assert!(sandbox.run(&format!("ctl pause --observer {observer} --token-file token")).status.success());
}

#[test]
fn only_the_link_or_the_observer_token_opens_the_page() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up {SQUAD} --viewer-port 0"));
    let (page, mut other_viewer) = (squad.page(), sandbox.start("view --port 0"));
    let (bare, token, other_page) = (page.bare(), page.token().unwrap(), other_viewer.page());
    let opened = bare.respond(&format!("/?token={token}"), &[], None);
    let (cookie, attributes) = opened.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(opened.status() == 200 && attributes.contains("HttpOnly"));

    let bearer = |secret: &str| ("authorization", format!("Bearer {secret}"));
    let basic = |file| {
        let pair = format!("anybody:{}", secret(&sandbox, file));
        (
            "authorization",
            format!("Basic {}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, pair)),
        )
    };
    let wrong_cookie = ("cookie", cookie.replace(token, other_page.token().unwrap()));
    for (name, value) in [bearer(""), bearer(&secret(&sandbox, KEY)), basic(KEY), wrong_cookie] {
        for (route, body) in [
            ("/", None),
            ("/?token=", None),
            ("/main.js", None),
            ("/api/scene", None),
            ("/api/news", None),
            ("/api/frame?tick=1", None),
            ("/api/story?tick=1", None),
            ("/api/control", Some(r#"{"pause": true}"#)),
            ("/api/process", Some(r#"{"kill": "sergeant"}"#)),
        ] {
            let (status, said) =
                bare.request(route, &[(name, &value), ("content-type", "application/json")], body);
            assert!(status == 401 && said.ends_with("\nposse ctl link\n"), "{route}: {said}");
        }
    }
    for (name, value) in
        [("cookie", format!("a=b; {cookie}")), basic(TOKEN), bearer(&secret(&sandbox, TOKEN))]
    {
        assert_eq!(bare.request("/api/scene", &[(name, &value)], None).0, 200);
    }
    page.await_frame("it runs on, unharmed", |frame| {
        frame["tick"].as_u64() > Some(3) && frame["guards"][0]["up"] == true
    });

    let links = String::from_utf8(sandbox.run("ctl link").stdout).unwrap();
    assert!(links.lines().count() == 2 && links.contains(&page.0) && links.contains(&other_page.0));
    std::fs::write(sandbox.path("page.token"), token).unwrap();
    let observer = squad.expect(json!({ "event": "world.started" }))["observer"].as_str().unwrap().to_owned();
    let misused = sandbox.run(&format!("ctl pause --observer {observer} --token-file page.token"));
    assert!(stderr(&misused).contains("not the observer token"));
}

#[test]
fn idle_connections_are_closed_and_keep_no_guard_out() {
    use std::io::Read;

    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up {SQUAD} --viewer-port 0"));
    let (world, page) = (squad.address("world.started"), squad.page().bare().0.replace("http://", ""));
    squad.expect(json!({ "event": "layer.accepted" }));
    assert!(sandbox.run("ctl kill guard-1").status.success());
    let connect = |address: &String| std::net::TcpStream::connect(address).unwrap();
    let mut idle: Vec<_> =
        (0..2 * posse_common::limits::MAX_PENDING_CONNECTIONS).map(|_| connect(&world)).collect();
    idle.push(connect(&page));
    assert!(sandbox.run("ctl revive guard-1").status.success());
    squad.expect(json!({ "event": "guard.joined", "guard": "guard-1", "incarnation": 2 }));
    for mut connection in idle {
        connection.set_read_timeout(Some(support::PATIENCE)).unwrap();
        let end = connection.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
        assert!(matches!(end, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{end:?}");
    }
    squad.page().await_frame("both are still up", |frame| frame["guards"][0]["up"] == true);
    assert_eq!(squad.seen(&["guard.down"]).len(), 1);
}
