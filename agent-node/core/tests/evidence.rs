//! The evidence rule, between two guards whose messages are carried by hand.

mod support;

use std::sync::Arc;

use posse_agent_core::Step;
use posse_common::evidence::{Evidence, Patch};
use posse_common::message::{Message, Payload};
use posse_common::spec::Spec;
use serde_json::{Value, json};
use support::{Bench, identity, kit, open_map};

const WEST: [f32; 2] = [8.0, 10.0];
const EAST: [f32; 2] = [50.0, 10.0];

fn guard(belief: Value, sensors: &[Spec]) -> Bench {
    Bench::new(&open_map(60, 20), [0.5, 10.5], kit(json!({ "belief": belief }), sensors))
}

fn witness() -> Bench {
    guard(json!({ "min_interval": 1 }), &[Spec::new("cone").with("detection", 0.5)])
}

fn listener(belief: Value) -> Bench {
    let mut bench = guard(belief, &[]);
    bench.idle(1);
    bench
}

/// The evidence in `step`, as if `bob` had sent it, after `change`.
fn from_bob(step: &Step, change: impl Fn(&mut Evidence)) -> Vec<Arc<Message>> {
    let as_bob = |message: &Arc<Message>| {
        let Payload::Evidence(mut evidence) = message.payload.clone() else { return None };
        change(&mut evidence);
        Some(Arc::new(Message {
            from: identity("bob"),
            payload: Payload::Evidence(evidence),
            ..(**message).clone()
        }))
    };
    let messages: Vec<_> = step.outbox[0].messages.iter().filter_map(as_bob).collect();
    assert_eq!(messages.len(), 1);
    messages
}

fn in_cone(bench: &Bench) -> f32 {
    bench.belief().mass_where(|point| point.x > 15.0)
}

#[test]
fn having_looked_is_passed_on_and_tempered_by_trust() {
    let news = from_bob(&witness().step(&[], &[]), |_| {});
    let odds = |bench: &Bench| {
        in_cone(bench) / bench.belief().mass_where(|point| point.x < 4.0 && (point.y - 10.5).abs() > 7.0)
    };
    let after = |trust: f32| {
        let mut bench =
            listener(json!({ "trust": trust, "particles": 50000, "motion": { "kind": "walk", "sigma": 0 } }));
        let before = odds(&bench);
        bench.step(&[], &news);
        odds(&bench) / before
    };
    assert!(
        (after(1.0) - 0.5).abs() < 0.02 && (after(0.5) - 0.707).abs() < 0.02,
        "{} and {}",
        after(1.0),
        after(0.5)
    );
}

#[test]
fn evidence_counts_once_however_it_travels() {
    let step = witness().step(&WEST, &[]);
    let direct = from_bob(&step, |_| {});
    let mut relayed =
        (*from_bob(&step, |evidence| evidence.origin = Some("bob".parse().unwrap()))[0]).clone();
    relayed.from = identity("cy");
    let mut after_restart = (*direct[0]).clone();
    after_restart.from.incarnation.0 += 1;

    let (mut once, mut often) = (listener(json!({})), listener(json!({})));
    once.step(&[], &direct);
    often.step(&[], &[direct[0].clone(), direct[0].clone()]);
    once.idle(1);
    often.step(&[], &[Arc::new(relayed), Arc::new(after_restart)]);
    assert!(once.belief() == often.belief() && once.mass_near(WEST, 4.0) > 0.95);
}

#[test]
fn a_peer_with_no_trust_changes_nothing() {
    for fusion in ["evidence", "mixture"] {
        let settings = json!({ "fusion": fusion, "trust_in": { "bob": 0 } });
        let (mut told, mut alone) = (listener(settings.clone()), listener(settings));
        told.step(
            &[],
            &[
                from_bob(&witness().step(&WEST, &[]), |_| {})[0].clone(),
                support::belief_at("bob", 0, &[WEST]),
            ],
        );
        alone.idle(1);
        assert!(told.belief() == alone.belief());
    }
}

#[test]
fn after_long_evidence_for_one_place_a_sighting_elsewhere_wins_at_once() {
    let (mut bob, mut ada) = (witness(), listener(json!({})));
    (0..200).for_each(|_| drop(ada.step(&[], &from_bob(&bob.step(&WEST, &[]), |_| {}))));
    assert!(ada.mass_near(WEST, 3.0) > 0.95);
    ada.step(&[], &from_bob(&bob.step(&EAST, &[]), |_| {}));
    assert!(ada.mass_near(EAST, 3.0) > 0.9 && bob.mass_near(EAST, 3.0) > 0.9);
}

#[test]
fn proposals_add_no_mass() {
    let step = guard(json!({}), &[Spec::new("cone").with("false_alarm", 0.5)]).step(&EAST, &[]);
    let mass_with = |copies: usize| {
        let stuff = |patch: &Patch| Patch { proposals: patch.proposals.repeat(copies), ..patch.clone() };
        let mut ada = listener(json!({ "particles": 1000 }));
        ada.step(
            &[],
            &from_bob(&step, |evidence| evidence.patches = evidence.patches.iter().map(stuff).collect()),
        );
        ada.mass_near(EAST, 4.0)
    };
    let masses = [0, 1, 50].map(mass_with);
    assert!(
        (0.3..0.8).contains(&masses[0]) && masses.iter().all(|mass| (mass - masses[0]).abs() < 0.03),
        "{masses:?}"
    );
}

#[test]
fn old_evidence_has_spread_or_faded() {
    let hear_after = |ticks: usize, reading: &[f32]| {
        let mut ada = listener(
            json!({ "max_age": 200, "particles": 20000, "motion": { "kind": "walk", "sigma": 0.7 } }),
        );
        ada.idle(ticks - 1);
        ada.step(&[], &from_bob(&witness().step(reading, &[]), |_| {}));
        ada
    };
    // After n steps, a Gaussian walk has 1 - exp(-r^2 / (2 n sigma^2)) of its mass within r.
    for (ticks, expected) in [(1, 1.0), (4, 0.97), (25, 0.47)] {
        let mass = hear_after(ticks, &[30.0, 10.0]).mass_near([30.0, 10.0], 4.0);
        assert!((mass - expected).abs() < 0.13, "{mass} after {ticks}");
    }
    let (fresh, old) = (in_cone(&hear_after(1, &[])), in_cone(&hear_after(150, &[])));
    assert!(fresh < 0.71 && (old - 0.75).abs() < 0.015, "{fresh} and {old}");
}
