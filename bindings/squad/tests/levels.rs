//! Levels from a game's geometry, and roles on them.

mod support;

use posse_squad::agent::prelude::{Grid, Point};
use posse_squad::{Level, Pose, Shape, Spawn, Squad, Vec2};
use proptest::prelude::*;
use support::{EAST, Game, THIEF};

fn rectangle([left, top]: Vec2, [right, bottom]: Vec2) -> [Vec2; 4] {
    [[left, top], [right, top], [right, bottom], [left, bottom]]
}

/// Turns a point about [10, 10].
fn turned([x, y]: Vec2, radians: f32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(radians);
    [10.0 + x * cosine - y * sine, 10.0 + x * sine + y * cosine]
}

/// Whether a guard can walk between two points, and whether it can see. The level begins at 0 and has the default cells.
fn joins(level: &Level, from: Vec2, to: Vec2) -> (bool, bool) {
    let grid: Grid = level.to_text().parse().unwrap();
    let [from, to] =
        [from, to].map(|[x, y]| Point::new(x / Level::DEFAULT_CELL, y / Level::DEFAULT_CELL).cell());
    assert!(grid.is_walkable(from) && grid.is_walkable(to));
    (grid.connects(from, to), grid.visibility(from, to) > 0.0)
}

/// A navmesh of quadrilaterals. A tiny triangle makes the level begin at 0.
fn navmesh(quads: &[[Vec2; 4]], radius: f32) -> Level {
    let corner = [[radius, radius], [radius + 0.01, radius], [radius, radius + 0.01]];
    let vertices = [quads.as_flattened(), &corner].concat();
    let count = 4 * quads.len() as u32;
    let halves = (0..count)
        .step_by(4)
        .flat_map(|first| [[first, first + 1, first + 2], [first, first + 3, first + 2]]);
    let triangles: Vec<[u32; 3]> = halves.chain([[count, count + 1, count + 2]]).collect();
    Level::from_navmesh(&vertices, &triangles, radius, Level::DEFAULT_CELL).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_wall_of_any_thickness_and_angle_seals_and_a_doorway_stays_open(
        radians in prop_oneof![Just(0.0), 0.0..6.3_f32],
        shift in prop_oneof![Just(0.0), Just(0.25), 0.0..0.5_f32],
        thickness in prop_oneof![Just(0.0), 0.0..0.6_f32],
    ) {
        let wall = |top, bottom| rectangle([shift, top], [shift + thickness, bottom]).map(|point| turned(point, radians));
        let [from, to] = [[-3.0, 0.0], [3.0, 0.0]].map(|point| turned(point, radians));
        let level = |walls: &[[Vec2; 4]]| Level::from_walls([0.0, 0.0], [20.0, 20.0], walls, Level::DEFAULT_CELL).unwrap();
        prop_assert_eq!(joins(&level(&[wall(-30.0, 30.0)]), from, to), (false, false));
        prop_assert!(joins(&level(&[wall(-30.0, shift), wall(shift + 1.2, 30.0)]), from, to).0);
    }

    #[test]
    fn a_navmesh_keeps_its_thin_walls_and_its_narrow_doorways(
        radians in prop_oneof![Just(0.0), 0.0..6.3_f32],
        shift in 0.0..0.5_f32,
        thickness in 0.02..0.4_f32,
        radius in 0.1..0.55_f32,
    ) {
        let quad = |min, max| rectangle(min, max).map(|point| turned(point, radians));
        let [near, far] = [shift - radius, shift + thickness + radius];
        let rooms = [quad([-5.0, -4.0], [near, 4.0]), quad([far, -4.0], [5.0, 4.0])];
        let doorway = quad([near, shift + radius], [far, shift + 1.2 - radius]);
        let [from, to] = [[-3.0, 0.0], [3.0, 0.0]].map(|point| turned(point, radians));
        prop_assert_eq!(joins(&navmesh(&rooms, radius), from, to), (false, false));
        prop_assert!(joins(&navmesh(&[rooms[0], rooms[1], doorway], radius), from, to).0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_body_against_a_thin_wall_stays_on_its_own_side(
        radians in prop_oneof![Just(0.0), 0.0..6.3_f32],
        shift in prop_oneof![Just(0.0), 0.0..0.5_f32],
        thickness in prop_oneof![Just(0.0), 0.0..0.3_f32],
        gap in 0.03..0.3_f32,
        (is_navmesh, is_y_up, is_guard_at_the_wall) in any::<(bool, bool, bool)>(),
    ) {
        let quad = |min, max| rectangle(min, max).map(|point| turned(point, radians));
        let level = if is_navmesh {
            navmesh(&[quad([-5.0, -4.0], [shift - 0.1, 4.0]), quad([shift + thickness + 0.1, -4.0], [5.0, 4.0])], 0.1)
        } else {
            let wall = quad([shift, -30.0], [shift + thickness, 30.0]);
            Level::from_walls([0.0, 0.0], [20.0, 20.0], &[wall], Level::DEFAULT_CELL).unwrap()
        };
        let roles = "belief = { particles = 10, motion = 'walk' }\nroles.blank = { layers = [], sensors = [{ kind = 'cone', angle = 360, detection = 1, false_alarm = 0 }] }";
        let is_noticed = |far_x: f32| {
            let mut squad = Squad::new(if is_y_up { level.clone().with_y_up() } else { level.clone() }, roles).unwrap();
            let mut places = [shift + thickness + gap, far_x].map(|x| turned([x, gap], radians));
            places.rotate_left(is_guard_at_the_wall.into());
            let ada = squad.spawn(Spawn::new("ada", Pose::new(places[1], EAST))).unwrap();
            squad.place(ada, Pose::new(places[1], EAST)).unwrap();
            squad.place_intruder(THIEF, places[0]).unwrap();
            squad.update(1.0).unwrap();
            let orders = squad.orders(ada).unwrap();
            orders.awareness > 0.0 || orders.touching.is_some()
        };
        prop_assert_eq!([shift - gap, shift - 1.0, shift + thickness + 1.5].map(is_noticed), [false, false, true]);
    }
}

#[test]
fn polygons_and_navmeshes_put_walls_where_they_are() {
    let expected = "......\n..##..\n......\n";
    let pillar =
        Level::from_walls([0.0, 0.0], [6.0, 3.0], &[rectangle([2.0, 1.0], [4.0, 2.0])], 1.0).unwrap();
    assert_eq!(pillar.to_text(), expected);
    let sides = [
        ([0.3, 0.3], [5.7, 0.7]),
        ([0.3, 2.3], [5.7, 2.7]),
        ([0.3, 0.7], [1.7, 2.3]),
        ([4.3, 0.7], [5.7, 2.3]),
    ];
    let doubled: String =
        expected.lines().map(|row| (row.replace('.', "..").replace('#', "##") + "\n").repeat(2)).collect();
    assert_eq!(navmesh(&sides.map(|(min, max)| rectangle(min, max)), 0.3).to_text(), doubled);
}

#[test]
fn metres_mean_the_same_whatever_the_cells_the_origin_and_the_way_up() {
    let walls = [[[-110.0, 203.0], [-110.0, 210.0]]];
    let roles = "doors = [{ name = 'gate', at = ['-109.9 m', '200.1 m'], to = ['-109.9 m', '203 m'] }]";
    for (cell, is_y_up) in [(0.25, false), (0.5, true), (1.0, false)] {
        let level = Level::from_walls([-120.0, 200.0], [-100.0, 210.0], &walls, cell).unwrap();
        let mut game = Game::of(Squad::new(if is_y_up { level.with_y_up() } else { level }, roles).unwrap());
        let ada = game.spawn("ada", &[[-115.0, 201.0]], [0.0, 1.0]);
        game.squad.place_intruder(THIEF, [-115.0, 208.0]).unwrap();
        let spotted = game.until(5.0, |game| game.has_said("spotted")).unwrap();
        assert!(
            (1.5..2.6).contains(&spotted) && game.mass_near(ada, [-115.0, 208.0], 1.5) > 0.9,
            "{cell}: {spotted}"
        );
        assert!(game.until(6.0, |game| game.orders(ada).touching.is_some()).is_some());
        assert!(game.distance(ada, [-115.0, 208.0]) < 1.3);

        let mut lines = Vec::new();
        game.squad.wall_shapes(&mut lines);
        let is_the_wall =
            |line: &posse_squad::Line| line.from[0] == -110.0 && (line.from[1] - line.to[1]).abs() == 10.0;
        assert!(lines.iter().any(is_the_wall), "{lines:?}");
        game.squad.shapes(ada, &mut lines).unwrap();
        assert!(
            lines
                .iter()
                .any(|line| line.shape == Shape::Peak && support::distance(line.from, [-115.0, 208.0]) < 1.5)
        );
    }
}

#[test]
fn belief_keeps_out_of_a_small_sealed_area() {
    let mut game = Game::new("............#.\n............##", "");
    let ada = game.spawn("ada", &[[0.5, 0.5]], EAST);
    game.play(3.0);
    assert_eq!(game.mass_near(ada, [13.5, 0.5], 0.6), 0.0);
}

#[test]
fn an_intruder_in_a_small_sealed_area_is_not_drawn_out_of_it() {
    let mut game = Game::new("............#.\n............##", "roles.blank.layers = []");
    let ada = game.spawn("ada", &[[10.5, 0.5]], EAST);
    game.squad.place_intruder(THIEF, [13.2, 0.5]).unwrap();
    game.play(2.0);
    assert_eq!(game.orders(ada).awareness, 0.0);
}

#[test]
fn mistakes_in_levels_and_roles_are_named() {
    let no_walls: [[Vec2; 2]; 0] = [];
    let open = || Level::from_walls([0.0, 0.0], [10.0, 10.0], &no_walls, 0.5).unwrap();
    let roles = |text: &str| Squad::new(open(), text).map(drop);
    let sealed = || Squad::new(Level::from_text("..#..", 1.0).unwrap(), "").unwrap();
    let refusals = [
        (Level::from_walls([0.0, 0.0], [1e6, 1.0], &no_walls, 0.5).map(drop), "use larger cells"),
        (Level::from_walls([5.0, 0.0], [1.0, 1.0], &no_walls, 0.5).map(drop), "has no area"),
        (
            Level::from_walls([0.0, 0.0], [1.0, 1.0], &[[[0.0, 0.0]]], 0.5).map(drop),
            "walls[0]: a wall needs at least 2 points",
        ),
        (
            Level::from_navmesh(&[[0.0, 0.0]], &[[0, 0, 3]], 0.5, 0.5).map(drop),
            "triangles[0]: there are 1 vertices",
        ),
        (
            Level::from_navmesh(&[[0.0, 0.0], [2e3, 0.0], [0.0, 2e3]], &[[0, 1, 2]; 99], 0.5, 0.5).map(drop),
            "too detailed",
        ),
        (Level::from_cells(2, 2, &[false], 1.0).map(drop), "cannot have 1 cells"),
        (
            roles("\nroles.blank.speed = 1.4"),
            "roles: line 2, column 13: roles.blank.speed: a bare number counts cells",
        ),
        (roles("alert.searching_for = 30"), r#"counts ticks; write "30 s""#),
        (roles("doors = [{ name = 'gate', at = ['1 m', '2 m'] }]"), "give both ends"),
        (
            sealed().spawn(Spawn::new("ada", Pose::new([0.5, 0.5], EAST)).route(&[[0.5, 100.0]])).map(drop),
            "route: [0.5, 100.0] is outside the level, which runs from [0.0, 0.0] to [5.0, 1.0]",
        ),
        (
            sealed().spawn(Spawn::new("ada", Pose::new([-3.0, 0.5], EAST))).map(drop),
            "position: [-3.0, 0.5] is outside",
        ),
        (roles("guards = [{ at = [1, 2] }]"), r#"write ["1 m", "2 m"]"#),
        (
            roles("guards = [{ at = ['11 m', '2 m'] }]"),
            r#"outside the map, which runs from ["0.00 m", "0.00 m"] to ["10.00 m", "10.00 m"]"#,
        ),
        (roles("roles.scout.sensor = []"), "did you mean `sensors`?"),
        (roles("squad.size = 1\nbelief.fusion = 'shared'"), "only `posse run` has it"),
        (
            sealed().spawn(Spawn::new("ada", Pose::new([0.5, 0.5], EAST)).route(&[[4.5, 0.5]])).map(drop),
            "route[0]: no path",
        ),
    ];
    for (refusal, words) in refusals {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn text_as_windows_saves_it_gives_the_same_squad() {
    let squad = |map: &str, roles: &str| {
        let mut game = Game::new(map, roles);
        game.play(1.0);
        game.orders(game.squad.guard("ada").unwrap()).clone()
    };
    let windows = squad("\u{feff}....\r\n..#.\r\n", "\u{feff}[[guards]]\r\nname = 'ada'\r\n");
    assert_eq!(windows, squad("....\n..#.", "[[guards]]\nname = 'ada'"));
}

#[test]
fn a_whole_scenario_file_serves_as_roles() {
    let map = include_str!("../../../scenario/builtin/museum.txt");
    let mut game = Game::new(map, include_str!("../../../scenario/builtin/heist.toml"));
    game.play(5.0);
    assert!(game.squad.guards().len() > 3 && game.squad.is_on("vault-lamp").unwrap());
    assert!(game.squad.guards().any(|guard| game.orders(guard).destination.is_some()));
}
