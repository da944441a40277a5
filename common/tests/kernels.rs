//! Every level of kernel gives the bits of a plain reference.

use std::sync::Mutex;

use posse_common::Kernels;
use posse_common::geometry::{Cell, CellBox, Point, Pose};
use posse_common::grid::{Grid, Terrain};
use posse_common::motion::{MotionModel, builtin_motion_models};
use posse_common::particles::{Particles, systematic_indices};
use posse_common::random::{Seed, SimdRng, Stream};
use posse_common::sensor::{Vantage, builtin_sensors};
use posse_common::spec::Spec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn motion(spec: Spec) -> Box<dyn MotionModel> {
    builtin_motion_models().build(&spec).unwrap()
}

/// Runs `work` at each level, and returns its result once it is known to be the same at all.
fn at_every_level<T: PartialEq>(work: impl Fn() -> T) -> T {
    static LEVEL: Mutex<()> = Mutex::new(());
    let _alone = LEVEL.lock();
    let [portable, best] = [true, false].map(|is_restricted| {
        Kernels::restrict_to_portable(is_restricted);
        work()
    });
    assert!(portable == best, "the levels differ");
    best
}

fn scattered((width, height): (u32, u32), clutter: f32, stream: &mut Stream) -> Grid {
    let kinds = [
        Terrain::WALL,
        Terrain::WALL,
        Terrain::WALL,
        Terrain::SEE_THROUGH,
        Terrain::foliage(7),
        Terrain::foliage(60),
        Terrain::barrier(30),
    ];
    let mut cell = |index| {
        if index > 0 && stream.chance(clutter) { kinds[stream.below(kinds.len())] } else { Terrain::FLOOR }
    };
    Grid::new(width, height, (0..width * height).map(&mut cell).collect()).unwrap()
}

fn scene() -> impl Strategy<Value = (Grid, Particles, u64)> {
    let clutter = prop::sample::select(vec![0.0, 0.002, 0.03, 0.3, 0.6]);
    ((1u32..200, 1u32..200), clutter, 1usize..3000, any::<u64>()).prop_map(|(size, clutter, count, seed)| {
        let mut stream = Seed(seed).stream("scene");
        let grid = scattered(size, clutter, &mut stream);
        let particles = Particles::uniform_over(grid.sectors().walkable(), count, &mut stream);
        (grid, particles, seed)
    })
}

fn noise(seed: u64) -> SimdRng {
    SimdRng::new(Seed(seed).stream("noise"))
}

fn assert_sight_is_plain(grid: &Grid, eye: Cell, points: &[Point]) {
    let (xs, ys): (Vec<f32>, Vec<f32>) = points.iter().map(|point| (point.x, point.y)).unzip();
    let seen = at_every_level(|| {
        let mut values = vec![1.0; points.len()];
        grid.attenuate_by_visibility(eye, &xs, &ys, &mut values);
        values
    });
    for (point, seen) in points.iter().zip(seen) {
        assert_eq!(seen, grid.visibility(eye, point.cell()), "from {eye:?} to {point}");
    }
}

#[test]
fn rays_are_exact_at_the_longest_fast_length_and_beyond() {
    let mut stream = Seed(1).stream("far");
    let hazy =
        |_| if stream.chance(0.02) { Terrain::foliage(1 + stream.below(9) as u8) } else { Terrain::FLOOR };
    let grid = Grid::new(1100, 1100, (0..1100 * 1100).map(hazy).collect()).unwrap();
    let far = [1021, 1022, 1023, 1024, 1025, 1099]
        .into_iter()
        .flat_map(|x| (0..=x).map(move |y| Cell::new(x, y).centre()));
    let off_the_map =
        [Point::new(-0.5, 3.0), Point::new(1100.0, 3.0), Point::new(f32::NAN, 1.0), Point::new(3.0, 1e30)];
    assert_sight_is_plain(&grid, Cell::new(0, 0), &far.chain(off_the_map).collect::<Vec<_>>());
}

