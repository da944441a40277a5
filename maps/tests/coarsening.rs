//! Tests of the automatic choice of a coarsening factor, and of the warning about what coarsening loses.

mod plan;
mod support;

use plan::{FREE, OCCUPIED, Plan, UNKNOWN};
use posse_maps::Map;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::read;

/// A hall of 30 m by 20 m that fills the picture. A wall crosses it from the top down to `wall_end`, with a doorway
/// near the top that blocks of 0.5 m close.
fn hall(wall_end: f64, door_width: f64) -> Plan {
    let plan = Plan::new(30.0, 20.0).fill([5.0, -10.0, 5.2, wall_end], OCCUPIED);
    plan.door([5.1, -8.0], door_width)
}

/// Checks the factor that is chosen for 0.5 m, and the warning that a factor of 5 gives.
#[track_caller]
fn check(plan: &Plan, factor: u32, warning: Option<&str>) {
    let mut map = plan.read("");
    assert_eq!(map.coarsen_to_at_most(0.5), factor);
    assert_eq!(map.warnings, [""; 0]);
    let warnings = plan.read("coarsen = 5").warnings;
    assert_eq!(warnings.len(), usize::from(warning.is_some()), "{warnings:?}");
    assert!(warning.is_none_or(|text| warnings[0].contains(text)), "{warnings:?}");
}

#[test]
fn a_doorway_matters_if_closing_it_cuts_off_a_room() {
    let plan = hall(10.0, 0.8);
    check(&plan, 4, Some("cuts off 33% of the play area (19"));
    let map = plan.read("coarsen = 5");
    let (_, rest) = map.warnings[0].split_once("closes a doorway, at ").unwrap();
    let place: [f32; 2] = serde_json::from_str(rest.split_once(" in the new cells").unwrap().0).unwrap();
    assert!(plan.point(&map, [5.1, -8.0]).distance(place.into()) < 2.0, "{place:?}");
}

#[test]
fn a_doorway_matters_if_the_way_round_is_long() {
    check(&hall(7.0, 0.8), 4, Some("in the new cells; a smaller factor"));
    check(&hall(-5.0, 0.8), 5, None);
}

#[test]
fn cracks_streaks_and_cupboards_do_not_matter() {
    check(&hall(10.0, 0.2), 5, None);
    let scan = Plan::new(30.0, 20.0).fill([0.0, -10.0, 15.0, 10.0], UNKNOWN);
    let streaks = scan.fill([0.0, 0.7, 12.0, 1.3], FREE).fill([0.0, 4.0, 14.0, 4.2], FREE);
    check(&streaks.room([-8.0, -1.0, -6.2, 1.0]).door([-8.0, 0.0], 0.6), 5, None);
}

#[test]
fn the_warning_follows_the_play_area() {
    let plan = hall(10.0, 0.8).room([-12.0, -4.0, -4.0, 4.0]);
    let mut map = plan.read("coarsen = 5");
    assert_eq!(map.warnings.len(), 1);
    map.set_play_area(plan.point(&map, [-8.0, 0.0])).unwrap();
    assert_eq!(map.warnings, [""; 0]);
    map.set_play_area(plan.point(&map, [10.0, 0.0])).unwrap();
    assert!(map.warnings[0].contains("cuts off 6"), "{:?}", map.warnings);
}

#[test]
fn a_maze_that_is_too_narrow_for_a_person_stays_connected() {
    // One corridor, 0.16 m wide, winds from the top to the bottom.
    let mut maze = String::new();
    for turn in 0..10 {
        maze += &format!("{}\n", ".".repeat(100)).repeat(8);
        let [gap, wall] = [".".repeat(8), "#".repeat(92)];
        maze += &if turn % 2 == 0 { format!("{gap}{wall}\n") } else { format!("{wall}{gap}\n") };
    }
    let mut map = read("m.txt", maze, "resolution = 0.02").unwrap();
    assert!(map.coarsen_to_at_most(0.5) > 1);
    let grid = map.to_grid().unwrap();
    let floor = grid.bounds().cells().filter(|&cell| grid.is_walkable(cell)).count();
    assert_eq!(grid.sectors().largest_area().len(), floor);
}

#[test]
fn small_coarse_and_unscaled_maps_are_not_coarsened() {
    let factor = |side: usize, options, metres| {
        let text = format!("{}\n", ".".repeat(side)).repeat(side);
        read("m.txt", text, options).unwrap().coarsen_to_at_most(metres)
    };
    assert_eq!(factor(60, "resolution = 0.1", 0.3), 3);
    assert_eq!(factor(60, "resolution = 0.1", f64::INFINITY), 6);
    assert_eq!(factor(10, "resolution = 0.1", 0.5), 1);
    assert_eq!(factor(60, "resolution = 0.3", 0.5), 1);
    assert_eq!(factor(60, "resolution = 0.1", f64::NAN), 1);
    assert_eq!(factor(60, "", 5.0), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_factor_is_the_largest_that_keeps_the_rooms_connected(degrees in 0.0..180.0, door_width in 0.7..1.4) {
        let plan = Plan::new(22.0, 22.0).rotated(degrees).building([-9.0, -4.0, 9.0, 4.0], door_width);
        let is_connected = |map: &Map| plan.played(map, [[-6.0, 0.0], [0.0, 0.0], [6.0, 0.0]]) == [true; 3];
        let coarsened = |factor: u32| plan.read(&format!("coarsen = {factor}"));
        let mut map = plan.read("");
        let factor = map.coarsen_to_at_most(0.6);
        prop_assert_eq!(Some(factor), (1..=6).rev().find(|&factor| is_connected(&coarsened(factor))));
        prop_assert_eq!(map.terrain(), coarsened(factor).terrain().to_vec());
    }
}
