//! Eight-lane SIMD. A kernel is written once, generic over [`Simd`], and [`dispatch`] picks the instruction
//! set at run time.
//!
//! Every instruction set gives the same bits: each operation is defined by IEEE 754, none is fused, and the
//! order is fixed.
//!
//! Kernels put a store with a data-dependent address in a separate pass, since later loads may stall on that address.

mod lanes;
pub(crate) mod math;
mod vector;

use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use self::lanes::{Avx2, Portable, Simd};
pub(crate) use self::vector::{Floats, Ints, LANES, Packing, look_up, set_bits};

static IS_RESTRICTED: AtomicBool = AtomicBool::new(false);

/// The instruction set that the particle filters use. The choice changes their speed and never their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernels {
    /// Plain Rust, vectorised only as far as the compiler manages.
    Portable,
    /// 256-bit AVX2 vectors.
    Avx2,
}

impl Kernels {
    /// The instruction set in use: the fastest that this processor has, unless the process is restricted to
    /// portable code.
    pub fn current() -> Self {
        if best().is_some() { Self::Avx2 } else { Self::Portable }
    }

    /// Restricts the whole process to the portable kernels, or lifts the restriction, so that the two can be compared.
    #[doc(hidden)]
    pub fn restrict_to_portable(is_restricted: bool) {
        IS_RESTRICTED.store(is_restricted, Ordering::Relaxed);
    }
}

#[inline]
pub(crate) fn best() -> Option<Avx2> {
    if IS_RESTRICTED.load(Ordering::Relaxed) { None } else { Avx2::detect() }
}

/// Calls a kernel with the best instruction set as its first argument. The kernel, and all that it calls in its loops,
/// must be `#[inline(always)]`, since only inlined code is compiled for that instruction set.
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        match $crate::simd::best() {
            Some(avx2) => avx2.enable(#[inline(always)] || $kernel(avx2, $($argument),*)),
            None => $kernel($crate::simd::Portable, $($argument),*),
        }
    };
}
pub(crate) use dispatch;
