//! First-hand evidence as it is radioed: a likelihood for each small tile of the map. It says nothing about
//! the sensor behind it, so no guard needs another's model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, CellBox, PackedPoint};
use crate::ids::{GuardId, TargetId};

/// What one guard sensed of one target between two of his messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The target.
    pub target: TargetId,
    /// The guard who sensed it, if the sender is only relaying it.
    pub origin: Option<GuardId>,
    /// With the origin, it names this evidence however it travels. It is the tick at which he began to
    /// gather it, so it stays the same if he restarts from a checkpoint and sends it again.
    pub sequence: u64,
    /// Ticks between the origin's message and this one.
    pub age: u32,
    /// How many more times it may be relayed.
    pub hops_left: u32,
    /// Oldest first.
    pub patches: Arc<[Patch]>,
}

impl Evidence {
    /// The number of tiles in all patches.
    pub fn tile_count(&self) -> usize {
        self.patches.iter().map(|patch| patch.tiles.len()).sum()
    }

    /// The number of particles in all patches.
    pub fn particle_count(&self) -> usize {
        self.patches.iter().map(|patch| patch.proposals.len()).sum()
    }
}

/// A likelihood over the whole map, about one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// Ticks between that moment and the origin's message.
    pub age: u32,
    /// The side of a tile, in cells. At least 1.
    pub side: u16,
    /// The likelihood wherever there is no tile.
    pub background: Level,
    /// The tiles that differ, in rising order.
    pub tiles: Vec<(TileId, Level)>,
    /// Some of the origin's particles. They say where in a tile to put samples, and carry no mass.
    pub proposals: Vec<PackedPoint>,
}

/// A tile's row times 4,096, plus its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TileId(pub u32);

impl TileId {
    const ROW: u32 = crate::limits::MAX_MAP_SIDE;

    /// One more than the greatest id.
    pub const LIMIT: u32 = Self::ROW * Self::ROW;

    /// The tile that holds `cell`, which must be on the map.
    #[inline]
    pub fn of(cell: Cell, side: u16) -> Self {
        Self(cell.y as u32 / u32::from(side) * Self::ROW + cell.x as u32 / u32::from(side))
    }

    /// Its cells, some of which may be off the map.
    pub fn cells(self, side: u16) -> CellBox {
        let side = i32::from(side);
        let min = Cell::new((self.0 % Self::ROW) as i32 * side, (self.0 / Self::ROW) as i32 * side);
        CellBox { min, max: min.shifted(side - 1, side - 1) }
    }
}

/// A likelihood in one byte: level q means `exp(-(q / 48)^2)`. The steps are finest near 1, where a faint
/// glance must not round to nothing, and the scale still reaches 10^-12.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Level(pub u8);

impl Level {
    const SCALE: f32 = 48.0;

    /// The level nearest to `likelihood`.
    pub fn of(likelihood: f32) -> Self {
        Self(((-libm::logf(likelihood)).max(0.0).sqrt() * Self::SCALE).round() as u8)
    }

    /// Minus the logarithm of the likelihood.
    pub fn nats(self) -> f32 {
        (f32::from(self.0) / Self::SCALE).powi(2)
    }
}

/// What a [`Patch`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind {
    /// The target was not detected in its tiles. The background likelihood is 1.
    NegativeInformation,
    /// The target was detected, so its tiles are likelier than the background.
    Sighting,
}

impl Patch {
    /// Whether it is a sighting or negative information.
    pub fn kind(&self) -> PatchKind {
        if self.background == Level(0) { PatchKind::NegativeInformation } else { PatchKind::Sighting }
    }

    /// The tiles' ids as alternating lengths: how many ids to skip, then how many tiles follow in a row.
    pub fn runs(&self) -> Vec<u32> {
        let (mut runs, mut next) = (Vec::new(), 0);
        for run in self.tiles.chunk_by(|(a, _), (b, _)| a.0 + 1 == b.0) {
            let (TileId(first), length) = (run[0].0, run.len() as u32);
            runs.extend([first - next, length]);
            next = first + length;
        }
        runs
    }
}
