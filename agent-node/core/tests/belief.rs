//! The particle filter, its trigger and the mixture rule.

mod support;

use posse_agent_core::{Agent, Event, Step};
use posse_common::ids::Round;
use posse_common::message::SendReason;
use posse_common::spec::Spec;
use serde_json::{Value, json};
use support::{Bench, belief_at, kit, open_map};

fn watcher(belief: Value, cone: Spec) -> Bench {
    Bench::new(&open_map(60, 20), [0.5, 10.5], kit(json!({ "belief": belief }), &[cone]))
}

/// A guard with no senses, who uses the paper's rule on a target that stands still.
fn listener(mut belief: Value) -> Bench {
    belief["fusion"] = json!("mixture");
    belief.as_object_mut().unwrap().entry("motion").or_insert(json!({ "kind": "walk", "sigma": 0 }));
    let mut bench = Bench::new(&open_map(200, 200), [0.5, 0.5], kit(json!({ "belief": belief }), &[]));
    bench.idle(1);
    bench
}

fn sent(step: &Step) -> Option<SendReason> {
    step.events.iter().find_map(|event| match event {
        Event::BeliefSent { reason, .. } => Some(*reason),
        _ => None,
    })
}

#[test]
fn seeing_nothing_thins_the_cone_and_less_so_behind_foliage() {
    let map = format!("{}\n", "..........7..........").repeat(21);
    let cone = Spec::new("cone").with("angle", 360).with("detection", 0.5);
    let mut bench = Bench::new(&map, [0.5, 10.5], kit(json!({ "belief": { "particles": 20000 } }), &[cone]));
    bench.idle(1);
    let (open, hidden) =
        (bench.belief().mass_where(|p| p.x < 10.0), bench.belief().mass_where(|p| p.x >= 11.0));
    assert!((open / hidden - 0.5 / 0.85).abs() < 0.03, "{open} against {hidden}");
}

#[test]
fn a_reading_forty_cells_from_every_particle_draws_new_ones() {
    let mut bench = watcher(json!({}), Spec::new("cone"));
    (0..10).for_each(|_| drop(bench.step(&[5.0, 10.0], &[])));
    assert!(bench.belief().iter().all(|(point, _)| point.distance([50.0, 10.0].into()) > 40.0));
    bench.step(&[50.0, 10.0], &[]);
    assert!(bench.mass_near([50.0, 10.0], 2.0) > 0.95);
    assert!(bench.belief().effective_size() > 1000.0);
}

#[test]
fn a_likely_false_alarm_moves_little_until_it_is_repeated() {
    let mut bench = watcher(json!({}), Spec::new("cone").with("false_alarm", 0.3));
    (0..10).for_each(|_| drop(bench.step(&[5.0, 10.0], &[])));
    bench.step(&[50.0, 10.0], &[]);
    assert!(bench.mass_near([5.0, 10.0], 5.0) > 0.8);
    (0..2).for_each(|_| drop(bench.step(&[50.0, 10.0], &[])));
    assert!(bench.mass_near([50.0, 10.0], 3.0) > 0.9);
}

#[test]
fn a_cloud_in_plain_view_of_nothing_does_not_stay_there() {
    for detection in [0.3, 0.9, 1.0] {
        let still = json!({ "motion": { "kind": "walk", "sigma": 0.01 } });
        let mut bench = watcher(still, Spec::new("cone").with("range", 20).with("detection", detection));
        (0..5).for_each(|_| drop(bench.step(&[10.0, 10.0], &[])));
        bench.idle(45);
        assert!(bench.mass_near([10.0, 10.0], 3.0) < 0.05, "detection {detection}");
    }
}

#[test]
fn impossible_readings_leave_a_valid_belief() {
    let all_seeing = Spec::new("cone").with("angle", 360).with("detection", 1.0);
    for particles in [1, 2, 500] {
        let mut bench = watcher(json!({ "particles": particles }), all_seeing.clone());
        for reading in [&[][..], &[-500.0, 1e30], &[30.0, 10.0], &[]] {
            bench.step(reading, &[]);
            assert_eq!(bench.belief().len(), particles);
        }
        // A guard's process steps in two halves, which check nothing.
        bench.observation.readings[0].values = vec![1.0];
        bench.agent.perceive(posse_common::ids::Tick(5), &bench.observation, Vec::new(), &[]);
        assert!(bench.belief().len() == particles && bench.belief().is_valid_on(bench.agent.grid()));
    }
}

#[test]
fn tau_means_the_same_for_every_number_of_particles() {
    let first_message = |particles: usize| {
        let cone = Spec::new("cone").with("range", 30).with("detection", 0.05);
        let steps = watcher(json!({ "particles": particles, "tau": 0.8 }), cone).idle(40);
        steps.iter().position(|step| sent(step).is_some()).unwrap()
    };
    let ticks = [500, 5000, 50_000].map(first_message);
    assert!(ticks[0] > 5 && ticks.iter().all(|tick| tick.abs_diff(ticks[2]) <= 1), "{ticks:?}");
}

#[test]
fn messages_keep_their_minimum_interval() {
    let mut bench = watcher(json!({ "min_interval": 7, "tau": 0.9 }), Spec::new("cone"));
    let spoke: Vec<u64> =
        (1..=20).filter(|_| sent(&bench.step(&[9.0, 10.0], &[])) == Some(SendReason::Sighting)).collect();
    assert_eq!(spoke, [1, 8, 15]);
}

