//! What the radio lets in, and whom it sends to.

mod support;

use std::sync::Arc;

use posse_agent_core::{Event, Step};
use posse_common::ids::{Incarnation, RunId};
use posse_common::limits::MAX_REACH;
use posse_common::message::{Batch, Message, Payload};
use posse_common::spec::Spec;
use posse_common::team::{Announcement, Claim, Intent};
use serde_json::{Value, json};
use support::{Bench, belief_at, kit, message, open_map};

fn guard(settings: Value) -> Bench {
    let mut bench = Bench::new(&open_map(20, 20), [0.5, 0.5], kit(settings, &[]));
    bench.observation.wanted.digest = true;
    bench
}

fn news(from: &str, tick: u64) -> Arc<Message> {
    belief_at(from, tick, &[[9.5, 9.5]])
}

fn received(step: &Step) -> Vec<u64> {
    let age = |event: &Event| if let Event::BeliefReceived { age, .. } = event { Some(*age) } else { None };
    step.events.iter().filter_map(age).collect()
}

#[test]
fn a_message_is_usable_from_the_next_tick_and_only_once() {
    let mut bench = guard(json!({}));
    assert_eq!(received(&bench.step(&[], &[news("bob", 1)])), [0; 0]);
    assert_eq!(received(&bench.step(&[], &[news("bob", 1)])), [1]);
    assert_eq!(received(&bench.step(&[], &[news("bob", 1)])), [0; 0]);
}

#[test]
fn the_order_of_arrival_does_not_matter() {
    let inbox = [belief_at("bob", 0, &[[1.5, 1.5]]), belief_at("cy", 0, &[[15.5, 3.5]])];
    let reversed = [inbox[1].clone(), inbox[0].clone()];
    assert_eq!(guard(json!({})).step(&[], &inbox), guard(json!({})).step(&[], &reversed));
}

#[test]
fn other_runs_and_earlier_incarnations_are_stale() {
    let altered = |change: fn(&mut Message)| {
        let mut message = (*news("bob", 0)).clone();
        change(&mut message);
        Arc::new(message)
    };
    let mut bench = guard(json!({}));
    bench.step(&[], &[altered(|message| message.from.incarnation = Incarnation(2))]);
    let step = bench.step(&[], &[news("bob", 1), altered(|message| message.from.run = RunId(9))]);
    assert_eq!((received(&step), step.reply.counters.stale_messages), (vec![], 2));
}

#[test]
fn loss_and_delay_are_as_set() {
    let mut bench = guard(json!({ "radio": { "loss": 0.3, "delay": 3 }, "belief": { "particles": 10 } }));
    let mut ages: Vec<u64> =
        (0..1000).flat_map(|tick| received(&bench.step(&[], &[news("bob", tick)]))).collect();
    assert!(ages.len().abs_diff(700) < 45, "{} arrived", ages.len());
    ages.sort_unstable();
    ages.dedup();
    assert_eq!(ages, [1, 2, 3, 4]);
}

#[test]
fn he_talks_to_his_ring_neighbours_and_then_the_nearest() {
    let mut bench = guard(json!({ "radio": { "max_peers": 4, "linger": 0 } }));
    bench.observation.reach.nearest =
        ["m", "k", "n", "p", "zed", "al"].map(|name| name.parse().unwrap()).into();
    let peers: Vec<String> = bench.step(&[], &[]).outbox.iter().map(|batch| batch.to.to_string()).collect();
    assert_eq!(peers, ["al", "k", "m", "zed"]);
}

#[test]
fn a_peer_keeps_his_place_while_he_is_near_unless_one_of_the_two_nearest_needs_it() {
    let mut bench =
        guard(json!({ "radio": { "max_peers": 5, "linger": 0 }, "teaming": { "check_in_interval": 1 } }));
    let mut peers = |nearest: [&str; 6]| {
        bench.observation.reach.nearest = nearest.map(|name| name.parse().unwrap()).into();
        bench.step(&[], &[]).outbox.iter().map(|batch| batch.to.as_str()).collect::<String>()
    };
    assert_eq!(peers(["c", "d", "e", "f", "b", "z"]), "bcdez");
    assert_eq!(peers(["c", "d", "f", "e", "b", "z"]), "bcdez");
    assert_eq!(peers(["c", "f", "d", "e", "b", "z"]), "bcdfz");
}

