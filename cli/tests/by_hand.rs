//! The world and guards started one by one, as Compose starts them.
#![cfg(unix)]

mod support;

use serde_json::json;
use support::{Sandbox, signal};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::{ServerReflectionRequest, server_reflection_response::MessageResponse};

#[test]
fn guards_start_before_the_world_find_each_other_and_follow_it_into_a_new_run() {
    let sandbox = Sandbox::new();
    let world_address = sandbox.start("world --port 0").address("world.started");
    let agent =
        |args: &str| sandbox.start(&format!("agent --world {world_address} --listen 127.0.0.1:0 {args}"));
    let mut sergeant = agent("sergeant");
    let sergeant_address = sergeant.address("guard.started");
    let mut first = agent(&format!("guard-1 --peer {sergeant_address}"));
    first.expect(json!({ "event": "world.awaited" }));
    assert!(!sandbox.run(&format!("ctl health {sergeant_address}")).status.success());

    let start_world = || {
        sandbox.start(&format!(
            "world --listen {world_address} --guards 2 --tick-rate 50 --particles 100 --wait-for-squad 0"
        ))
    };
    let mut world = start_world();
    first.expect(json!({ "event": "layer.accepted", "peer": "sergeant" }));
    assert!(sandbox.run(&format!("ctl health {sergeant_address}")).status.success());

    // The recruit is told only of a guard who has nothing to give.
    let mut recruit = agent(&format!("--recruit --peer {}", first.address("guard.started")));
    recruit.expect(json!({ "event": "layer.accepted", "guard": "recruit-1", "peer": "sergeant" }));

    signal(world.child.id().into(), rustix::process::Signal::TERM);
    assert_eq!(world.finish().0, Some(0));
    let mut world = start_world();
    for guard in ["sergeant", "guard-1", "recruit-1"] {
        world.expect(json!({ "event": "guard.joined", "guard": guard, "incarnation": 1 }));
    }
}

#[test]
fn a_guard_whom_the_scenario_lacks_is_told_so() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start("world --port 0");
    let output = sandbox
        .run(&format!("agent sargeant --listen 127.0.0.1:0 --world {}", world.address("world.started")));
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .ends_with("unknown guard `sargeant`; did you mean `sergeant`?\n")
    );
}

#[tokio::test]
async fn the_world_has_health_and_reflection() {
    let sandbox = Sandbox::new();
    let mut world = sandbox.start("world --port 0");
    let endpoint = support::endpoint(&world.address("world.started"));
    posse_runtime::net::check_health(endpoint.clone()).await.unwrap();

    let request = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    let mut client = ServerReflectionClient::new(endpoint.connect_lazy());
    let mut answers = client.server_reflection_info(tokio_stream::once(request)).await.unwrap().into_inner();
    let Some(MessageResponse::ListServicesResponse(list)) =
        answers.message().await.unwrap().unwrap().message_response
    else {
        panic!("no list of services")
    };
    assert!(list.service.iter().any(|service| service.name == "posse.v1.WorldService"));
}
