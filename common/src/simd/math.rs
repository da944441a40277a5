//! Polynomial approximations of ln, exp, sin, cos and atan. The library functions vary by platform and cost a call per value.
//!
//! The coefficients are least-squares fits at Chebyshev nodes, highest power first. The exponential is accurate
//! to about 1e-6, directions to 1e-5, and the length of a normal draw to 1e-4 of itself.
#![allow(clippy::approx_constant, reason = "a fit comes near the constant without being it")]

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::{Floats, Ints, Simd};

/// `-2 ln(1 + f) / f`, for `1 + f` from `1 / sqrt(2)` to `sqrt(2)`.
const LOGARITHM: [f32; 5] = [-0.35442954, 0.54221185, -0.6726495, 0.99888222, -1.9999342];
/// `(2^f - 1) / f`, for f from -1 to 0.
const POWER_OF_TWO: [f32; 5] = [0.0010043373, 0.009345649, 0.05540945, 0.24021487, 0.69314694];
/// `sin(pi t) / t` and `cos(pi t)` in powers of t squared, for t from -1/2 to 1/2.
const SINE: [f32; 4] = [-0.5594624, 2.5440104, -5.1674066, 3.1415904];
const COSINE: [f32; 4] = [-1.2220317, 4.0412481, -4.9339347, 0.99999325];
/// `atan(t) / t` in degrees and in powers of t squared, for t from 0 to 1.
const ARCTANGENT: [f32; 7] =
    [0.44836715, -2.1141357, 4.7980375, -7.7237035, 11.390327, -19.094606, 57.295741];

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
    // This is u times 2^24. It is split into a power of two and a factor near 1.
    let scaled = ((bits >> 8) + 1).to_floats().bits();
    let power = (scaled - FRAC_1_SQRT_2.to_bits() as i32) & -(1 << MANTISSA_BITS);
    let fraction = (scaled - power).as_floats() - 1.0;
    let halvings = (Ints::splat(bits.1, 24 << MANTISSA_BITS) - power).to_floats();
    halvings * (2.0 * LN_2 / (1 << MANTISSA_BITS) as f32) + fraction * polynomial(fraction, LOGARITHM)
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

/// The cosine and sine of an angle from 0 to 360 degrees.
#[inline(always)]
pub(crate) fn unit_vector<S: Simd>(degrees: Floats<S>) -> (Floats<S>, Floats<S>) {
    let half_turns = degrees * (1.0 / 180.0);
    let nearest = (half_turns + 0.5).truncate();
    let rest = half_turns - nearest.to_floats();
    let (squared, sign) = (rest * rest, nearest << 31);
    let (x, y) = (polynomial(squared, COSINE), rest * polynomial(squared, SINE));
    ((x.bits() ^ sign).as_floats(), (y.bits() ^ sign).as_floats())
}

/// The angle between the x axis and the vector `(x, y)`, from 0 to 180 degrees. That of the zero vector is 0.
#[inline(always)]
pub(crate) fn unsigned_angle<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    let (along, across) = (x.abs(), y.abs());
    let is_steep = along.less(across);
    let tangent =
        is_steep.select_floats(along, across) / (is_steep.select_floats(across, along) + f32::MIN_POSITIVE);
    let least = tangent * polynomial(tangent * tangent, ARCTANGENT);
    let acute = is_steep.select_floats(Floats::splat(x.1, 90.0) - least, least);
    x.below(0.0).select_floats(Floats::splat(x.1, 180.0) - acute, acute)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;

    #[test]
    fn the_squared_radius_is_minus_twice_the_logarithm() {
        for draw in (0..1 << 24).step_by(97).chain([(1 << 24) - 2, (1 << 24) - 1]) {
            let expected = -2.0 * libm::log(f64::from(draw + 1) / f64::from(1 << 24));
            let square = f64::from(squared_radius(Ints::splat(Portable, draw << 8)).0[0]);
            assert!((square - expected).abs() <= 2e-4 * expected, "{draw}");
        }
    }

    #[test]
    fn directions_and_angles_are_those_of_the_library() {
        for degrees in (0..=14_400).map(|step| step as f32 / 40.0) {
            let (cos, sin) = crate::geometry::unit_vector(degrees);
            let (x, y) = unit_vector(Floats::splat(Portable, degrees));
            assert!((x.0[0] - cos).abs() < 1e-5 && (y.0[0] - sin).abs() < 1e-5, "{degrees}");
            let angle =
                unsigned_angle(Floats::splat(Portable, 7.0 * cos), Floats::splat(Portable, 7.0 * sin));
            assert!((angle.0[0] - degrees.min(360.0 - degrees)).abs() < 2e-4, "{degrees}");
        }
        let zero = Floats::splat(Portable, 0.0);
        assert_eq!(unsigned_angle(zero, zero).0[0], 0.0);
    }
}
