//! Sensor models: what they draw, and how they score it.

use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::random::Seed;
use posse_common::sensor::{Quarry, Sensed, Sensor, SensorRegistry, Vantage};
use posse_common::spec::Spec;

fn build(spec: Spec) -> Box<dyn Sensor> {
    SensorRegistry::default().build_all(&[spec]).unwrap().remove(0)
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
