//! A `move` layer under every fault of its hand-over, and under random ones.

mod support;

use std::sync::Arc;

use posse_common::message::{Batch, Message, Payload, Teaming};
use posse_lab::Lab;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{holders, id, play, written};

const ROUTES: [&str; 3] = ["a", "b", "c"];
const SQUAD: &str = "
    version = 1
    map.builtin = 'field'
    belief = { particles = 5, tau = 0 }
    targets = [{ absent = true }]
    roles.blank = { sensors = [], layers = [{ kind = 'wander' }] }
    [[guards]]
    name = 'boss'
    layers = [
        { kind = 'patrol', name = 'a', transfer = 'move', route = [[1.5, 1.5]] },
        { kind = 'patrol', name = 'b', transfer = 'move', route = [[40.5, 1.5]] },
        { kind = 'patrol', name = 'c', transfer = 'move', route = [[20.5, 40.5]] },
    ]";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Drop,
    Duplicate,
    Delay(usize),
    Kill(&'static str),
}

/// Which of request, offer, confirm and the record that closes the deal a message is.
fn stage(message: &Message) -> Option<usize> {
    match &message.payload {
        Payload::Teaming(Teaming::Request(_)) => Some(0),
        Payload::Teaming(Teaming::Offer { .. }) => Some(1),
        Payload::Teaming(Teaming::Accept { .. }) => Some(2),
        Payload::Teaming(Teaming::Records(records))
            if records.iter().any(|record| record.stamp.tick.0 > 0) =>
        {
            Some(3)
        }
        _ => None,
    }
}

/// Takes the chosen messages out of the air.
fn intercept(lab: &mut Lab, mut chosen: impl FnMut(&Batch, &Arc<Message>) -> bool) -> Vec<Batch> {
    let mut taken = Vec::new();
    for batch in lab.in_flight() {
        let (messages, rest): (Vec<_>, _) =
            batch.messages.iter().cloned().partition(|message| chosen(batch, message));
        batch.messages = rest;
        taken.extend((!messages.is_empty()).then(|| Batch { to: batch.to.clone(), messages }));
    }
    taken
}

/// From 100 ticks on, each route has one holder at every tick.
fn assert_settles(lab: &mut Lab, case: &str) {
    play(lab, 99);
    for tick in 100..200 {
        lab.step();
        for route in ROUTES {
            assert_eq!(holders(lab, route).len(), 1, "{case}: {route} after {tick} ticks");
        }
    }
    let mut unwalked = ROUTES.to_vec();
    let all_are_walked = (0..400).any(|_| {
        lab.step();
        let guards = lab.referee().trace_line().guards;
        unwalked.retain(|route| !guards.iter().flat_map(|guard| &guard.active).any(|active| active == route));
        unwalked.is_empty()
    });
    assert!(all_are_walked, "{case}: {unwalked:?}");
}

#[test]
fn a_layer_survives_each_fault_at_each_step() {
    let faults = [
        Fault::Drop,
        Fault::Duplicate,
        Fault::Delay(3),
        Fault::Delay(40),
        Fault::Kill("boss"),
        Fault::Kill("guard-1"),
    ];
    for (size, step, fault) in [2, 3]
        .into_iter()
        .flat_map(|size| (0..4).flat_map(move |step| faults.map(|fault| (size, step, fault))))
    {
        let (mut lab, case) = (
            written(SQUAD, &[&format!("squad.size={size}")]),
            format!("{fault:?} at step {step} among {size}"),
        );
        let (mut late, mut struck) = (Vec::new(), false);
        for tick in 0..100 {
            lab.step();
            let caught = intercept(&mut lab, |_, message| tick < 50 && stage(message) == Some(step));
            struck |= !caught.is_empty();
            match fault {
                Fault::Duplicate => {
                    late.extend([(tick, caught.clone()), (tick, caught.clone()), (tick + 9, caught)])
                }
                Fault::Delay(ticks) => late.push((tick + ticks, caught)),
                Fault::Kill(victim) if !caught.is_empty() => {
                    lab.kill(&id(victim));
                    lab.in_flight().extend(caught);
                    break;
                }
                _ => {}
            }
            lab.in_flight()
                .extend(late.extract_if(.., |(due, _)| *due == tick).flat_map(|(_, batches)| batches));
            assert!(ROUTES.iter().all(|route| holders(&lab, route).len() <= 1), "{case}");
        }
        assert!(struck, "{case}");
        assert_settles(&mut lab, &case);
    }
}

