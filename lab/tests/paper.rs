//! The claims of the figures in Klaas et al., and its applications.

mod support;

use posse_agent_core::Event;
use posse_common::geometry::{Point, turn_between};
use posse_common::ids::TargetId;
use posse_common::message::SendReason;
use posse_lab::Lab;
use support::{belief, builtin, id, mass_near, mean, play, pose, truth};

/// The chance that `guard`, with a cone of this opening, has a clear look at `point`.
fn view(lab: &Lab, guard: &str, opening: f32, point: Point) -> f32 {
    let eye = pose(lab, guard);
    let is_ahead = turn_between(eye.heading, eye.position.bearing(point)).abs() < opening / 2.0;
    if is_ahead {
        lab.referee().world().setup().grid.visibility(eye.position.cell(), point.cell())
    } else {
        0.0
    }
}

/// How dense a guard's belief is in a region, where an even spread is 1.
fn density(lab: &Lab, guard: &str, inside: impl Fn(Point) -> bool) -> f64 {
    let cells = lab.referee().world().setup().grid.sectors().walkable();
    let share = cells.iter().filter(|cell| inside(cell.centre())).count() as f32 / cells.len() as f32;
    f64::from(belief(lab, guard).mass_where(|point| inside(point.cell().centre())) / share)
}

#[test]
fn in_the_jungle_a_belief_thins_in_the_others_cones_and_less_in_foliage() {
    let measure = |fusion: &str, foliage: bool| {
        mean(6, |seed| {
            let mut lab = builtin("jungle", &[seed, fusion]);
            play(&mut lab, 40);
            let grid = &lab.referee().world().setup().grid;
            density(&lab, "blue", |point| {
                let seen = view(&lab, "red", 70.0, point).max(view(&lab, "green", 70.0, point));
                let is_leafy = grid.terrain(point.cell()).transparency() < 0.75;
                view(&lab, "blue", 70.0, point) == 0.0
                    && if foliage { seen > 0.0 && is_leafy } else { seen > 0.9 }
            })
        })
    };
    let alone = measure("belief.fusion=silent", false);
    for fusion in ["belief.fusion=mixture", "belief.fusion=evidence"] {
        let (open, leafy) = (measure(fusion, false), measure(fusion, true));
        assert!(
            open < 0.6 * alone && leafy > 1.3 * open,
            "{fusion}: {open} in the open, {leafy} in foliage, {alone} alone"
        );
    }
}

fn rms_error(lab: &Lab, guard: &str) -> f32 {
    belief(lab, guard)
        .iter()
        .map(|(point, weight)| weight * point.distance_squared(truth(lab)))
        .sum::<f32>()
        .sqrt()
}

#[test]
fn alone_range_gives_a_ring_and_direction_a_wedge() {
    let mut lab = builtin("range-bearing", &["belief.fusion=silent"]);
    play(&mut lab, 10);
    let (centre, apex, target) =
        (pose(&lab, "range").position, pose(&lab, "direction").position, truth(&lab));
    let ring = belief(&lab, "range");
    assert!(ring.mass_where(|point| (centre.distance(point) - centre.distance(target)).abs() < 2.0) > 0.95);
    assert!(
        (0..4)
            .all(|quarter| ring.mass_where(|point| (centre.bearing(point) / 90.0) as u32 == quarter) > 0.08)
    );
    assert!(
        belief(&lab, "direction")
            .mass_where(|point| turn_between(apex.bearing(point), apex.bearing(target)).abs() < 20.0)
            > 0.95
    );
    assert!(rms_error(&lab, "range") > 10.0 && rms_error(&lab, "direction") > 4.0);
}

#[test]
fn with_radio_the_ring_and_the_wedge_close_on_the_target() {
    for (fusion, seed) in
        ["mixture", "evidence"].into_iter().flat_map(|fusion| (1..=10).map(move |seed| (fusion, seed)))
    {
        let mut lab =
            builtin("range-bearing", &[&format!("belief.fusion={fusion}"), &format!("seed={seed}")]);
        play(&mut lab, 60);
        let errors = [rms_error(&lab, "range"), rms_error(&lab, "direction")];
        assert!(errors.iter().all(|&error| error < 3.0), "{fusion}, seed {seed}: {errors:?}");
    }
}

/// Plays until `happened` is true of one of a guard's events.
fn until(lab: &mut Lab, guard: &str, happened: fn(&Event) -> bool) {
    assert!(
        (0..60).any(|_| lab.step().guards.iter().any(|(who, event)| *who == id(guard) && happened(event)))
    );
}

