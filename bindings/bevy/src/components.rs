//! The plugin's resource, components and messages.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use posse_squad::{self as squad, Squad};

/// The squad. To load a game, insert a new one. Guards are matched to entities by name, and one who has none gets one.
#[derive(Resource, Debug)]
pub struct Posse {
    squad: Squad,
    /// Whether its guards have yet to be matched to entities.
    pub(crate) is_new: bool,
}

/// A guard, who joins the squad at its transform, and leaves when this is removed. The entity should have no parent.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[component(immutable)]
pub struct Guard {
    /// A name that no other guard has.
    pub name: String,
    /// One of the squad's roles, or `None` for `blank`.
    pub role: Option<String>,
    /// A post or a patrol, on the [`Plane`](crate::Plane).
    pub route: Vec<Vec2>,
}

/// Marks a guard whose transform the game moves, by its own physics or navmesh. The plugin then only reads the transform.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct GameMoved;

/// An intruder, by its index among the squad's targets. The entity should have no parent.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Intruder(pub u32);

/// A guard's handle, for calls such as [`Squad::knock_out`]. The plugin adds it once the guard has joined.
#[derive(Component, Clone, Copy, Debug)]
pub struct GuardHandle(pub squad::Guard);

/// A guard's orders. The plugin adds them, and renews them in each frame.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Orders(pub squad::Orders);

/// A guard has said something.
#[derive(Message, Clone, Debug)]
pub struct Bark {
    /// The guard.
    pub guard: Entity,
    /// A cue to voice, such as `spotted`.
    pub cue: String,
}

/// A guard has worked a fixture, revived a comrade or picked something up.
#[derive(Message, Clone, Debug)]
pub struct Deed {
    /// The guard. A locker swings shut with none.
    pub guard: Option<Entity>,
    /// What happened.
    pub event: squad::Event,
}

impl Posse {
    /// Wraps a squad, whether new or loaded.
    pub fn new(squad: Squad) -> Self {
        Self { squad, is_new: true }
    }
}

impl Guard {
    /// A guard of the role `blank`, with no route.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), role: None, route: Vec::new() }
    }

    /// Gives the guard a role.
    pub fn with_role(self, role: impl Into<String>) -> Self {
        Self { role: Some(role.into()), ..self }
    }

    /// Gives the guard a patrol, or a post if there is one point.
    pub fn with_route(self, route: impl IntoIterator<Item = Vec2>) -> Self {
        Self { route: route.into_iter().collect(), ..self }
    }
}

impl Deref for Posse {
    type Target = Squad;

    fn deref(&self) -> &Squad {
        &self.squad
    }
}

impl DerefMut for Posse {
    fn deref_mut(&mut self) -> &mut Squad {
        &mut self.squad
    }
}

impl Deref for Orders {
    type Target = squad::Orders;

    fn deref(&self) -> &squad::Orders {
        &self.0
    }
}
