//! Eight numbers at a time. A kernel is written once, over [`Simd`], and [`dispatch`] picks its level at run time.
//!
//! Every level gives the same bits: each operation is exact in IEEE 754, nothing is fused, and the order is fixed.
//!
//! A store whose address depends on the data gets a pass of its own, since later loads may have to wait for that address.

mod lanes;
pub(crate) mod math;
mod vector;

use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use self::lanes::{Avx2, Portable, Simd};
pub(crate) use self::vector::{Floats, Ints, LANES, Packing, look_up, set_bits};

static IS_RESTRICTED: AtomicBool = AtomicBool::new(false);

/// The instructions that filters run on. The choice changes their speed and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernels {
    /// Whatever the compiler makes of plain Rust.
    Portable,
    /// 256-bit vectors.
    Avx2,
}

impl Kernels {
    /// Those in use: the fastest that this processor has, unless they were restricted.
    pub fn current() -> Self {
        if best().is_some() { Self::Avx2 } else { Self::Portable }
    }

    /// Keeps the whole process to the portable ones, or lifts that, so that the two can be compared.
    #[doc(hidden)]
    pub fn restrict_to_portable(is_restricted: bool) {
        IS_RESTRICTED.store(is_restricted, Ordering::Relaxed);
    }
}

#[inline]
pub(crate) fn best() -> Option<Avx2> {
    Avx2::detect().filter(|_| !IS_RESTRICTED.load(Ordering::Relaxed))
}

/// Calls a kernel with the best level as its first argument. The kernel, and all that it calls in its loops, must be
/// `#[inline(always)]`, since only inlined code is compiled for that level.
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        match $crate::simd::best() {
            Some(avx2) => avx2.enable(#[inline(always)] || $kernel(avx2, $($argument),*)),
            None => $kernel($crate::simd::Portable, $($argument),*),
        }
    };
}
pub(crate) use dispatch;
