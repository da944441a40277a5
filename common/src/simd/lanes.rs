//! The primitive operations on eight lanes, for each instruction set. This is the only `unsafe` code in the cores.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::array::from_fn;

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

type F = [f32; 8];
type I = [i32; 8];

/// The instruction set of plain Rust, which runs on any processor.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

/// A token that proves that the processor has AVX2: only [`Avx2::detect`] creates one.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
            return Some(Self(()));
        }
        None
    }

    /// Runs `kernel` in a function that is compiled for AVX2.
    #[inline]
    pub(crate) fn enable<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,popcnt"))]
        unsafe fn enabled<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `self` proves that the processor has both features.
        unsafe { enabled(kernel) }
    }
}

/// Declares each operation by its portable form, which defines the result, and then by its AVX2 form.
macro_rules! operations {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $out:ty { $portable:expr; $avx2:expr })*) => {
        /// A set of vector instructions.
        pub(crate) trait Simd: Copy {
            $(#[inline(always)] fn $name(self, $($argument: $kind),*) -> $out { $portable })*
        }

        impl Simd for Portable {}

        impl Simd for Avx2 {
            $(
                #[cfg(target_arch = "x86_64")]
                #[inline(always)]
                fn $name(self, $($argument: $kind),*) -> $out {
                    // SAFETY: `self` proves that the processor has AVX2, and none of these touches memory.
                    unsafe { cast($avx2) }
                }
            )*
        }
    };
}

operations! {
    fn add_floats(a: F, b: F) -> F { from_fn(|i| a[i] + b[i]); _mm256_add_ps(cast(a), cast(b)) }
    fn sub_floats(a: F, b: F) -> F { from_fn(|i| a[i] - b[i]); _mm256_sub_ps(cast(a), cast(b)) }
    fn mul_floats(a: F, b: F) -> F { from_fn(|i| a[i] * b[i]); _mm256_mul_ps(cast(a), cast(b)) }
    fn div_floats(a: F, b: F) -> F { from_fn(|i| a[i] / b[i]); _mm256_div_ps(cast(a), cast(b)) }
    fn sqrt(a: F) -> F { from_fn(|i| a[i].sqrt()); _mm256_sqrt_ps(cast(a)) }
    fn less(a: F, b: F) -> I { from_fn(|i| -i32::from(a[i] < b[i])); _mm256_cmp_ps::<_CMP_LT_OQ>(cast(a), cast(b)) }
    fn truncate(a: F) -> I {
        from_fn(|i| if a[i].abs() < 2_147_483_648.0 { a[i] as i32 } else { i32::MIN });
        _mm256_cvttps_epi32(cast(a))
    }
    fn to_floats(a: I) -> F { from_fn(|i| a[i] as f32); _mm256_cvtepi32_ps(cast(a)) }

    fn add(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_add(b[i])); _mm256_add_epi32(cast(a), cast(b)) }
    fn sub(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_sub(b[i])); _mm256_sub_epi32(cast(a), cast(b)) }
    fn mul(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_mul(b[i])); _mm256_mullo_epi32(cast(a), cast(b)) }
    fn and(a: I, b: I) -> I { from_fn(|i| a[i] & b[i]); _mm256_and_si256(cast(a), cast(b)) }
    fn or(a: I, b: I) -> I { from_fn(|i| a[i] | b[i]); _mm256_or_si256(cast(a), cast(b)) }
    fn xor(a: I, b: I) -> I { from_fn(|i| a[i] ^ b[i]); _mm256_xor_si256(cast(a), cast(b)) }
    fn min(a: I, b: I) -> I { from_fn(|i| a[i].min(b[i])); _mm256_min_epi32(cast(a), cast(b)) }
    fn max(a: I, b: I) -> I { from_fn(|i| a[i].max(b[i])); _mm256_max_epi32(cast(a), cast(b)) }
    fn abs(a: I) -> I { from_fn(|i| a[i].wrapping_abs()); _mm256_abs_epi32(cast(a)) }
    fn greater(a: I, b: I) -> I { from_fn(|i| -i32::from(a[i] > b[i])); _mm256_cmpgt_epi32(cast(a), cast(b)) }
    fn shift_left(a: I, by: I) -> I { from_fn(|i| a[i].unbounded_shl(by[i] as u32)); _mm256_sllv_epi32(cast(a), cast(by)) }
    fn shift_right(a: I, by: I) -> I {
        from_fn(|i| (a[i] as u32).unbounded_shr(by[i] as u32) as i32);
        _mm256_srlv_epi32(cast(a), cast(by))
    }

    fn select(mask: I, yes: I, no: I) -> I {
        from_fn(|i| if mask[i] < 0 { yes[i] } else { no[i] });
        _mm256_blendv_ps(cast(no), cast(yes), cast(mask))
    }
    fn signs(mask: I) -> u32 { (0..8).map(|i| u32::from(mask[i] < 0) << i).sum(); _mm256_movemask_ps(cast(mask)) }
    fn permute(a: I, lanes: I) -> I {
        from_fn(|i| a[lanes[i] as usize % 8]);
        _mm256_permutevar8x32_epi32(cast(a), cast(lanes))
    }
}
