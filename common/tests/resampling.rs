//! Resampling and subsampling.

use posse_common::geometry::{PackedPoint, Point};
use posse_common::particles::{Particles, systematic_indices};
use posse_common::random::Seed;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn a_draw_just_below_one_never_picks_a_trailing_zero() {
    for count in [1, 3, 10, 1000, 100_000] {
        let mut weights = vec![1.0 / count as f32; count];
        weights.push(0.0);
        let indices = systematic_indices(&weights, count + 1, 1.0_f32.next_down());
        assert_eq!(indices.len(), count + 1);
        assert!(indices.iter().all(|&index| index < count));
    }
}

#[test]
fn a_draw_of_zero_never_picks_a_leading_zero() {
    assert_eq!(systematic_indices(&[0.0, 0.0, 1.0], 2, 0.0), [2, 2]);
}

#[test]
fn subsampling_keeps_masses_of_nine_tenths_and_one_tenth() {
    // The light mode has most of the particles, which is what fools a subsampler that ignores weight.
    let heavy = (0..100).map(|_| (Point::new(1.5, 1.5), 0.9 / 100.0));
    let light = (0..900).map(|_| (Point::new(9.5, 1.5), 0.1 / 900.0));
    let cloud: Particles = heavy.chain(light).collect();
    for seed in 0..20 {
        let sample = cloud.resampled(50, &mut Seed(seed).stream("subsample"));
        assert!((sample.mass_where(|point| point.x < 5.0) - 0.9).abs() < 1e-4);
        assert!((sample.mass_where(|point| point.x > 5.0) - 0.1).abs() < 1e-4);
    }
}

#[test]
fn the_smallest_weights_still_normalise() {
    let mut cloud: Particles = [(Point::default(), 1e-44), (Point::default(), 1e-44)].into_iter().collect();
    cloud.normalise();
    assert_eq!(cloud.weights(), [0.5, 0.5]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn each_particle_gets_its_share_to_within_one(
        weights in prop::collection::vec(prop_oneof![Just(0.0f32), 0.0f32..1.0], 1..60),
        count in 1usize..300,
        draw in 0.0f32..1.0,
    ) {
        let total: f32 = weights.iter().sum();
        prop_assume!(total > 0.0);
        let indices = systematic_indices(&weights, count, draw);
        prop_assert_eq!(indices.len(), count);
        for (index, weight) in weights.iter().enumerate() {
            let copies = indices.iter().filter(|&&picked| picked == index).count() as f32;
            prop_assert!((copies - weight / total * count as f32).abs() < 1.001);
            prop_assert!(*weight > 0.0 || copies == 0.0);
        }
    }

    #[test]
    fn packing_keeps_a_point_in_its_cell(x in 0.0f32..4096.0, y in 0.0f32..4096.0) {
        let (point, unpacked) = (Point::new(x, y), Point::from(PackedPoint::from(Point::new(x, y))));
        prop_assert_eq!(unpacked.cell(), point.cell());
        prop_assert!(unpacked.distance(point) < 0.09);
    }
}
