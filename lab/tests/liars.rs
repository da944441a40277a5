//! A peer who has the key, and lies.

mod support;

use std::sync::Arc;

use posse_common::evidence::{Evidence, Level, Patch, TileId};
use posse_common::geometry::{Cell, Point};
use posse_common::ids::{Identity, Incarnation, TargetId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp, Transfer};
use posse_common::message::{Batch, BeliefSample, Message, Payload, Teaming};
use posse_common::spec::Spec;
use posse_common::team::CheckIn;
use posse_lab::Lab;
use support::{builtin, holders, id, mass_near, play, within, written};

/// Sends `payloads` to every guard, as `from`.
fn lie(lab: &mut Lab, from: &str, incarnation: u32, payloads: Vec<Payload>) {
    let (tick, round) = (lab.referee().world().tick(), lab.referee().world().round());
    let from = Identity { run: Lab::RUN, guard: id(from), incarnation: Incarnation(incarnation) };
    let message = |(payload, place)| {
        Arc::new(Message { from: from.clone(), sequence: tick.0 * 1000 + place, round, tick, payload })
    };
    let messages: Vec<_> = payloads.into_iter().zip(0..).map(message).collect();
    let batches: Vec<_> =
        lab.agents().map(|(to, _)| Batch { to: to.clone(), messages: messages.clone() }).collect();
    lab.in_flight().extend(batches);
}

fn certain(tick: Tick, origin: &str, background: u8, tiles: Vec<(TileId, Level)>) -> Payload {
    let patches = vec![
        Patch {
            age: 0,
            side: 2,
            background: Level(background),
            tiles,
            proposals: Vec::new(),
            is_tip: false
        };
        4
    ]
    .into();
    Payload::Evidence(Evidence {
        target: TargetId(0),
        origin: Some(id(origin)),
        sequence: tick.0,
        age: 0,
        hops_left: 0,
        patches,
    })
}

#[test]
fn a_liar_who_is_sure_cannot_keep_a_guard_from_an_intruder_in_plain_view() {
    const ROOM: &str = "
        version = 1
        map.builtin = 'field'
        belief.particles = 300
        targets = [{ at = [32.5, 25.5], motion = { kind = 'walk', sigma = 0.2 } }]
        [[guards]]
        at = [22.5, 25.5]
        heading = 0
        turn_rate = 30
        sensors = [{ kind = 'cone', range = 14, detection = 0.8 }]";
    let (behind_him, hideout) = (Cell::new(3, 25), Cell::new(32, 25));
    let elsewhere = |tick| certain(tick, "liar", 255, vec![(TileId::of(behind_him, 2), Level(0))]);
    let around =
        (-3..=3).flat_map(|dy| (-3..=3).map(move |dx| TileId::of(hideout.shifted(2 * dx, 2 * dy), 2)));
    let not_there =
        |tick: Tick| certain(tick, "his friend", 0, around.clone().map(|tile| (tile, Level(255))).collect());
    let sample = |_| {
        Payload::Belief(BeliefSample {
            target: TargetId(0),
            particles: vec![behind_him.centre().into(); 100],
        })
    };
    let lies: [&dyn Fn(Tick) -> Vec<Payload>; 3] =
        [&|tick| vec![elsewhere(tick)], &|tick| vec![sample(tick)], &|tick| {
            vec![elsewhere(tick), not_there(tick), sample(tick)]
        }];
    for (seed, (kind, lies)) in (1..=20).flat_map(|seed| lies.iter().enumerate().map(move |lie| (seed, lie)))
    {
        let mut lab = written(ROOM, &[&format!("seed={seed}")]);
        // If his first look misses, the lie draws him away, and he must see through it and come back.
        let mut has_seen_at_once = false;
        let is_caught = (0..1500).any(|_| {
            lab.step();
            let payloads = lies(lab.referee().world().tick());
            lie(&mut lab, "liar", 1, payloads);
            has_seen_at_once = lab.referee().summary().first_detection_tick == Some(Tick(1));
            lab.referee().summary().capture_tick.is_some()
        });
        let tick = lab.referee().world().tick();
        assert!(is_caught && (!has_seen_at_once || tick <= Tick(40)), "lie {kind} on seed {seed}: {tick}");
    }
}

