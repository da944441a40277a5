//! The small types that many functions take.

use posse_squad::{Pose, Vec2};

/// A guard of one squad. It is never 0, is never used again, and stays valid across a save.
pub type PosseGuard = u32;
/// An intruder, by its index among the `[[targets]]`. The first is 0.
pub type PosseIntruder = u32;

/// The loudness of a thrown stone.
pub const POSSE_STONE: f32 = 4.0;
/// A size of cell that suits people in buildings, in metres.
pub const POSSE_DEFAULT_CELL: f32 = 0.5;
const _: () = assert!(
    POSSE_STONE == posse_squad::Squad::STONE && POSSE_DEFAULT_CELL == posse_squad::Level::DEFAULT_CELL
);

/// A point or a direction on the ground, in metres.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PosseVec2 {
    /// The first horizontal axis.
    pub x: f32,
    /// The second, which is z in most 3D engines.
    pub y: f32,
}

/// Where a body is, and which way it looks.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PossePose {
    /// In metres.
    pub position: PosseVec2,
    /// A direction, of any length but 0.
    pub facing: PosseVec2,
}

impl From<PosseVec2> for Vec2 {
    fn from(PosseVec2 { x, y }: PosseVec2) -> Self {
        [x, y]
    }
}

impl From<Vec2> for PosseVec2 {
    fn from([x, y]: Vec2) -> Self {
        Self { x, y }
    }
}

impl From<PossePose> for Pose {
    fn from(pose: PossePose) -> Self {
        Self::new(pose.position, pose.facing)
    }
}

impl From<Pose> for PossePose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position.into(), facing: pose.facing.into() }
    }
}

pub(crate) fn to_points(points: &[PosseVec2]) -> Vec<Vec2> {
    points.iter().map(|&point| point.into()).collect()
}
