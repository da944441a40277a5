//! Eight-lane SIMD. A kernel is written once, generic over [`Simd`], and [`dispatch`] picks the instruction
//! set at run time.
//!
//! Every instruction set gives the same bits: each operation is defined by IEEE 754, none is fused, and the
//! order is fixed.
//!
//! Kernels put a store with a data-dependent address in a separate pass, since later loads may stall on that address.

#[cfg(target_arch = "x86_64")]
mod avx2;
pub(crate) mod columns;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod halves;
mod lanes;
pub(crate) mod math;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod sse2;
mod vector;

use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use self::columns::update_columns;
// `Portable` is the best instruction set that every processor of the architecture has.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) use self::lanes::Plain as Portable;
pub(crate) use self::lanes::Simd;
#[cfg(target_arch = "aarch64")]
pub(crate) use self::neon::Neon as Portable;
#[cfg(target_arch = "x86_64")]
pub(crate) use self::sse2::Sse2 as Portable;
pub(crate) use self::vector::{Floats, Ints, LANES, Packing, count_bits, look_up, set_bits};

static IS_RESTRICTED: AtomicBool = AtomicBool::new(false);

/// The instruction set that the particle filters use. The choice changes their speed and never their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernels {
    /// What every processor of the architecture has: SSE2 on x86-64, NEON on 64-bit Arm, and plain Rust on any other.
    Portable,
    /// 256-bit AVX2 vectors.
    Avx2,
}

impl Kernels {
    /// The instruction set in use: the fastest that this processor has, unless the process is restricted to
    /// portable code.
    pub fn current() -> Self {
        #[cfg(target_arch = "x86_64")]
        if avx2().is_some() {
            return Self::Avx2;
        }
        Self::Portable
    }

    /// Restricts the whole process to the portable kernels, or lifts the restriction, so that the two can be compared.
    #[doc(hidden)]
    pub fn restrict_to_portable(is_restricted: bool) {
        IS_RESTRICTED.store(is_restricted, Ordering::Relaxed);
    }
}

#[cfg(target_arch = "x86_64")]
#[inline]
pub(crate) fn avx2() -> Option<avx2::Avx2> {
    if IS_RESTRICTED.load(Ordering::Relaxed) { None } else { avx2::Avx2::detect() }
}

/// Calls a kernel with the best instruction set as its first argument. The kernel, and all that it calls in its loops,
/// must be `#[inline(always)]`, since only inlined code is compiled for that instruction set.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        match $crate::simd::avx2() {
            Some(avx2) => avx2.enable(#[inline(always)] || $kernel(avx2, $($argument),*)),
            None => $kernel($crate::simd::Portable, $($argument),*),
        }
    };
}
#[cfg(not(target_arch = "x86_64"))]
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        $kernel($crate::simd::Portable, $($argument),*)
    };
}
pub(crate) use dispatch;