#[test]
fn no_stamp_definition_or_promise_freezes_a_layer() {
    let record = |holder: &str, tick: u64, kind: &str| {
        let mut layer = LayerSpec::new(Spec::new(kind));
        (layer.name, layer.transfer, layer.cooldown) = ("pond".to_owned(), Transfer::Move, u32::MAX);
        let stamp = Stamp { tick: Tick(tick), author: id("zzz") };
        Payload::Teaming(Teaming::Records(vec![HolderRecord {
            layer,
            holder: id(holder),
            stamp,
            vacant: false,
        }]))
    };
    let mut promise = CheckIn::default();
    (promise.next, promise.pose.position) = (Tick(u64::MAX), Point::new(1.5, 1.5));
    for (case, payloads, ticks) in [
        ("a huge stamp", vec![record("liar", u64::MAX, "wander")], 1),
        ("the latest stamp", vec![record("liar", 50, "wander")], 100),
        ("a holder who does not exist", vec![record("nobody", 50, "wander")], 100),
        ("a kind that nobody knows", vec![record("guard-1", 50, "nonsense")], 100),
        ("a check-in that is never due", vec![record("liar", 50, "wander"), Payload::CheckIn(promise)], 3100),
    ] {
        let mut lab = builtin("patrol-handover", &["belief.particles=5"]);
        play(&mut lab, 50);
        lie(&mut lab, "liar", 1, payloads);
        play(&mut lab, ticks);
        let [holder] = &holders(&lab, "pond")[..] else { panic!("{case}: {:?}", holders(&lab, "pond")) };
        lab.kill(&id(holder));
        play(&mut lab, 100);
        assert_eq!(holders(&lab, "pond").len(), 1, "{case}");
    }
}

#[test]
fn a_forged_incarnation_or_sequence_does_not_silence_a_guard_for_good() {
    let mut lab = builtin("coverage", &["belief.particles=500", "belief.tau=1", "squad.size=2"]);
    play(&mut lab, 5);
    let victim = lab.agents().next().unwrap().0.to_string();
    let from_the_future = (0..300).map(|place| certain(Tick(u64::MAX - place), &victim, 0, Vec::new()));
    lie(&mut lab, "liar", 1, from_the_future.collect());
    lie(&mut lab, &victim, u32::MAX, vec![Payload::CatchUpRequest]);
    play(&mut lab, 210);
    let is_weighed = (0..60).any(|_| {
        lab.step();
        lab.agents().any(|(guard, agent)| guard.as_str() != victim && !agent.audit().fused.is_empty())
    });
    assert!(is_weighed);
}

const WATCHER: &str = "
    version = 1
    map.builtin = 'field'
    belief.particles = 300
    targets = [{ at = [32.5, 25.5], motion = { kind = 'walk', sigma = 0 } }]
    guards = [{ name = 'ada', at = [22.5, 25.5], heading = 0, layers = [], sensors = [{ kind = 'cone', detection = 1 }] }]";

/// The guard misses the intruder in most ticks, so between sightings only the defences keep a lie from taking over.
#[test]
fn the_defences_can_be_switched_off() {
    let mass_at_truth = |defences: &str| {
        let mut lab = written(WATCHER, &["fusion=mixture", "guards.ada.sensors.0.detection=0.3", defences]);
        let mut least: f32 = 1.0;
        assert!(within(&mut lab, 60, |lab| lab.referee().summary().first_detection_tick.is_some()));
        for _ in 0..8 {
            let particles = vec![Point::new(3.5, 25.5).into(); 100];
            lie(&mut lab, "liar", 1, vec![Payload::Belief(BeliefSample { target: TargetId(0), particles })]);
            lab.step();
            least = least.min(mass_near(&lab, "ada", [32.5, 25.5], 4.0));
        }
        least
    };
    let [defended, undefended] = ["belief.defences=true", "belief.defences=false"].map(mass_at_truth);
    assert!(defended > 0.5 && undefended < 0.5, "{defended} and {undefended}");
}

#[test]
fn a_message_that_cannot_be_true_is_dropped_and_counted_with_no_shell_to_check_it() {
    let mut lab = written(WATCHER, &["fusion=mixture"]);
    lab.step();
    let sample = |target, x| {
        Payload::Belief(BeliefSample { target: TargetId(target), particles: vec![Point::new(x, 1.5).into()] })
    };
    lie(&mut lab, "liar", 1, vec![sample(1, 1.5), sample(0, 900.5), sample(0, 1.5)]);
    lab.step();
    let ada = lab.agent(&id("ada")).unwrap();
    assert_eq!((ada.audit().heard.len(), ada.counters().dropped_messages), (1, 2));
}
