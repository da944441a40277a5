//! Tests of the default play area, of the user's choice, and of the margin round a building.

mod plan;
mod support;

use plan::{FREE, OCCUPIED, Plan, UNKNOWN};
use posse_common::geometry::Point;
use posse_common::grid::Terrain;
use posse_common::random::Seed;
use posse_maps::Map;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{LDTK, layer, read, tmx};

const BUILDING: [f64; 4] = [-9.0, -4.0, 9.0, 4.0];

/// Checks that `inside` is played in and `outside` is margin, on the file's cells and on coarser ones.
#[track_caller]
fn check_margin(plan: &Plan, has_gaps: bool, inside: [f64; 2], outside: [f64; 2]) {
    for options in ["", "coarsen = 3"] {
        let mut map = plan.read(options);
        assert!(!map.terrain().contains(&Terrain::SEE_THROUGH));
        assert_eq!([inside, outside].map(|at| map.is_in_margin(plan.point(&map, at))), [false, true]);
        assert_eq!(map.close_margin(), has_gaps);
        assert!(!map.close_margin());
        assert_eq!(plan.played(&map, [inside, outside]), [true, false]);
    }
}

/// Checks that nothing is closed, and that `open` is played in.
#[track_caller]
fn check_left_alone(plan: &Plan, open: [f64; 2]) {
    let mut map = plan.read("");
    assert!(!map.close_margin());
    assert!(!map.is_in_margin(plan.point(&map, open)));
    assert_eq!(plan.played(&map, [open]), [true]);
}

/// Checks that the play area of a text map is the one that holds the `1`.
#[track_caller]
fn check_text(rows: &[String]) {
    let map = Map::from_text(&rows.join("\n")).unwrap();
    let grid = map.to_grid().unwrap();
    let marked = grid.bounds().cells().find(|&cell| grid.terrain(cell).symbol() == '1').unwrap();
    assert!(grid.connects(map.play_area().unwrap().cell(), marked), "\n{map}");
}

/// Surrounds the rows, which are separated by spaces, with `width` cells of floor.
fn in_field(rows: &str, width: usize) -> Vec<String> {
    let side = ".".repeat(width);
    let middle: Vec<String> = rows.split(' ').map(|row| format!("{side}{row}{side}")).collect();
    let empty = vec![".".repeat(middle[0].len()); width];
    [empty.clone(), middle, empty].concat()
}

#[test]
fn a_level_with_floor_round_its_outer_wall_is_played_inside() {
    let level = "############## #1....#......# #.....#......# #............# #.....#......# #.....#......# ##############";
    check_text(&in_field(level, 2));
    check_text(&in_field(level, 40));
}

#[test]
fn fields_and_streets_are_played_outside_their_huts_and_courtyards() {
    check_text(&in_field("1###### .#....# .#....# .#....# .######", 10));
    let block = ["############..", "#..........#..", "############..", ".............."];
    let rows = [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 3].map(|row| block[row].repeat(3));
    let mut streets = in_field(&[rows.join(" "), rows.join(" ")].join(" "), 2);
    streets[0].replace_range(..1, "1");
    check_text(&streets);
    check_text(&["..#1..".to_owned()]);
}

#[test]
fn a_map_without_floor_has_no_play_area() {
    assert_eq!(read("m.txt", ".#\n##", "coarsen = 2").unwrap().play_area(), None);
}

#[test]
fn sealed_buildings_of_any_layout_are_played_inside() {
    let tiny = Plan::new(60.0, 60.0).building([-3.0, -2.0, 3.0, 2.0], 1.0);
    check_margin(&tiny, false, [0.0, 0.0], [20.0, 20.0]);
    let margin_in_two = Plan::new(60.0, 8.0).building(BUILDING, 1.0);
    check_margin(&margin_in_two, false, [0.0, 0.0], [20.0, 0.0]);
    let courtyard = Plan::new(50.0, 50.0).room([-10.0, -10.0, 10.0, 10.0]).room([-5.0, -5.0, 5.0, 5.0]);
    check_margin(&courtyard, false, [7.0, 0.0], [20.0, 0.0]);
    let several = Plan::new(50.0, 50.0)
        .building(BUILDING, 1.0)
        .building([-9.0, 8.0, 6.0, 14.0], 1.0)
        .building([-9.0, -15.0, 3.0, -9.0], 1.0);
    check_margin(&several, false, [0.0, 0.0], [20.0, 0.0]);
}

