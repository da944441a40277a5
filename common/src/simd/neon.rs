//! The primitive operations in NEON, which every 64-bit Arm processor has.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use bytemuck::cast;

use super::halves::{halves, split};
use super::lanes::{F, I, Simd, intrinsics};

#[derive(Clone, Copy)]
pub(crate) struct Neon;

impl Simd for Neon {
    const PERMUTES_QUICKLY: bool = true;

    intrinsics! {
        fn add_floats(a: F, b: F) -> F { halves!(a, b => vaddq_f32(a, b)) }
        fn sub_floats(a: F, b: F) -> F { halves!(a, b => vsubq_f32(a, b)) }
        fn mul_floats(a: F, b: F) -> F { halves!(a, b => vmulq_f32(a, b)) }
        fn div_floats(a: F, b: F) -> F { halves!(a, b => vdivq_f32(a, b)) }
        fn sqrt(a: F) -> F { halves!(a => vsqrtq_f32(a)) }
        fn less(a: F, b: F) -> I { halves!(a, b => vcltq_f32(a, b)) }
        fn truncate(a: F) -> I { halves!(a => truncate(a)) }
        fn to_floats(a: I) -> F { halves!(a => vcvtq_f32_s32(a)) }

        fn add(a: I, b: I) -> I { halves!(a, b => vaddq_s32(a, b)) }
        fn sub(a: I, b: I) -> I { halves!(a, b => vsubq_s32(a, b)) }
        fn mul(a: I, b: I) -> I { halves!(a, b => vmulq_s32(a, b)) }
        fn and(a: I, b: I) -> I { halves!(a, b => vandq_s32(a, b)) }
        fn or(a: I, b: I) -> I { halves!(a, b => vorrq_s32(a, b)) }
        fn xor(a: I, b: I) -> I { halves!(a, b => veorq_s32(a, b)) }
        fn min(a: I, b: I) -> I { halves!(a, b => vminq_s32(a, b)) }
        fn max(a: I, b: I) -> I { halves!(a, b => vmaxq_s32(a, b)) }
        fn abs(a: I) -> I { halves!(a => vabsq_s32(a)) }
        fn greater(a: I, b: I) -> I { halves!(a, b => vcgtq_s32(a, b)) }
        fn equal(a: I, b: I) -> I { halves!(a, b => vceqq_s32(a, b)) }
        fn shift_left(a: I, by: i32) -> I { halves!(a => vshlq_u32(a, vdupq_n_s32(by))) }
        fn shift_right(a: I, by: i32) -> I { halves!(a => vshlq_u32(a, vdupq_n_s32(-by))) }
        fn bit(a: I, positions: I) -> I {
            halves!(a, positions => vandq_u32(vshlq_u32(a, vnegq_s32(positions)), vdupq_n_u32(1)))
        }

        fn running_sum(a: I) -> I {
            let pairs = halves!(a => vaddq_s32(a, vextq_s32::<3>(vdupq_n_s32(0), a)));
            let [low, high] = halves!(pairs => vaddq_s32(pairs, vextq_s32::<2>(vdupq_n_s32(0), pairs)));
            [low, vaddq_s32(high, vdupq_laneq_s32::<3>(low))]
        }

        fn select(mask: I, yes: I, no: I) -> I { halves!(mask, yes, no => vbslq_s32(vcltzq_s32(mask), yes, no)) }
        fn signs(mask: I) -> u32 {
            let places = [1, 2, 4, 8, 16, 32, 64, 128];
            let [low, high] = halves!(mask, places => vandq_u32(vcltzq_s32(mask), places));
            vaddvq_u32(vorrq_u32(low, high))
        }
        fn permute(a: I, lanes: I) -> I {
            let [low, high] = split(a);
            halves!(lanes => vqtbl2q_u8(uint8x16x2_t(low, high), cast(bytes_of_lanes(lanes))))
        }
    }
}

/// NEON's own conversion saturates, and makes NaN 0.
#[inline]
#[target_feature(enable = "neon")]
fn truncate(a: float32x4_t) -> int32x4_t {
    vbslq_s32(vcaltq_f32(a, vdupq_n_f32(2_147_483_648.0)), vcvtq_s32_f32(a), vdupq_n_s32(i32::MIN))
}

/// For each lane index, the indices of that lane's four bytes.
#[inline]
#[target_feature(enable = "neon")]
fn bytes_of_lanes(lanes: uint32x4_t) -> uint32x4_t {
    vmlaq_u32(vdupq_n_u32(0x0302_0100), vandq_u32(lanes, vdupq_n_u32(7)), vdupq_n_u32(0x0404_0404))
}
