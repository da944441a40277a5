//! The plugin keeps entities and the squad in step.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use posse_bevy::{Alert, GameMoved, Guard, Intruder, Level, Orders, Plane, Posse, PossePlugin, Squad};

fn new_app(plane: Plane, roles: &str) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, PossePlugin { plane }));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app.insert_resource(Posse::new(
        Squad::new(Level::from_text(&"..........\n".repeat(10), 1.0).unwrap(), roles).unwrap(),
    ));
    app
}

fn play(app: &mut App, seconds: u32) {
    for _ in 0..50 * seconds {
        app.update();
    }
}

fn spawn(app: &mut App, name: &str, plane: Plane) -> Entity {
    let guard = Guard::new(name).with_route([Vec2::new(1.0, 1.0), Vec2::new(1.0, 9.0)]);
    app.world_mut().spawn((guard, Transform::from_translation(plane.raise([1.0, 1.0], 7.0)))).id()
}

/// The squad's guards, and the guards' entities.
fn names(app: &mut App) -> [Vec<String>; 2] {
    let squad = app.world().resource::<Posse>();
    let in_squad = squad.guards().map(|guard| squad.name(guard).unwrap().to_owned()).collect();
    let entities =
        app.world_mut().query::<&Guard>().iter(app.world()).map(|guard| guard.name.clone()).collect();
    [in_squad, entities].map(|mut names: Vec<String>| {
        names.sort();
        names
    })
}

fn transform(app: &App, entity: Entity) -> Transform {
    *app.world().get::<Transform>(entity).unwrap()
}

#[test]
fn a_guard_faces_the_way_it_walks_on_either_plane_and_keeps_its_height() {
    for (plane, ahead) in [(Plane::Xz, Vec3::NEG_Z), (Plane::Xy, Vec3::X)] {
        let mut app = new_app(plane, "roles.blank.layers = []");
        let ada = spawn(&mut app, "ada", plane);
        play(&mut app, 4);
        let Transform { translation, rotation, .. } = transform(&app, ada);
        assert!(translation.distance(plane.raise([1.3, 6.0], 7.0)) < 1.0, "{translation}");
        assert!((rotation * ahead).dot(plane.raise([0.0, 1.0], 0.0)) > 0.95);
    }
}

#[test]
fn a_despawned_entity_leaves_quietly_and_a_listed_guard_gets_an_entity() {
    let mut app = new_app(Plane::Xz, "guards = [{ name = 'ada', at = [5, 5] }]");
    let bob = spawn(&mut app, "bob", Plane::Xz);
    play(&mut app, 2);
    assert_eq!(names(&mut app), [["ada", "bob"]; 2]);
    app.world_mut().despawn(bob);
    play(&mut app, 15);
    assert_eq!(names(&mut app), [["ada"]; 2]);
    assert_eq!(app.world_mut().query::<&Orders>().single(app.world()).unwrap().alert, Alert::Calm);
}

#[test]
fn the_game_can_teleport_a_guard_take_its_body_over_and_give_it_back() {
    let mut app = new_app(Plane::Xz, "");
    let ada = spawn(&mut app, "ada", Plane::Xz);
    play(&mut app, 1);
    app.world_mut().get_mut::<Transform>(ada).unwrap().translation.x = 9.0;
    play(&mut app, 1);
    let held = transform(&app, ada);
    assert!(held.translation.x > 7.0);
    app.world_mut().entity_mut(ada).insert(GameMoved);
    play(&mut app, 1);
    assert_eq!(transform(&app, ada), held);
    app.world_mut().entity_mut(ada).remove::<GameMoved>();
    play(&mut app, 1);
    assert!(transform(&app, ada).translation.distance(held.translation) > 1.0);
}

#[test]
fn a_loaded_squad_goes_on_from_its_save_whatever_became_of_the_entities() {
    let mut app = new_app(Plane::Xz, "");
    let ada = spawn(&mut app, "ada", Plane::Xz);
    let bob = spawn(&mut app, "bob", Plane::Xz);
    app.world_mut().entity_mut(ada).insert(GameMoved);
    play(&mut app, 1);
    let save = app.world_mut().resource_mut::<Posse>().save();
    let saved = transform(&app, ada).translation;
    play(&mut app, 2);
    let expected = app.world().get::<Orders>(bob).unwrap().clone();

    app.world_mut().get_mut::<Transform>(ada).unwrap().translation.x = 9.0;
    app.world_mut().despawn(bob);
    app.insert_resource(Posse::new(Squad::load(&save).unwrap()));
    play(&mut app, 2);
    assert_eq!(names(&mut app), [["ada", "bob"]; 2]);
    assert_eq!(transform(&app, ada).translation, saved);
    assert!(app.world_mut().query::<&Orders>().iter(app.world()).any(|orders| *orders == expected));
}

#[test]
#[should_panic(expected = "ada cannot join the squad: a guard is already called `ada`")]
fn two_guards_of_one_name_are_an_error() {
    let mut app = new_app(Plane::Xz, "");
    spawn(&mut app, "ada", Plane::Xz);
    spawn(&mut app, "ada", Plane::Xz);
    app.update();
}

#[test]
fn a_body_that_lies_flat_is_still_placed() {
    let mut app = new_app(Plane::Xz, "");
    let ada = spawn(&mut app, "ada", Plane::Xz);
    play(&mut app, 1);
    let lying = Transform::from_xyz(5.0, 0.0, 5.0).with_rotation(Quat::from_xyzw(0.5, 0.5, -0.5, 0.5));
    assert_eq!((lying.rotation * Vec3::NEG_Z).xz(), Vec2::ZERO);
    app.world_mut().entity_mut(ada).insert((GameMoved, lying));
    play(&mut app, 1);
    assert_eq!(app.world().get::<Orders>(ada).unwrap().pose.position, [5.0, 5.0]);
}

#[test]
fn an_intruder_whose_entity_is_despawned_leaves_nothing_to_see() {
    let alerts = [false, true].map(|is_despawned| {
        let mut app = new_app(Plane::Xz, "");
        let thief = app.world_mut().spawn((Intruder::default(), Transform::from_xyz(1.0, 0.0, 6.0))).id();
        play(&mut app, 1);
        if is_despawned {
            app.world_mut().despawn(thief);
        }
        let ada = spawn(&mut app, "ada", Plane::Xz);
        play(&mut app, 4);
        app.world().get::<Orders>(ada).unwrap().alert
    });
    assert_eq!(alerts, [Alert::Chasing, Alert::Calm]);
}
