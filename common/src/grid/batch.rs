//! Batches of particles, and sets of the particles of one.

use crate::simd::{LANES, set_bits};

/// The maximum number of particles in one call, chosen so that the scratch arrays fit on the stack.
pub(crate) const BATCH: usize = 256;

/// A bit for each particle, in a byte for each vector.
#[derive(Clone, Copy, Default)]
pub(crate) struct BatchMask(pub(crate) [u8; BATCH / LANES]);

impl BatchMask {
    pub(crate) const ALL: Self = Self([u8::MAX; BATCH / LANES]);

    /// The slots whose bits are set, in ascending order.
    #[inline(always)]
    pub(crate) fn for_each(self, mut visit: impl FnMut(usize)) {
        for (start, &bytes) in (0..).step_by(64).zip(self.0.as_chunks().0) {
            for bit in set_bits(u64::from_le_bytes(bytes)) {
                visit(start + bit);
            }
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, slot: usize) {
        self.0[slot / LANES] |= 1 << (slot % LANES);
    }
}

impl std::ops::BitAnd for BatchMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|byte| self.0[byte] & other.0[byte]))
    }
}
