//! The kernels that turn positions into likelihoods.

use crate::geometry::Point;
use crate::simd::{Floats, LANES, Simd, math};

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
    for start in (0..out.len()).step_by(LANES) {
        let dx = Floats::load(simd, xs, start) - centre.x;
        let dy = Floats::load(simd, ys, start) - centre.y;
        ((dx * dx + dy * dy).sqrt() - distance).store(out, start);
    }
    fit_errors(simd, noise, out);
}

/// Replaces each error e by `exp(-e² / (2 noise²))`, or by 0 beyond [`NOISE_REACH`].
#[inline(always)]
pub(super) fn fit_errors<S: Simd>(simd: S, noise: f32, errors: &mut [f32]) {
    for start in (0..errors.len()).step_by(LANES) {
        let error = Floats::load(simd, errors, start);
        let exponent = error * error * (-0.5 / (noise * noise));
        math::exp(exponent).only(exponent.above(-0.5 * NOISE_REACH * NOISE_REACH)).store(errors, start);
    }
}

/// Replaces each value by `floor + gain * value`.
#[inline(always)]
pub(super) fn rescale<S: Simd>(simd: S, floor: f32, gain: f32, values: &mut [f32]) {
    for start in (0..values.len()).step_by(LANES) {
        (Floats::load(simd, values, start) * gain + floor).store(values, start);
    }
}