#[test]
fn noise_is_xoshiro128_plus_and_box_and_muller() {
    use rand::{Rng, SeedableRng};

    let state: [[i32; 8]; 4] = serde_json::from_value(serde_json::json!(noise(1))).unwrap();
    let lane = |lane: usize| {
        rand_xoshiro::Xoshiro128Plus::from_seed(
            state.map(|words| words[lane].to_le_bytes()).as_flattened().try_into().unwrap(),
        )
    };
    let mut lanes: Vec<_> = (0..8).map(lane).collect();
    let words: Vec<u32> = (0..3 * 4000).map(|index| lanes[index % 8].next_u32()).collect();
    let [uniform, xs, ys] = at_every_level(|| {
        let (mut noise, [mut uniform, mut xs, mut ys]) = (noise(1), [(); 3].map(|()| vec![0.0; 4000]));
        noise.fill_uniform(&mut uniform);
        noise.fill_normal(&mut xs, &mut ys);
        [uniform, xs, ys]
    });
    for index in 0..4000 {
        let (radius_bits, angle_bits) = (words[4000 + index], words[8000 + index]);
        assert_eq!(uniform[index], (words[index] >> 8) as f32 / 16_777_216.0);
        let radius = (-2.0 * libm::log(f64::from((radius_bits >> 8) + 1) / 16_777_216.0)).sqrt();
        let (sin, cos) =
            libm::sincos(f64::from((angle_bits << 1) as i32) / 4_294_967_296.0 * std::f64::consts::PI);
        let x = if angle_bits >> 31 == 1 { -radius * cos } else { radius * cos };
        let errors = [f64::from(xs[index]) - x, f64::from(ys[index]) - radius * sin];
        assert!(errors.iter().all(|error| error.abs() <= 1e-4 * radius));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 120, ..ProptestConfig::default() })]

    #[test]
    fn sight_is_the_product_along_bresenhams_line((grid, particles, seed) in scene()) {
        let points: Vec<Point> = particles.iter().map(|(point, _)| point).collect();
        assert_sight_is_plain(&grid, points[seed as usize % points.len()].cell(), &points);
    }

    /// Among them are those that the horizon has spared a ray.
    #[test]
    fn a_cone_scores_many_points_as_it_scores_each((grid, particles, seed) in scene(), heading in 0f32..360.0, angle in 1f32..=360.0) {
        let sensor = builtin_sensors().build(&Spec::new("cone").with("angle", angle)).unwrap();
        let vantage = Vantage::new(&grid, Pose { position: particles.point(seed as usize % particles.len()), heading });
        let (xs, ys): (Vec<f32>, Vec<f32>) = grid.bounds().cells().map(|cell| (cell.centre().x, cell.centre().y)).unzip();
        let scores = at_every_level(|| {
            let mut scores = vec![0.0; xs.len()];
            sensor.score(vantage, &[], &xs, &ys, &mut scores);
            scores
        });
        let (eye, bounds) = (vantage.pose.position, sensor.footprint(vantage, &[]).bounds);
        for (cell, score) in grid.bounds().cells().zip(scores) {
            let beyond_edge = posse_common::geometry::turn_between(heading, eye.bearing(cell.centre())).abs() - angle / 2.0;
            let seen = 1.0 - 0.9 * grid.visibility(eye.cell(), cell);
            prop_assert!(beyond_edge.abs() < 0.3 || score == if beyond_edge < 0.0 { seen } else { 1.0 }, "{cell:?}");
            prop_assert!(score == 1.0 || bounds.contains(cell));
        }
    }

    #[test]
    fn a_range_reading_is_gaussian(points in prop::collection::vec((0f32..60.0, 0f32..60.0), 1..100), range in 0f32..50.0) {
        let grid = Grid::new(60, 60, vec![Terrain::FLOOR; 3600]).unwrap();
        let sensor = builtin_sensors().build(&Spec::new("range").with("noise", 4)).unwrap();
        let (eye, (xs, ys)): (_, (Vec<f32>, Vec<f32>)) = (Point::new(9.0, 9.0), points.iter().copied().unzip());
        let scores = at_every_level(|| {
            let mut scores = vec![0.0; xs.len()];
            sensor.score(Vantage::new(&grid, Pose { position: eye, heading: 0.0 }), &[range], &xs, &ys, &mut scores);
            scores
        });
        for ((x, y), score) in points.into_iter().zip(scores) {
            let deviations = (eye.distance(Point::new(x, y)) - range).abs() / 4.0;
            let plain = libm::expf(-0.5 * deviations * deviations);
            prop_assert!((score / plain - 1.0).abs() < 1e-5 || score == 0.0 && deviations > 4.999);
        }
    }

    #[test]
    fn a_walk_makes_the_moves_that_are_clear((grid, particles, seed) in scene(), sigma in prop::sample::select(vec![0.0, 0.3, 0.6, 2.0, 40.0])) {
        let moved = at_every_level(|| {
            let mut moved = particles.clone();
            motion(Spec::new("walk").with("sigma", sigma)).step(&grid, &mut moved, &mut noise(seed));
            moved
        });
        let (mut noise, points) = (noise(seed), particles.iter().zip(moved.iter()).collect::<Vec<_>>());
        for batch in points.chunks(256) {
            let (mut dxs, mut dys) = (vec![0.0; batch.len()], vec![0.0; batch.len()]);
            noise.fill_normal(&mut dxs, &mut dys);
            for (index, &((from, _), (end, _))) in batch.iter().enumerate() {
                let to = Point::new(from.x + dxs[index] * sigma, from.y + dys[index] * sigma);
                prop_assert_eq!(end, if grid.is_clear(from, to) { to } else { from });
            }
        }
    }

    #[test]
    fn a_step_goes_to_the_neighbour_that_is_drawn((grid, particles, seed) in scene()) {
        let moved = at_every_level(|| {
            let mut moved = particles.clone();
            motion(Spec::new("step")).step(&grid, &mut moved, &mut noise(seed));
            moved
        });
        let mut draws = vec![0.0; particles.len()];
        noise(seed).fill_uniform(&mut draws);
        for (index, draw) in draws.into_iter().enumerate() {
            let (from, (dx, dy)) = (particles.point(index).cell(), [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)][(draw * 5.0) as usize]);
            let to = if grid.is_walkable(from.shifted(dx, dy)) { from.shifted(dx, dy) } else { from };
            prop_assert_eq!(moved.point(index), to.centre());
        }
    }

    #[test]
    fn resampling_walks_the_running_sum((_, mut particles, seed) in scene(), count in 1usize..3000, power in 0i32..30) {
        let mut stream = Seed(seed).stream("weights");
        particles.reweigh(&(0..particles.len()).map(|_| (0.5 + stream.uniform()).powi(power)).collect::<Vec<_>>());
        let (weights, draw) = (particles.weights(), stream.clone().uniform());
        let (indices, total, drawn, _) = at_every_level(|| {
            let drawn = particles.resampled(count, &mut stream.clone());
            (systematic_indices(weights, count, draw), particles.total(), drawn, (particles.fingerprint(), particles.effective_size()))
        });
        let sums: Vec<f64> = weights.iter().scan(0.0, |sum, &weight| { *sum += f64::from(weight); Some(*sum) }).collect();
        prop_assert!((total / sums[sums.len() - 1] - 1.0).abs() < 1e-12 && indices.len() == count);
        for (slot, index) in indices.into_iter().enumerate() {
            // The kernel rounds the weights, so a pointer may fall this far to the other side of a boundary.
            let (pointer, slack) = ((slot as f64 + f64::from(draw)) / count as f64 * total, 1e-5 * total);
            prop_assert!((sums[index] - f64::from(weights[index]) - slack..sums[index] + slack).contains(&pointer));
            prop_assert_eq!(drawn.point(slot), particles.point(index));
        }
    }

    #[test]
    fn a_box_finds_those_who_are_or_were_inside((grid, mut particles, seed) in scene(), radius in 0f32..60.0) {
        let area = CellBox::around(particles.point(seed as usize % particles.len()), radius);
        let inside: Vec<_> = particles.iter().filter(|(point, _)| area.contains(point.cell())).collect();
        prop_assert_eq!(&at_every_level(|| particles.within(area).collect::<Vec<_>>()), &inside);
        let were_inside: Vec<bool> = particles.iter().map(|(point, _)| area.contains(point.cell())).collect();
        particles.record_history(1);
        motion(Spec::new("walk").with("sigma", 3.0)).step(&grid, &mut particles, &mut noise(seed));
        let zeroed = at_every_level(|| {
            let mut particles = particles.clone();
            particles.reweigh_within(area, 1, |_| 0.0);
            particles.weights().iter().map(|&weight| weight == 0.0).collect::<Vec<_>>()
        });
        prop_assert_eq!(zeroed, were_inside);
    }
}

#[test]
fn points_just_off_an_open_map_are_not_visible() {
    let grid = Grid::new(10, 10, vec![Terrain::FLOOR; 100]).unwrap();
    let values = at_every_level(|| {
        let mut values = [1.0; 8];
        grid.attenuate_by_visibility(Cell::new(0, 0), &[-0.5; 8], &[0.5; 8], &mut values);
        values
    });
    assert_eq!(values, [0.0; 8]);
}