#[test]
fn a_silent_guard_neither_sends_nor_hears() {
    let mut bench = guard(json!({ "belief": { "fusion": "silent" } }));
    let steps: Vec<Step> = (0..30).map(|tick| bench.step(&[], &[news("bob", tick)])).collect();
    assert!(steps.iter().all(|step| step.outbox.is_empty()));
    let events: Vec<&str> = steps.iter().flat_map(|step| &step.events).map(|event| event.name()).collect();
    assert_eq!(events, ["message.lost"; 30]);
}

#[test]
fn in_a_crowd_routine_news_waits_and_a_sighting_takes_it_along() {
    let first_batch = |sighted_at: u64, schedule: Value| {
        let settings = json!({ "radio": { "max_peers": 3, "schedule": schedule }, "belief": { "min_interval": 1, "tau": 1 } });
        let mut bench = Bench::new(&open_map(20, 20), [0.5, 0.5], kit(settings, &[Spec::new("cone")]));
        bench.observation.reach.nearest = ["k", "m", "n", "p"].map(|name| name.parse().unwrap()).into();
        // His first check-in goes at once.
        bench.step(&[], &[]);
        let mut batches =
            (2..).map(|tick| bench.step(if tick == sighted_at { &[6.5, 1.5] } else { &[] }, &[]).outbox);
        let leaves_all = |outbox: &Vec<Batch>| outbox.len() == 3;
        let messages = batches.find(leaves_all).unwrap().swap_remove(0).messages;
        let age = |message: &Arc<Message>| match &message.payload {
            Payload::Evidence(evidence) => Some((message.tick.0, evidence.age)),
            _ => None,
        };
        messages.iter().filter_map(age).collect::<Vec<_>>()
    };
    assert_eq!(first_batch(99, Value::Null), [(5, 3), (5, 2), (5, 1), (5, 0)]);
    assert_eq!(first_batch(3, Value::Null), [(3, 1), (3, 0)]);
    assert_eq!(first_batch(99, json!({ "every": 9, "open": 4 })), [(2, 0)]);
}

#[test]
fn a_claim_is_relayed_once_even_if_a_check_in_came_first() {
    let mut bench = guard(json!({}));
    let news = Announcement { origin: None, age: 0, hops_left: 1, position: [3.5, 3.5].into(), claim: None };
    let numbered =
        |sequence, payload| Arc::new(Message { sequence, ..(*message("bob", 0, payload)).clone() });
    let payloads = [Payload::CheckIn(Default::default()), Payload::Claim(news.clone()), Payload::Claim(news)];
    let step = bench.step(
        &[],
        &(1..).zip(payloads).map(|(sequence, payload)| numbered(sequence, payload)).collect::<Vec<_>>(),
    );
    let is_relay =
        |message: &&Arc<Message>| matches!(&message.payload, Payload::Claim(news) if news.origin.is_some());
    assert_eq!(step.outbox[0].messages.iter().filter(is_relay).count(), 1);
}

#[test]
fn in_a_large_squad_only_a_far_guards_claim_to_search_a_far_place_is_not_relayed() {
    let is_relayed = |from: &str, intent: Intent, x: f32| {
        let mut bench = Bench::new(&open_map(60, 2), [0.5, 0.5], kit(json!({}), &[]));
        bench.observation.reach.nearest =
            (0..MAX_REACH).map(|n| format!("near-{n}").parse().unwrap()).collect();
        let claim = Some(Claim { intent, goal: [x, 0.5].into() });
        let news = Announcement { origin: None, age: 0, hops_left: 1, position: [x, 0.5].into(), claim };
        let mut steps = vec![bench.step(&[], &[message(from, 0, Payload::Claim(news))])];
        steps.extend(bench.idle(10));
        let mut sent = steps.iter().flat_map(|step| &step.outbox).flat_map(|batch| &batch.messages);
        sent.any(|message| matches!(&message.payload, Payload::Claim(news) if news.origin.is_some()))
    };
    assert!(!is_relayed("far", Intent::Search, 33.5));
    assert!(is_relayed("far", Intent::Search, 31.5));
    assert!(is_relayed("far", Intent::Chase, 33.5));
    assert!(is_relayed("near-3", Intent::Search, 33.5));
}
