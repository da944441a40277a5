//! An intruder with a goal: what guards are told, what they infer, and what they do about it.

mod support;

use posse_common::geometry::Point;
use posse_lab::Lab;
use serde_json::json;
use support::{builtin, id, mass_near, mean, play, reason, run_scored, truth, within, written};

/// A camera sees the thief cross the top of a field, and loses it at x = 20.
const CROSSING: &str = "
    version = 1
    map.builtin = 'field'
    targets = [{ name = 'thief', at = [2.5, 5.5], objective = [47.5, 5.5], speed = 0.4, linger = 200 }]
    [[guards]]
    name = 'camera'
    at = [10.5, 9.5]
    speed = 0
    layers = []
    sensors = [{ kind = 'cone', angle = 360, range = 10, detection = 0.5 }]";

fn briefed_motion(lab: &Lab, guard: &str) -> serde_json::Value {
    json!(lab.agent(&id(guard)).unwrap().briefing().kit.settings.belief.motion_for("thief"))
}

#[test]
fn guards_are_told_the_objective_and_the_entrances_but_not_a_secret_start_or_the_speed() {
    let told = |sets: &[&str]| briefed_motion(&written(CROSSING, sets), "camera");
    let plain =
        json!({ "kind": "multiple-model", "top_speed": 1.0, "objectives": [[47.5, 5.5]], "entrances": [] });
    assert_eq!(told(&[]), plain);
    assert_eq!(told(&["targets.thief.at=[30.5,30.5]", "targets.thief.speed=0.9"]), plain);
    assert_eq!(told(&["belief.motion={kind='multiple-model',objectives=[]}"])["objectives"], json!([]));
    assert_eq!(briefed_motion(&builtin("demo", &[]), "dog")["entrances"].as_array().unwrap().len(), 4);
}

#[test]
fn the_belief_follows_a_thief_who_has_walked_out_of_sight() {
    let mass_at_truth = |motion: &str| {
        mean(5, |seed| {
            let mut lab = written(CROSSING, &[seed, motion]);
            play(&mut lab, 75);
            assert!(truth(&lab).x > 30.0);
            mass_near(&lab, "camera", truth(&lab), 7.0).into()
        })
    };
    let [inferred, walking] = ["belief.motion=multiple-model", "belief.motion=walk"].map(mass_at_truth);
    assert!(inferred > 0.4 && walking < 0.2, "{inferred} and {walking}");
}

#[test]
fn the_readings_overrule_a_briefing_that_is_wrong() {
    let still = "targets=[{name='thief', at=[12.5,9.5], motion={kind='walk', sigma=0.05}}]";
    let sets = [still, "belief.motion={kind='multiple-model', objectives=[[47.5,5.5]]}"];
    let forecast_drift = mean(5, |seed| {
        let mut lab = written(CROSSING, &[&sets[..], &[seed]].concat());
        play(&mut lab, 60);
        lab.obey(posse_world_core::Order::KnockOut { guard: "camera".into(), ticks: 100 }).unwrap();
        play(&mut lab, 25);
        (1.0 - mass_near(&lab, "camera", truth(&lab), 5.0)).into()
    });
    assert!(forecast_drift < 0.35, "{forecast_drift}");
}

#[test]
fn a_guard_who_is_too_slow_to_chase_heads_the_thief_off() {
    let text = format!(
        "{CROSSING}\n[[guards]]\nname = 'ada'\nat = [36.5, 17.5]\nspeed = 0.25\nlayers = [{{ kind = 'pursue' }}]"
    );
    for seed in 1..=5 {
        let mut lab = written(&text, &[&format!("seed={seed}")]);
        assert!(
            within(&mut lab, 40, |lab| reason(lab, "ada", "pursue") == "heading the target off"),
            "seed {seed}"
        );
        let goal: Point = lab.referee().report(&id("ada")).unwrap().goal.unwrap();
        assert!(goal.x > truth(&lab).x + 8.0 && (goal.y - 5.5).abs() < 4.0, "seed {seed}: {goal}");
    }
}

#[test]
fn the_default_model_is_better_calibrated_on_the_demo_than_a_walk() {
    let calibration = |motion: &[&str]| {
        mean(6, |seed| {
            run_scored(&mut builtin("demo", &[motion, &[seed, "particles=500"]].concat()))
                .calibration
                .unwrap()
        })
    };
    let (default, walking) = (calibration(&[]), calibration(&["belief.motion={kind='walk',sigma=0.4}"]));
    assert!(default > 0.75 && default > walking, "{default} and {walking}");
}

#[test]
fn a_guard_allows_for_a_noise_being_a_decoy() {
    let mass_at_noise = |decoys: &str| {
        let sensors =
            format!("guards.camera.sensors=[{{kind='hearing', detection=0.01, false_alarm=0 {decoys}}}]");
        let mut lab =
            written(CROSSING, &[&sensors, "targets=[{absent=true}]", "noises=[{tick=2, at=[12.5,9.5]}]"]);
        play(&mut lab, 2);
        mass_near(&lab, "camera", [12.5, 9.5], 8.0)
    };
    let [wary, credulous] = ["", ", decoys=0"].map(mass_at_noise);
    assert!((0.2..0.8).contains(&wary) && credulous > 0.95, "{wary} and {credulous}");
}

#[test]
fn a_dog_allows_for_a_thief_who_is_faster_than_it_expects() {
    let scent = posse_common::sensor::builtin_sensors()
        .build(&posse_common::spec::Spec::new("scent").with("pace", 0.15))
        .unwrap();
    let grid = ".".repeat(90).parse().unwrap();
    let vantage = posse_common::sensor::Vantage::new(
        &grid,
        posse_common::geometry::Pose { position: Point::new(0.5, 0.5), heading: 0.0 },
    );
    let mut scores = [0.0; 3];
    // A trail that is 74 ticks old puts a thief of the expected pace within 3 + 0.15 × 80 + 1 = 16 cells.
    scent.score(vantage, &[74.0], &[15.5, 32.5, 70.5], &[0.5; 3], &mut scores);
    assert_eq!(scores.map(|score| (score * 100.0).round()), [100.0, 84.0, 0.0]);
}
