//! A scenario in metres and seconds plays alike at any cell size and tick length.

mod support;

use posse_agent_core::Event;
use posse_common::team::Alert;
use support::{play, written};

/// A corridor of 24 by 2 m, in cells of `1 / per_metre` m.
fn corridor(per_metre: usize, tick: f64, body: &str) -> String {
    let rows = format!("{}\n", ".".repeat(24 * per_metre)).repeat(2 * per_metre);
    let resolution = 1.0 / per_metre as f64;
    format!(
        "version = 1\nrun.tick = {tick}\nmap.resolution = {resolution}\nmap.text = '''\n{rows}'''\n{body}"
    )
}

const SCALES: [(usize, f64); 4] = [(1, 0.1), (8, 0.1), (4, 0.025), (2, 0.25)];

#[test]
fn a_chase_takes_the_same_seconds() {
    let body = "
        belief.motion = { kind = 'walk', sigma = '0.1 m/s' }
        guards = [{ at = ['1 m', '1 m'], heading = 0, speed = '2 m/s' }]
        targets = [{ at = ['12 m', '1 m'], motion = { kind = 'walk', sigma = 0 } }]
    ";
    for (per_metre, tick) in SCALES {
        let summary = written(&corridor(per_metre, tick, body), &[]).run();
        // The guard sees 14 m, and catches from 1 m, so it walks 10 m.
        let seconds = summary.physical.unwrap().capture_seconds.unwrap();
        assert!((5.0..5.8).contains(&seconds), "{seconds} s at {per_metre} cells a metre, {tick} s");
    }
}

#[test]
fn a_guard_calms_down_after_the_same_seconds() {
    let body = "
        guards = [{ at = ['12 m', '1 m'], speed = 0, layers = [], sensors = [{ kind = 'hearing', detection = 0, false_alarm = 0 }] }]
        belief.motion = { kind = 'walk', sigma = '4 m/s' }
        targets = [{ absent = true }]
        noises = [{ tick = '1 s', at = ['12 m', '1 m'] }]
    ";
    let alarm_seconds = |(per_metre, tick), sets: &[&str]| {
        let mut lab = written(&corridor(per_metre, tick, body), sets);
        let mut ticks_until = |level| {
            let is_reached = |(_, event): &(_, Event)| *event == Event::AlertChanged { alert: level };
            (1..2000).find(|_| play(&mut lab, 1).iter().any(is_reached)).unwrap()
        };
        ticks_until(Alert::Suspicious);
        f64::from(ticks_until(Alert::Calm)) * tick
    };
    for scale in SCALES {
        assert!((14.5..15.5).contains(&alarm_seconds(scale, &[])), "{scale:?}");
        assert!((4.5..5.5).contains(&alarm_seconds(scale, &["alert.suspicious_for=5s"])), "{scale:?}");
    }
}

#[test]
fn reach_sets_the_distance_of_a_capture() {
    let body = "
        guards = [{ at = ['1 m', '1 m'], speed = '1 m/s', layers = [] }]
        targets = [{ at = ['3 m', '1 m'], motion = { kind = 'walk', sigma = 0 } }]
    ";
    let captures = |reach| written(&corridor(4, 0.1, body), &["ticks=3", reach]).run().captures;
    assert!(captures("guards.0.reach=1.9m") == 0 && captures("guards.0.reach=2.1m") > 0);
}

#[test]
fn a_large_squad_plays_the_same_run_on_several_threads_as_on_one() {
    let play = |threads: Option<usize>, fusion: &str| {
        let sets = ["guards=24", "particles=100", "ticks=60", "until=never", "radio.loss=0.2", fusion];
        let mut setup = posse_scenario::Scenario::load("heist", &support::overrides(&sets)).unwrap().setup;
        setup.faults.extend(posse_lab::chaos(&setup));
        let mut lab = support::lab(setup).checked();
        if threads.is_some() {
            lab = lab.parallel();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(1)).build().unwrap();
        let events = pool.install(|| support::play(&mut lab, 60));
        (events, lab.referee().summary().state_hash)
    };
    for fusion in ["fusion=evidence", "fusion=shared"] {
        assert!(play(Some(4), fusion) == play(None, fusion), "{fusion}");
    }
}

#[test]
fn idle_guards_in_a_crowd_seldom_ask_for_work_that_nobody_has() {
    let mut lab = support::builtin("search", &["guards=40", "particles=10", "targets=[{absent=true}]"]);
    let is_request = |(_, event): &&(_, posse_agent_core::Event)| event.name() == "layer.requested";
    let mut requests_in = |ticks| support::play(&mut lab, ticks).iter().filter(is_request).count();
    let (at_first, later) = (requests_in(50), requests_in(200));
    assert_eq!(at_first, 40 * 8, "each guard asks `max_peers` peers without a pause");
    assert!((40..=40 * 5).contains(&later), "{later}");
}

#[test]
fn a_door_that_swings_costs_an_idle_guard_in_a_crowd_at_most_one_more_request() {
    let mut lab = written(include_str!("swinging-doors.toml"), &["guards=20", "routes=[]"]);
    play(&mut lab, 280);
    // The doors swing four times in these ticks, which are also time for two requests at the usual pace.
    let requests = play(&mut lab, 70).iter().filter(|(_, event)| event.name() == "layer.requested").count();
    assert!((20..=20 * (4 + 2)).contains(&requests), "{requests}");
}
