//! The three steps of a frame: say where the bodies are, update the squad, and hand out its orders.

use bevy_ecs::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;
use posse_squad::{self as squad, Event};

use crate::components::{Bark, Deed, GameMoved, Guard, GuardHandle, Intruder, Orders, Posse};
use crate::plane::Plane;
use crate::roster::Roster;

/// A transform that is this far from where the plugin left it has been moved by the game, in metres.
const TELEPORT: f32 = 0.01;

type Bodies<'a> = (&'a GuardHandle, &'a Transform, &'a Orders, Has<GameMoved>);

pub(crate) fn place_bodies(
    mut posse: ResMut<Posse>,
    plane: Res<Plane>,
    guards: Query<Bodies, With<Guard>>,
    intruders: Query<(&Intruder, &Transform)>,
    mut placed_intruders: Local<Vec<u32>>,
) -> Result {
    for (&GuardHandle(guard), transform, orders, is_game_moved) in &guards {
        let pose = plane.pose(transform);
        let is_teleported =
            plane.flatten(transform.translation).distance(orders.pose.position.into()) > TELEPORT;
        if is_game_moved {
            posse.place(guard, pose)?;
        } else if is_teleported || posse.is_moved_by_game(guard)? {
            posse.walk_from(guard, pose)?;
        }
    }
    for index in placed_intruders.drain(..) {
        if intruders.iter().all(|(intruder, _)| intruder.0 != index) {
            // It fails only if a new squad has no such intruder, and then there is nothing to remove.
            _ = posse.remove_intruder(squad::Intruder(index));
        }
    }
    for (&Intruder(index), transform) in &intruders {
        posse.place_intruder(squad::Intruder(index), plane.flatten(transform.translation))?;
        placed_intruders.push(index);
    }
    Ok(())
}

pub(crate) fn update(
    mut posse: ResMut<Posse>,
    time: Res<Time>,
    roster: Res<Roster>,
    mut deeds: MessageWriter<Deed>,
) -> Result {
    posse.update(time.delta_secs_f64())?;
    for event in posse.events() {
        let doer = match *event {
            Event::Switched { guard, .. } => guard,
            Event::Revived { guard, .. } | Event::PickedUp { guard, .. } => Some(guard),
            _ => None,
        };
        deeds
            .write(Deed { guard: doer.and_then(|guard| roster.entity(&posse, guard)), event: event.clone() });
    }
    Ok(())
}

type Recipients<'a> = (Entity, &'a GuardHandle, &'a mut Transform, &'a mut Orders, Has<GameMoved>);

pub(crate) fn hand_out_orders(
    posse: Res<Posse>,
    plane: Res<Plane>,
    mut guards: Query<Recipients, With<Guard>>,
    mut barks: MessageWriter<Bark>,
) -> Result {
    for (entity, handle, mut transform, mut shown, is_game_moved) in &mut guards {
        let orders = posse.orders(handle.0)?;
        if shown.0 == *orders {
            continue;
        }
        shown.0.clone_from(orders);
        if !is_game_moved {
            plane.set_pose(&mut transform, orders.pose);
        }
        if let Some(cue) = &orders.bark {
            barks.write(Bark { guard: entity, cue: cue.clone() });
        }
    }
    Ok(())
}
