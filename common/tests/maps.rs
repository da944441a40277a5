//! Text maps, sight, movement and paths.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Grid, Terrain};
use posse_common::motion::{MotionModel, builtin_motion_models};
use posse_common::particles::Particles;
use posse_common::path::{Navigator, PathSearch, Progress, Steering};
use posse_common::random::{Seed, SimdRng};
use posse_common::spec::Spec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn motion(spec: Spec) -> Box<dyn MotionModel> {
    builtin_motion_models().build(&spec).unwrap()
}

const DIAGONAL_WALL: &str = "
    ....#
    ...#.
    ..#..
    .#...
    #....";

fn grid(text: &str) -> Grid {
    text.parse().unwrap()
}

fn random_grid() -> impl Strategy<Value = Grid> {
    prop::collection::vec(prop::bool::weighted(0.3), 20 * 18).prop_map(|walls| {
        let terrain = walls.iter().map(|&wall| if wall { Terrain::WALL } else { Terrain::FLOOR });
        Grid::new(20, 18, terrain.collect()).unwrap()
    })
}

fn two_cells(grid: &Grid, seed: u64) -> (Cell, Cell) {
    let mut stream = Seed(seed).stream("cells");
    let mut pick = || *stream.choose(grid.sectors().walkable()).unwrap();
    (pick(), pick())
}

fn length(path: &[Cell]) -> f32 {
    path.windows(2).map(|pair| pair[0].centre().distance(pair[1].centre())).sum()
}

/// Bellman and Ford, which shares nothing with the search.
fn shortest_length(grid: &Grid, from: Cell, to: Cell) -> f32 {
    let mut best = vec![f32::INFINITY; 20 * 18];
    best[grid.index(from).unwrap()] = 0.0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for cell in grid.bounds().cells().filter(|&cell| grid.is_walkable(cell)) {
            for (dx, dy) in (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy))) {
                let next = cell.shifted(dx, dy);
                if [next, cell.shifted(dx, 0), cell.shifted(0, dy)].iter().all(|&c| grid.is_walkable(c)) {
                    let via = best[grid.index(cell).unwrap()] + length(&[cell, next]);
                    let known = &mut best[grid.index(next).unwrap()];
                    changed |= via < *known;
                    *known = known.min(via);
                }
            }
        }
    }
    best[grid.index(to).unwrap()]
}

#[test]
fn a_bad_text_map_says_where() {
    let problem = |text: &str| text.parse::<Grid>().unwrap_err().to_string();
    assert_eq!(problem("...\n.x."), "line 2, column 2: 'x' is no map symbol; use # . ~ or 1 to 9");
    assert_eq!(problem("\n...\n.."), "line 3 has 2 cells, but the first row has 3");
    assert_eq!(problem(" \n"), "the map is empty");
    assert_eq!(problem("##\n~~"), "the map has no walkable cell");
}

#[test]
fn occlusion_accumulates_and_spares_the_observer() {
    let grid = grid("955~.#.");
    let seen = |x| grid.visibility(Cell::new(0, 0), Cell::new(x, 0));
    assert_eq!([0, 1, 2, 3, 4, 5, 6].map(seen), [1.0, 0.5, 0.25, 0.25, 0.25, 0.0, 0.0]);
}

#[test]
fn neither_sight_nor_bodies_pass_between_diagonal_walls() {
    let grid = grid(DIAGONAL_WALL);
    let (above, below): (Vec<Cell>, Vec<Cell>) =
        grid.sectors().walkable().iter().partition(|c| c.x + c.y < 4);
    for (a, b) in above.iter().flat_map(|&a| below.iter().map(move |&b| (a, b))) {
        assert_eq!((grid.visibility(a, b), grid.visibility(b, a)), (0.0, 0.0), "{a:?} {b:?}");
        assert!(!grid.is_clear(a.centre(), b.centre()) && !grid.is_clear(b.centre(), a.centre()));
        assert!(!grid.connects(a, b));
    }
}

