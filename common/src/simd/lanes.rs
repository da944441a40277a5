//! The primitive operations on eight lanes. Their plain Rust forms define what every instruction set must give.

use std::array::from_fn;

pub(super) type F = [f32; 8];
pub(super) type I = [i32; 8];

/// Plain Rust, for processors that have no kernels of their own.
#[cfg(any(test, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[derive(Clone, Copy)]
pub(crate) struct Plain;

#[cfg(any(test, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
impl Simd for Plain {}

/// Declares methods that are always inlined, since only inlined code is compiled for its caller's instruction set.
macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*) -> $out:ty $body:block)*) => {
        $($(#[$doc])* #[inline(always)] fn $name(self, $($argument: $kind),*) -> $out $body)*
    };
}

/// Implements operations by intrinsics, whose result has the size of the operation's.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $out:ty $body:block)*) => {
        $(
            #[inline(always)]
            fn $name(self, $($argument: $kind),*) -> $out {
                // SAFETY: `self` proves that the processor has the instructions, and none of them touches memory.
                unsafe { bytemuck::cast($body) }
            }
        )*
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use intrinsics;

/// A set of vector instructions.
pub(crate) trait Simd: Copy {
    /// Whether [`Simd::permute`] costs less than a load for each lane.
    const PERMUTES_QUICKLY: bool = false;

    operations! {
        fn add_floats(a: F, b: F) -> F { from_fn(|i| a[i] + b[i]) }
        fn sub_floats(a: F, b: F) -> F { from_fn(|i| a[i] - b[i]) }
        fn mul_floats(a: F, b: F) -> F { from_fn(|i| a[i] * b[i]) }
        fn div_floats(a: F, b: F) -> F { from_fn(|i| a[i] / b[i]) }
        fn sqrt(a: F) -> F { from_fn(|i| a[i].sqrt()) }
        fn less(a: F, b: F) -> I { from_fn(|i| -i32::from(a[i] < b[i])) }
        fn truncate(a: F) -> I { from_fn(|i| if a[i].abs() < 2_147_483_648.0 { a[i] as i32 } else { i32::MIN }) }
        fn to_floats(a: I) -> F { from_fn(|i| a[i] as f32) }

        fn add(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_add(b[i])) }
        fn sub(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_sub(b[i])) }
        fn mul(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_mul(b[i])) }
        fn and(a: I, b: I) -> I { from_fn(|i| a[i] & b[i]) }
        fn or(a: I, b: I) -> I { from_fn(|i| a[i] | b[i]) }
        fn xor(a: I, b: I) -> I { from_fn(|i| a[i] ^ b[i]) }
        fn min(a: I, b: I) -> I { from_fn(|i| a[i].min(b[i])) }
        fn max(a: I, b: I) -> I { from_fn(|i| a[i].max(b[i])) }
        fn abs(a: I) -> I { from_fn(|i| a[i].wrapping_abs()) }
        fn greater(a: I, b: I) -> I { from_fn(|i| -i32::from(a[i] > b[i])) }
        fn equal(a: I, b: I) -> I { from_fn(|i| -i32::from(a[i] == b[i])) }
        /// `by` is from 0 to 31.
        fn shift_left(a: I, by: i32) -> I { from_fn(|i| a[i] << by) }
        /// As [`Simd::shift_left`]. Zeros come in at the top.
        fn shift_right(a: I, by: i32) -> I { from_fn(|i| (a[i] as u32 >> by) as i32) }
        /// One bit of each lane, as 0 or 1. Where its position is not from 0 to 31, instruction sets may disagree.
        fn bit(a: I, positions: I) -> I { from_fn(|i| a[i].wrapping_shr(positions[i] as u32) & 1) }

        /// Each lane plus all the lanes below it.
        fn running_sum(a: I) -> I { from_fn(|i| a[..=i].iter().fold(0, |sum: i32, &lane| sum.wrapping_add(lane))) }

        fn select(mask: I, yes: I, no: I) -> I { from_fn(|i| if mask[i] < 0 { yes[i] } else { no[i] }) }
        fn signs(mask: I) -> u32 { (0..8).map(|i| u32::from(mask[i] < 0) << i).sum() }
        fn permute(a: I, lanes: I) -> I { from_fn(|i| a[lanes[i] as usize % 8]) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::simd::{Portable, dispatch};

    /// The results of every operation. A NaN's own bits vary by processor, so each is made the same.
    #[inline(always)]
    fn results(simd: impl Simd, [a, b, c]: [I; 3], by: i32) -> Vec<I> {
        let [x, y]: [F; 2] = bytemuck::cast([a, b]);
        let floats = [
            simd.add_floats(x, y),
            simd.sub_floats(x, y),
            simd.mul_floats(x, y),
            simd.div_floats(x, y),
            simd.sqrt(x),
            simd.to_floats(a),
        ];
        let ints = [
            simd.less(x, y),
            simd.truncate(x),
            simd.add(a, b),
            simd.sub(a, b),
            simd.mul(a, b),
            simd.and(a, b),
            simd.or(a, b),
            simd.xor(a, b),
            simd.min(a, b),
            simd.max(a, b),
            simd.abs(a),
            simd.greater(a, b),
            simd.equal(a, b),
            simd.shift_left(a, by),
            simd.shift_right(a, by),
            simd.bit(a, b.map(|position| position.rem_euclid(32))),
            simd.running_sum(a),
            simd.select(a, b, c),
            [simd.signs(a) as i32; 8],
            simd.permute(a, b),
        ];
        let bits = |value: f32| if value.is_nan() { -1 } else { value.to_bits() as i32 };
        floats.map(|lanes| lanes.map(bits)).into_iter().chain(ints).collect()
    }

    fn lane() -> impl Strategy<Value = i32> {
        let edges = [0.0, -0.0, f32::NAN, f32::INFINITY, 2_147_483_648.0, -2_147_483_648.0, 1e-40, -0.5];
        let floats = prop_oneof![prop::sample::select(edges.to_vec()), -100.0_f32..100.0];
        prop_oneof![any::<i32>(), -9..9, floats.prop_map(|value| value.to_bits() as i32)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_instruction_set_gives_the_bits_of_plain_rust(
            vectors in prop::array::uniform3(prop::array::uniform8(lane())),
            by in 0..32,
        ) {
            let expected = results(Plain, vectors, by);
            prop_assert_eq!(&results(Portable, vectors, by), &expected);
            prop_assert_eq!(&dispatch!(results(vectors, by)), &expected);
        }
    }
}
