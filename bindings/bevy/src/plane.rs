//! Converts between transforms and poses on the ground.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec2, Vec3, Vec3Swizzles, ops};
use bevy_transform::components::Transform;
use posse_squad::Pose;

/// The plane on which bodies move. One of Bevy's units is a metre.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Plane {
    /// That of a 3D game, with y up. A body faces its `forward`.
    #[default]
    Xz,
    /// That of a 2D game. A body faces its local x. Make the level [`with_y_up`](posse_squad::Level::with_y_up).
    Xy,
}

impl Plane {
    /// Where a point is on the ground.
    pub fn flatten(self, point: Vec3) -> Vec2 {
        match self {
            Self::Xz => point.xz(),
            Self::Xy => point.xy(),
        }
    }

    /// The point that is `height` above one on the ground.
    pub fn raise(self, point: impl Into<Vec2>, height: f32) -> Vec3 {
        let point = point.into();
        match self {
            Self::Xz => Vec3::new(point.x, height, point.y),
            Self::Xy => point.extend(height),
        }
    }

    /// The pose of a body. One that faces straight up or down, as one that lies flat does, is taken to face along x.
    pub fn pose(self, transform: &Transform) -> Pose {
        let ahead = match self {
            Self::Xz => Vec3::NEG_Z,
            Self::Xy => Vec3::X,
        };
        let facing = self.flatten(transform.rotation * ahead).normalize_or(Vec2::X);
        Pose::new(self.flatten(transform.translation), facing)
    }

    /// Gives a body `pose`. Its height and its scale stay as they are.
    pub fn set_pose(self, transform: &mut Transform, pose: Pose) {
        let [x, y] = pose.facing;
        let (height, rotation) = match self {
            Self::Xz => (transform.translation.y, Quat::from_rotation_y(ops::atan2(-x, -y))),
            Self::Xy => (transform.translation.z, Quat::from_rotation_z(ops::atan2(y, x))),
        };
        transform.translation = self.raise(pose.position, height);
        transform.rotation = rotation;
    }
}
