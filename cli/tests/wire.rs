//! Bad input on the wire gets a status that names the cause, and the process keeps serving.

mod support;

use posse_proto::v1::message::Payload;
use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_proto::v1::{self, play_request, play_response};
use prost_types::value::Kind;
use serde_json::{Value, json};
use support::wire::{self, Caller, KEY, Stream, TOKEN, assert_refused};
use support::{Process, Sandbox};
use tonic::{Code, Status};

const SQUAD: &str = "patrol-handover --particles 20 --guards 2 --port 0 --observer-listen 0";

/// A real sergeant, and a seat as his one peer.
struct Pair {
    sandbox: Sandbox,
    _world: Process,
    sergeant: Process,
    caller: Caller,
    _seat: Stream,
}

async fn pair(world_flags: &str, log_format: &str) -> Pair {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world {SQUAD} {world_flags}"));
    let address = world.address("world.started");
    // A port that was free a moment ago, since a log in text is not parsed here.
    let at = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let agent = format!("agent sergeant --world {address} --listen {at} --log-format {log_format}");
    let sergeant = sandbox.start_logging(&agent, "posse=debug");
    world.expect(json!({ "event": "guard.joined" }));
    let (identity, seat) =
        wire::seat(sandbox.line(&json!(address), KEY), wire::join("guard-1")).await.unwrap();
    let caller = Caller::new(sandbox.line(&json!(at), KEY), identity, "sergeant");
    Pair { sandbox, _world: world, sergeant, caller, _seat: seat }
}

fn point(x: f32, y: f32) -> Option<v1::Point> {
    Some(v1::Point { x, y })
}

fn check_in(position: Option<v1::Point>) -> v1::CheckIn {
    v1::CheckIn { position, ..Default::default() }
}

fn request() -> Payload {
    Payload::Request(v1::LayerRequest::default())
}

fn record(layer: v1::Layer, tick: u64) -> Payload {
    let (holder, author) = ("guard-1".to_owned(), "guard-1".to_owned());
    let records = vec![v1::HolderRecord { layer: Some(layer), holder, tick, author, vacant: false }];
    Payload::Records(v1::HolderRecords { records })
}

fn layer(name: &str, transfer: i32, parameter: Kind) -> v1::Layer {
    let fields = [("layers".to_owned(), prost_types::Value { kind: Some(parameter) })].into();
    let behavior = Some(v1::Spec { kind: "group".to_owned(), params: Some(prost_types::Struct { fields }) });
    v1::Layer { name: name.to_owned(), behavior, transfer, ..Default::default() }
}

fn list(item: Kind, count: usize) -> Kind {
    Kind::ListValue(prost_types::ListValue { values: vec![prost_types::Value { kind: Some(item) }; count] })
}

fn evidence(sequence: u64, runs: Vec<u32>, levels: Vec<u8>) -> Payload {
    let patches = vec![v1::Patch { side: 1, runs, levels, ..Default::default() }];
    Payload::Evidence(v1::Evidence { sequence, patches, ..Default::default() })
}

