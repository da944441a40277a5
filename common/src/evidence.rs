//! First-hand evidence as it is radioed: a quantised likelihood for each small tile of the map.
//!
//! Evidence does not depend on the sensor behind it, so no guard needs another's sensor model.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, CellBox, PackedPoint};
use crate::ids::{GuardId, TargetId};

/// What one guard, the origin, sensed of one target between two of its messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The target.
    pub target: TargetId,
    /// The guard that sensed the evidence, if the sender is only relaying it.
    pub origin: Option<GuardId>,
    /// The tick at which the origin began to gather the evidence. With the origin, it identifies the evidence across
    /// relays, and also if the origin restarts from a checkpoint and sends the evidence again.
    pub sequence: u64,
    /// Ticks between the origin's message and this one.
    pub age: u32,
    /// How many more times this may be relayed.
    pub hops_left: u32,
    /// The likelihoods, oldest first.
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

/// A likelihood over the whole map for the target's position at one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// Ticks between the tick that the patch describes and the origin's message.
    pub age: u32,
    /// The side of a tile, in cells. At least 1.
    pub side: u16,
    /// The likelihood wherever there is no tile.
    pub background: Level,
    /// The tiles that differ from the background, in ascending order of id.
    pub tiles: Vec<(TileId, Level)>,
    /// Some of the origin's particles. The receiver uses them to place samples within a tile. They carry no weight.
    pub proposals: Vec<PackedPoint>,
    /// Whether the patch is a tip-off or a clue, and not a detection of the target itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tip: bool,
}

/// A tile's id: `row * 4096 + column`.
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

    /// The tile's cells, some of which may be off the map.
    #[inline]
    pub fn cells(self, side: u16) -> CellBox {
        let side = i32::from(side);
        let min = Cell::new((self.0 % Self::ROW) as i32 * side, (self.0 / Self::ROW) as i32 * side);
        CellBox { min, max: min.shifted(side - 1, side - 1) }
    }
}

/// A likelihood quantised to one byte: level q means `exp(-(q / 48)^2)`.
///
/// The steps are finest near 1, so that weak evidence does not round away, and the scale still reaches 10^-12.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Level(pub u8);

impl Level {
    const SCALE: f32 = 48.0;

    /// The level nearest to `likelihood`.
    pub fn of(likelihood: f32) -> Self {
        Self(((-libm::logf(likelihood)).max(0.0).sqrt() * Self::SCALE).round() as u8)
    }

    /// The likelihood, from a table, since a guard needs one for every tile that it receives.
    #[inline]
    pub fn likelihood(self) -> f32 {
        static TABLE: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|level| libm::expf(-Level(level as u8).nats())));
        TABLE[usize::from(self.0)]
    }

    /// The negative log-likelihood, in nats.
    #[inline]
    pub fn nats(self) -> f32 {
        (f32::from(self.0) / Self::SCALE).powi(2)
    }
}

/// Whether a [`Patch`] reports a detection or a non-detection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind {
    /// The target was not detected in the patch's tiles. The background likelihood is 1.
    NegativeInformation,
    /// The target was detected, so the patch's tiles are likelier than the background.
    Sighting,
}

impl Patch {
    /// Whether the patch is a sighting or negative information.
    pub fn kind(&self) -> PatchKind {
        if self.background == Level(0) { PatchKind::NegativeInformation } else { PatchKind::Sighting }
    }

    /// The run-length encoding of the tile ids: alternately the number of ids to skip and the number of consecutive
    /// tiles.
    pub fn runs(&self) -> impl Iterator<Item = u32> {
        let mut next = 0;
        self.tiles.chunk_by(|(a, _), (b, _)| a.0 + 1 == b.0).flat_map(move |run| {
            let (TileId(first), length) = (run[0].0, run.len() as u32);
            [first - std::mem::replace(&mut next, first + length), length]
        })
    }
}
