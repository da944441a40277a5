//! A map whose tables have been repaired behaves as one that was built afresh.

use std::sync::Arc;

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::{Access, Fixture, FixtureKind, Grid, Lighting, MapView, Terrain};
use posse_common::motion::builtin_motion_models;
use posse_common::particles::Particles;
use posse_common::random::{Seed, SimdRng};
use posse_common::spec::Spec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WIDTH: u32 = 37;
const HEIGHT: u32 = 21;

fn terrain() -> impl Strategy<Value = Terrain> {
    let of = |text: &str| format!("{text}.").parse::<Grid>().unwrap().terrain(Cell::new(0, 0));
    prop_oneof![7 => Just(Terrain::FLOOR), 3 => Just(Terrain::WALL), 1 => Just(of("4")), 1 => Just(of("~"))]
}

fn cell() -> impl Strategy<Value = Cell> {
    (0..WIDTH as i32, 0..HEIGHT as i32).prop_map(|(x, y)| Cell::new(x, y))
}

fn fixture(name: &str, cell: Cell, kind: FixtureKind) -> Fixture {
    Fixture { name: name.to_owned(), cells: CellBox { min: cell, max: cell }, kind }
}

fn lamp(cell: Cell, is_kept_on: bool) -> Fixture {
    fixture("lamp", cell, FixtureKind::Lamp { radius: 9.0, brightness: 0.8, has_switch: true, is_kept_on })
}

fn at_night(terrain: Vec<Terrain>, fixtures: Vec<Fixture>) -> Grid {
    let night = Lighting { ambient: 0.1, ..Lighting::default() };
    Grid::new(WIDTH, HEIGHT, terrain).unwrap().with_fixtures(fixtures).unwrap().with_lighting(night).unwrap()
}

fn assert_same(repaired: &Grid, fresh: &Grid, eye: Cell) {
    let cells: Vec<Cell> = fresh.bounds().cells().collect();
    let (xs, ys): (Vec<f32>, Vec<f32>) = cells.iter().map(|cell| (cell.centre().x, cell.centre().y)).unzip();
    let seen = |grid: &Grid| {
        let mut values = vec![1.0; cells.len()];
        grid.attenuate_by_visibility(eye, &xs, &ys, &mut values);
        values
    };
    assert_eq!(seen(repaired), seen(fresh), "sight");
    let moved = |grid: &Grid, model: &Spec| {
        let mut particles = Particles::at(fresh.sectors().walkable().iter().map(|cell| cell.centre()));
        let model = builtin_motion_models().build(model).unwrap();
        model.step(grid, &mut particles, &mut SimdRng::new(Seed(1).stream("moves")));
        particles.iter().map(|(point, _)| point).collect::<Vec<Point>>()
    };
    for model in [Spec::new("walk").with("sigma", 1.5), Spec::new("step")] {
        assert_eq!(moved(repaired, &model), moved(fresh, &model), "movement");
    }
    // The two number their sectors differently.
    let by_sector = |grid: &Grid| {
        let floor = fresh.sectors().walkable();
        let masses = Particles::at(floor.iter().map(|cell| cell.centre())).mass_by_sector(grid);
        let start = grid.sector_at(floor[0]).unwrap();
        let distances: std::collections::BTreeMap<_, _> = grid.sectors().nearest_first(&[start]).collect();
        let sectors = floor.iter().map(|&cell| grid.sector_at(cell).unwrap());
        sectors.map(|sector| (masses[sector], distances.get(&sector).copied())).collect::<Vec<_>>()
    };
    assert_eq!(by_sector(repaired), by_sector(fresh), "masses and distances by sector");
    for &cell in &cells {
        assert_eq!(repaired.connects(eye, cell), fresh.connects(eye, cell), "the way to {cell:?}");
        assert_eq!(repaired.light(cell), fresh.light(cell), "the light at {cell:?}");
        let tile = |grid: &Grid| grid.tile_graph().tile(grid.tile_graph().locate(cell));
        assert_eq!(tile(repaired), tile(fresh), "the tile of {cell:?}");
    }
    assert_eq!(repaired.play_cell_count(), fresh.play_cell_count());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..ProptestConfig::default() })]

    #[test]
    fn repaired_tables_match_fresh_ones(
        mut terrain in prop::collection::vec(terrain(), (WIDTH * HEIGHT) as usize),
        batches in prop::collection::vec((prop::collection::vec((cell(), terrain()), 1..12), any::<bool>()), 1..6),
        lamp_cell in cell(),
        eye in cell(),
        is_prepared: bool,
    ) {
        let mut view = MapView::new(Arc::new(at_night(terrain.clone(), vec![lamp(lamp_cell, true)])));
        for (changes, is_lit) in batches {
            view.set_cells(&changes);
            view.switch(0, is_lit);
            if is_prepared {
                view.grid().prepare();
            }
            for (cell, _) in changes {
                terrain[view.grid().bounds().offset_of(cell)] = view.grid().terrain(cell);
            }
        }
        let fresh = at_night(terrain, vec![lamp(lamp_cell, view.grid().is_on(0))]);
        assert_same(view.grid(), &fresh, eye);
    }

    #[test]
    fn a_door_that_has_swung_matches_one_that_was_built_so(
        mut terrain in prop::collection::vec(terrain(), (WIDTH * HEIGHT) as usize),
        (door_cell, lamp_cell, eye) in (cell(), cell(), cell()),
        swings in 1..5,
    ) {
        terrain[(door_cell.y * WIDTH as i32 + door_cell.x) as usize] = Terrain::FLOOR;
        let built = |is_kept_open| {
            let door = fixture("door", door_cell, FixtureKind::Door { key: Some("key".to_owned()), is_kept_open });
            MapView::new(Arc::new(at_night(terrain.clone(), vec![door, lamp(lamp_cell, true)])))
        };
        let (mut view, keyless) = (built(false), Access::default());
        for swing in 1..=swings {
            view.grid().prepare();
            view.ground(&keyless);
            view.switch(0, swing % 2 == 1);
        }
        let fresh = built(swings % 2 == 1);
        assert_same(view.grid(), fresh.grid(), eye);
        for cell in view.grid().bounds().cells() {
            prop_assert_eq!(view.ground(&keyless).connects(eye, cell), fresh.ground(&keyless).connects(eye, cell));
        }
    }
}

#[test]
fn one_view_changes_neither_the_floor_plan_nor_another_view() {
    let plan: Arc<Grid> = Arc::new(".....".parse().unwrap());
    let (mut one, mut other) = (MapView::new(plan.clone()), MapView::new(plan.clone()));
    one.set_cells(&[(Cell::new(1, 0), Terrain::WALL)]);
    other.set_cells(&[(Cell::new(3, 0), Terrain::WALL)]);
    let reaches = |grid: &Grid| [2, 4].map(|x| grid.connects(Cell::new(0, 0), Cell::new(x, 0)));
    assert_eq!(
        [&plan, one.grid(), other.grid()].map(|grid| reaches(grid)),
        [[true; 2], [false; 2], [true, false]]
    );
}