#[tokio::test]
async fn a_guard_names_what_is_wrong_with_each_message_and_carries_on() {
    let Pair { mut sergeant, mut caller, sandbox: _sandbox, _world, _seat } = pair("", "json").await;
    sergeant.expect(json!({ "event": "check_in.sent" }));
    let (invalid, exhausted, null) = (Code::InvalidArgument, Code::ResourceExhausted, Kind::NullValue(0));
    let sample = |target, coordinates| Payload::Belief(v1::BeliefSample { target, coordinates });
    let claim = Some(v1::Claim { intent: 9, goal: point(1.0, 1.0) });
    for (payload, code, cause) in [
        (Payload::CheckIn(check_in(point(f32::NAN, 1.0))), invalid, "position: is not finite"),
        (Payload::CheckIn(check_in(point(1.0, f32::INFINITY))), invalid, "position: is not finite"),
        (
            Payload::CheckIn(v1::CheckIn { heading: f32::NAN, ..check_in(point(1.0, 1.0)) }),
            invalid,
            "heading: must be",
        ),
        (record(layer("a", 3, Kind::NumberValue(f64::NAN)), 1), invalid, "is not finite"),
        (Payload::CheckIn(check_in(point(-1.0, 1.0))), invalid, "is outside the 64x40 map"),
        (sample(0, vec![8, 60000]), invalid, "is outside the 64x40 map"),
        (evidence(1, vec![4000, 1], vec![9]), invalid, "tiles: [4000.5, 0.5] is outside"),
        (sample(5, vec![8, 8]), invalid, "target: 5 is unknown"),
        (
            Payload::CheckIn(v1::CheckIn { claim, ..check_in(point(1.0, 1.0)) }),
            invalid,
            "intent: 9 is no known kind",
        ),
        (record(layer("a", 9, null.clone()), 1), invalid, "transfer: 9 is no known kind"),
        (record(layer("a", 3, null.clone()), u64::MAX), invalid, "is in the future"),
        (evidence(u64::MAX, vec![], vec![]), invalid, "is in the future"),
        (record(layer("a\nb", 3, null.clone()), 1), invalid, "has a control character"),
        (sample(0, vec![8; 100_000]), invalid, "the number of particles must be from 0 to 10000"),
        (evidence(1, vec![0, u32::MAX], vec![9]), invalid, "runs: they do not match"),
        (
            record(layer("a", 3, list(null.clone(), 100_000)), 1),
            exhausted,
            "a ListValue has more than 2048 items",
        ),
        (record(layer("a", 3, list(list(null.clone(), 400), 400)), 1), exhausted, "more than 131072 parts"),
        (
            record(layer("a", 3, (0..40).fold(null.clone(), |inner, _| list(inner, 1))), 1),
            invalid,
            "nested more than 64 deep",
        ),
        (evidence(1, vec![], vec![0; 5 << 20]), Code::OutOfRange, "the limit is: 4194304 bytes"),
    ] {
        assert_refused(caller.deliver(vec![caller.message(1, payload)]).await, code, cause);
    }
    let sound = caller.message(1, request());
    let forged = v1::Message {
        sender: Some(v1::Identity { guard: "dog".to_owned(), ..caller.identity.clone() }),
        ..sound.clone()
    };
    assert_refused(caller.deliver(vec![forged]).await, invalid, "sender: is not the caller");
    assert_refused(
        caller.deliver(vec![caller.message(1 << 40, request())]).await,
        invalid,
        "tick: 1099511627776 is in the future",
    );
    assert_refused(caller.deliver(vec![sound.clone(); 257]).await, invalid, "must be from 0 to 256");
    assert_refused(
        caller.deliver(vec![v1::Message::default(); 1_000_000]).await,
        exhausted,
        "more than 2048 items",
    );
    assert_refused(
        caller.deliver(vec![v1::Message::default(), sound]).await,
        Code::Unimplemented,
        "messages[0] is of an unknown kind",
    );
    sergeant.expect(json!({ "event": "layer.refused", "peer": "guard-1" }));
}

#[tokio::test]
async fn a_flood_shuts_out_only_its_sender() {
    let Pair { mut caller, sandbox: _sandbox, _world, _seat, sergeant: _sergeant } =
        pair("--paused", "json").await;
    let batch = vec![caller.message(1, request()); 256];
    for _ in 0..4 {
        caller.deliver(batch.clone()).await.unwrap();
    }
    assert_refused(
        caller.deliver(batch).await,
        Code::ResourceExhausted,
        "guard-1 has sent more than 1024 messages",
    );
    caller.identity.guard = "guard-2".to_owned();
    caller.deliver(vec![caller.message(1, request())]).await.unwrap();
}

