//! Arithmetic on the weights. Sums are kept in `f64`, in a fixed number of lanes and a fixed order.

use super::Particles;
use crate::simd::{Simd, dispatch};

/// The number of independent accumulators, which is enough that no addition waits for the previous one.
const SUMS: usize = 16;

impl Particles {
    /// Multiplies each weight by its own factor.
    pub fn reweigh(&mut self, factors: &[f32]) {
        for (weight, factor) in self.weights.iter_mut().zip(factors) {
            *weight *= factor;
        }
    }

    /// Replaces the weights. There must be one for each particle.
    #[doc(hidden)]
    pub fn set_weights(&mut self, weights: &[f32]) {
        self.weights.copy_from_slice(weights);
    }

    /// Bayes' rule: multiplies each weight by its score and divides by `evidence`, which is their weighted sum.
    pub fn update(&mut self, scores: &[f32], evidence: f64) {
        // The inverse of a tiny sum overflows an f32.
        let scale = (1.0 / evidence) as f32;
        if scale.is_finite() {
            dispatch!(multiply(&mut self.weights, scores, scale));
        } else {
            self.reweigh(scores);
            self.normalise();
        }
    }

    /// The sum of the weights.
    pub fn total(&self) -> f64 {
        total(&self.weights)
    }

    /// The sum of each weight times its own value.
    pub fn weighted_sum(&self, values: &[f32]) -> f64 {
        dispatch!(sum(&self.weights, values, |weight, value| f64::from(weight * value)))
    }

    /// Scales the weights to a sum of 1, and returns the sum that they had. A sum of 0 changes nothing.
    pub fn normalise(&mut self) -> f64 {
        let total = self.total();
        if total > 0.0 {
            dispatch!(scale(&mut self.weights, 1.0 / total));
        }
        total
    }

    /// The effective sample size: `(Σw)² / Σw²`, or 0 if every weight is 0.
    pub fn effective_size(&self) -> f32 {
        let squares =
            dispatch!(sum(&self.weights, &self.weights, |weight, _| f64::from(weight) * f64::from(weight)));
        if squares > 0.0 { (self.total().powi(2) / squares) as f32 } else { 0.0 }
    }
}

pub(super) fn total(weights: &[f32]) -> f64 {
    dispatch!(sum(weights, weights, |weight, _| weight.into()))
}

/// Sums `term` over pairs of values. The compiler vectorises these loops, and may not reorder their arithmetic.
#[inline(always)]
fn sum(_: impl Simd, first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f64) -> f64 {
    let (chunks, rest) = first.as_chunks::<SUMS>();
    let (other_chunks, other_rest) = second[..first.len()].as_chunks::<SUMS>();
    let mut sums = [0.0; SUMS];
    for (chunk, other) in chunks.iter().zip(other_chunks) {
        for lane in 0..SUMS {
            sums[lane] += term(chunk[lane], other[lane]);
        }
    }
    add_up(&sums) + rest.iter().zip(other_rest).map(|(&a, &b)| term(a, b)).sum::<f64>()
}

/// Adds the accumulators. If this were inlined, the compiler would keep them as separate scalars throughout the loop.
#[inline(never)]
fn add_up(sums: &[f64; SUMS]) -> f64 {
    sums.iter().sum()
}

#[inline(always)]
fn multiply(_: impl Simd, weights: &mut [f32], scores: &[f32], scale: f32) {
    for (weight, score) in weights.iter_mut().zip(scores) {
        *weight = *weight * score * scale;
    }
}

#[inline(always)]
fn scale(_: impl Simd, weights: &mut [f32], factor: f64) {
    for weight in weights {
        *weight = (f64::from(*weight) * factor) as f32;
    }
}
