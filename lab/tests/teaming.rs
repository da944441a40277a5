//! Handing over layers, with and without faults.

mod support;

use posse_agent_core::{Event, ExchangeStep};
use posse_common::ids::GuardId;
use posse_common::message::{Payload, Teaming};
use posse_lab::Lab;
use support::{id, play, written};

/// The intruder is walled off, so nothing distracts the squad.
const SQUAD: &str = "
    version = 1
    map.text = '..........#.'
    belief = { particles = 10, tau = 0 }
    squad.size = 2
    targets = [{ at = [11.5, 0.5] }]
    [[guards]]
    name = 'boss'
    at = [0.5, 0.5]
    layers = [
        { kind = 'wander' },
        { kind = 'patrol', name = 'a', transfer = 'move', route = [[1.5, 0.5]] },
        { kind = 'patrol', name = 'b', transfer = 'move', route = [[3.5, 0.5]] },
        { kind = 'pursue' },
    ]";

fn stack(lab: &Lab, guard: &str) -> Vec<String> {
    lab.agent(&id(guard)).unwrap().layers().map(|layer| layer.name.clone()).collect()
}

fn holders(lab: &Lab, layer: &str) -> Vec<String> {
    let holding = lab.agents().filter(|(_, agent)| agent.layers().any(|held| held.name == layer));
    holding.map(|(guard, _)| guard.to_string()).collect()
}

fn steps(events: &[(GuardId, Event)]) -> Vec<ExchangeStep> {
    let loud = |(_, event): &(GuardId, Event)| match event {
        Event::Exchange(exchange) if !exchange.repeat => Some(exchange.step),
        _ => None,
    };
    events.iter().filter_map(loud).collect()
}

#[test]
fn a_move_layer_changes_hands_and_lands_at_its_priority() {
    let mut lab = written(SQUAD, &[]);
    assert_eq!(
        steps(&play(&mut lab, 300)),
        [ExchangeStep::Requested, ExchangeStep::Offered, ExchangeStep::Accepted]
    );
    assert_eq!(stack(&lab, "boss"), ["wander", "a", "pursue"]);
    // It had two of the giver's three other layers below it.
    assert_eq!(stack(&lab, "guard-1"), ["wander", "search", "b", "pursue"]);
    assert_eq!(lab.referee().summary().counters.transfers, 1);

    let mut lab = written(SQUAD, &["guards.boss.layers.b.priority=0"]);
    play(&mut lab, 20);
    assert_eq!(stack(&lab, "guard-1")[0], "b");
}

#[test]
fn a_copy_spreads_to_everybody_and_a_never_stays() {
    let mut lab = written(
        SQUAD,
        &["squad.size=12", "guards.boss.layers.a.transfer=copy", "guards.boss.layers.b.transfer=never"],
    );
    play(&mut lab, 200);
    assert_eq!((holders(&lab, "a").len(), holders(&lab, "b")), (12, vec!["boss".to_owned()]));
}

#[test]
fn with_the_fewest_peers_everybody_still_gets_work() {
    let mut lab = support::builtin("demo", &["radio.max_peers=3", "belief.particles=20"]);
    play(&mut lab, 60);
    assert_eq!(lab.referee().summary().counters.transfers, 4);
}

#[test]
fn a_last_duty_is_not_passed_about_and_repeated_refusals_are_quiet() {
    let mut lab = written(SQUAD, &["squad.size=4"]);
    play(&mut lab, 100);
    assert_eq!(steps(&play(&mut lab, 1000)), []);
    assert_eq!(lab.referee().summary().counters.transfers, 1);
}

#[test]
fn a_layer_of_an_unknown_kind_is_declined_and_the_next_is_offered() {
    let mut lab = written(SQUAD, &[]);
    let mut events = Vec::new();
    for _ in 0..40 {
        events.extend(lab.step().guards);
        for message in lab.in_flight().iter_mut().flat_map(|batch| &mut batch.messages) {
            if let Payload::Teaming(Teaming::Offer { layer, .. }) =
                &mut std::sync::Arc::make_mut(message).payload
                && layer.name == "b"
            {
                layer.behavior.kind = "juggle".to_owned();
            }
        }
    }
    assert!(steps(&events).contains(&ExchangeStep::Declined));
    assert_eq!(
        (holders(&lab, "a"), holders(&lab, "b")),
        (vec!["guard-1".to_owned()], vec!["boss".to_owned()])
    );
}

#[test]
fn on_a_bad_radio_no_layer_is_ever_doubled_and_none_stays_lost() {
    for seed in 0..30 {
        let mut lab =
            written(SQUAD, &["squad.size=4", "radio.loss=0.3", "radio.delay=4", &format!("seed={seed}")]);
        for _ in 0..500 {
            lab.step();
            let repeats = lab.in_flight().clone();
            lab.in_flight().extend(repeats);
            assert!(holders(&lab, "a").len() <= 1 && holders(&lab, "b").len() <= 1, "seed {seed}");
        }
        let (a, b) = (holders(&lab, "a"), holders(&lab, "b"));
        assert!(a.len() == 1 && b.len() == 1 && a != b, "seed {seed}: {a:?} and {b:?}");
    }
}

#[test]
fn guards_who_restart_blank_learn_what_is_theirs() {
    for guard in ["boss", "guard-1"] {
        let mut lab = written(SQUAD, &[]);
        play(&mut lab, 30);
        lab.kill(&id(guard));
        lab.revive(&id(guard), None).unwrap();
        play(&mut lab, 15);
        assert_eq!(
            (holders(&lab, "a"), holders(&lab, "b")),
            (vec!["boss".to_owned()], vec!["guard-1".to_owned()])
        );
    }
}
