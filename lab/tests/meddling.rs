//! Orders from somebody who watches or plays, and what guards tell him.

mod support;

use std::path::Path;

use posse_common::geometry::Point;
use posse_common::observation::{Tuning, Wanted};
use posse_common::sensor::Sound;
use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario, builtin_names};
use posse_world_core::{Event, Order, Outcome};
use support::{builtin, id, lab, mass_near, overrides, play, truth, within, written};

/// A sentry with his back to the thief, and a listener whom he cannot get at.
const YARD: &str = r#"
version = 1
map.text = """
..........#.........
....................
~~~~~~~~~~~~~~~~~~~~
...................."""
roles.blank = { layers = [], sensors = [] }
guards = [
    { name = "sentry", at = [6.5, 1.5], heading = 0 },
    { name = "listener", at = [2.5, 3.5], sensors = [{ kind = "hearing", range = 30, detection = 0.0001, false_alarm = 0 }] },
]
targets = [{ at = [0.5, 0.5], objective = [3.5, 0.5], linger = 10 }]
"#;

fn played() -> Lab {
    let mut lab = written(YARD, &[]);
    lab.obey(Order::Play(None)).unwrap();
    lab.step();
    lab
}

fn go(lab: &mut Lab, heading: Option<f32>, run: bool, ticks: usize) -> Vec<Event> {
    lab.obey(Order::Steer { heading, running: run }).unwrap();
    (0..ticks).flat_map(|_| lab.step().world).map(|(_, event)| event).collect()
}

fn refusal(lab: &mut Lab, order: Order) -> String {
    lab.obey(order).unwrap_err().to_string()
}

#[test]
fn running_is_twice_as_fast_as_sneaking_and_is_heard() {
    for (run, cells) in [(false, 2.4), (true, 4.8)] {
        // One ear misses all twelve steps of a run about once in 25 times.
        let ears = ["{kind='hearing', range=30, detection=0.00001, false_alarm=0}"; 4].join(",");
        let mut lab = written(YARD, &[&format!("guards.listener.sensors=[{ears}]")]);
        lab.obey(Order::Play(None)).unwrap();
        lab.step();
        let heard =
            go(&mut lab, Some(0.0), run, 12).iter().any(|event| matches!(event, Event::Detected { .. }));
        assert!((truth(&lab).x - 0.5 - cells).abs() < 0.01);
        assert_eq!(heard, run);
    }
}

#[test]
fn a_tap_between_two_ticks_moves_him_once_and_walls_stop_him() {
    let mut lab = played();
    go(&mut lab, Some(90.0), false, 0);
    go(&mut lab, None, false, 5);
    assert!((truth(&lab).y - 0.7).abs() < 0.01);
    go(&mut lab, Some(90.0), true, 20);
    assert!((1.5..2.0).contains(&truth(&lab).y));
}

#[test]
fn he_gets_out_only_with_the_objective_and_is_still_the_players_next_round() {
    let mut lab = played();
    go(&mut lab, None, false, 30);
    assert_eq!(lab.referee().world().outcome(), None);
    go(&mut lab, Some(0.0), false, 12);
    go(&mut lab, None, false, 10);
    go(&mut lab, Some(180.0), false, 0);
    assert!(within(&mut lab, 10, |lab| lab.referee().world().outcome() == Some(Outcome::Escape)));
    play(&mut lab, 10);
    assert_eq!(truth(&lab), Point::new(0.5, 0.5));
    lab.obey(Order::Release).unwrap();
    assert!(within(&mut lab, 60, |lab| lab.referee().summary().escapes == 2));
}

#[test]
fn a_blow_lands_only_on_a_back_within_reach() {
    let mut lab = played();
    assert_eq!(refusal(&mut lab, Order::Strike), "no guard's back is within reach");
    go(&mut lab, Some(0.0), false, 22);
    lab.obey(Order::Strike).unwrap();
    assert!(lab.referee().world().guard_views().map(|guard| guard.knocked_out).eq([true, false]));

    let mut facing = written(YARD, &["guards.sentry.heading=180"]);
    facing.obey(Order::Play(None)).unwrap();
    facing.step();
    go(&mut facing, Some(0.0), false, 22);
    assert_eq!(refusal(&mut facing, Order::Strike), "no guard's back is within reach");
}

#[test]
fn a_stone_falls_short_of_a_wall_moves_a_belief_and_is_one_of_three() {
    let mut lab = played();
    assert!(mass_near(&lab, "listener", [9.5, 0.5], 3.0) < 0.4);
    lab.obey(Order::Throw(Point::new(18.5, 0.5))).unwrap();
    assert!(go(&mut lab, None, false, 1).contains(&Event::Noise { at: Point::new(9.75, 0.5) }));
    assert!(mass_near(&lab, "listener", [9.5, 0.5], 5.0) > 0.8);
    (0..2).for_each(|_| lab.obey(Order::Throw(Point::default())).unwrap());
    assert_eq!(refusal(&mut lab, Order::Throw(Point::default())), "nothing is left to throw");
}