#[test]
fn gaps_in_the_outer_wall_are_closed() {
    let l_shaped = Plan::new(30.0, 30.0)
        .room([-10.0, -10.0, -4.0, 10.0])
        .building([-10.0, 4.0, 10.0, 10.0], 1.0)
        .door([-7.0, 4.0], 1.0)
        .door([-4.0, -3.0], 2.0);
    check_margin(&l_shaped, true, [-7.0, -5.0], [2.0, -3.0]);
    let margin_in_two = Plan::new(60.0, 8.0).building(BUILDING, 1.0).door([9.0, 0.0], 1.0);
    check_margin(&margin_in_two, true, [0.0, 0.0], [20.0, 0.0]);
    let narrow_margin = Plan::new(20.0, 10.0).building(BUILDING, 1.0).door([0.0, 4.0], 1.0);
    check_margin(&narrow_margin, true, [0.0, 0.0], [-9.6, 0.0]);
}

#[test]
fn a_hall_behind_a_gate_that_is_wider_than_the_disc_is_inside() {
    let hall = Plan::new(40.0, 30.0).room([-10.0, -7.0, 10.0, 7.0]).door([10.0, 0.0], 6.0);
    check_margin(&hall, true, [9.0, 0.0], [12.0, 0.0]);
}

#[test]
fn open_ground_is_left_alone() {
    let open = || Plan::new(40.0, 30.0);
    check_left_alone(&open(), [0.0, 0.0]);
    check_left_alone(&open().room([0.0, 0.0, 5.0, 4.0]).door([0.0, 2.0], 1.0), [-15.0, 0.0]);
    for (rows, length) in [(2, 24), (6, 24), (6, 7), (6, 4)] {
        let mut shelves = open();
        for y in (0..rows).map(|row| f64::from(3 * row - 8)) {
            for x in (-12..12).step_by(length + 2).map(f64::from) {
                shelves = shelves.fill([x, y, x + length as f64, y + 1.0], OCCUPIED);
            }
        }
        check_left_alone(&shelves, [-17.0, 0.0]);
    }
}

#[test]
fn rooms_that_run_to_the_edge_are_left_alone() {
    let all_cropped = Plan::new(17.0, 7.0).building(BUILDING, 1.0);
    check_left_alone(&all_cropped, [-7.0, 0.0]);
    let round_a_closed_room = Plan::new(30.0, 30.0)
        .fill([-15.0, 0.0, 15.0, 0.2], OCCUPIED)
        .fill([0.0, -15.0, 0.2, 15.0], OCCUPIED)
        .room([-6.0, -6.0, 6.0, 6.0]);
    let doors = [[-3.0, -6.0], [3.0, -6.0], [-3.0, 6.0], [3.0, 6.0]];
    check_left_alone(
        &doors.into_iter().fold(round_a_closed_room, |plan, at| plan.door(at, 1.0)),
        [10.0, 10.0],
    );
}

#[test]
fn a_scan_that_is_surrounded_by_unknown_cells_is_left_alone() {
    let plan = Plan::new(40.0, 30.0).fill([-20.0, -15.0, 20.0, 15.0], UNKNOWN);
    let plan = plan.fill([-14.0, -9.0, 14.0, 9.0], FREE).building(BUILDING, 1.0).door([9.0, 0.0], 1.0);
    check_left_alone(&plan, [12.0, 0.0]);
}

#[test]
fn only_a_scan_has_its_gaps_closed() {
    let scan = Plan::new(30.0, 20.0).building(BUILDING, 1.0).door([9.0, 0.0], 1.0).read("");
    assert!(!read("m.txt", scan.to_string(), "resolution = 0.1").unwrap().close_margin());
}

#[test]
fn the_inside_is_kept_when_coarsening_splits_it_into_pieces_smaller_than_the_margin() {
    let plan = Plan::new(22.0, 12.0).building(BUILDING, 0.6).fill([-9.0, -4.0, -7.0, 4.0], OCCUPIED);
    let plan = plan.fill([7.0, -4.0, 9.0, 4.0], OCCUPIED);
    let places = [[0.0, 0.0], [5.0, 0.0], [10.5, 0.0]];
    assert_eq!(plan.played(&plan.read("coarsen = 7"), places), [true, false, false]);
}

