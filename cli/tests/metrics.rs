//! The Prometheus endpoints of a real squad.

mod support;

use serde_json::json;
use support::page::Page;
use support::{Sandbox, eventually};

#[test]
fn the_world_and_each_guard_count_what_they_do() {
    let sandbox = Sandbox::new();
    let flags = "--port 0 --observer-listen 0 --no-viewer --particles 50 --tick-rate 50 --set radio.loss=0.2";
    let mut squad = sandbox.start(&format!("up demo {flags} --metrics-listen 0"));
    let common = [
        "posse_tick_seconds_count",
        "posse_belief_messages_total",
        "posse_belief_bytes_total",
        "posse_transfers_total",
        "posse_drops_total{cause=\"lost\"}",
        "posse_tasks",
    ];
    let of_a_guard =
        ["posse_peer_messages_total{direction=\"sent\"}", "posse_peer_bytes_total{direction=\"received\"}"];
    for (owner, own) in [("world", ["posse_actions_total", "posse_guards_up"]), ("guard-1", of_a_guard)] {
        let url = squad.expect(json!({ "event": "metrics.started", "guard": owner }))["url"]
            .as_str()
            .unwrap()
            .to_owned();
        let value = |name: &str| {
            let text = Page(url.clone()).request("", &[], None).1;
            text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse::<f64>().ok())
        };
        common.iter().chain(&own).for_each(|name| eventually(name, || value(name) > Some(0.0)));
        assert!(value("posse_late_actions_total").is_some());
        let text = Page(url).request("", &[], None).1;
        for name in text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
            assert!(text.contains(&format!("# HELP {name} ")), "{name}");
        }
    }
}
