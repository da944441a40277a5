//! Guards make up the evidence that they missed out of range, in a partition or through loss.

mod support;

use posse_agent_core::Event;
use posse_common::message::SendReason;
use posse_lab::Lab;
use support::{builtin, mass_near, mean, play, run_scored, written};

const NO_REPAIR: &str = "belief.fusion={kind='evidence', repair=false}";
const WATCHED: [f32; 2] = [6.5, 6.5];

/// The courier has no sensor. It starts beside the watcher, and walks to the base, which is out of the watcher's range.
const COURIER: &str = "
    version = 1
    map.builtin = 'field'
    belief = { particles = 20000, motion = { kind = 'walk', sigma = 0.1 } }
    radio.range = 8
    targets = [{ absent = true }]
    roles.blank = { speed = 0, layers = [], sensors = [] }
    guards = [
        { name = 'watcher', at = [6.5, 6.5], sensors = [{ kind = 'cone', angle = 360, range = 6, detection = 0.08 }] },
        { name = 'courier', at = [6.5, 8.5], speed = 0.5, layers = [{ kind = 'hold', at = [44.5, 8.5] }] },
        { name = 'base', at = [46.5, 6.5] },
    ]";

fn count_sent(lab: &mut Lab, ticks: usize, reasons: &[SendReason]) -> usize {
    let is_counted =
        |event: &Event| matches!(event, Event::BeliefSent { reason, .. } if reasons.contains(reason));
    play(lab, ticks).iter().filter(|(_, event)| is_counted(event)).count()
}

#[test]
fn a_courier_carries_non_detections_and_they_count_once_however_long_the_guards_stay_together() {
    let masses = |sets: &[&str], ticks| {
        let mut lab = written(COURIER, sets);
        play(&mut lab, ticks);
        ["courier", "base"].map(|guard| mass_near(&lab, guard, WATCHED, 4.0))
    };
    let [_, uninformed] = masses(&[NO_REPAIR], 90);
    for ticks in [90, 200] {
        let [courier, base] = masses(&[], ticks);
        // Counting the field twice would square a likelihood of about 0.3.
        assert!(
            base < 0.7 * uninformed && (0.7..1.6).contains(&(base / courier)),
            "{base}, {courier}, {uninformed}"
        );
    }
}

#[test]
fn a_courier_carries_a_sighting() {
    let present = "targets=[{at=[9.5,3.5], motion={kind='walk', sigma=0}}]";
    let sets = [present, "guards.watcher.sensors.0.detection=1", "particles=500"];
    let base_knows = |more: &[&str]| {
        let mut lab = written(COURIER, &[&sets, more].concat());
        play(&mut lab, 85);
        mass_near(&lab, "base", [9.5, 3.5], 4.0) > 0.8
    };
    assert_eq!([base_knows(&[]), base_knows(&[NO_REPAIR])], [true, false]);
}

#[test]
fn loss_and_a_partition_are_made_up_though_no_setting_tells_of_them() {
    let loss = "faults=[{kind='loss', chance=0.5, tick=1, ticks=200}]";
    let partition = "faults=[{kind='partition', guards=['guard-1','guard-2','guard-3'], tick=1, ticks=50}]";
    for fault in [loss, partition] {
        let error = |sets: &[&str]| {
            mean(3, |seed| {
                run_scored(&mut builtin("coverage", &[sets, &[seed, fault, "ticks=150"]].concat()))
                    .belief_error
                    .unwrap()
            })
        };
        let (repaired, unrepaired) = (error(&[]), error(&[NO_REPAIR]));
        assert!(repaired < 0.9 * unrepaired, "{fault}: {repaired} and {unrepaired}");
    }
}

#[test]
fn a_perfect_radio_carries_no_digest_field_or_repeat() {
    let reasons = [SendReason::Digest, SendReason::Repair, SendReason::Repeat];
    let sent = |radio| count_sent(&mut builtin("coverage", &["particles=100", radio]), 200, &reasons);
    assert!(sent("radio.loss=0") == 0 && sent("radio.loss=0.3") > 100);
}

#[test]
fn a_crowd_sends_its_non_detections_twice_and_relays_none() {
    let sent = |reason| count_sent(&mut builtin("coverage", &["particles=200", "guards=16"]), 150, &[reason]);
    let [own, overflow, relays] = [SendReason::Surprise, SendReason::Overflow, SendReason::Relay].map(sent);
    assert!(relays == 0 && (own * 3 / 4..=own).contains(&overflow), "{own}, {overflow}, {relays}");
}
