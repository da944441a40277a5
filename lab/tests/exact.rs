//! Beliefs against the exact filter and against the truth.

mod support;

use posse_common::ids::TargetId;
use posse_lab::{Lab, Score, Scorer, by_block, total_variation};
use support::{builtin, mean, run_scored, step_scored, written};

const ROOMS: &str = "
    version = 1
    map.text = '''
        ..........#.............
        ..........#....33.......
        ...............33.......
        ........................
        ..........#.............
        ..........#.....###.....
        ####..#####.............
        ..........#.............
        ..........#.............
        ..........~.............
        ..........~.............
        ........................
    '''
    run.ticks = 40
    belief.motion = { kind = 'step' }
    targets = [{ at = [14.5, 3.5], motion = { kind = 'step' } }]
    guards = [{ at = [12.5, 3.5], heading = 0, speed = 0, layers = [] }]";

fn score(mut lab: Lab) -> Score {
    run_scored(&mut lab)
}

#[test]
fn with_many_particles_one_guard_converges_to_the_exact_filter() {
    for kind in
        ["camera", "cone", "direction", "hearing", "heartbeat", "motion", "pad", "range", "scent", "tripwire"]
    {
        let sensors = format!("guards.0.sensors=[{{kind='{kind}', detection=0.3, false_alarm=0.02}}]");
        let error = |particles| {
            mean(5, |seed| score(written(ROOMS, &[seed, &sensors, particles])).belief_error.unwrap())
        };
        let (few, many) = (error("belief.particles=300"), error("belief.particles=30000"));
        assert!(many < 0.015 && many < few / 3.0, "{kind}: {few}, then {many}");
    }
}

#[test]
fn the_exact_filter_follows_the_other_motion_models_closely() {
    for motion in ["{kind='walk', sigma=0.8}", "{kind='runner'}"] {
        let sets = [&format!("belief.motion={motion}"), "belief.particles=20000", "targets.0.absent=true"];
        let error = score(written(ROOMS, &sets)).belief_error.unwrap();
        assert!(error < 0.05, "{motion}: {error}");
    }
}

#[test]
fn the_sampled_reference_is_near_the_exact_belief_on_a_large_map() {
    let floor = format!("{}\n", ".".repeat(400)).repeat(400);
    let text = format!("version = 1\nmap.text = '''\n{floor}'''\ntargets = [{{ absent = true }}]");
    let mut lab = written(&text, &["guards=[{sensors=[], layers=[]}]"]);
    let mut scorer = Scorer::default();
    step_scored(&mut lab, &mut scorer);
    let masses = by_block(lab.referee().world().grid(), scorer.reference(TargetId(0)).unwrap());
    // The guard has sensed nothing, so the exact belief is still even.
    let error = total_variation(&masses, &[1.0 / 2500.0; 2500]);
    assert!(error < 0.06, "{error}");
}

#[test]
fn disjoint_beliefs_whose_masses_were_rounded_up_are_one_apart() {
    assert_eq!(total_variation(&[0.5, 0.500_03, 0.0], &[0.0, 0.0, 1.0]), 1.0);
}

#[test]
fn a_belief_that_is_all_in_the_true_block_scores_one() {
    let text = "version = 1\nrun.ticks = 3\nmap.text = '........'\ntargets = [{ at = [7.5, 0.5] }]
        guards = [{ at = [0.5, 0.5], sensors = [], layers = [] }]";
    for particles in 995..1005 {
        let score = score(written(text, &[&format!("belief.particles={particles}")]));
        assert!((0.999..=1.0).contains(&score.truth_probability.unwrap()), "{score:?}");
        assert_eq!(score.calibration, Some(1.0));
    }
}

#[test]
fn late_messages_leave_beliefs_calibrated_and_better_than_silence() {
    for motion in ["{kind='step'}", "{kind='runner'}"] {
        let (assumed, real) = (format!("belief.motion={motion}"), format!("targets.0.motion={motion}"));
        let scores = |fusion: &str, seeds: u32| {
            let sets = [assumed.as_str(), &real, fusion, "radio.delay=5", "run.ticks=120"];
            (1..=seeds)
                .map(|seed| score(builtin("search", &[&sets[..], &[&format!("seed={seed}")]].concat())))
                .collect::<Vec<_>>()
        };
        let average = |scores: &[Score], of: fn(&Score) -> Option<f64>| {
            scores.iter().filter_map(of).sum::<f64>() / scores.len() as f64
        };
        let (talking, silent) = (scores("belief.fusion=evidence", 30), scores("belief.fusion=silent", 10));
        assert!(average(&talking, |score| score.calibration) >= 0.85, "{motion}");
        assert!(
            average(&talking[..10], |score| score.truth_probability)
                > 1.2 * average(&silent, |score| score.truth_probability)
        );
    }
}

