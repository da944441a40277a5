//! Searching and chasing as a team, and the intruder who fights back.

mod support;

use posse_agent_core::Event;
use posse_common::team::Alert;
use posse_lab::Lab;
use posse_world_core::Event as WorldEvent;
use support::{builtin, id, mean, play, pose, reason, truth, within, written};

fn first_detection(sets: &[&str]) -> f64 {
    mean(300, |seed| {
        let sets = [sets, &[seed, "run.until=detection", "run.ticks=500", "belief.particles=500"]].concat();
        builtin("search", &sets).run().ticks as f64
    })
}

/// Claims spread a squad out by themselves, so they are off here, and only the beliefs make the difference.
#[test]
fn a_squad_that_shares_beliefs_finds_the_intruder_sooner() {
    let [sharing, not_sharing] =
        ["fusion=evidence", "fusion=none"].map(|rule| first_detection(&[rule, "teaming.claims=false"]));
    assert!(sharing < 0.9 * not_sharing, "{sharing} against {not_sharing}");
}

#[test]
fn a_squad_that_shares_only_claims_finds_the_intruder_sooner_than_a_silent_one() {
    let [claiming, silent] = ["fusion=none", "fusion=silent"].map(|rule| first_detection(&[rule]));
    assert!(claiming < 0.9 * silent, "{claiming} against {silent}");
}

#[test]
fn after_a_sighting_the_nearest_pursues_and_the_others_cover_different_ways_out() {
    let mut lab = written(
        "version = 1
        map.builtin = 'field'
        belief.motion = { kind = 'walk', sigma = 0.1 }
        targets = [{ at = [25.5, 25.5], motion = { kind = 'walk', sigma = 0 } }]
        roles.blank = { speed = 1, layers = [{ kind = 'pursue' }] }
        guards = [
            { name = 'near', at = [17.5, 25.5], heading = 0, speed = 0.05 },
            { name = 'far', at = [2.5, 23.5], sensors = [] },
            { name = 'further', at = [1.5, 27.5], sensors = [] },
        ]",
        &[],
    );
    play(&mut lab, 60);
    assert_eq!(
        ["near", "far", "further"].map(|guard| reason(&lab, guard, "pursue")),
        ["chasing the target", "covering a way out", "covering a way out"]
    );
    let [far, further] = ["far", "further"].map(|guard| pose(&lab, guard).position);
    assert!(
        far.distance(further) > 10.0 && [far, further].iter().all(|post| post.distance(truth(&lab)) < 20.0),
        "{far} and {further}"
    );
    assert!(within(&mut lab, 120, |lab| lab.referee().summary().captures == 1));
}

#[test]
fn alert_levels_rise_with_a_noise_and_fall_without_flicker() {
    for seed in 1..=3 {
        let mut lab = builtin(
            "decoy",
            &[
                &format!("seed={seed}"),
                "targets.thief.absent=true",
                "roles.blank.sensors=[{kind='cone', range=9}, {kind='hearing', false_alarm=0}]",
            ],
        );
        let (mut levels, mut cues) = (Vec::new(), Vec::new());
        for (_, event) in play(&mut lab, 590).into_iter().filter(|(guard, _)| *guard == id("west")) {
            match event {
                Event::AlertChanged { alert } => levels.push(alert),
                Event::Barked { cue, .. } => cues.push(cue),
                _ => {}
            }
        }
        assert_eq!(levels, [Alert::Suspicious, Alert::Calm]);
        assert_eq!(cues, ["what-was-that", "never-mind"]);
    }
}

