//! Sensor models: what they draw, and how they score it.

use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Grid;
use posse_common::random::Seed;
use posse_common::sensor::{Quarry, Sensed, Sensor, Vantage, builtin_sensors};
use posse_common::spec::Spec;

fn build(spec: Spec) -> Box<dyn Sensor> {
    builtin_sensors().build(&spec).unwrap()
}

fn score(sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32], at: Point) -> f32 {
    let mut out = [f32::NAN];
    sensor.score(vantage, reading, &[at.x], &[at.y], &mut out);
    out[0]
}

#[test]
fn a_cone_covers_both_sides_of_every_heading() {
    let grid: Grid = format!("{}\n", ".".repeat(21)).repeat(21).parse().unwrap();
    let cone = build(Spec::new("cone").with("detection", 1.0).with("range", 8));
    let eye = Point::new(10.5, 10.5);
    for heading in [0.0, 90.0, 179.9, 180.0, 180.1, 270.0, 359.9] {
        let vantage = Vantage::new(&grid, Pose { position: eye, heading });
        let unseen = |off: f32, distance| score(&*cone, vantage, &[], eye.offset(heading + off, distance));
        assert_eq!([-44.0, 0.0, 44.0].map(|off| unseen(off, 6.0)), [0.0; 3], "heading {heading}");
        assert_eq!([-46.0, 180.0, 46.0].map(|off| unseen(off, 6.0)), [1.0; 3], "heading {heading}");
        assert_eq!(unseen(0.0, 8.1), 1.0);
    }
}

