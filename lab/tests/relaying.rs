//! Evidence on its way through a squad: relays, rumours, budgets and latecomers.

mod support;

use posse_agent_core::Event;
use posse_common::message::SendReason;
use posse_lab::{Lab, by_block, total_variation};
use support::{belief, builtin, id, mass_near, play, written};

const NOISE: [f32; 2] = [3.5, 4.5];

/// Listeners who stand still, with one noise at tick 5 that only `a` can hear.
fn listeners(places: &[[f32; 2]], sets: &[&str]) -> Lab {
    let guards = places.iter().zip('a'..).map(|(at, name)| format!("{{name = '{name}', at = {at:?}}}"));
    let text = format!(
        "version = 1
        map.builtin = 'field'
        belief = {{ particles = 50000, motion = {{ kind = 'walk', sigma = 0.4 }} }}
        roles.blank = {{ speed = 0, layers = [], sensors = [{{ kind = 'hearing', range = 12, assume.false_alarm = 0.002, false_alarm = 0 }}] }}
        guards = [{}]
        targets = [{{ absent = true }}]
        noises = [{{ tick = 5, at = {NOISE:?} }}]",
        guards.collect::<Vec<_>>().join(", ")
    );
    written(&text, sets)
}

#[test]
fn a_rumour_that_goes_round_a_ring_is_not_believed_twice_and_dies_down() {
    // The fourth guard is out of everybody's reach, so that the other three keep relaying.
    let ring = |fusion| {
        listeners(
            &[[4.5, 4.5], [22.5, 4.5], [13.5, 20.5], [49.5, 49.5]],
            &[fusion, "radio.range=20", "radio.hops=16"],
        )
    };
    let (mut talking, mut shared) = (ring("belief.fusion=evidence"), ring("belief.fusion=shared"));
    let (mut surest, mut surest_shared, mut relays) = ([0.0_f32; 3], 0.0_f32, 0);
    let mut lately = [0.0_f32; 4];
    for tick in 0..150 {
        let is_relay =
            |(_, event): &&(_, Event)| matches!(event, Event::BeliefSent { reason: SendReason::Relay, .. });
        relays += talking.step().guards.iter().filter(is_relay).count();
        shared.step();
        surest
            .iter_mut()
            .zip(["a", "b", "c"])
            .for_each(|(most, guard)| *most = most.max(mass_near(&talking, guard, NOISE, 5.0)));
        lately[tick % 4] = mass_near(&shared, "b", NOISE, 5.0);
        surest_shared = surest_shared.max(lately[tick % 4]);
        // The radio lags by up to three ticks, and two clouds of this size differ by a few hundredths.
        // Believing the rumour twice would square its odds, and add more than a tenth.
        let ceiling = lately.into_iter().fold(0.0, f32::max) + 0.07;
        let masses = ["a", "b", "c"].map(|guard| mass_near(&talking, guard, NOISE, 5.0));
        assert!(masses.iter().all(|mass| *mass < ceiling), "tick {tick}: {masses:?} against {ceiling}");
    }
    assert!(relays > 0 && (0.4..0.95).contains(&surest_shared), "{relays} relays, {surest_shared}");
    assert!(
        surest.iter().all(|most| (surest_shared - 0.1..surest_shared + 0.04).contains(most)),
        "{surest:?} against {surest_shared}"
    );
    assert!(["a", "b", "c"].iter().all(|guard| mass_near(&talking, guard, NOISE, 5.0) < 0.05));
}

#[test]
fn evidence_goes_as_many_hops_as_it_may() {
    for hops in 1..=3 {
        let line = [[4.5, 4.5], [19.5, 4.5], [34.5, 4.5], [49.5, 4.5]];
        let mut lab = listeners(&line, &["radio.range=16", &format!("radio.hops={hops}")]);
        play(&mut lab, 12);
        assert_eq!(
            ["b", "c", "d"].map(|guard| mass_near(&lab, guard, NOISE, 6.0) > 0.3),
            [true, hops >= 2, hops >= 3]
        );
    }
}

#[test]
fn a_byte_budget_holds_on_average() {
    let spent = |budget| {
        let summary = builtin("coverage", &[budget, "run.ticks=300", "belief.particles=200"]).run();
        summary.counters.belief_bytes as f64 / summary.actions as f64
    };
    let (tight, loose) = (spent("radio.budget=5"), spent("radio.budget=1000"));
    assert!((4.0..7.0).contains(&tight) && loose > 10.0, "{tight} and {loose}");
}

#[test]
fn a_latecomer_is_brought_up_to_date_whether_or_not_he_remembers() {
    for remembers in [false, true] {
        let mut lab = builtin("coverage", &["belief.particles=8000", "radio.delay=3"]);
        play(&mut lab, 10);
        let checkpoint = lab.kill(&id("guard-1")).filter(|_| remembers);
        play(&mut lab, 120);
        lab.revive(&id("guard-1"), checkpoint).unwrap();
        let gap = |lab: &Lab| {
            let blocks = |guard| by_block(&lab.referee().world().setup().grid, belief(lab, guard).iter());
            total_variation(&blocks("guard-1"), &blocks("guard-2"))
        };
        play(&mut lab, 1);
        let before = gap(&lab);
        play(&mut lab, 12);
        assert!(before > 0.3 && gap(&lab) < 0.12, "{before}, then {}", gap(&lab));
    }
}
