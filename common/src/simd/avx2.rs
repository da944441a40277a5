//! The primitive operations in AVX2, on one 256-bit vector.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::lanes::{F, I, Simd, intrinsics};

/// A token that proves that the processor has AVX2: only [`Avx2::detect`] creates one.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")).then_some(Self(()))
    }

    /// Runs `kernel` in a function that is compiled for AVX2.
    #[inline]
    pub(crate) fn enable<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,popcnt")]
        fn enabled<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `self` proves that the processor has both features.
        unsafe { enabled(kernel) }
    }
}

impl Simd for Avx2 {
    const PERMUTES_QUICKLY: bool = true;

    intrinsics! {
        fn add_floats(a: F, b: F) -> F { _mm256_add_ps(cast(a), cast(b)) }
        fn sub_floats(a: F, b: F) -> F { _mm256_sub_ps(cast(a), cast(b)) }
        fn mul_floats(a: F, b: F) -> F { _mm256_mul_ps(cast(a), cast(b)) }
        fn div_floats(a: F, b: F) -> F { _mm256_div_ps(cast(a), cast(b)) }
        fn sqrt(a: F) -> F { _mm256_sqrt_ps(cast(a)) }
        fn less(a: F, b: F) -> I { _mm256_cmp_ps::<_CMP_LT_OQ>(cast(a), cast(b)) }
        fn truncate(a: F) -> I { _mm256_cvttps_epi32(cast(a)) }
        fn to_floats(a: I) -> F { _mm256_cvtepi32_ps(cast(a)) }

        fn add(a: I, b: I) -> I { _mm256_add_epi32(cast(a), cast(b)) }
        fn sub(a: I, b: I) -> I { _mm256_sub_epi32(cast(a), cast(b)) }
        fn mul(a: I, b: I) -> I { _mm256_mullo_epi32(cast(a), cast(b)) }
        fn and(a: I, b: I) -> I { _mm256_and_si256(cast(a), cast(b)) }
        fn or(a: I, b: I) -> I { _mm256_or_si256(cast(a), cast(b)) }
        fn xor(a: I, b: I) -> I { _mm256_xor_si256(cast(a), cast(b)) }
        fn min(a: I, b: I) -> I { _mm256_min_epi32(cast(a), cast(b)) }
        fn max(a: I, b: I) -> I { _mm256_max_epi32(cast(a), cast(b)) }
        fn abs(a: I) -> I { _mm256_abs_epi32(cast(a)) }
        fn greater(a: I, b: I) -> I { _mm256_cmpgt_epi32(cast(a), cast(b)) }
        fn equal(a: I, b: I) -> I { _mm256_cmpeq_epi32(cast(a), cast(b)) }
        fn shift_left(a: I, by: i32) -> I { _mm256_sll_epi32(cast(a), _mm_cvtsi32_si128(by)) }
        fn shift_right(a: I, by: i32) -> I { _mm256_srl_epi32(cast(a), _mm_cvtsi32_si128(by)) }
        fn bit(a: I, positions: I) -> I {
            _mm256_and_si256(_mm256_srlv_epi32(cast(a), cast(positions)), _mm256_set1_epi32(1))
        }

        fn running_sum(a: I) -> I {
            let pairs = _mm256_add_epi32(cast(a), _mm256_slli_si256::<4>(cast(a)));
            let fours = _mm256_add_epi32(pairs, _mm256_slli_si256::<8>(pairs));
            let totals = _mm256_shuffle_epi32::<0xff>(fours);
            _mm256_add_epi32(fours, _mm256_permute2x128_si256::<0x08>(totals, totals))
        }

        fn select(mask: I, yes: I, no: I) -> I { _mm256_blendv_ps(cast(no), cast(yes), cast(mask)) }
        fn signs(mask: I) -> u32 { _mm256_movemask_ps(cast(mask)) }
        fn permute(a: I, lanes: I) -> I { _mm256_permutevar8x32_epi32(cast(a), cast(lanes)) }
    }
}
