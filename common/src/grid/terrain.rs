//! The contents of one cell: whether it blocks movement, and how much it blocks sight.

use serde::{Deserialize, Serialize};

use crate::spec::Invalid;

/// The terrain of one cell. The top bit blocks movement, and the other bits are the occlusion in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Terrain(u8);

impl Terrain {
    const BLOCKED: u8 = 0x80;

    /// Open ground.
    pub const FLOOR: Terrain = Terrain(0);
    /// Blocks movement and sight.
    pub const WALL: Terrain = Terrain(Self::BLOCKED | 100);
    /// Blocks movement but not sight: water, a window or a railing.
    pub const SEE_THROUGH: Terrain = Terrain(Self::BLOCKED);

    /// Blocks sight but not movement: a closed door that opens by hand, a locker or a vent.
    pub const ENCLOSED: Terrain = Terrain(100);

    /// Walkable terrain that occludes `percent` of whatever is in or behind the cell.
    pub fn foliage(percent: u8) -> Terrain {
        Terrain(percent.min(100))
    }

    /// Terrain that blocks movement, and occludes `percent` of whatever is behind the cell.
    pub fn barrier(percent: u8) -> Terrain {
        Terrain(Self::BLOCKED | percent.min(100))
    }

    /// The percentage of sight that this terrain blocks.
    #[inline]
    pub fn occlusion(self) -> u8 {
        self.0 & !Self::BLOCKED
    }

    /// The terrain's one-byte wire encoding.
    pub fn byte(self) -> u8 {
        self.0
    }

    /// Whether a body can stand on this terrain.
    #[inline]
    pub fn is_walkable(self) -> bool {
        self.0 & Self::BLOCKED == 0
    }

    /// The fraction of sight that passes through: `1 - occlusion / 100`.
    #[inline]
    pub fn transparency(self) -> f32 {
        f32::from(100 - self.occlusion()) / 100.0
    }
}

impl TryFrom<u8> for Terrain {
    type Error = Invalid;

    fn try_from(byte: u8) -> Result<Self, Invalid> {
        match byte & !Self::BLOCKED {
            0..=100 => Ok(Self(byte)),
            percent => Err(Invalid::new(format!("a cell's occlusion is {percent}%, which is over 100%"))),
        }
    }
}
