//! Posse's guards as Bevy components and systems.
//!
//! Add [`PossePlugin`], and insert a [`Posse`] resource once the level is known. Give each guard's entity a [`Guard`], and the
//! player's an [`Intruder`]. The plugin then moves the guards' transforms, keeps their [`Orders`] up to date, and writes a
//! [`Bark`] for each thing that they say. For noises, doors, takedowns and saves, call the [`Squad`] in the resource.

mod components;
mod plane;
mod roster;
mod systems;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
pub use components::{Bark, Deed, GameMoved, Guard, GuardHandle, Intruder, Orders, Posse};
pub use plane::Plane;
pub use posse_squad::{self as squad, Alert, Cause, Gait, Level, Sight, Squad};

/// Runs the squad in each frame in which there is a [`Posse`]. Bad input goes to Bevy's error handler.
#[derive(Clone, Copy, Debug, Default)]
pub struct PossePlugin {
    /// The plane on which bodies move.
    pub plane: Plane,
}

/// The plugin's systems. They run in `PostUpdate`, before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PosseSystems;

impl Plugin for PossePlugin {
    fn build(&self, app: &mut App) {
        let systems = (roster::reconcile, systems::place_bodies, systems::update, systems::hand_out_orders);
        app.insert_resource(self.plane)
            .init_resource::<roster::Roster>()
            .add_message::<Bark>()
            .add_message::<Deed>()
            .configure_sets(
                PostUpdate,
                PosseSystems.before(TransformSystems::Propagate).run_if(resource_exists::<Posse>),
            )
            .add_systems(PostUpdate, systems.chain().in_set(PosseSystems));
    }
}