/// The error, and the bytes for each guard and tick.
fn coverage(seeds: u32, sets: &[&str], build: impl Fn(&[&str]) -> Lab) -> (f64, f64) {
    let bytes = std::cell::Cell::new(0.0);
    let error = mean(seeds, |seed| {
        let mut lab = build(&[sets, &[seed, "run.ticks=300"]].concat());
        let score = run_scored(&mut lab);
        let summary = lab.referee().summary();
        bytes.set(
            bytes.get() + summary.counters.belief_bytes as f64 / summary.actions as f64 / f64::from(seeds),
        );
        score.belief_error.unwrap()
    });
    (error, bytes.get())
}

fn assert_closes_the_gap(seeds: u32, build: impl Fn(&[&str]) -> Lab) {
    let measure = |set| coverage(seeds, &[set], &build);
    let (silent, shared) = (measure("belief.fusion=silent").0, measure("belief.fusion=shared").0);
    for (set, needed) in [("radio.loss=0", 0.9), ("radio.loss=0.2", 0.8)] {
        let (error, bytes) = measure(set);
        assert!(
            (silent - error) / (silent - shared) >= needed && bytes <= 64.0,
            "{set}: {error} between {silent} and {shared}, {bytes} bytes"
        );
    }
}

#[test]
fn evidence_closes_the_gap_to_a_shared_mind() {
    assert_closes_the_gap(2, |sets| builtin("coverage", sets));
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn evidence_closes_the_gap_on_real_maps() {
    let maps = std::path::PathBuf::from(std::env::var_os("POSSE_MAPS").expect("set POSSE_MAPS"));
    for name in ["den312d", "lak303d", "warehouse-10-20-10-2-1"] {
        assert_closes_the_gap(20, |sets| {
            let overrides = support::overrides(sets).on_map(maps.join(format!("movingai/{name}.map")));
            support::lab(posse_scenario::Scenario::load("coverage", &overrides).unwrap().setup)
        });
    }
}

#[test]
fn a_higher_tau_buys_less_error_with_more_traffic() {
    let [low, middle, high] = ["belief.tau=0.5", "belief.tau=0.9", "belief.tau=0.985"]
        .map(|tau| coverage(2, &[tau], |sets| builtin("coverage", sets)));
    assert!(
        low.0 > middle.0 && middle.0 > high.0 && low.1 < middle.1 && middle.1 < high.1,
        "{low:?} {middle:?} {high:?}"
    );
}

/// The share of the gap that `evidence` closes for a guard who senses nothing himself.
fn gap_closed_for_a_listener(sensors: &str) -> f64 {
    let text = format!("version = 1
        map.builtin = 'field'
        run.ticks = 60
        belief.motion = {{ kind = 'step' }}
        roles.blank = {{ speed = 0, layers = [] }}
        targets = [{{ at = [25.5, 25.5], motion = {{ kind = 'step' }} }}]
        guards = [{{ at = [15.5, 25.5], heading = 180, sensors = {sensors} }}, {{ at = [1.5, 1.5], sensors = [] }}]");
    let [silent, evidence, shared] = ["silent", "evidence", "shared"].map(|rule| {
        mean(4, |seed| score(written(&text, &[seed, &format!("belief.fusion={rule}")])).belief_error.unwrap())
    });
    (silent - evidence) / (silent - shared)
}

#[test]
fn a_false_alarm_does_not_push_a_real_sighting_out_of_the_next_message() {
    let closed = gap_closed_for_a_listener("[{kind='heartbeat', range=20, detection=0.5, false_alarm=0.4}]");
    assert!(closed > 0.7, "{closed}");
}

#[test]
fn a_vague_sighting_does_not_wipe_what_he_has_cleared() {
    let closed =
        gap_closed_for_a_listener("[{kind='cone', angle=180, detection=0.1}, {kind='pad', size=1000}]");
    assert!(closed > 0.7, "{closed}");
}

#[test]
fn a_budget_that_never_binds_leaves_room_for_repeats() {
    let [free, ample] = [&["radio.loss=0.2"][..], &["radio.loss=0.2", "radio.budget=1000"]]
        .map(|sets| coverage(2, sets, |sets| builtin("coverage", sets)).0);
    assert!(ample < 1.1 * free, "{ample} against {free}");
}

/// The guard faces a lamp, a locker and a door. A hatch behind him opens, and later the lamp goes out.
#[test]
fn a_belief_converges_to_the_exact_filter_with_light_a_door_and_a_locker() {
    let level = [
        "light.ambient=0.1",
        "lamps=[{at=[18.5,3.5], by_hand=false, switches=[25]}]",
        "doors=[{name='hatch', at=[10.5,2.5], to=[10.5,3.5], by_hand=false, swings=[10]}, {name='door', at=[20.5,3.5]}]",
        "lockers=[{at=[17.5,5.5]}]",
        "guards.0.sensors=[{kind='cone', detection=0.3, false_alarm=0.02}]",
    ];
    let error = |particles| {
        mean(5, |seed| {
            score(written(ROOMS, &[&level[..], &[seed, particles]].concat())).belief_error.unwrap()
        })
    };
    let (few, many) = (error("belief.particles=300"), error("belief.particles=30000"));

    assert!(many < 0.015 && many < few / 3.0, "{few}, then {many}");
}