#[test]
fn a_cone_misses_as_often_as_its_score_for_nothing_says() {
    let grid: Grid = "..5.5...".parse().unwrap();
    let cone = build(Spec::new("cone").with("detection", 0.8));
    let vantage = Vantage::new(&grid, Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    let mut stream = Seed(5).stream("cone");
    for (x, expected) in [(1.5, 0.2), (3.5, 0.6), (6.5, 0.8)] {
        let quarry = Quarry::at(Point::new(x, 0.5));
        let misses =
            (0..4000).filter(|_| cone.read(vantage, &quarry, &mut stream) == Sensed::Nothing).count();
        assert!((score(&*cone, vantage, &[], quarry.position) - expected).abs() < 1e-6);
        assert!((misses as f32 / 4000.0 - expected).abs() < 0.03);
    }
}

#[test]
fn a_sighting_scores_one_at_best_whatever_the_noise() {
    let grid: Grid = "........".parse().unwrap();
    let vantage = Vantage::new(&grid, Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    for noise in [0.1, 1.0, 5.0] {
        let cone = build(Spec::new("cone").with("noise", noise).with("false_alarm", 0.1));
        assert!((score(&*cone, vantage, &[4.5, 0.5], Point::new(4.5, 0.5)) - 1.0).abs() < 1e-6);
    }
}

/// The score for sensing nothing, of a sensor at [1.5, 1.5] that faces +x, for a target in each of `cells`.
fn unnoticed<const N: usize>(spec: Spec, map: &str, cells: [(i32, i32); N]) -> [f32; N] {
    let (grid, sensor): (Grid, _) = (map.parse().unwrap(), build(spec.with("detection", 1.0)));
    let vantage = Vantage::new(&grid, Pose { position: Point::new(1.5, 1.5), heading: 0.0 });
    cells.map(|(x, y)| (score(&*sensor, vantage, &[], Cell::new(x, y).centre()) * 100.0).round() / 100.0)
}

const BEND: &str = "
    ...#...
    ...#...
    ...#...
    .......";

#[test]
fn each_sensor_covers_what_it_should() {
    assert_eq!(
        unnoticed(Spec::new("camera").with("fade", 2), ".......\n.......", [(3, 1), (5, 1), (0, 1)]),
        [0.5, 0.8, 1.0]
    );
    assert_eq!(
        unnoticed(Spec::new("tripwire"), BEND, [(1, 1), (2, 1), (2, 2), (4, 1)]),
        [0.0, 0.0, 1.0, 1.0]
    );
    assert_eq!(unnoticed(Spec::new("pad"), BEND, [(0, 0), (2, 2), (1, 3)]), [0.0, 0.0, 1.0]);
    assert_eq!(unnoticed(Spec::new("motion"), BEND, [(0, 3), (5, 1)]), [0.3, 1.0]);
    assert_eq!(unnoticed(Spec::new("heartbeat").with("range", 4), BEND, [(5, 1), (6, 1)]), [0.0, 1.0]);
    // Round the wall, the way to (4, 1) is one diagonal and five straight steps.
    assert_eq!(unnoticed(Spec::new("hearing").with("range", 10), BEND, [(2, 1), (4, 1)]), [0.1, 0.64]);
    assert_eq!(unnoticed(Spec::new("hearing"), "...#...\n...#...", [(4, 1)]), [1.0]);
}

#[test]
fn every_sensor_misses_raises_false_alarms_and_stays_within_its_footprint() {
    let grid: Grid = format!("{}\n", ".".repeat(41)).repeat(41).parse().unwrap();
    let vantage = Vantage::new(&grid, Pose { position: Point::new(20.5, 20.5), heading: 0.0 });
    let mut quarry = Quarry::at(Point::new(21.0, 20.5));
    quarry.move_to(Point::new(21.5, 20.5));
    for kind in
        ["camera", "cone", "direction", "hearing", "heartbeat", "motion", "pad", "range", "scent", "tripwire"]
    {
        let (sensor, mut stream) =
            (build(Spec::new(kind).with("detection", 0.5).with("false_alarm", 0.2)), Seed(2).stream(kind));
        let readings: Vec<Sensed> = (0..2000).map(|_| sensor.read(vantage, &quarry, &mut stream)).collect();
        let share =
            |is: fn(&Sensed) -> bool| readings.iter().filter(|sensed| is(sensed)).count() as f32 / 2000.0;
        assert!((share(|sensed| matches!(sensed, Sensed::Spurious(_))) - 0.2).abs() < 0.04, "{kind}");
        assert!((share(|sensed| matches!(sensed, Sensed::Genuine(_))) - 0.4).abs() < 0.06, "{kind}");
        for reading in readings.into_iter().take(12).map(Sensed::into_reading) {
            let footprint = sensor.footprint(vantage, &reading);
            for cell in grid.bounds().cells() {
                let score = score(&*sensor, vantage, &reading, cell.centre());
                assert!(
                    (0.0..=1.0).contains(&score)
                        && (footprint.bounds.contains(cell) || score == footprint.background),
                    "{kind}"
                );
            }
        }
    }
}

#[test]
fn a_motion_sensor_misses_a_target_that_keeps_still() {
    let grid: Grid = "....".parse().unwrap();
    let (sensor, mut quarry) = (build(Spec::new("motion")), Quarry::at(Point::new(2.5, 0.5)));
    quarry.move_to(quarry.position);
    let (vantage, mut stream) = (Vantage::new(&grid, Pose::default()), Seed(1).stream("still"));
    assert!((0..100).all(|_| sensor.read(vantage, &quarry, &mut stream) == Sensed::Nothing));
}

#[test]
fn a_trail_fades_and_its_age_bounds_where_the_target_is() {
    let grid: Grid = ".".repeat(100).parse().unwrap();
    let dog = build(Spec::new("scent").with("range", 1).with("detection", 1.0).with("fade", 20));
    let vantage = Vantage::new(&grid, Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    let (mut quarry, mut stream) = (Quarry::at(Point::new(1.5, 0.5)), Seed(1).stream("dog"));
    let mut sniff_after = |ticks: usize| {
        (0..ticks).for_each(|_| quarry.move_to(Point::new(quarry.position.x + 0.5, 0.5)));
        let smelt = (0..1000).map(|_| dog.read(vantage, &quarry, &mut stream).into_reading());
        (smelt.filter(|reading| !reading.is_empty()).collect::<Vec<_>>(), quarry.position)
    };
    let (readings, position) = sniff_after(20);
    assert!(readings.len().abs_diff(368) < 50, "{}", readings.len());
    assert!(readings.iter().all(|reading| score(&*dog, vantage, reading, position) == 1.0));
    let scores_at = |x| readings.iter().map(move |reading| (reading, Point::new(x, 0.5)));
    assert!(
        scores_at(25.5).all(|(reading, place)| (0.7..1.0).contains(&score(&*dog, vantage, reading, place)))
    );
    assert!(scores_at(85.5).all(|(reading, place)| score(&*dog, vantage, reading, place) == 0.0));
    assert!(sniff_after(40).0.is_empty());
}
