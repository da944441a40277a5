//! Guards whose bodies the game moves, and guards who join and leave.

mod support;

use posse_squad::{Alert, Cause, ErrorKind, Event, Gait, Level, Pose, Spawn, Squad};
use support::{EAST, FRAME, Game, ROOMS, THIEF, WEST, distance};

const DOOR: &str = "doors = [{ name = 'gate', at = [10.5, 5.5] }]";

#[test]
fn a_guard_whom_physics_holds_in_a_wall_or_off_the_map_walks_on() {
    for (start, goal) in [([10.05, 1.5], [1.5, 1.5]), ([10.95, 1.5], [18.5, 1.5]), ([5.5, -0.05], [5.5, 6.5])]
    {
        let mut game = Game::new(ROOMS, "");
        let ada = game.spawn("ada", &[goal], EAST);
        game.bodies.push((ada, Pose::new(start, EAST)));
        assert!(
            game.until(8.0, |game| distance(game.bodies[0].1.position, goal) < 0.5).is_some(),
            "from {start:?}"
        );
    }
}

#[test]
fn a_body_that_the_game_moves_is_as_quick_as_one_that_the_squad_walks() {
    let laps = [false, true].map(|is_moved_by_the_game| {
        let mut game = Game::new(ROOMS, DOOR);
        let ada = game.spawn("ada", &[[0.5, 0.5], [19.5, 0.5]], EAST);
        if is_moved_by_the_game {
            game.take_over(ada);
        }
        let there = game.until(30.0, |game| {
            let [x, y] = game.orders(ada).pose.position;
            assert!(
                x.floor() != 10.0 || (y.floor() == 5.0 && game.squad.is_on("gate").unwrap()),
                "at {x}, {y}"
            );
            game.distance(ada, [19.5, 0.5]) < 0.6
        });
        let back = game.until(30.0, |game| game.distance(ada, [0.5, 0.5]) < 0.6);
        assert_eq!(game.highest_alert, Alert::Calm);
        let swings = game
            .events
            .iter()
            .filter(|event| matches!(event, Event::Switched { guard, .. } if *guard == Some(ada)));
        assert_eq!(swings.count(), 4, "the guard opens and shuts the door on each way");
        there.unwrap() + back.unwrap()
    });
    // The way is 44 m, at 1.5 m/s.
    assert!(laps.iter().all(|lap| (28.0..34.0).contains(lap)), "{laps:?}");
}

#[test]
fn a_guard_that_the_engine_takes_by_another_way_looks_where_it_goes() {
    let map = "..............\n.############.\n.############.\n..............";
    let mut game = Game::new(map, "roles.blank.layers = []");
    let ada = game.spawn("ada", &[[13.5, 1.5]], EAST);
    // The guard plans along the top, and the engine goes along the bottom.
    game.bodies.push((ada, Pose::new([0.5, 1.5], EAST)));
    game.play(0.5);
    game.bodies.clear();
    for frame in 0..480 {
        let x = 0.5 + 1.5 * FRAME * frame as f32;
        game.squad.place(ada, Pose::new([x, 3.5], EAST)).unwrap();
        game.frame();
        assert!(x < 6.0 || game.orders(ada).look_at[0] > x, "at {x}: {:?}", game.orders(ada));
    }
}

#[test]
fn a_body_that_stops_short_of_its_post_stands_and_faces_the_right_way() {
    let mut game = Game::new(ROOMS, "");
    let ada = game.spawn("ada", &[[5.5, 3.5]], WEST);
    game.squad.place(ada, Pose::new([5.3, 3.4], WEST)).unwrap();
    game.play(1.0);
    let moves =
        game.until(5.0, |game| game.orders(ada).gait != Gait::Stand || game.orders(ada).look_at[0] > 0.0);
    assert_eq!(moves, None, "{:?}", game.orders(ada));
}

#[test]
fn default_guards_turn_to_a_noise_and_speak() {
    for is_moved_by_the_game in [false, true] {
        let mut game = Game::new(ROOMS, "");
        let ada = game.spawn("ada", &[[7.5, 3.5]], EAST);
        if is_moved_by_the_game {
            game.take_over(ada);
        }
        game.play(1.0);
        game.squad.noise([1.5, 3.5], Squad::STONE).unwrap();
        game.play(1.5);
        assert!(game.orders(ada).pose.facing[0] < -0.7, "{:?}", game.orders(ada));
        assert_eq!(game.barks, [(ada, "what-was-that".to_owned())]);
    }
}

#[test]
fn a_body_that_the_squad_walks_moves_smoothly_and_can_be_put_elsewhere() {
    let mut game = Game::new(ROOMS, "");
    let ada = game.spawn("ada", &[[0.5, 0.5], [19.5, 0.5]], EAST);
    for start in [[0.5, 0.5], [15.5, 6.5]] {
        game.squad.walk_from(ada, Pose::new(start, EAST)).unwrap();
        let mut last = start;
        game.until(4.02, |game| {
            assert!(
                game.distance(ada, last) <= 1.501 * FRAME,
                "from {last:?} to {:?}",
                game.orders(ada).pose
            );
            last = game.orders(ada).pose.position;
            false
        });
        assert!(distance(start, last) > 4.0);
    }
}

