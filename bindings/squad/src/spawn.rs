//! [`Spawn`], which describes a guard who joins.

use crate::pose::{Pose, Vec2};

/// The argument of [`Squad::spawn`](crate::Squad::spawn).
#[derive(Clone, Copy, Debug)]
pub struct Spawn<'a> {
    pub(crate) name: &'a str,
    pub(crate) pose: Pose,
    pub(crate) role: Option<&'a str>,
    pub(crate) route: &'a [Vec2],
}

impl<'a> Spawn<'a> {
    /// A guard of the role `blank`, whose name no other guard has at present.
    pub fn new(name: &'a str, pose: Pose) -> Self {
        Self { name, pose, role: None, route: &[] }
    }

    /// Gives the guard one of the `[roles]`.
    pub fn role(self, role: &'a str) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Gives the guard a patrol, which a comrade takes over if need be. A single point is a post, where the guard faces as it
    /// does when it spawns.
    pub fn route(self, route: &'a [Vec2]) -> Self {
        Self { route, ..self }
    }
}