#[test]
fn the_tripwire_tells_the_camera_where_to_look() {
    const DOORWAY: [f32; 2] = [12.5, 8.5];
    let sighting = |event: &Event| matches!(event, Event::BeliefSent { reason: SendReason::Sighting, .. });
    let receipt = |event: &Event| matches!(event, Event::BeliefReceived { .. });
    for seed in 1..=5 {
        let mut lab = builtin("camera-tripwire", &[&format!("seed={seed}")]);
        let watched = |lab: &Lab, guard| density(lab, guard, |point| view(lab, "camera", 60.0, point) > 0.0);
        play(&mut lab, 1);
        assert!((watched(&lab, "laser") - 1.0).abs() < 0.1, "(a) nobody knows anything");
        play(&mut lab, 25);
        assert!(watched(&lab, "camera") < 0.2, "(b) the camera clears its cone");
        assert!(
            mass_near(&lab, "laser", DOORWAY, 2.0) < 0.05
                && lab.referee().summary().first_detection_tick.is_none()
        );
        until(&mut lab, "laser", sighting);
        assert!(truth(&lab).distance(DOORWAY.into()) < 2.0, "(c) the intruder crosses the beam");
        assert!(
            mass_near(&lab, "laser", DOORWAY, 2.0) > 0.95 && belief(&lab, "laser").effective_size() > 500.0,
            "(d) new particles"
        );
        assert_eq!(view(&lab, "camera", 60.0, truth(&lab)), 0.0);
        until(&mut lab, "camera", receipt);
        assert!(mass_near(&lab, "camera", DOORWAY, 3.0) > 0.3, "(e) the camera hears of it");
        until(&mut lab, "camera", sighting);
        assert!(
            view(&lab, "camera", 60.0, truth(&lab)) > 0.0 && rms_error(&lab, "camera") < 2.0,
            "(f) it turns and sees him"
        );
        until(&mut lab, "laser", receipt);
    }
}

#[test]
fn a_decoy_misleads_the_whole_squad_until_somebody_looks() {
    const STONE: [f32; 2] = [7.5, 4.5];
    for seed in 1..=3 {
        let seed = format!("seed={seed}");
        let (mut lab, mut rooted) = (
            builtin("decoy", &[&seed]),
            builtin("decoy", &[&seed, "roles.blank.layers=[]", "guards.west.heading=0"]),
        );
        let masses =
            |lab: &posse_lab::Lab| ["west", "hall", "north"].map(|guard| mass_near(lab, guard, STONE, 7.0));
        // The hearer turns to look at once, so the whole squad is misled only briefly.
        assert!(support::within(&mut lab, 15, |lab| masses(lab).iter().all(|&mass| mass > 0.5)), "{seed}");
        assert!(lab.referee().summary().first_detection_tick.is_none());
        play(&mut lab, 120);
        play(&mut rooted, 15);
        assert!(masses(&rooted).iter().all(|&mass| mass > 0.8), "{seed}");
        play(&mut rooted, 120);
        assert!(masses(&lab).iter().all(|&mass| mass < 0.1), "{seed}");
        assert!(masses(&rooted).iter().all(|&mass| mass > 0.3), "time alone must not do it: {seed}");
    }
}

#[test]
fn scouts_secure_every_resource_and_the_last_gets_the_spare_particles() {
    let mut lab = builtin("resource-hunt", &["belief.min_particles=2000"]);
    let mut counts = Vec::new();
    while lab.referee().summary().rounds == 0 {
        lab.step();
        let scout = lab.agent(&id("guard-1")).unwrap();
        counts.push([0, 1, 2].map(|target| scout.belief(TargetId(target)).unwrap().len()));
    }
    assert_eq!((lab.referee().summary().captures, counts[0]), (1, [1500; 3]));
    assert!(
        counts.iter().all(|counts| counts.iter().sum::<usize>() <= 4500)
            && counts.iter().any(|counts| counts.contains(&2000))
    );
}

#[test]
fn headquarters_learns_of_a_contact_only_when_the_submarine_surfaces() {
    let sets = [
        "targets.raider.at=[34.5, 32.5]",
        "targets.raider.motion.speed=0.05",
        "guards.submarine-1.speed=0.001",
    ];
    let mut lab = builtin("submarines", &sets);
    play(&mut lab, 29);
    assert!(
        mass_near(&lab, "submarine-1", truth(&lab), 6.0) > 0.9
            && mass_near(&lab, "headquarters", truth(&lab), 6.0) < 0.1
    );
    play(&mut lab, 2);
    assert!(mass_near(&lab, "headquarters", truth(&lab), 6.0) > 0.9);
}