#[test]
fn bad_orders_are_refused_by_name() {
    let mut lab = written(YARD, &[]);
    lab.step();
    let noise = |x| Order::Noise { sound: Sound { at: Point::new(x, 0.5), loudness: 1.0 }, target: None };
    let knock_out = |guard: &str| Order::KnockOut { guard: guard.to_owned(), ticks: 5 };
    lab.obey(knock_out("sentry")).unwrap();
    for (order, expected) in [
        (noise(10.5), "[10.5, 0.5] is not on walkable ground; the nearest is at [9.5, 0.5]"),
        (noise(99.0), "[99.0, 0.5] is outside the 20x4 map"),
        (knock_out("sentri"), "unknown guard `sentri`; did you mean `sentry`?"),
        (knock_out("sentry"), "sentry is already knocked out"),
        (Order::Strike, "nobody has taken over a target"),
        (
            Order::Steer { heading: Some(f32::NAN), running: false },
            "heading: must be from -360 to 360, not NaN",
        ),
    ] {
        assert_eq!(refusal(&mut lab, order), expected);
    }
}

#[test]
fn tuning_changes_the_traffic_and_outlives_a_restart() {
    let mut lab = builtin("coverage", &["belief.particles=300"]);
    let tune = |guard: Option<&str>, tau| Order::Tune {
        guard: guard.map(str::to_owned),
        tuning: Tuning::new(Some(tau), None).unwrap(),
    };
    let speakers = |lab: &mut Lab| {
        let sent = play(lab, 20).into_iter().filter(|(_, event)| {
            matches!(event, posse_agent_core::Event::BeliefSent { reason, .. } if reason.to_string() == "surprise")
        });
        sent.map(|(guard, _)| guard).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(speakers(&mut lab).len(), 6);
    lab.obey(tune(None, 0.0)).unwrap();
    lab.obey(tune(Some("guard-2"), 1.0)).unwrap();
    lab.kill(&id("guard-3"));
    lab.revive(&id("guard-3"), None).unwrap();
    assert_eq!(speakers(&mut lab), [id("guard-2")].into());
}

fn watched(name: &str, sets: &[&str]) -> Lab {
    let mut wanted = Wanted::default();
    (wanted.digest, wanted.report, wanted.beliefs, wanted.notes) = (true, true, true, true);
    Lab::new(Scenario::load(name, &overrides(sets)).unwrap().setup, Default::default(), wanted).unwrap()
}

#[test]
fn being_watched_changes_nothing() {
    let sets = ["run.ticks=100", "belief.particles=300"];
    assert_eq!(watched("demo", &sets).run(), builtin("demo", &sets).run());
}

#[test]
fn a_report_says_where_a_layer_came_from_and_shows_surprise_crossing_tau() {
    let (mut lab, mut crossings) =
        (watched("demo", &["belief.particles=300", "belief.min_interval=1", "belief.tau=0.99"]), 0);
    for _ in 0..150 {
        let notes = lab.step().notes;
        let report = lab.referee().report(&id("guard-1")).unwrap();
        let spoke =
            notes.iter().any(|(_, guard, note)| *guard == id("guard-1") && note.event == "belief.sent");
        assert_eq!(report.beliefs[0].surprise > 1e-5 - libm::logf(report.tau), spoke);
        crossings += usize::from(spoke);
    }
    assert!(crossings > 0);
    let layers = &lab.referee().report(&id("guard-1")).unwrap().layers;
    let route = layers.iter().find(|layer| !layer.places.is_empty()).unwrap().origin.clone().unwrap();
    assert_eq!((route.event.as_str(), route.peer), ("layer.accepted", Some(id("sergeant"))));
    assert_eq!(layers[0].origin, None);
}

#[test]
fn a_resolved_scenario_plays_the_same_run() {
    let other_map = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenario/builtin/islands.txt");
    let flags = overrides(&["run.ticks=15", "belief.particles=100"]);
    let awkward =
        flags.clone().on_map(other_map).set("seed", u64::MAX).set("preset", "hard").set("squad.size", 3);
    for (name, flags) in builtin_names().flat_map(|name| [(name, &flags), (name, &awkward)]) {
        let original = Scenario::load(name, flags).unwrap();
        let text = original.to_toml();
        let again =
            Scenario::from_toml(&text, Path::new(name), &Overrides::default(), &Default::default()).unwrap();
        assert_eq!(again.to_toml().replace(".0\n", "\n"), text.replace(".0\n", "\n"), "{name}");
        assert_eq!(lab(again.setup).run(), lab(original.setup).run(), "{name}");
    }
}