#[test]
fn the_users_choice_replaces_the_default_and_survives_coarsening() {
    let plan = Plan::new(30.0, 20.0).building(BUILDING, 1.0);
    let places = [[0.0, 0.0], [12.0, 0.0]];
    let mut map = plan.read("coarsen = 2");
    map.set_play_area(plan.point(&map, places[1])).unwrap();
    assert_eq!(plan.played(&map, places), [false, true]);
    assert_eq!(map.coarsen_to_at_most(0.6), 3);
    assert_eq!(plan.played(&map, places), [false, true]);

    let plan = plan.door([9.0, 0.0], 1.0);
    for (choice, is_closed) in [(places[0], true), (places[1], false)] {
        let mut map = plan.read("");
        map.set_play_area(plan.point(&map, choice)).unwrap();
        assert_eq!(map.close_margin(), is_closed);
    }
}

#[test]
fn a_choice_that_is_not_on_floor_is_refused() {
    let mut map = Map::from_text("..#.").unwrap();
    let mut error = |x| map.set_play_area(Point::new(x, 0.5)).unwrap_err().to_string();
    assert!(error(2.5).contains("is not on walkable ground; the nearest is at"));
    for x in [-0.5, 4.0, f32::NAN] {
        assert!(error(x).contains("is outside the map, which is 4 x 1 cells"));
    }
}

#[test]
fn a_drawn_object_names_the_play_area() {
    let level = |xs: &[u32], options| {
        let objects: Vec<String> = xs
            .iter()
            .map(|x| format!("<object id='{x}' class='Play-Area' x='{x}' y='5'><point/></object>"))
            .collect();
        let objects = format!("<objectgroup name='Things'>{}</objectgroup>", objects.concat());
        read("m.tmx", tmx(&(layer("Walls", "0,0,1,0,\n0,0,1,0") + &objects)), options)
    };
    let map = level(&[35], "").unwrap();
    assert_eq!(map.play_area().unwrap().x, 3.5);
    assert!(map.markers.is_empty());
    assert_eq!(level(&[35], "terrain_only = true").unwrap().play_area().unwrap().x, 0.5);
    assert!(level(&[25], "").unwrap_err().contains("is not on walkable ground"));
    assert!(level(&[5, 35], "").unwrap_err().contains("only one `play-area`"));

    let project = LDTK.replace("\"Guard\"", "\"Play_area\"").replace("4, 0, 0, 0, 0]", "4, 0, 1, 0, 0]");
    assert_eq!(read("m.ldtk", project, "").unwrap().play_area(), Some(Point::new(0.5, 1.5)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_rotated_and_speckled_building_keeps_all_its_rooms(
        degrees in 0.0..180.0,
        gap in proptest::option::of((-7.0..-5.0, 0.4..2.8)),
        seed: u64,
        speckle in 0_usize..150,
    ) {
        let mut plan = Plan::new(28.0, 28.0).rotated(degrees).building(BUILDING, 1.6);
        if let Some((x, width)) = gap {
            plan = plan.door([x, 4.0], width).door([-x, -4.0], width);
        }
        let plan = plan.speckled(seed, speckle);
        let mut map = plan.read("");
        prop_assert_eq!(map.close_margin(), gap.is_some());
        let corners = [[-8.3, -3.3], [-8.3, 3.3], [8.3, -3.3], [8.3, 3.3], [0.0, 3.3]];
        prop_assert_eq!(plan.played(&map, corners), [true; 5]);
        prop_assert_eq!(plan.played(&map, [[-6.0, 5.5], [6.0, -5.5], [10.0, 0.0]]), [false; 3]);
    }

    #[test]
    fn a_yard_of_scattered_obstacles_is_left_alone(seed: u64, count in 1..120, largest in 0.5..4.0) {
        let mut stream = Seed(seed).stream("obstacles");
        let mut random = |scale: f64| scale * f64::from(stream.uniform());
        let mut plan = Plan::new(40.0, 40.0);
        for _ in 0..count {
            let [x, y] = [random(30.0) - 17.0, random(30.0) - 17.0];
            plan = plan.fill([x, y, x + random(largest), y + random(largest)], OCCUPIED);
        }
        check_left_alone(&plan, [-19.0, -19.0]);
    }

    #[test]
    fn any_chosen_cell_is_in_the_play_area(
        rows in proptest::collection::vec("[.]{1}[.#]{11}", 1..12),
        coarsen in 1_u32..3,
    ) {
        let mut map = read("m.txt", rows.join("\n"), &format!("coarsen = {coarsen}")).unwrap();
        let Ok(grid) = map.to_grid() else { return Ok(()) };
        for cell in grid.bounds().cells().filter(|&cell| grid.is_walkable(cell)) {
            map.set_play_area(cell.centre()).unwrap();
            prop_assert!(grid.connects(map.play_area().unwrap().cell(), cell));
        }
    }
}