#[tokio::test]
async fn no_name_can_forge_a_line_of_the_log() {
    let Pair { mut caller, mut sergeant, sandbox: _sandbox, _world, _seat } = pair("", "text").await;
    for name in ["a\nINFO  tick=1 guard=dog event=guard.down", "a\r", "\u{1b}[2K", "a\u{85}"] {
        caller.identity.guard = name.to_owned();
        assert_refused(caller.deliver(Vec::new()).await, Code::InvalidArgument, "has a control character");
    }
    for (name, logged) in [
        ("a event=guard.down", r#"peer="a event=guard.down""#),
        ("a\u{2028}b", r"a\u{2028}b"),
        ("a\u{202e}b", r"a\u{202e}b"),
    ] {
        caller.identity.guard = name.to_owned();
        caller.deliver(vec![caller.message(1, request())]).await.unwrap();
        assert!(sergeant.expect_line(logged).is_ascii());
    }
}

/// Answers the first observation with what `answer` makes of its tick, and returns how the stream ends.
async fn answer_with(
    sandbox: &Sandbox,
    world: &Value,
    answer: impl Fn(u64) -> Vec<v1::Reply>,
) -> Result<(), Status> {
    let (_, (replies, mut stream)) = wire::seat(sandbox.line(world, KEY), wire::join("guard-1")).await?;
    let Some(play_response::Kind::Observation(seen)) = stream.message().await?.unwrap().kind else {
        panic!("no observation")
    };
    for reply in answer(seen.tick) {
        replies.send(v1::PlayRequest { kind: Some(play_request::Kind::Reply(reply)) }).await.unwrap();
    }
    for _ in 0..100 {
        stream.message().await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_world_names_what_is_wrong_with_each_reply_and_carries_on() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world {SQUAD} --wait-for-squad 0 --tick-rate 100"));
    let address = &world.expect(json!({ "event": "world.started" }))["address"];
    let acting = |action| v1::Reply { action: Some(action), ..Default::default() };
    let walking = |move_to| acting(v1::Action { move_to, ..Default::default() });
    let report = Some(v1::Report { layers: vec![v1::LayerReport::default(); 100_000], ..Default::default() });
    let invalid = Code::InvalidArgument;
    for (reply, code, cause) in [
        (walking(point(f32::NAN, 1.0)), invalid, "action.move_to: is not finite"),
        (walking(point(1e9, 1.0)), invalid, "is outside the 64x40 map"),
        (
            acting(v1::Action { face: Some(f32::INFINITY), ..Default::default() }),
            invalid,
            "action.face: is not finite",
        ),
        (
            acting(v1::Action { bark: Some("a\nb".to_owned()), ..Default::default() }),
            invalid,
            "has a control character",
        ),
        (
            v1::Reply { report, ..Default::default() },
            Code::ResourceExhausted,
            "a Report has more than 2048 items",
        ),
    ] {
        assert_refused(
            answer_with(&sandbox, address, |tick| vec![v1::Reply { tick, ..reply.clone() }]).await,
            code,
            cause,
        );
    }
    let at = |tick| v1::Reply { tick, ..Default::default() };
    assert_refused(answer_with(&sandbox, address, |_| vec![at(u64::MAX)]).await, invalid, "is in the future");
    assert_refused(
        answer_with(&sandbox, address, |tick| vec![at(tick); 2]).await,
        invalid,
        "his last answer",
    );
    assert_refused(
        wire::seat(sandbox.line(address, KEY), wire::join(&"x".repeat(1 << 20))).await,
        invalid,
        "1 to 64 bytes",
    );
    answer_with(&sandbox, address, |tick| vec![at(tick)]).await.unwrap();
}

#[tokio::test]
async fn watchers_are_limited_and_one_who_leaves_makes_room() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world {SQUAD}"));
    let observer = &world.expect(json!({ "event": "world.started" }))["observer"];
    let watch =
        async || ObserverServiceClient::new(sandbox.line(observer, TOKEN)).watch(v1::WatchRequest {}).await;
    let mut watchers = Vec::new();
    for _ in 0..64 {
        watchers.push(watch().await.unwrap());
    }
    assert_refused(watch().await, Code::ResourceExhausted, "already has 64 watchers");
    watchers.pop();
    tokio::time::timeout(support::PATIENCE, async { while watch().await.is_err() {} }).await.unwrap();
}