#[test]
fn an_offer_alone_is_enough_to_keep_a_layer_alive() {
    let mut lab = written(SQUAD, &["squad.size=2"]);
    let offered = loop {
        lab.step();
        intercept(&mut lab, |_, message| matches!(message.payload, Payload::Teaming(Teaming::Records(_))));
        let mut messages = lab.in_flight().iter().flat_map(|batch| &batch.messages);
        if let Some(Payload::Teaming(Teaming::Offer { layer, .. })) =
            messages.find(|message| stage(message) == Some(1)).map(|message| &message.payload)
        {
            break layer.name.clone();
        }
    };
    lab.kill(&id("boss"));
    play(&mut lab, 100);
    assert_eq!(holders(&lab, &offered), ["guard-1"]);
}

#[test]
fn the_last_of_a_large_squad_ends_up_with_everything() {
    let mut lab = written(SQUAD, &["squad.size=14", "radio.max_peers=3"]);
    play(&mut lab, 60);
    let doomed: Vec<_> =
        lab.agents().map(|(guard, _)| guard.clone()).filter(|guard| guard.as_str() != "guard-7").collect();
    doomed.iter().for_each(|guard| drop(lab.kill(guard)));
    assert_settles(&mut lab, "one left");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 150, ..ProptestConfig::default() })]

    /// Each spell kills or revives one guard, blank or from his checkpoint, and cuts the squad in two for a while.
    #[test]
    fn layers_settle_after_any_deaths_and_partitions(
        (size, max_peers, delay) in (2usize..12, 3usize..9, 0u32..3),
        spells in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), any::<u16>(), 1usize..70), 1..8),
    ) {
        let sets = [format!("squad.size={size}"), format!("radio.max_peers={max_peers}"), format!("radio.delay={delay}")];
        let mut lab = written(SQUAD, &sets.each_ref().map(String::as_str));
        play(&mut lab, 30);
        let squad: Vec<_> = lab.agents().map(|(guard, _)| guard.clone()).collect();
        let mut checkpoints = std::collections::BTreeMap::new();
        for (victim, remembers, sides, ticks) in spells {
            // The last is spared, so that somebody who knows of the layers lives.
            let victim = victim.get(&squad[..size - 1]);
            match checkpoints.remove(victim) {
                Some(checkpoint) => lab.revive(victim, checkpoint).unwrap(),
                None => drop(checkpoints.insert(victim.clone(), lab.kill(victim).filter(|_| remembers))),
            }
            let side = |guard| sides >> squad.binary_search(guard).unwrap() & 1;
            let sides: std::collections::BTreeMap<_, _> = squad.iter().map(|guard| (guard, side(guard))).collect();
            for _ in 0..ticks {
                lab.step();
                intercept(&mut lab, |batch, message| sides[&batch.to] != sides[&message.from.guard]);
            }
        }
        assert_settles(&mut lab, "random faults");
    }
}

#[test]
fn a_holder_may_wake_with_his_layer_long_after_it_was_taken_over() {
    let mut lab =
        support::builtin("patrol-handover", &["belief.particles=20", "targets=[{absent=true}]"]).checked();
    support::play(&mut lab, 150);
    lab.obey(posse_world_core::Order::KnockOut { guard: "guard-1".to_owned(), ticks: 300 }).unwrap();
    let events = support::play(&mut lab, 450);
    assert!(
        events.iter().any(|(guard, event)| guard.as_str() == "guard-1" && event.name() == "layer.released")
    );
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn the_checker_excuses_a_restarted_holder_whose_record_only_the_donor_had() {
    let faults = "faults=[
        { kind = 'loss', chance = 0.22, tick = 1, ticks = 216 },
        { kind = 'partition', guards = ['guard-2', 'guard-3'], tick = 3, ticks = 38 },
        { kind = 'kill', guard = 'guard-1', tick = 5 },
        { kind = 'kill', guard = 'guard-4', tick = 7 },
        { kind = 'kill', guard = 'guard-3', tick = 10 },
        { kind = 'restart', guard = 'guard-4', tick = 47 },
    ]";
    let sensors = "roles.blank.sensors=[{kind='cone',range=4}]";
    let sets = [faults, sensors, "seed=157", "particles=10", "targets=[{}]", "belief.min_interval=8"];
    let mut lab = support::builtin("patrol-handover", &sets).checked();
    assert!(support::within(&mut lab, 60, |lab| holders(lab, "west-wing").len() == 2));
    play(&mut lab, 400);
    assert_eq!((holders(&lab, "west-wing").len(), &lab.findings().unwrap().violation), (1, &None));
}
