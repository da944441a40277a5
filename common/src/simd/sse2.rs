//! The primitive operations in SSE2, which every x86-64 processor has.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::halves::halves;
use super::lanes::{F, I, Simd, intrinsics};

#[derive(Clone, Copy)]
pub(crate) struct Sse2;

impl Simd for Sse2 {
    intrinsics! {
        fn add_floats(a: F, b: F) -> F { halves!(a, b => _mm_add_ps(a, b)) }
        fn sub_floats(a: F, b: F) -> F { halves!(a, b => _mm_sub_ps(a, b)) }
        fn mul_floats(a: F, b: F) -> F { halves!(a, b => _mm_mul_ps(a, b)) }
        fn div_floats(a: F, b: F) -> F { halves!(a, b => _mm_div_ps(a, b)) }
        fn sqrt(a: F) -> F { halves!(a => _mm_sqrt_ps(a)) }
        fn less(a: F, b: F) -> I { halves!(a, b => _mm_cmplt_ps(a, b)) }
        fn truncate(a: F) -> I { halves!(a => _mm_cvttps_epi32(a)) }
        fn to_floats(a: I) -> F { halves!(a => _mm_cvtepi32_ps(a)) }

        fn add(a: I, b: I) -> I { halves!(a, b => _mm_add_epi32(a, b)) }
        fn sub(a: I, b: I) -> I { halves!(a, b => _mm_sub_epi32(a, b)) }
        fn mul(a: I, b: I) -> I { halves!(a, b => multiply(a, b)) }
        fn and(a: I, b: I) -> I { halves!(a, b => _mm_and_si128(a, b)) }
        fn or(a: I, b: I) -> I { halves!(a, b => _mm_or_si128(a, b)) }
        fn xor(a: I, b: I) -> I { halves!(a, b => _mm_xor_si128(a, b)) }
        fn min(a: I, b: I) -> I { halves!(a, b => blend(_mm_cmpgt_epi32(a, b), b, a)) }
        fn max(a: I, b: I) -> I { halves!(a, b => blend(_mm_cmpgt_epi32(a, b), a, b)) }
        fn abs(a: I) -> I {
            halves!(a => _mm_sub_epi32(_mm_xor_si128(a, _mm_srai_epi32::<31>(a)), _mm_srai_epi32::<31>(a)))
        }
        fn greater(a: I, b: I) -> I { halves!(a, b => _mm_cmpgt_epi32(a, b)) }
        fn equal(a: I, b: I) -> I { halves!(a, b => _mm_cmpeq_epi32(a, b)) }
        fn shift_left(a: I, by: i32) -> I { halves!(a => _mm_sll_epi32(a, _mm_cvtsi32_si128(by))) }
        fn shift_right(a: I, by: i32) -> I { halves!(a => _mm_srl_epi32(a, _mm_cvtsi32_si128(by))) }
        fn bit(a: I, positions: I) -> I { halves!(a, positions => bit(a, positions)) }

        fn running_sum(a: I) -> I {
            let pairs = halves!(a => _mm_add_epi32(a, _mm_slli_si128::<4>(a)));
            let [low, high] = halves!(pairs => _mm_add_epi32(pairs, _mm_slli_si128::<8>(pairs)));
            [low, _mm_add_epi32(high, _mm_shuffle_epi32::<0xff>(low))]
        }

        fn select(mask: I, yes: I, no: I) -> I { halves!(mask, yes, no => blend(_mm_srai_epi32::<31>(mask), yes, no)) }
        fn signs(mask: I) -> u32 {
            let [low, high] = halves!(mask => _mm_movemask_ps(mask));
            high << 4 | low
        }
    }
}

/// `mask` has all ones or all zeros in each lane.
#[inline]
#[target_feature(enable = "sse2")]
fn blend(mask: __m128i, yes: __m128i, no: __m128i) -> __m128i {
    _mm_or_si128(_mm_and_si128(mask, yes), _mm_andnot_si128(mask, no))
}

/// SSE2 multiplies only the even lanes, into 64 bits.
#[inline]
#[target_feature(enable = "sse2")]
fn multiply(a: __m128i, b: __m128i) -> __m128i {
    let even = _mm_mul_epu32(a, b);
    let odd = _mm_mul_epu32(_mm_srli_epi64::<32>(a), _mm_srli_epi64::<32>(b));
    _mm_unpacklo_epi32(_mm_shuffle_epi32::<0b1000>(even), _mm_shuffle_epi32::<0b1000>(odd))
}

/// SSE2 cannot shift lanes by different amounts, so a power of two is made as a float's exponent. The
/// conversion of 2^31 overflows, which gives that very bit.
#[inline]
#[target_feature(enable = "sse2")]
fn bit(a: __m128i, positions: __m128i) -> __m128i {
    let exponents = _mm_slli_epi32::<23>(_mm_add_epi32(positions, _mm_set1_epi32(127)));
    let powers = _mm_cvttps_epi32(_mm_castsi128_ps(exponents));
    _mm_srli_epi32::<31>(_mm_cmpeq_epi32(_mm_and_si128(a, powers), powers))
}