/// A thief crosses the field from west to east, past a sentry who stands in the way.
fn crossing(sets: &[&str]) -> Lab {
    written("version = 1
        map.builtin = 'field'
        belief.particles = 300
        run.round_ticks = 600
        guards = [{ name = 'sentry', at = [25.5, 25.5], heading = 180, speed = 0.01, layers = [], sensors = [{ kind = 'cone', range = 8 }] }]
        targets = [{ at = [2.5, 25.5], objective = [47.5, 25.5], speed = 0.5, evades = true, evasion.knock_outs = 0 }]", sets)
}

fn world_events(lab: &mut Lab, ticks: usize) -> Vec<WorldEvent> {
    (0..ticks).flat_map(|_| lab.step().world).map(|(_, event)| event).collect()
}

#[test]
fn the_bot_goes_round_a_cone_that_a_plain_thief_walks_into() {
    for (evades, seen) in [("targets.0.evades=true", false), ("targets.0.evades=false", true)] {
        let mut lab = crossing(&[evades]);
        assert!(within(&mut lab, 600, |lab| lab.referee().summary().rounds == 1));
        let summary = lab.referee().summary();
        assert_eq!((summary.first_detection_tick.is_some(), summary.escapes), (seen, u32::from(!seen)));
    }
}

#[test]
fn a_bot_with_nowhere_to_go_hides_in_foliage() {
    let map = "map.text=\n............\n............\n.........99.\n.........99.\n............\n";
    let target = "targets=[{at=[6.5, 1.5], evades=true}]";
    let mut lab = crossing(&[
        "map={}",
        map,
        target,
        "guards.0.at=[0.5, 2.5]",
        "guards.0.heading=0",
        "guards.0.sensors.0.range=30",
    ]);
    play(&mut lab, 30);
    let grid = &lab.referee().world().setup().grid;
    assert!(
        grid.visibility(pose(&lab, "sentry").position.cell(), truth(&lab).cell()) < 0.11,
        "{}",
        truth(&lab)
    );
}

const CORRIDOR: [&str; 5] = [
    "map={}",
    "map.text=\n........................................\n........................................\n",
    "guards.0.at=[20.5, 0.5]",
    "targets.0.at=[1.5, 0.5]",
    "targets.0.objective=[38.5, 0.5]",
];

#[test]
fn a_bot_whose_way_is_watched_throws_what_it_has() {
    let mut lab = crossing(&[&CORRIDOR[..], &["targets.0.evasion.throws=2"]].concat());
    let noises =
        world_events(&mut lab, 150).iter().filter(|event| matches!(event, WorldEvent::Noise { .. })).count();
    assert_eq!(noises, 2);
}

#[test]
fn a_guard_struck_from_behind_sends_nothing_until_he_is_revived() {
    let medic = "guards=[{name='sentry', at=[20.5, 0.5], heading=0, speed=0.01, layers=[]}, {name='medic', at=[39.5, 1.5], sensors=[], layers=[{kind='revive'}]}]";
    let mut lab = crossing(
        &[&CORRIDOR[..], &[medic, "targets.0.objective=[17.5, 0.5]", "targets.0.evasion.knock_outs=1"]]
            .concat(),
    );
    let is_out = |lab: &Lab| lab.referee().trace_line().guards[0].knocked_out;
    assert!(within(&mut lab, 60, is_out));
    let (mut woke, mut ticks) = (Vec::new(), 0);
    while is_out(&lab) {
        assert!(
            lab.in_flight()
                .iter()
                .flat_map(|batch| &batch.messages)
                .all(|message| message.from.guard != id("sentry"))
        );
        (woke, ticks) = (world_events(&mut lab, 1), ticks + 1);
    }
    assert!(
        ticks > 40 && woke.contains(&WorldEvent::Woke { guard: id("sentry"), reviver: Some(id("medic")) }),
        "{ticks} {woke:?}"
    );
    assert!(play(&mut lab, 15).contains(&(id("medic"), Event::PeerBack { peer: id("sentry") })));
}

#[test]
fn a_thief_steps_over_a_guard_whom_he_has_knocked_out_unseen_unless_he_wakes() {
    for (ticks, gets_away) in [(300, true), (8, false)] {
        let evasion = format!("targets.0.evasion={{knock_outs=1, knock_out_ticks={ticks}}}");
        let mut lab = crossing(&[&CORRIDOR[..], &["guards.0.heading=0", &evasion]].concat());
        assert!(within(&mut lab, 600, |lab| lab.referee().summary().rounds == 1));
        let summary = lab.referee().summary();
        assert_eq!((summary.knock_outs, summary.first_detection_tick.is_none()), (1, gets_away));
        assert!(!gets_away || summary.escapes == 1);
    }
}

#[test]
fn capture_rates_rise_with_the_preset() {
    let [easy, hard] = ["preset=easy", "preset=hard"].map(|preset| {
        mean(16, |seed| {
            let mut lab = builtin("demo", &[preset, seed, "belief.particles=400"]);
            assert!(within(&mut lab, 1800, |lab| lab.referee().summary().rounds == 1));
            lab.referee().summary().captures.into()
        })
    });
    assert!(0.0 < easy && easy < hard, "{easy} and {hard}");
}
