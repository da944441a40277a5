//! A hash function with no random state, for tables whose order is never used.

use std::hash::Hasher;

/// Fibonacci hashing. It is no defence against chosen keys, so a table whose keys come from outside must be bounded.
#[derive(Clone, Debug, Default)]
pub(crate) struct FibonacciHasher(u64);

impl Hasher for FibonacciHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    /// The two halves of the product are folded, so that every bit of `word` reaches every bit of the hash.
    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
