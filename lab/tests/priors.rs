//! What a guard is told about where a target is: a prior at the start of a round, and tip-offs during it.

mod support;

use std::path::Path;

use posse_common::geometry::Point;
use posse_scenario::{Overrides, Scenario};
use posse_world_core::Order;
use support::{belief, id, mass_near, play, run_scored, written};

const FIELD: &str = "
    version = 1
    map.builtin = 'field'
    belief.motion = { kind = 'walk', sigma = 0.05 }
    roles.blank = { speed = 0, layers = [], sensors = [] }
    guards = [{ name = 'ada', at = [25.5, 25.5] }, { name = 'bob', at = [27.5, 25.5] }]
    targets = [{ entries = [[2.5, 2.5], [47.5, 2.5]] }]";

fn load(sets: &[&str], folder: &Path) -> Result<Scenario, String> {
    Scenario::from_toml(FIELD, &folder.join("a.toml"), &support::overrides(sets), &Default::default())
        .map_err(|error| error.to_string())
}

#[test]
fn the_parts_of_a_prior_share_the_belief_by_weight_and_the_exact_filter_agrees() {
    let priors = "priors=[{entrances=true}, {at=[10,30], to=[19,39], weight=3}]";
    let mut lab = written(FIELD, &[priors, "ticks=2"]);
    assert!(run_scored(&mut lab).belief_error.unwrap() < 0.05);
    let in_box = belief(&lab, "ada")
        .mass_where(|point| (9.5..20.5).contains(&point.x) && (29.5..40.5).contains(&point.y));
    let at_entrances = [[2.5, 2.5], [47.5, 2.5]].map(|entry| mass_near(&lab, "ada", entry, 3.0));
    // A twentieth of every prior is uniform.
    assert!(
        (in_box - 0.95 * 0.75).abs() < 0.01
            && at_entrances.iter().all(|mass| (mass - 0.95 * 0.125).abs() < 0.01)
    );
}

#[test]
fn a_painted_prior_is_stretched_over_the_map_and_survives_being_written_back() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("prior.pgm"), "P2 2 2 255\n0 255\n255 170\n").unwrap();
    let scenario =
        load(&["priors=[{picture='prior.pgm'}]", "tips=[{tick=9, guard='bob', at=[5,5]}]"], folder.path())
            .unwrap();
    let again = Scenario::from_toml(
        &scenario.to_toml(),
        Path::new("b.toml"),
        &Overrides::default(),
        &Default::default(),
    )
    .unwrap();
    assert!(
        again.setup.targets[0].prior == scenario.setup.targets[0].prior
            && again.setup.tips == scenario.setup.tips
    );

    let mut lab = support::lab(scenario.setup);
    lab.step();
    let quarter = |is_right, is_low| {
        belief(&lab, "ada").mass_where(|point| (point.x >= 25.0) == is_right && (point.y >= 25.0) == is_low)
    };
    let percents = [quarter(false, false), quarter(true, false), quarter(true, true)]
        .map(|mass| (mass * 20.0).round() * 5.0);
    assert_eq!(percents[1..], [0.0, 25.0]);
    assert!(percents[0] >= 70.0);
}

#[test]
fn a_guard_who_joins_in_mid_round_does_not_use_the_prior() {
    let mut lab = written(FIELD, &["priors=[{entrances=true}]", "fusion=silent"]);
    play(&mut lab, 5);
    lab.kill(&id("ada"));
    play(&mut lab, 5);
    lab.revive(&id("ada"), None).unwrap();
    lab.step();
    assert!(mass_near(&lab, "ada", [2.5, 2.5], 3.0) < 0.05 && mass_near(&lab, "bob", [2.5, 2.5], 3.0) > 0.4);
}

#[test]
fn a_tip_reaches_one_guard_with_its_confidence_and_the_rest_by_radio() {
    for (fusion, is_shared) in [("fusion=evidence", true), ("fusion=silent", false)] {
        let mut lab = written(
            FIELD,
            &[fusion, "tips=[{tick=3, guard='ada', at=[10.5,40.5], radius='5 m', confidence=0.7}]"],
        );
        play(&mut lab, 3);
        let told = |lab: &posse_lab::Lab| {
            ["ada", "bob"].map(|guard| (mass_near(lab, guard, [10.5, 40.5], 6.0) - 0.71).abs() < 0.08)
        };
        assert_eq!(told(&lab), [true, false]);
        play(&mut lab, 2);
        assert_eq!(told(&lab), [true, is_shared]);
    }
}

#[test]
fn an_observer_can_tip_a_guard_off() {
    let mut lab = written(FIELD, &[]);
    lab.step();
    let tip = |guard: &str, x| Order::Tip {
        guard: guard.into(),
        target: None,
        at: Point::new(x, 40.5),
        radius: None,
        confidence: None,
    };
    assert!(lab.obey(tip("adda", 10.5)).unwrap_err().to_string().contains("did you mean `ada`"));
    assert!(lab.obey(tip("ada", 99.0)).unwrap_err().to_string().contains("outside"));
    lab.obey(tip("ada", 10.5)).unwrap();
    lab.step();
    assert!(mass_near(&lab, "ada", [10.5, 40.5], 4.5) > 0.8);
}

#[test]
fn a_prior_or_a_tip_that_could_do_nothing_is_refused() {
    for (set, expected) in [
        ("priors=[{}]", "give one of"),
        ("priors=[{at=[1,1], entrances=true}]", "give one of"),
        ("priors=[{at=[1,1], weight=0}]", "has the weight 0"),
        ("tips=[{tick=9000, guard='bob', at=[1,1]}]", "must be from 1 to 2000"),
        ("priors=[{at=[900,900]}]", "no floor"),
        ("priors=[{at=[1,1], target='intrudr'}]", "did you mean `intruder`"),
        ("priors=[{picture='missing.png'}]", "missing.png: cannot read it"),
        ("tips=[{tick=1, guard='bobb', at=[1,1]}]", "did you mean `bob`"),
        ("tips=[{tick=1, guard='bob', at=[1,1], confidence=2}]", "confidence"),
    ] {
        let error = load(&[set], Path::new("")).unwrap_err();
        assert!(error.contains(expected), "{set}: {error}");
    }
    let secret_start =
        load(&["targets=[{at=[2.5,2.5]}]", "priors=[{entrances=true}]"], Path::new("")).unwrap_err();
    assert!(secret_start.contains("no `entries`"), "{secret_start}");
}
