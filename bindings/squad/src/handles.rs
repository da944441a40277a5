//! The handles of guards and intruders. Both stay valid across a save.

use serde::{Deserialize, Serialize};

/// A guard of one squad. Guards are numbered from 1 as they join, and a number is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Guard(pub u32);

/// An intruder, by its index among the `[[targets]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Intruder(pub u32);

impl Intruder {
    /// The only intruder, unless the roles list several.
    pub const FIRST: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}