/// Ada keeps a post in one room while Bob patrols the other, until `remove` is done to Bob.
fn after_losing_bob(radio: &str, remove: impl Fn(&mut Squad, posse_squad::Guard)) -> (Game, bool) {
    let mut game = Game::new(ROOMS, radio);
    let ada = game.spawn("ada", &[[1.5, 1.5]], WEST);
    let bob = game.spawn("bob", &[[12.5, 0.5], [19.5, 0.5]], EAST);
    game.play(5.0);
    remove(&mut game.squad, bob);
    let mut has_patrolled = false;
    game.until(45.0, |game| {
        has_patrolled |= game.distance(ada, [19.5, 0.5]) < 0.6;
        false
    });
    (game, has_patrolled)
}

#[test]
fn a_despawn_alarms_nobody_and_leaves_the_patrol_to_a_comrade() {
    for radio in ["", "radio = { loss = 0.3, delay = 3 }"] {
        let (game, has_patrolled) = after_losing_bob(radio, |squad, bob| squad.despawn(bob).unwrap());
        assert_eq!(
            (game.highest_alert, &game.barks[..], has_patrolled),
            (Alert::Calm, &[][..], true),
            "{radio}"
        );
    }
}

#[test]
fn a_takedown_is_noticed_even_if_the_body_is_removed() {
    let (game, _) = after_losing_bob("", |squad, bob| {
        squad.kill(bob).unwrap();
        squad.despawn(bob).unwrap();
    });
    assert!(game.has_said("report-in") && !game.has_said("man-down"), "{:?}", game.barks);
}

#[test]
fn a_comrade_revives_a_guard_who_is_knocked_out_but_not_one_who_is_dead() {
    let revivals =
        |game: &Game| game.events.iter().filter(|event| matches!(event, Event::Revived { .. })).count();
    let (game, _) = after_losing_bob("", |squad, bob| squad.knock_out(bob).unwrap());
    assert!(
        game.has_said("man-down") && game.has_said("i-was-hit") && revivals(&game) == 1,
        "{:?}",
        game.barks
    );
    let (game, _) = after_losing_bob("", |squad, bob| {
        squad.kill(bob).unwrap();
        squad.knock_out(bob).unwrap();
    });
    assert!(game.has_said("man-down") && revivals(&game) == 0, "{:?}", game.barks);
    assert!(game.orders(game.squad.guard("bob").unwrap()).is_down);
}

#[test]
fn a_late_guard_catches_up_and_a_name_can_be_used_again() {
    let mut game = Game::new(ROOMS, "roles.camera.speed = 0");
    game.squad.spawn(Spawn::new("eye", Pose::new([12.5, 2.5], EAST)).role("camera")).unwrap();
    game.squad.place_intruder(THIEF, [17.5, 2.5]).unwrap();
    game.play(3.0);
    for _ in 0..2 {
        let bob = game.spawn("bob", &[[1.5, 1.5]], WEST);
        game.play(2.0);
        assert!(game.mass_near(bob, [17.5, 2.5], 3.0) > 0.8);
        game.squad.despawn(bob).unwrap();
        assert_eq!(game.squad.orders(bob).unwrap_err().kind(), ErrorKind::StaleHandle);
    }
}

#[test]
fn only_a_door_that_an_intruder_moved_is_a_clue() {
    for (cause, is_a_clue) in [(Cause::Intruder, true), (Cause::Routine, false)] {
        let mut game = Game::new(ROOMS, DOOR);
        game.spawn("ada", &[[4.5, 5.5]], EAST);
        game.play(1.0);
        game.squad.switch("gate", true, cause).unwrap();
        game.play(2.0);
        assert_eq!(game.has_said("who-moved-this-door"), is_a_clue);
    }
}

#[test]
fn guards_stand_down_when_the_intruder_is_retired_and_hunt_again_in_a_new_round() {
    let mut game = Game::new(ROOMS, "");
    let ada = game.spawn("ada", &[[1.5, 1.5]], EAST);
    for _ in 0..2 {
        game.squad.place_intruder(THIEF, [6.5, 1.5]).unwrap();
        assert!(game.until(10.0, |game| game.orders(ada).touching == Some(THIEF)).is_some());
        game.squad.retire_intruder(THIEF).unwrap();
        game.play(0.3);
        assert_eq!(game.until(60.0, |game| game.orders(ada).touching.is_some()), None);
        assert!(game.orders(ada).alert == Alert::Calm && game.distance(ada, [1.5, 1.5]) < 0.6);
        game.squad.new_round().unwrap();
    }
}

#[test]
fn a_guard_opens_a_locker_and_finds_whoever_hides_there() {
    let mut game = Game::new(ROOMS, "lockers = [{ name = 'chest', at = [8.5, 0.5] }]");
    let ada = game.spawn("ada", &[[0.5, 0.5]], EAST);
    game.squad.place_intruder(THIEF, [7.5, 0.5]).unwrap();
    game.until(5.0, |game| game.has_said("spotted")).unwrap();
    game.squad.place_intruder(THIEF, [8.5, 0.5]).unwrap();
    assert!(game.until(30.0, |game| game.orders(ada).touching.is_some()).is_some());
    assert!(game.squad.is_on("chest").unwrap());
}

#[test]
fn a_guard_picks_up_an_object() {
    let roles = "objects = [{ kind = 'coin', at = ['4 m', '2 m'] }]\nroles.blank.layers = [{ kind = 'collect', object = 'coin' }]";
    let mut game = Game::of(Squad::new(Level::from_text(ROOMS, 0.5).unwrap(), roles).unwrap());
    let guard = game.squad.spawn(Spawn::new("ada", Pose::new([1.0, 1.0], EAST))).unwrap();
    game.play(5.0);
    assert_eq!(game.events, [Event::PickedUp { guard, kind: "coin".to_owned(), at: [4.0, 2.0] }]);
}
