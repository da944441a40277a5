//! Each kind of scheduled fault does what it says, and the squad recovers from whatever a seed chooses.

mod support;

use posse_agent_core::Event;
use posse_common::fault::Fault;
use posse_common::spec::Invalid;
use posse_lab::{Campaign, Lab, chaos, checked_run};
use posse_scenario::Scenario;
use support::{builtin, id, overrides, play};

const QUICK: [&str; 4] = [
    "belief.particles=10",
    "targets=[{}]",
    "roles.blank.sensors=[{ kind = 'cone', range = 4 }]",
    "belief.min_interval=8",
];

fn struck(fault: &str) -> Lab {
    builtin("patrol-handover", &["belief.particles=5", &format!("faults=[{{ tick = 20, {fault} }}]")])
        .checked()
}

/// Who took whom for silent in 150 ticks.
fn suspicions(lab: &mut Lab) -> Vec<String> {
    let silences = play(lab, 150).into_iter().filter_map(|(guard, event)| match event {
        Event::PeerSilent { peer, .. } => Some(format!("{guard}>{peer}")),
        _ => None,
    });
    let mut silences: Vec<_> = silences.collect();
    assert_eq!(lab.findings().unwrap().violation, None);
    silences.sort();
    silences
}

#[test]
fn a_partition_cuts_both_ways_one_way_or_by_turns() {
    let cut = |more| {
        suspicions(&mut struck(&format!("kind = 'partition', ticks = 100, guards = ['guard-1'] {more}")))
    };
    let by_the_rest = ["guard-2>guard-1", "guard-3>guard-1", "guard-4>guard-1", "sergeant>guard-1"];
    assert_eq!(cut(", one_way = true"), by_the_rest);
    assert_eq!(cut("")[..4], ["guard-1>guard-2", "guard-1>guard-3", "guard-1>guard-4", "guard-1>sergeant"]);
    assert_eq!(cut("")[4..], by_the_rest);
    assert_eq!(cut(", flap = 12"), [""; 0]);
}

#[test]
fn loss_duplication_and_reordering_show_in_the_counters() {
    let counters = |fault| {
        let mut lab = struck(fault);
        suspicions(&mut lab);
        let counters = lab.referee().summary().counters;
        [counters.lost_messages > 0, counters.repeated_messages > 0]
    };
    assert_eq!(counters("kind = 'loss', ticks = 50, chance = 0.2"), [true, false]);
    assert_eq!(counters("kind = 'duplication', ticks = 50, chance = 0.2"), [false, true]);
    assert_eq!(counters("kind = 'reordering', ticks = 50, delay = 9"), [false, false]);

    let mut lab = struck("kind = 'reordering', ticks = 50, delay = 9");
    let ages = (0..100).flat_map(|_| {
        lab.step();
        let now = lab.referee().world().tick();
        lab.agents()
            .flat_map(|(_, agent)| agent.audit().heard)
            .map(|message| now.since(message.tick))
            .collect::<Vec<_>>()
    });
    assert!(ages.collect::<std::collections::BTreeSet<_>>().into_iter().eq(1..=10));
}

#[test]
fn a_pause_makes_him_late_and_a_long_one_makes_him_rejoin() {
    for (ticks, late, incarnation) in [(30, 30, 1), (100, 70, 2)] {
        let mut lab = struck(&format!("kind = 'pause', guard = 'guard-1', ticks = {ticks}"));
        suspicions(&mut lab);
        let identity = &lab.agent(&id("guard-1")).unwrap().briefing().identity;
        assert_eq!((lab.referee().summary().late_actions, identity.incarnation.0), (late, incarnation));
    }
}

#[test]
fn a_restart_keeps_his_checkpoint_unless_it_is_blank() {
    for (blank, layers) in [(false, 2), (true, 1)] {
        let mut lab = struck(&format!("kind = 'restart', guard = 'guard-1', blank = {blank}"));
        play(&mut lab, 20);
        assert_eq!(support::stack(&lab, "guard-1").len(), layers);
    }
    let mut lab = struck("kind = 'kill', guard = 'guard-1'");
    assert!(suspicions(&mut lab).len() == 4 && lab.referee().summary().counters.dropped_messages > 0);
}

