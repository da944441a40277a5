//! The observer service, the viewer's routes and `posse ctl`, against real processes.

mod support;

use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_proto::v1::{self, play_response, watch_response};
use serde_json::json;
use support::wire::{self, KEY, TOKEN};
use support::{PATIENCE, Sandbox};
use tokio_stream::StreamExt;

const PORTS: &str = "--port 0 --observer-listen 0 --particles 300";

#[test]
fn ctl_opens_and_closes_a_door() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up lockdown {PORTS} --viewer-port 0 --paused --lockstep"));
    let page = squad.page();
    for (tick, order, open) in [(1, "open", true), (2, "close", false)] {
        for line in [&format!("ctl {order} north"), "ctl step"] {
            assert!(sandbox.run(line).status.success(), "{line}");
        }
        let frame =
            page.await_frame("the tick is played", |frame| frame["tick"] == tick && frame["paused"] == true);
        assert_eq!([0, 1].map(|door| frame["doors"][door]["open"].clone()), [open, false]);
    }
}

#[test]
fn ctl_pauses_steps_tunes_and_meddles() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up demo {PORTS} --viewer-port 0 --paused --lockstep"));
    let page = squad.page();
    page.await_frame("every guard is up", |frame| {
        frame["guards"].as_array().unwrap().iter().all(|guard| guard["up"] == true)
    });
    let ctl = |order: &str| {
        let output = sandbox.run(&format!("ctl {order}"));
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    for order in [
        "tune --tau 0.25",
        "tune --trust 0.5 --guard dog",
        "knock-out guard-1",
        "noise 31.5 30.5",
        "tip guard-2 20.5 16.5 --radius 3m --confidence 0.5",
        "speed 0.5",
    ] {
        assert_eq!(ctl(order).0, 0, "{order}");
    }
    page.await_frame("the knock-out shows while it is paused", |frame| {
        frame["guards"][1]["knocked_out"] == true
    });
    assert_eq!(ctl("step 3"), (0, "stepping by 3 at tick 0\n".to_owned()));
    let frame = page.await_frame("it pauses again", |frame| frame["tick"] == 3 && frame["paused"] == true);
    let settings = |guard: usize| ["tau", "trust"].map(|key| frame["guards"][guard]["report"][key].clone());
    assert_eq!(
        (settings(0), settings(5), &frame["tick_rate"]),
        ([json!(0.25), json!(0.8)], [json!(0.25), json!(0.5)], &json!(5.0))
    );
    squad.expect(json!({ "event": "noise.made", "tick": 1, "x": 31.5 }));
    squad.expect(json!({ "event": "guard.tipped_off", "guard": "guard-2", "target": "thief", "x": 20.5 }));

    for (order, status, said) in [
        ("knock-out guard-1", 1, "guard-1 is already knocked out"),
        ("knock-out dgo", 2, "unknown guard `dgo`; did you mean `dog`?"),
        ("noise -1 3", 2, "[-1.0, 3.0] is outside the 64x40 map"),
        ("tune --tau 2", 2, "tau: must be from 0 to 1, not 2"),
        ("speed 0", 2, "speed: must be from 0.01 to 100, not 0"),
    ] {
        assert_eq!(ctl(order), (status, format!("error: {said}\n")));
    }
    assert!(ctl("restart").0 == 0 && ctl("resume").0 == 0);
    squad.expect(json!({ "event": "round.ended", "outcome": "restart", "tick": 4 }));
    squad.expect(json!({ "event": "round.started", "round": 2 }));
}

#[test]
fn another_origin_or_host_can_neither_read_nor_control() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up range-bearing {PORTS} --viewer-port 0"));
    let (page, as_json) = (squad.page(), ("content-type", "application/json"));
    for stranger in [
        ("origin", "http://evil.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("host", "evil.example"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        for (route, body) in [
            ("/api/scene", None),
            ("/api/news", None),
            ("/api/control", Some(r#"{"pause": true}"#)),
            ("/api/process", Some(r#"{"kill": "range"}"#)),
        ] {
            assert_eq!(page.request(route, &[stranger, as_json], body).0, 403, "{route} with {stranger:?}");
        }
    }
    assert_eq!(page.request("/", &[("host", "evil.example")], None).0, 403);
    let as_form = [("content-type", "text/plain")];
    assert_eq!(page.request("/api/control", &as_form, Some(r#"{"pause": true}"#)).0, 415);
    page.await_frame("it runs on, unharmed", |frame| {
        frame["tick"].as_u64() > Some(5) && frame["guards"][0]["up"] == true
    });
    assert_eq!(
        page.request("/api/control", &[("origin", &page.bare().0), as_json], Some(r#"{"pause": true}"#)).0,
        200
    );
    page.await_frame("its own page can pause it", |frame| frame["paused"] == true);
}

#[tokio::test]
async fn guards_are_asked_for_reports_only_while_a_page_is_open() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start(&format!("world search --guards 1 {PORTS}"));
    let addresses = world.expect(json!({ "event": "world.started" }));
    let mut viewer =
        sandbox.start(&format!("view --port 0 --observer {}", addresses["observer"].as_str().unwrap()));
    let page = viewer.page();
    let (_replies, stream) =
        wire::play(sandbox.line(&addresses["address"], KEY), wire::join("guard-1")).await.unwrap();
    let mut wishes = stream.filter_map(|response| match response.unwrap().kind {
        Some(play_response::Kind::Observation(seen)) => {
            Some([seen.wants_report, seen.wants_beliefs, seen.wants_notes])
        }
        _ => None,
    });
    for _ in 0..5 {
        assert_eq!(wishes.next().await, Some([false; 3]));
    }
    page.get("/api/news");
    for expected in [true, false] {
        assert!(tokio::time::timeout(PATIENCE, wishes.any(|wished| wished == [expected; 3])).await.unwrap());
    }
}

#[tokio::test]
async fn a_watcher_who_stops_reading_holds_nothing_up_and_then_gets_a_whole_frame() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox.start(&format!("up range-bearing {PORTS} --no-viewer --lockstep"));
    let observer = squad.expect(json!({ "event": "world.started" }))["observer"].clone();
    let watch = async |window: u32| {
        let channel = sandbox
            .pass(TOKEN)
            .channel(support::endpoint(observer.as_str().unwrap()).initial_stream_window_size(window));
        let stream =
            ObserverServiceClient::new(channel).watch(v1::WatchRequest {}).await.unwrap().into_inner();
        stream.filter_map(|response| match response.unwrap().kind {
            Some(watch_response::Kind::Frame(frame)) => Some(frame),
            _ => None,
        })
    };
    let (mut stalled, mut reading) = (watch(1024).await, watch(1 << 20).await);
    assert!(tokio::time::timeout(PATIENCE, reading.any(|frame| frame.tick >= 40)).await.unwrap());
    let mut frames = Vec::new();
    while frames.last().is_none_or(|frame: &v1::Frame| frame.tick < 40) {
        frames.push(stalled.next().await.unwrap());
    }
    assert!(frames.windows(2).any(|pair| pair[1].tick > pair[0].tick + 10), "it skipped nothing");
    let guards = &frames.last().unwrap().guards;
    assert!(
        guards.len() == 2
            && guards.iter().all(|guard| guard.report.as_ref().unwrap().beliefs[0].gaps.len() == 300)
    );
}
