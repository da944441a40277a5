//! The kernels that turn positions into likelihoods.

use std::cell::LazyCell;

use crate::geometry::{Point, unit_vector};
use crate::simd::{Floats, LANES, Portable, Simd, math, set_bits, update_columns};

/// The Gaussian likelihood is cut to 0 beyond this many standard deviations.
pub(super) const NOISE_REACH: f32 = 5.0;

/// Writes the Gaussian likelihood, with a peak of 1, that each point is `distance` cells from `centre`.
#[inline(always)]
pub(super) fn fit_distance<S: Simd>(
    simd: S,
    centre: Point,
    distance: f32,
    noise: f32,
    (xs, ys): (&[f32], &[f32]),
    out: &mut [f32],
) {
    update_columns!(simd, [xs, ys], [out], |[x, y], [error]| {
        let (dx, dy) = (x - centre.x, y - centre.y);
        *error = (dx * dx + dy * dy).sqrt() - distance;
    });
    fit_errors(simd, noise, out);
}

/// Writes the Gaussian likelihood, with a peak of 1, that each point lies in the direction `bearing` from `centre`.
#[inline(always)]
pub(super) fn fit_bearing<S: Simd>(
    simd: S,
    centre: Point,
    bearing: f32,
    noise: f32,
    (xs, ys): (&[f32], &[f32]),
    out: &mut [f32],
) {
    let (cos, sin) = unit_vector(bearing);
    update_columns!(simd, [xs, ys], [out], |[x, y], [error]| {
        let (dx, dy) = (x - centre.x, y - centre.y);
        *error = math::unsigned_angle(dx * cos + dy * sin, dy * cos - dx * sin);
    });
    fit_errors(simd, noise, out);
}

/// Replaces each error e by `exp(-e² / (2 noise²))`, or by 0 beyond [`NOISE_REACH`].
#[inline(always)]
pub(super) fn fit_errors<S: Simd>(simd: S, noise: f32, errors: &mut [f32]) {
    update_columns!(simd, [], [errors], |[], [error]| {
        let exponent = *error * *error * (-0.5 / (noise * noise));
        *error = math::exp(exponent).only(exponent.above(-0.5 * NOISE_REACH * NOISE_REACH));
    });
}

/// Replaces each value by `floor + gain * value`.
#[inline(always)]
pub(super) fn rescale<S: Simd>(simd: S, floor: f32, gain: f32, values: &mut [f32]) {
    update_columns!(simd, [], [values], |[], [value]| *value = *value * gain + floor);
}

/// Zeroes the value of each point that is further than `reach` from `centre`.
#[inline(always)]
pub(super) fn keep_within<S: Simd>(
    simd: S,
    centre: Point,
    reach: f32,
    (xs, ys): (&[f32], &[f32]),
    values: &mut [f32],
) {
    update_columns!(simd, [xs, ys], [values], |[x, y], [value]| {
        let (dx, dy) = (x - centre.x, y - centre.y);
        *value = value.only(!(dx * dx + dy * dy).above(reach * reach));
    });
}

/// Multiplies each positive value by a function of its point, which is made only if there is such a value.
#[inline]
pub(super) fn multiply_positive<F: Fn(Point) -> f32>(
    (xs, ys): (&[f32], &[f32]),
    values: &mut [f32],
    make_factor: impl FnOnce() -> F,
) {
    const WORD: usize = u64::BITS as usize;
    let factor = LazyCell::new(make_factor);
    for first in (0..values.len()).step_by(WORD) {
        let positive = |start| Floats::load(Portable, values, first + start).above(0.0).to_bits();
        let starts = (0..WORD.min(values.len() - first)).step_by(LANES);
        let word = starts.fold(0, |word, start| word | u64::from(positive(start)) << start);
        for index in set_bits(word).map(|bit| first + bit) {
            values[index] *= factor(Point::new(xs[index], ys[index]));
        }
    }
}
