//! No body, and no sensor that walls should stop, gets through a closed ring of wall.

use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Lighting;
use posse_common::grid::{Grid, Terrain};
use posse_common::random::Seed;
use posse_common::sensor::{Quarry, Sensed, Sound, Vantage, builtin_sensors};
use posse_common::spec::Spec;
use proptest::prelude::*;

const SIDE: u32 = 21;

/// A star-shaped outline round the middle of the map, drawn with Bresenham's lines, so that its thinnest walls touch
/// only at their corners.
fn ring(radii: &[f32], turn: f32, thickness: i32) -> Grid {
    let middle = Point::new(SIDE as f32 / 2.0, SIDE as f32 / 2.0);
    let corner = |index: usize| {
        middle.offset(turn + 360.0 * index as f32 / radii.len() as f32, radii[index % radii.len()])
    };
    let mut terrain = vec![Terrain::FLOOR; (SIDE * SIDE) as usize];
    for index in 0..radii.len() {
        for cell in corner(index).cell().line_to(corner(index + 1).cell()) {
            for extra in 0..thickness {
                terrain[(cell.y * SIDE as i32 + cell.x + extra) as usize] = Terrain::WALL;
            }
        }
    }
    Grid::new(SIDE, SIDE, terrain).unwrap()
}

/// Every built-in kind but `heartbeat`, which senses through walls, with a reach that spans the map.
fn sensors() -> Vec<Spec> {
    let far_reaching = |kind: &str| match kind {
        "pad" => Spec::new(kind).with("size", 30),
        "tripwire" => Spec::new(kind).with("range", 30).with("width", 5),
        _ => Spec::new(kind).with("range", 30),
    };
    let registry = builtin_sensors();
    let kinds = registry.kinds().map(|(kind, _)| kind).filter(|&kind| kind != "heartbeat");
    kinds.map(|kind| far_reaching(kind).with("detection", 1).with("false_alarm", 0)).collect()
}

fn point_in(cell: Cell, (dx, dy): (f32, f32)) -> Point {
    Point::new(cell.x as f32 + dx, cell.y as f32 + dy)
}

proptest! {
    #[test]
    fn nothing_gets_through(
        radii in prop::collection::vec(4.5_f32..7.5, 4..9),
        turn in 0.0_f32..360.0,
        thickness in 1..3,
        eye in any::<prop::sample::Index>(),
        eye_offset in prop_oneof![Just((0.5, 0.5)), (0.0_f32..0.999, 0.0_f32..0.999)],
        heading in prop_oneof![(0..8).prop_map(|eighth| eighth as f32 * 45.0), 0.0_f32..360.0],
        offset in (0.0_f32..0.999, 0.0_f32..0.999),
        is_inside in any::<bool>(),
    ) {
        let grid = ring(&radii, turn, thickness);
        let (outside, inside): (Vec<Cell>, Vec<Cell>) =
            grid.sectors().walkable().iter().partition(|&&cell| grid.connects(Cell::new(0, 0), cell));
        prop_assert!(inside.contains(&Cell::new(10, 10)), "a path leads out");
        let (near, far) = if is_inside { (inside, outside) } else { (outside, inside) };
        let pose = Pose { position: point_in(*eye.get(&near), eye_offset), heading };
        let beyond: Vec<Point> = far.iter().map(|&cell| point_in(cell, offset)).collect();
        prop_assert!(beyond.iter().all(|&point| !grid.is_clear(pose.position, point)));

        let (xs, ys): (Vec<f32>, Vec<f32>) = beyond.iter().map(|point| (point.x, point.y)).unzip();
        let mut stream = Seed(1).stream("readings");
        for spec in sensors() {
            let sensor = builtin_sensors().build(&spec).unwrap();
            let mut scores = vec![0.0; xs.len()];
            sensor.score(Vantage::new(&grid, pose), &[], &xs, &ys, &mut scores);
            prop_assert!(scores.iter().all(|&score| score == 1.0), "{} clears ground beyond the wall", spec.kind);
            for &point in beyond.iter().step_by(7) {
                let mut quarry = Quarry::at(point.cell().centre());
                quarry.move_to(point);
                quarry.noises.push(Sound { at: point, loudness: Sound::STONE });
                let sensed = sensor.read(Vantage::new(&grid, pose), &quarry, &mut stream);
                prop_assert_eq!(sensed, Sensed::Nothing, "{} senses {}", spec.kind, point);
            }
        }
    }
}

#[test]
fn each_of_those_sensors_does_sense_on_open_ground() {
    // In half light, both an eye and a torch show something.
    let dusk = Lighting { ambient: 0.5, ..Lighting::default() };
    let grid = ".........".parse::<Grid>().unwrap().with_lighting(dusk).unwrap();
    let pose = Pose { position: Point::new(0.5, 0.5), heading: 0.0 };
    for spec in sensors() {
        let mut score = [1.0];
        builtin_sensors().build(&spec).unwrap().score(
            Vantage::new(&grid, pose),
            &[],
            &[6.5],
            &[0.5],
            &mut score,
        );
        assert!(score[0] < 1.0, "{}", spec.kind);
    }
}

#[test]
fn a_pad_covers_the_floor_round_a_pillar_but_not_that_behind_a_wall() {
    let pose = Pose { position: Point::new(2.5, 1.5), heading: 0.0 };
    let pad = builtin_sensors().build(&Spec::new("pad").with("size", 5)).unwrap();
    // In the second map, the only way round the wall is outside the square.
    for (map, is_covered) in
        [(".....\n...#.\n.....\n.....\n.....", true), ("...#.\n...#.\n...#.\n...#.\n...#.\n.....", false)]
    {
        let mut score = [1.0];
        pad.score(Vantage::new(&map.parse().unwrap(), pose), &[], &[4.5], &[1.5], &mut score);
        assert_eq!(score[0] < 1.0, is_covered);
    }
}
