//! Handing over layers, with and without faults.

#[path = "../benches/duties.rs"]
mod duties;
mod support;

use posse_agent_core::{Event, ExchangeStep};
use posse_common::ids::GuardId;
use posse_common::message::{Payload, Teaming};
use support::{builtin, holders, id, play, stack, written};

/// The intruder is walled off, so nothing distracts the squad.
const SQUAD: &str = "
    version = 1
    map.text = '..........#.'
    belief = { particles = 10, tau = 0 }
    squad.size = 2
    teaming = { offer = 'highest', takeover = false }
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
    let mut lab = builtin("demo", &["radio.max_peers=3", "belief.particles=20"]);
    play(&mut lab, 60);
    for guard in ["guard-1", "guard-2", "guard-3", "guard-4"] {
        assert!(
            lab.agent(&id(guard)).unwrap().layers().any(|layer| layer.behavior.kind == "patrol"),
            "{guard}"
        );
    }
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

#[test]
fn patrol_handover_ends_with_one_route_each_under_the_papers_policies_and_ours() {
    let naive = ["teaming.ask_when=['idle']", "teaming.ask_whom=random", "teaming.offer=highest"];
    for (sets, seed) in [&naive[..], &["teaming.ask_whom=nearest"], &[]]
        .into_iter()
        .flat_map(|sets| (1..=5).map(move |seed| (sets, seed)))
    {
        let mut lab = builtin("patrol-handover", &[sets, &[&format!("seed={seed}")]].concat());
        play(&mut lab, 200);
        let mut routes: Vec<String> =
            lab.agents().map(|(guard, _)| stack(&lab, guard.as_str())[1..].join("+")).collect();
        routes.sort();
        assert_eq!(routes, ["drive", "east-wing", "pond", "terrace", "west-wing"], "{sets:?}");
        assert_eq!(lab.referee().summary().counters.transfers, 4);
    }
}

#[test]
fn garbage_collection_reaches_every_blank_agent_and_the_floor_gets_clean() {
    for blanks in [4, 10, 25, 50] {
        let mut lab = builtin("garbage", &[&format!("squad.size={}", blanks + 1)]);
        assert_eq!(lab.referee().world().objects().len(), 60);
        while holders(&lab, "garbage").len() <= blanks || lab.referee().world().objects().len() > 0 {
            lab.step();
            assert_eq!(lab.referee().summary().rounds, 0, "{blanks} blanks ran out of time");
        }
        let carried =
            lab.referee().trace_line().guards.iter().flat_map(|guard| guard.inventory.values()).sum::<u32>();
        assert_eq!(carried, 60);
    }
}

#[test]
fn with_unlimited_range_the_time_until_all_have_work_grows_no_faster_than_the_squad() {
    let ticks_for = |blanks: usize| {
        support::mean(5, |seed| {
            let mut lab =
                builtin("garbage", &[seed, "radio.range=unlimited", &format!("squad.size={}", blanks + 1)]);
            (1..1000)
                .find(|_| {
                    lab.step();
                    holders(&lab, "garbage").len() > blanks
                })
                .unwrap()
                .into()
        })
    };
    let few = ticks_for(4);
    for blanks in [10, 25, 50] {
        assert!(
            ticks_for(blanks) <= few * blanks as f64 / 4.0,
            "{blanks}: {} against {few}",
            ticks_for(blanks)
        );
    }
    assert!(ticks_for(50) < 35.0, "a crowd must not wait for check-ins at every step");
}

#[test]
fn when_one_guard_has_every_duty_the_last_gets_work_within_a_time_linear_in_the_squad() {
    for guards in [5, 20, 40] {
        let worst = (1..=5).map(|seed| duties::ticks_until_all_have_work(guards, seed, &[])).max().unwrap();
        assert!(worst <= 20 + guards as u64, "{guards} guards: {worst} ticks");
    }
}

#[test]
fn n_guards_and_m_duties_take_n_plus_m_layers_to_specify() {
    for guards in [5, 20] {
        let mut lab = builtin("patrol-handover", &[&format!("squad.size={guards}")]);
        assert_eq!(lab.referee().summary().layers_specified, guards + 5);
        let patrollers =
            |lab: &posse_lab::Lab| lab.agents().filter(|(_, agent)| agent.layers().count() > 1).count();
        assert!(support::within(&mut lab, 200, |lab| patrollers(lab) == 5));
    }
}
