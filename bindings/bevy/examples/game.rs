//! A small 3D game with no window: a thief runs round a pillar and hides, and two guards hunt him down.
//!
//! `cargo run --manifest-path bindings/bevy/Cargo.toml --example game`

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use posse_bevy::{Bark, GameMoved, Guard, Intruder, Level, Orders, Plane, Posse, PossePlugin, Squad};

const PILLAR: [[f32; 2]; 4] = [[10.0, 3.0], [14.0, 3.0], [14.0, 9.0], [10.0, 9.0]];
const THIEF_ROUTE: [Vec3; 2] = [Vec3::new(16.0, 0.0, 10.5), Vec3::new(16.0, 0.0, 5.0)];

fn main() -> AppExit {
    App::new()
        .add_plugins((TimePlugin, TransformPlugin, PossePlugin::default()))
        // With no window to pace it, the game plays as fast as it can.
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .set_runner(play)
        .add_systems(Startup, set_up)
        .add_systems(Update, (move_thief, move_guards, voice_barks, end_game))
        .run()
}

fn play(mut app: App) -> AppExit {
    loop {
        app.update();
        if let Some(exit) = app.should_exit() {
            return exit;
        }
    }
}

fn set_up(mut commands: Commands) -> Result {
    let level = Level::from_walls([0.0, 0.0], [24.0, 12.0], &[PILLAR], Level::DEFAULT_CELL)?;
    commands.insert_resource(Posse::new(Squad::new(level, r#"preset = "hard""#)?));
    commands.spawn((Intruder::default(), Transform::from_xyz(6.0, 0.0, 10.5)));
    // The plugin walks Ada, and the game walks Bob.
    let patrol = [Vec2::new(2.0, 10.0), Vec2::new(2.0, 2.0)];
    commands.spawn((
        Guard::new("ada").with_route(patrol),
        Transform::from_xyz(2.0, 0.0, 8.0).looking_to(Dir3::X, Dir3::Y),
    ));
    commands.spawn((Guard::new("bob"), GameMoved, Transform::from_xyz(4.0, 0.0, 1.0)));
    Ok(())
}

fn move_thief(
    time: Res<Time>,
    mut posse: ResMut<Posse>,
    mut thief: Single<&mut Transform, With<Intruder>>,
) -> Result {
    let goal = THIEF_ROUTE[usize::from(thief.translation.x == THIEF_ROUTE[0].x)];
    thief.translation = thief.translation.move_towards(goal, 3.0 * time.delta_secs());
    posse.set_running(posse_bevy::squad::Intruder::FIRST, thief.translation != goal)?;
    Ok(())
}

/// A real game would hand the orders to its character controller.
fn move_guards(
    time: Res<Time>,
    plane: Res<Plane>,
    mut guards: Query<(&Orders, &mut Transform), With<GameMoved>>,
) {
    for (orders, mut transform) in &mut guards {
        let pose = orders.follow(plane.pose(&transform), time.delta_secs());
        plane.set_pose(&mut transform, pose);
    }
}

fn voice_barks(time: Res<Time>, mut barks: MessageReader<Bark>, guards: Query<&Guard>) -> Result {
    for bark in barks.read() {
        println!("{:5.1} s  {}: {}", time.elapsed_secs(), guards.get(bark.guard)?.name, bark.cue);
    }
    Ok(())
}

fn end_game(time: Res<Time>, guards: Query<&Orders>, mut exit: MessageWriter<AppExit>) {
    if guards.iter().any(|orders| orders.touching.is_some()) {
        println!("{:5.1} s  the thief is caught", time.elapsed_secs());
        exit.write(AppExit::Success);
    } else if time.elapsed_secs() > 180.0 {
        exit.write(AppExit::error());
    }
}

#[test]
fn the_thief_is_caught() {
    assert_eq!(main(), AppExit::Success);
}