#[test]
fn a_schedule_that_makes_no_sense_is_refused() {
    for (fault, cause) in [
        (
            "kind = 'kill', tick = 1, guard = 'gaurd-1'",
            "faults[0].guard: unknown guard `gaurd-1`; did you mean `guard-1`?",
        ),
        ("kind = 'kill', tick = 0, guard = 'guard-1'", "faults[0].tick: must be from 1"),
        ("kind = 'partition', tick = 1, ticks = 5, guards = []", "faults[0].guards: name the guards"),
        ("kind = 'loss', tick = 1, ticks = 5, chance = 30", "faults[0].chance: must be from 0 to 1"),
        ("kind = 'pause', tick = 1, guard = 'guard-1'", "missing key `ticks`"),
    ] {
        let error = Scenario::load("search", &overrides(&[&format!("faults=[{{ {fault} }}]")]))
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn chaos_uses_every_kind_and_keeps_to_its_rates() {
    let mut setup = Scenario::load("patrol-handover", &Default::default()).unwrap().setup;
    let faults: Vec<Fault> = (1..=300)
        .flat_map(|seed| {
            setup.seed.0 = seed;
            chaos(&setup)
        })
        .collect();
    let greatest = |of: fn(&Fault) -> Option<f32>| faults.iter().filter_map(of).reduce(f32::max);
    assert_eq!(
        greatest(|fault| if let Fault::Loss { chance, .. } = fault { Some(*chance) } else { None }),
        Some(0.3)
    );
    assert_eq!(
        greatest(|fault| if let Fault::Duplication { chance, .. } = fault { Some(*chance) } else { None }),
        Some(0.5)
    );
    assert_eq!(
        greatest(|fault| if let Fault::Reordering { delay, .. } = fault {
            Some(*delay as f32)
        } else {
            None
        }),
        Some(20.0)
    );
    let all = serde_json::to_string(&faults).unwrap();
    for part in [
        "kill",
        "pause",
        r#""blank":true"#,
        r#""blank":false"#,
        r#""one_way":true"#,
        r#""one_way":false"#,
        "flap",
    ] {
        assert!(all.contains(part), "{part}");
    }
    assert!(faults.iter().all(|fault| fault.validate().is_ok()));
}

/// `.ci/planted-bugs` runs this on code that it has broken, and expects it to name the rule.
#[test]
fn no_seed_breaks_a_rule() {
    let campaign = Campaign::play(1..=40, &Default::default(), |seed| {
        let mut setup =
            Scenario::load("patrol-handover", &overrides(&QUICK).set("seed", seed)).unwrap().setup;
        setup.faults = chaos(&setup);
        Ok::<_, Invalid>(Some(setup))
    })
    .unwrap();
    let violations: Vec<String> =
        campaign.violations.iter().map(|(seed, violation)| format!("seed {seed}: {violation}")).collect();
    assert!(violations.is_empty(), "{}", violations.join("\n"));
    assert!(campaign.inconclusive().is_none() && campaign.recoveries == 40);
}

fn assert_recovers(seed: u64, faults: &str) {
    let own = [format!("seed={seed}"), format!("faults=[{faults}]")];
    let sets: Vec<&str> = QUICK.into_iter().chain(own.iter().map(String::as_str)).collect();
    let setup = Scenario::load("patrol-handover", &overrides(&sets)).unwrap().setup;
    let findings = checked_run(setup, &Default::default()).unwrap();
    assert_eq!((findings.violation, findings.has_recovered), (None, true));
}

#[test]
fn a_blank_restart_excuses_the_first_holder_long_after_he_gave_his_layers_away() {
    assert_recovers(855, "{ kind = 'restart', guard = 'sergeant', tick = 229, blank = true }");
}

#[test]
fn a_checkpoint_excuses_a_guard_who_was_dead_while_the_squad_recovered() {
    let faults = "{ kind = 'kill', guard = 'guard-4', tick = 124 }, { kind = 'restart', guard = 'guard-4', tick = 255 }";
    assert_recovers(4555, faults);
}

#[test]
fn a_guard_who_was_often_refused_in_a_storm_soon_asks_an_overloaded_peer_again() {
    assert_recovers(4013, "{ kind = 'reordering', delay = 19, tick = 1, ticks = 252 }");
}
