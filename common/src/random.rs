//! Seeded randomness: one named stream for each purpose, so that a change in one place does not shift
//! every other draw.

use std::f32::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The root of a tree of generators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed for `purpose`. It is a one-way function of this one, so it can be handed to a guard.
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

/// A generator of single draws. The arithmetic is our own, so that no upgrade of a dependency changes a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// A number from 0 up to, but never, 1.
    pub fn uniform(&mut self) -> f32 {
        unit_interval(self.0.next_u64() >> 32)
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.uniform() < probability
    }

    /// A whole number from 0 up to, but never, `count`.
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

    /// A new generator that costs this one a single draw, however much it is then used.
    pub fn fork(&mut self) -> Stream {
        Stream(Xoshiro256PlusPlus::seed_from_u64(self.0.next_u64()))
    }
}

const LANES: usize = 8;

/// Fills slices from a fixed number of generators, so that vector code can give the same bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Noise([Stream; LANES]);

impl Noise {
    /// Lanes forked from `stream`.
    pub fn new(mut stream: Stream) -> Self {
        Self(std::array::from_fn(|_| stream.fork()))
    }

    /// Fills `out` with numbers from 0 up to 1.
    pub fn fill_uniform(&mut self, out: &mut [f32]) {
        for chunk in out.chunks_mut(2 * LANES) {
            let bits = self.0.each_mut().map(|lane| lane.0.next_u64());
            let (high, low) = chunk.split_at_mut(chunk.len().min(LANES));
            high.iter_mut().zip(bits).for_each(|(value, bits)| *value = unit_interval(bits >> 32));
            low.iter_mut().zip(bits).for_each(|(value, bits)| *value = unit_interval(bits));
        }
    }

    /// Fills two slices of one length with standard normal draws.
    pub fn fill_normal(&mut self, first: &mut [f32], second: &mut [f32]) {
        self.fill_uniform(first);
        self.fill_uniform(second);
        for (a, b) in first.iter_mut().zip(second) {
            (*a, *b) = box_muller(*a, *b);
        }
    }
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
        Noise::new(Seed(1).stream("noise")).fill_normal(&mut xs, &mut ys);
        let mean =
            |f: &dyn Fn(f32, f32) -> f32| xs.iter().zip(&ys).map(|(&x, &y)| f(x, y)).sum::<f32>() / 50_001.0;
        assert!(mean(&|x, _| x).abs() < 0.02 && mean(&|_, y| y).abs() < 0.02);
        assert!((mean(&|x, _| x * x) - 1.0).abs() < 0.03 && (mean(&|_, y| y * y) - 1.0).abs() < 0.03);
        assert!(mean(&|x, y| x * y).abs() < 0.02);
    }
}
