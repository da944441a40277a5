//! Seeded randomness: one named stream for each purpose, so that a change in one place does not shift
//! every other draw.

use std::f32::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::simd::{Floats, Ints, LANES, Simd, dispatch, math, update_columns};

/// The root of a tree of generators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seed(pub u64);

impl Seed {
    /// Derives the seed for `purpose` with SHA-256. The hash is one-way, so the result can be given to a guard.
    pub fn derive(self, purpose: &str) -> Seed {
        let digest = self.digest(purpose);
        Seed(u64::from_le_bytes(std::array::from_fn(|byte| digest[byte])))
    }

    /// The generator for `purpose`.
    pub fn stream(self, purpose: &str) -> Stream {
        Stream(Xoshiro256PlusPlus::from_seed(self.digest(purpose)))
    }

    fn digest(self, purpose: &str) -> [u8; 32] {
        Sha256::new().chain_update(self.0.to_le_bytes()).chain_update(purpose).finalize().into()
    }
}

/// A Xoshiro256++ generator of single draws. The distributions are implemented here, so that no upgrade of a dependency
/// changes a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// A uniform number in [0, 1).
    pub fn uniform(&mut self) -> f32 {
        unit_interval(self.0.next_u64() >> 32)
    }

    /// 64 random bits, as for the seed of another library's generator.
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.uniform() < probability
    }

    /// A uniform integer in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// One of `items`, or `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Two independent draws from the standard normal distribution.
    pub fn normal_pair(&mut self) -> (f32, f32) {
        box_muller(self.uniform(), self.uniform())
    }

    /// A new generator, seeded by one draw from this one. Using the new generator does not advance this one.
    pub fn fork(&mut self) -> Stream {
        Stream(Xoshiro256PlusPlus::seed_from_u64(self.0.next_u64()))
    }
}

/// Eight Xoshiro128+ generators that step together, for filling slices.
///
/// Xoshiro128+ has words as wide as a lane, and a float does not use its weak lowest bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SimdRng([[i32; LANES]; 4]);

impl SimdRng {
    /// Creates the generators, seeding each with four draws from `stream`.
    pub fn new(mut stream: Stream) -> Self {
        Self(std::array::from_fn(|_| std::array::from_fn(|_| (stream.0.next_u64() >> 32) as i32)))
    }

    /// Fills `out` with uniform numbers in [0, 1).
    pub fn fill_uniform(&mut self, out: &mut [f32]) {
        dispatch!(fill_uniform(self, out));
    }

    /// Fills two slices of one length with standard normal draws.
    pub fn fill_normal(&mut self, first: &mut [f32], second: &mut [f32]) {
        dispatch!(fill_normal(self, first, second));
    }
}

/// The state of a [`SimdRng`] as vectors, which stay in registers during a fill.
struct Lanes<S>([Ints<S>; 4]);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn load(simd: S, SimdRng([a, b, c, d]): &SimdRng) -> Self {
        Self([Ints(*a, simd), Ints(*b, simd), Ints(*c, simd), Ints(*d, simd)])
    }

    #[inline(always)]
    fn save(self) -> SimdRng {
        let [a, b, c, d] = self.0;
        SimdRng([a.0, b.0, c.0, d.0])
    }

    #[inline(always)]
    fn draw(&mut self) -> Ints<S> {
        let [a, b, c, d] = self.0;
        let third = c ^ a;
        let fourth = d ^ b;
        self.0 = [a ^ fourth, b ^ third, third ^ (b << 9), (fourth << 11) | (fourth >> 21)];
        a + d
    }
}

#[inline(always)]
fn fill_uniform<S: Simd>(simd: S, rng: &mut SimdRng, out: &mut [f32]) {
    let mut lanes = Lanes::load(simd, rng);
    for start in (0..out.len()).step_by(LANES) {
        math::unit_interval(lanes.draw()).store(out, start);
    }
    *rng = lanes.save();
}

/// The Box-Muller transform. The processor overlaps the iterations of two short loops better than those of one long
/// loop.
#[inline(always)]
fn fill_normal<S: Simd>(simd: S, rng: &mut SimdRng, first: &mut [f32], second: &mut [f32]) {
    let mut lanes = Lanes::load(simd, rng);
    update_columns!(simd, [], [&mut *first], |[], [square]| *square = math::squared_radius(lanes.draw()));
    let (first_vectors, first_rest) = first.as_chunks_mut::<LANES>();
    let (second_vectors, second_rest) =
        second[..LANES * first_vectors.len() + first_rest.len()].as_chunks_mut::<LANES>();
    for (first, second) in first_vectors.iter_mut().zip(second_vectors) {
        let radius = Floats(*first, simd).sqrt();
        let (x, y) = math::direction(lanes.draw());
        (*first, *second) = ((radius * x).0, (radius * y).0);
    }
    if !first_rest.is_empty() {
        let radius = Floats::load(simd, first_rest, 0).sqrt();
        let (x, y) = math::direction(lanes.draw());
        (radius * x).store(first_rest, 0);
        (radius * y).store(second_rest, 0);
    }
    *rng = lanes.save();
}

/// Uses 24 of the low 32 bits, which is all that an `f32` holds: more could round up to 1.
#[inline]
fn unit_interval(bits: u64) -> f32 {
    ((bits as u32) >> 8) as f32 / (1 << 24) as f32
}

fn box_muller(radius_draw: f32, angle_draw: f32) -> (f32, f32) {
    let radius = (-2.0 * libm::logf(1.0 - radius_draw)).sqrt();
    let (sin, cos) = libm::sincosf(TAU * angle_draw);
    (radius * cos, radius * sin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_repeat_by_seed_and_differ_by_purpose() {
        assert_eq!(Seed(7).stream("walk"), Seed(7).stream("walk"));
        assert_ne!(Seed(7).stream("walk"), Seed(7).stream("look"));
        assert_ne!(Seed(7).stream("walk"), Seed(8).stream("walk"));
    }

    #[test]
    fn the_largest_uniform_draw_is_below_one() {
        assert!(unit_interval(u64::MAX) < 1.0);
    }

    #[test]
    fn normal_noise_has_mean_zero_and_variance_one() {
        let (mut xs, mut ys) = (vec![0.0; 50_001], vec![0.0; 50_001]);
        SimdRng::new(Seed(1).stream("noise")).fill_normal(&mut xs, &mut ys);
        let mean =
            |f: &dyn Fn(f32, f32) -> f32| xs.iter().zip(&ys).map(|(&x, &y)| f(x, y)).sum::<f32>() / 50_001.0;
        assert!(mean(&|x, _| x).abs() < 0.02 && mean(&|_, y| y).abs() < 0.02);
        assert!((mean(&|x, _| x * x) - 1.0).abs() < 0.03 && (mean(&|_, y| y * y) - 1.0).abs() < 0.03);
        assert!(mean(&|x, y| x * y).abs() < 0.02);
    }
}
