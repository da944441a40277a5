//! Guards learn how reliable each source is from how its sightings turn out.

mod support;

use posse_agent_core::{Event, Source};
use support::{builtin, id, mean, play};

/// The sensor of `guard-1` gives a false alarm in one tick of ten, and the guard does not know.
const FAULTY: &str = "guards=[{name='guard-1', sensors=[{kind='cone', range=14, detection=0.5, false_alarm=0.1, assume.false_alarm=0}]}]";

#[test]
fn everybody_comes_to_doubt_a_faulty_sensor_and_no_other() {
    for seed in 1..=5 {
        let mut lab =
            builtin("search", &[FAULTY, &format!("seed={seed}"), "targets=[{absent=true}]", "particles=300"]);
        let mut doubts: Vec<_> = play(&mut lab, 400)
            .into_iter()
            .filter_map(|(guard, event)| match event {
                Event::TrustChanged { source, is_trusted: false, .. } => Some((guard.to_string(), source)),
                _ => None,
            })
            .collect();
        doubts.sort();
        doubts.dedup();
        let by_peers = (2..=4).map(|number| (format!("guard-{number}"), Source::Peer(id("guard-1"))));
        let expected: Vec<_> =
            [("guard-1".to_owned(), Source::Sensor(0))].into_iter().chain(by_peers).collect();
        assert_eq!(doubts, expected, "seed {seed}");
    }
}

#[test]
fn trust_recovers_when_a_doubted_sensor_tracks_a_real_target() {
    let text = "version = 1
        map.builtin = 'field'
        belief = { particles = 300, motion = { kind = 'walk', sigma = 0.2 } }
        targets = [{ at = [25.5, 48.5], objective = [25.5, 25.5], speed = 0.05, linger = 500 }]
        [[guards]]
        at = [15.5, 25.5]
        heading = 0
        speed = 0
        layers = []
        sensors = [{ kind = 'cone', angle = 40, range = 20, detection = 0.8, false_alarm = 0.05, assume.false_alarm = 0 }]";
    let changes: Vec<bool> = play(&mut support::written(text, &[]), 600)
        .into_iter()
        .filter_map(|(_, event)| match event {
            Event::TrustChanged { is_trusted, .. } => Some(is_trusted),
            _ => None,
        })
        .collect();
    assert_eq!((changes.first(), changes.last()), (Some(&false), Some(&true)));
}

#[test]
fn the_defences_make_a_squad_with_a_faulty_sensor_much_quicker() {
    let ticks = |defences| {
        mean(30, |seed| {
            builtin("search", &[FAULTY, seed, defences, "particles=300", "ticks=400", "until=capture"])
                .run()
                .ticks as f64
        })
    };
    let [defended, undefended] = ["belief.defences=true", "belief.defences=false"].map(ticks);
    assert!(defended < 0.8 * undefended, "{defended} and {undefended}");
}

#[test]
fn sound_guards_shut_nobody_out() {
    for seed in 1..=10 {
        let events = play(&mut builtin("search", &[&format!("seed={seed}"), "particles=300"]), 300);
        let is_shut_out =
            |event: &Event| matches!(event, Event::TrustChanged { .. } | Event::PeerQuarantined { .. });
        assert!(!events.iter().any(|(_, event)| is_shut_out(event)), "seed {seed}");
    }
}