#[test]
fn no_particle_enters_or_jumps_a_one_cell_wall_at_any_speed() {
    for text in [DIAGONAL_WALL, "..#..\n..#..\n..#..", "..~..\n..~.."] {
        let walks = [0.1, 0.7, 3.0, 25.0, 100.0].map(|sigma| motion(Spec::new("walk").with("sigma", sigma)));
        for motion in walks.into_iter().chain([
            motion(Spec::new("step")),
            motion(Spec::new("runner").with("speed", 0.7).with("turn", 15.0)),
            motion(Spec::new("runner").with("speed", 1.9).with("turn", 40.0)),
        ]) {
            let (grid, start) = (grid(text), Cell::new(0, 0));
            let mut particles = Particles::at([start.centre(); 500]);
            let mut noise = SimdRng::new(Seed(3).stream("walk"));
            for _ in 0..200 {
                motion.step(&grid, &mut particles, &mut noise);
                assert!(particles.iter().all(|(point, _)| grid.connects(start, point.cell())), "{motion:?}");
            }
            assert!(particles.iter().any(|(point, _)| point != start.centre()), "{motion:?} never moved");
        }
    }
}

#[test]
fn a_runner_flows_along_a_corridor_and_round_its_corner() {
    let grid = grid(&format!("{}\n{}", ".".repeat(20), format!("{}.\n", "#".repeat(19)).repeat(20)));
    let far_along = |motion: Box<dyn MotionModel>| {
        let (mut particles, mut noise) =
            (Particles::at([Point::new(0.5, 0.5); 1000]), SimdRng::new(Seed(3).stream("run")));
        (0..30).for_each(|_| motion.step(&grid, &mut particles, &mut noise));
        particles.mass_where(|point| point.y > 2.0)
    };
    assert!(far_along(motion(Spec::new("runner").with("speed", 1.0).with("turn", 10.0))) > 0.4);
    assert!(far_along(motion(Spec::new("walk").with("sigma", 1.0))) < 0.01);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_parses_or_is_refused(text in "[#.~1-9 \n\rxé]{0,40}") {
        if let Ok(grid) = text.parse::<Grid>() {
            prop_assert_eq!((grid.width() * grid.height()) as usize, text.split_whitespace().map(str::len).sum::<usize>());
        }
    }

    #[test]
    fn a_line_ends_where_it_should(x in -40..40, y in -40..40) {
        let end = Cell::new(x, y);
        prop_assert_eq!(Cell::new(0, 0).line_to(end).last().unwrap_or(end), end);
    }

    #[test]
    fn a_clear_segment_has_no_point_in_a_wall(grid in random_grid(), ends in prop::array::uniform4(0.0f32..6.0)) {
        let (from, to) = (Point::new(ends[0], ends[1]), Point::new(ends[2], ends[3]));
        if grid.is_clear(from, to) {
            prop_assert!((0..900).all(|step| grid.is_walkable(from.towards(to, step as f32 / 100.0).cell())));
        }
    }

    #[test]
    fn paths_are_shortest_however_small_the_budget(grid in random_grid(), seed: u64, budget in 1usize..50) {
        let (from, to) = two_cells(&grid, seed);
        let mut search = PathSearch::new(&grid, from, to);
        let outcome = std::iter::repeat_with(|| search.resume(&grid, budget)).find(|p| *p != Progress::Unfinished);
        let shortest = shortest_length(&grid, from, to);
        match outcome {
            Some(Progress::Found(path)) => {
                prop_assert_eq!((path[0], path[path.len() - 1]), (from, to));
                prop_assert!((length(&path) - shortest).abs() < 1e-3);
            }
            _ => prop_assert!(shortest.is_infinite()),
        }
    }

    #[test]
    fn the_navigator_arrives_though_moves_are_missed(grid in random_grid(), seed: u64, speed in 0.2f32..4.0) {
        let (from, to) = two_cells(&grid, seed);
        let (mut navigator, mut position) = (Navigator::default(), from.centre());
        let mut missed = Seed(seed).stream("missed");
        for _ in 0..1000 {
            let Steering::MoveTo(next) = navigator.steer(&grid, position, to.centre(), speed) else { break };
            prop_assert!(grid.is_clear(position, next) && position.distance(next) <= speed + 1e-3);
            position = if missed.chance(0.2) { position } else { next };
        }
        prop_assert_eq!(position == to.centre(), grid.connects(from, to));
    }
}
