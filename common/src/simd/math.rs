//! Polynomial approximations of ln, exp, sin and cos. The library functions vary by platform and cost a call per value.
//!
//! The coefficients are least-squares fits at Chebyshev nodes, highest power first. Each result is accurate
//! to about 1e-6.
#![allow(clippy::approx_constant, reason = "a fit comes near the constant without being it")]

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::{Floats, Ints, Simd};

/// `ln(1 + f) / f`, for `1 + f` from `1 / sqrt(2)` to `sqrt(2)`.
const LOGARITHM: [f32; 7] =
    [0.11931054, -0.18680751, 0.2049176, -0.2490829, 0.33314675, -0.50001144, 1.000001];
/// `(2^f - 1) / f`, for f from -1 to 0.
const POWER_OF_TWO: [f32; 5] = [0.0010043373, 0.009345649, 0.05540945, 0.24021487, 0.69314694];
/// `sin(pi t) / t` and `cos(pi t)` in powers of t squared, for t from -1/2 to 1/2.
const SINE: [f32; 4] = [-0.5594624, 2.5440104, -5.1674066, 3.1415904];
const COSINE: [f32; 5] = [0.21968961, -1.3318765, 4.058411, -4.934793, 0.99999994];

const MANTISSA_BITS: i32 = 23;

/// Second-order Horner's rule: summing the even and odd powers separately halves the dependency chain.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(x: Floats<S>, coefficients: [f32; TERMS]) -> Floats<S> {
    let squared = x * x;
    let mut sums = [Floats::splat(x.1, coefficients[0]), Floats::splat(x.1, coefficients[1])];
    for term in 2..TERMS {
        sums[term % 2] = sums[term % 2] * squared + coefficients[term];
    }
    sums[TERMS % 2] * x + sums[(TERMS + 1) % 2]
}

/// The natural logarithm, for x in (0, 1].
#[inline(always)]
fn ln<S: Simd>(x: Floats<S>) -> Floats<S> {
    let shifted = x.bits() - FRAC_1_SQRT_2.to_bits() as i32;
    let whole = shifted & -(1 << MANTISSA_BITS);
    let fraction = (x.bits() - whole).as_floats() - 1.0;
    whole.to_floats() * (LN_2 / (1 << MANTISSA_BITS) as f32) + fraction * polynomial(fraction, LOGARITHM)
}

/// `e^x`, for x in [-80, 0]. The result is exactly 1 at 0.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: Floats<S>) -> Floats<S> {
    let power = x * LOG2_E;
    let whole = power.truncate();
    let fraction = power - whole.to_floats();
    ((fraction * polynomial(fraction, POWER_OF_TWO) + 1.0).bits() + (whole << MANTISSA_BITS)).as_floats()
}

/// Maps random bits to a uniform value in [0, 1). It uses 24 bits, the precision of `f32`: more could round up to 1.
#[inline(always)]
pub(crate) fn unit_interval<S: Simd>(bits: Ints<S>) -> Floats<S> {
    (bits >> 8).to_floats() * (1.0 / (1 << 24) as f32)
}

/// Maps random bits to the squared length of a pair of standard normal draws: `-2 ln(u)`, as in the
/// Box-Muller transform.
#[inline(always)]
pub(crate) fn squared_radius<S: Simd>(bits: Ints<S>) -> Floats<S> {
    ln(((bits >> 8) + 1).to_floats() * (1.0 / (1 << 24) as f32)) * -2.0
}

/// Maps random bits to a uniform point on the unit circle. The top bit picks the half, and the rest the angle
/// in that half.
#[inline(always)]
pub(crate) fn direction<S: Simd>(bits: Ints<S>) -> (Floats<S>, Floats<S>) {
    let half_turns = (bits << 1).to_floats() * (0.5 / (1_u32 << 31) as f32);
    let squared = half_turns * half_turns;
    let x = (polynomial(squared, COSINE).bits() ^ (bits & i32::MIN)).as_floats();
    let y = half_turns * polynomial(squared, SINE);
    (x, y)
}
