//! What a game saves: the snapshot, and the values that pass between it and a guard.

mod support;

use posse_agent_core::prelude::*;
use posse_common::observation::Tuning;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use support::{Bench, kit, open_map};

fn bench() -> Bench {
    let kit = kit(json!({ "belief": { "particles": 200, "period": 1 } }), &[Spec::new("cone")]);
    let mut bench = Bench::new(&open_map(30, 10), [0.5, 5.5], kit);
    bench.idle(5);
    bench
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

#[test]
fn a_guard_that_is_rebuilt_on_another_thread_from_saved_values_takes_the_same_step() {
    let mut bench = bench();
    let briefing = through_json(bench.agent.briefing());
    let mut loaded = Agent::new(briefing, Registries::default()).unwrap();
    loaded.restore(through_json(&bench.agent.snapshot())).unwrap();
    // Sharing a reference with a thread needs `Sync`, and moving the guard there needs `Send`.
    std::thread::scope(|scope| scope.spawn(|| loaded.alert()).join().unwrap());
    let observation = through_json(&bench.observation);
    let step = std::thread::spawn(move || loaded.step(Tick(6), &observation, Vec::new())).join().unwrap();

    assert_eq!(step, bench.step(&[], &[]));
    assert!(!step.outbox.is_empty());
    assert_eq!(through_json(&step.outbox), step.outbox);
    assert_eq!(through_json(&step.reply.action), step.reply.action);
}

#[test]
fn tuning_survives_a_restore_into_a_guard_with_the_original_briefing() {
    let mut bench = bench();
    let mut loaded = Agent::new(bench.agent.briefing().clone(), Registries::default()).unwrap();
    bench.observation.tuning = Tuning::new(Some(0.25), Some(0.5)).unwrap();
    bench.idle(1);
    loaded.restore(through_json(&bench.agent.snapshot())).unwrap();
    bench.observation.tuning = Tuning::default();
    let report = loaded.step(Tick(7), &bench.observation, Vec::new()).reply.report.unwrap();
    assert_eq!((report.tau, report.trust), (0.25, 0.5));
}

#[test]
fn a_snapshot_of_a_newer_version_says_so() {
    let mut saved = json!(bench().agent.snapshot());
    saved["version"] = 3.into();
    saved["v3"] = saved.as_object_mut().unwrap().remove("v2").unwrap();
    let error = serde_json::from_value::<Snapshot>(saved).unwrap_err();
    assert_eq!(error.to_string(), "the snapshot has version 3, and this build reads 1 to 2");
}

#[test]
fn an_impossible_snapshot_is_refused_and_changes_nothing() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let column = |value: f32, count: usize| json!(BASE64_STANDARD.encode(value.to_le_bytes().repeat(count)));
    let mut bench = bench();
    let saved = json!(bench.agent.snapshot());
    let forgeries: [(&str, Value); _] = [
        ("tracker/beliefs/0/filter/particles/xs", column(1e9, 200)),
        ("tracker/beliefs/0/filter/particles/ys", column(1.0, 1)),
        ("tracker/beliefs/0/filter/particles/weights", column(7.0, 1)),
        ("tracker/beliefs/0/filter/particles/history/0", column(0.0, 0)),
        ("tracker/beliefs/0/filter/particles/extra", json!([column(0.0, 1)])),
        ("tracker/beliefs/0/filter/max_particles", json!(0)),
        ("tracker/beliefs/0/filter/tick", json!(1000)),
        ("tracker/beliefs", Value::Array(vec![saved["v2"]["tracker"]["beliefs"][0].clone(); 2])),
        ("tracker/rule/posse.accumulators/0/negative/side", json!(0)),
        ("tracker/rule/posse.fused", json!([])),
        ("tau", json!(2.0)),
    ];
    for (field, value) in forgeries {
        let mut forged = saved.clone();
        *forged.pointer_mut(&format!("/v2/{field}")).expect(field) = value;
        bench.agent.restore(serde_json::from_value(forged).unwrap()).expect_err(field);
        assert_eq!(json!(bench.agent.snapshot()), saved, "{field}");
    }
}