#[test]
fn the_mixture_weighs_himself_and_each_speaker_by_trust() {
    let mut bench = listener(json!({ "trust": 0.5, "trust_in": { "cy": 0.25, "dee": 0.0, "mute": 1.0 } }));
    let places = [[50.5, 50.5], [150.5, 50.5], [50.5, 150.5]];
    let inbox = [
        belief_at("bob", 1, &[places[0]; 10]),
        belief_at("cy", 1, &[places[1]; 90]),
        belief_at("dee", 1, &[places[2]]),
    ];
    bench.step(&[], &inbox);
    for (place, expected) in places.into_iter().zip([0.5 / 1.75, 0.25 / 1.75, 0.0]) {
        assert!((bench.mass_near(place, 1.0) - expected).abs() < 0.005, "{place:?}");
    }
}

#[test]
fn an_old_message_is_moved_to_the_present_and_a_stale_one_is_counted() {
    let spread_after = |age: u64| {
        let mut bench = listener(json!({ "max_age": 25, "motion": { "kind": "walk", "sigma": 1 } }));
        bench.idle(39);
        let step = bench.step(&[], &[belief_at("bob", 41 - age, &[[100.0, 100.0]; 500])]);
        (
            bench.mass_near([100.0, 100.0], 3.0),
            bench.mass_near([100.0, 100.0], 15.0),
            step.reply.counters.stale_messages,
        )
    };
    // After n steps, a Gaussian walk has 1 - exp(-r^2 / 2n) of its mass within r. Half the mixture is his own.
    let (fresh, old, stale) = (spread_after(1), spread_after(25), spread_after(26));
    assert!((fresh.0 - 0.494).abs() < 0.02 && fresh.2 == 0, "{fresh:?}");
    assert!((old.0 - 0.082).abs() < 0.03 && old.1 > 0.48 && old.2 == 0, "{old:?}");
    assert!(stale.1 < 0.03 && stale.2 == 1, "{stale:?}");
}

#[test]
fn the_count_follows_the_spread_and_obeys_a_budget() {
    let mut bench =
        watcher(json!({ "particles": 5000, "min_particles": 100 }), Spec::new("cone").with("range", 12));
    bench.idle(2);
    let diffuse = bench.belief().len();
    (0..3).for_each(|_| drop(bench.step(&[9.0, 10.0], &[])));
    assert!(
        diffuse > 2500 && (100..300).contains(&bench.belief().len()),
        "{diffuse}, then {}",
        bench.belief().len()
    );

    let mut bench = watcher(json!({}), Spec::new("cone"));
    for (budget, expected) in [(Some(50), 50), (Some(900), 900), (None, 2000)] {
        bench.agent.set_particle_budget(budget);
        bench.idle(1);
        assert_eq!(bench.belief().len(), expected);
    }
}

#[test]
fn a_wrong_belief_spreads_over_where_he_could_have_got_to() {
    let kit = kit(
        json!({ "belief": { "motion": { "kind": "walk", "sigma": 0.1 } } }),
        &[Spec::new("cone").with("range", 14)],
    );
    let mut bench = Bench::new(&open_map(300, 20), [0.5, 10.5], kit);
    (0..5).for_each(|_| drop(bench.step(&[10.0, 10.0], &[])));
    bench.idle(12);
    let (nearby, far) = (
        bench.belief().mass_where(|point| point.x < 32.0),
        bench.belief().mass_where(|point| point.x > 150.0),
    );
    assert!(bench.mass_near([10.0, 10.0], 2.0) < 0.01 && nearby > 0.6 && far > 0.02, "{nearby} and {far}");
}

#[test]
fn a_new_round_starts_the_belief_afresh() {
    let mut bench = watcher(json!({}), Spec::new("cone").with("range", 12));
    bench.step(&[9.0, 10.0], &[]);
    bench.observation.round = Round(2);
    bench.step(&[], &[belief_at("bob", 1, &[[9.0, 10.0]])]);
    assert!(bench.mass_near([9.0, 10.0], 3.0) < 0.03);
}

#[test]
fn a_restarted_guard_ages_what_he_knew_and_passes_it_on() {
    let mut bench = watcher(json!({ "motion": { "kind": "walk", "sigma": 0.3 } }), Spec::new("cone"));
    (0..5).for_each(|_| drop(bench.step(&[30.0, 10.0], &[])));
    let (snapshot, mut briefing) = (bench.agent.snapshot(), bench.agent.briefing().clone());
    briefing.identity.incarnation.0 += 1;
    bench.agent = Agent::new(briefing.clone(), Default::default()).unwrap();
    bench.agent.restore(snapshot.clone()).unwrap();
    (bench.tick, bench.observation.pose.heading) = (105, 180.0);
    assert_eq!(sent(&bench.step(&[], &[])), Some(SendReason::Rejoined));
    assert!(bench.mass_near([30.0, 10.0], 1.5) < 0.2 && bench.mass_near([30.0, 10.0], 9.0) > 0.95);

    briefing.identity.run.0 += 1;
    let refusal = Agent::new(briefing, Default::default()).unwrap().restore(snapshot).unwrap_err();
    assert_eq!(refusal.to_string(), "it is from another run");
}
