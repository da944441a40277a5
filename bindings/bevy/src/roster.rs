//! Keeps the squad's guards and the guards' entities the same set.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use posse_squad::{self as squad, Spawn, Squad};

use crate::components::{Guard, GuardHandle, Orders, Posse};
use crate::plane::Plane;

/// The entity of each guard, by name, as of the last frame.
#[derive(Resource, Default)]
pub(crate) struct Roster(BTreeMap<String, Entity>);

impl Roster {
    pub(crate) fn entity(&self, squad: &Squad, guard: squad::Guard) -> Option<Entity> {
        self.0.get(squad.name(guard).ok()?).copied()
    }
}

/// Where the two differ, the entities decide, except that a guard whom the roster has never had gets an entity.
pub(crate) fn reconcile(
    mut commands: Commands,
    mut posse: ResMut<Posse>,
    mut roster: ResMut<Roster>,
    plane: Res<Plane>,
    mut entities: Query<(Entity, &Guard, &mut Transform, Option<&GuardHandle>)>,
) -> Result {
    let is_new = std::mem::take(&mut posse.is_new);
    let has_left = |name: &String, entity: &mut Entity| {
        !entities.get(*entity).is_ok_and(|(_, guard, ..)| guard.name == *name)
    };
    let leavers: Vec<String> = roster.0.extract_if(.., has_left).map(|(name, _)| name).collect();
    // A game that loads a save may despawn its entities in the same frame, which must not empty the loaded squad.
    if !is_new {
        for name in leavers {
            if let Ok(guard) = posse.guard(&name) {
                posse.despawn(guard)?;
            }
        }
    }

    let mut outcome = Ok(());
    for (entity, guard, mut transform, handle) in &mut entities {
        let is_bound = roster.0.get(&guard.name) == Some(&entity)
            && handle.is_some_and(|handle| posse.name(handle.0).is_ok_and(|name| name == guard.name));
        if is_bound && !is_new {
            continue;
        }
        match bind(&mut posse, &roster, (entity, guard), plane.pose(&transform)) {
            Ok(handle) => {
                let orders = posse.orders(handle)?;
                plane.set_pose(&mut transform, orders.pose);
                commands.entity(entity).insert((GuardHandle(handle), Orders(orders.clone())));
                roster.0.insert(guard.name.clone(), entity);
            }
            // The entity stops being a guard, so that the error comes once.
            Err(problem) => {
                commands.entity(entity).remove::<(Guard, GuardHandle, Orders)>();
                outcome = Err(format!("{} cannot join the squad: {problem}", guard.name).into());
            }
        }
    }

    for guard in posse.guards() {
        let name = posse.name(guard)?;
        if !roster.0.contains_key(name) {
            let orders = posse.orders(guard)?;
            let mut transform = Transform::default();
            plane.set_pose(&mut transform, orders.pose);
            let entity =
                commands.spawn((Guard::new(name), transform, GuardHandle(guard), Orders(orders.clone())));
            roster.0.insert(name.to_owned(), entity.id());
        }
    }
    outcome
}

/// The squad's guard of that name if no other entity has it, and otherwise a new one.
fn bind(
    squad: &mut Squad,
    roster: &Roster,
    (entity, guard): (Entity, &Guard),
    pose: squad::Pose,
) -> Result<squad::Guard, squad::Error> {
    let is_free = roster.0.get(&guard.name).is_none_or(|&holder| holder == entity);
    if is_free && let Ok(handle) = squad.guard(&guard.name) {
        return Ok(handle);
    }
    let route: Vec<squad::Vec2> = guard.route.iter().map(|stop| stop.to_array()).collect();
    let spawn = Spawn::new(&guard.name, pose).route(&route);
    squad.spawn(guard.role.as_deref().map_or(spawn, |role| spawn.role(role)))
}
