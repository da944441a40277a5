//! Bodies that are close to walls, doors and one another.

mod support;

use posse_squad::{Alert, Event, Gait, Level, Pose, Squad, Vec2};
use support::{EAST, Game, THIEF, WEST, distance};

const DOOR: &str = "doors = [{ name = 'gate', at = ['10 m', '4.2 m'], to = ['10 m', '5.7 m'] }]";
const JAMBS: [Vec2; 2] = [[10.0, 4.2], [10.0, 5.7]];

fn two_rooms(roles: &str) -> Game {
    let walls = [[[10.0, 0.0], JAMBS[0]], [JAMBS[1], [10.0, 10.0]]];
    Game::of(Squad::new(Level::from_walls([0.0, 0.0], [20.0, 10.0], &walls, 0.5).unwrap(), roles).unwrap())
}

#[test]
fn an_intruder_who_leans_on_a_closed_door_is_seen_from_that_side_only() {
    for x in [9.9, 10.1, 10.2, 10.4] {
        let mut game = two_rooms(&format!("{DOOR}\nroles.blank.layers = []"));
        let guards = [game.spawn("west", &[[7.0, 5.0]], EAST), game.spawn("east", &[[13.0, 5.0]], WEST)];
        game.squad.place_intruder(THIEF, [x, 5.0]).unwrap();
        game.play(0.5);
        assert_eq!(guards.map(|guard| game.orders(guard).awareness > 0.0), [x < 10.0, x > 10.0], "{x}");
    }
}

#[test]
fn a_guard_keeps_clear_of_door_jambs_and_of_the_door_that_it_shuts() {
    for (is_moved_by_the_game, y) in [(false, 0.5), (true, 0.5), (false, 9.5), (true, 9.5), (true, 4.2)] {
        let mut game = two_rooms(DOOR);
        let ada = game.spawn("ada", &[[8.0, y], [12.0, y]], EAST);
        if is_moved_by_the_game {
            game.take_over(ada);
        }
        let mut closings = 0;
        game.until(30.0, |game| {
            let [x, y] = game.orders(ada).pose.position;
            assert!(
                JAMBS.iter().all(|&jamb| distance(jamb, [x, y]) > 0.2),
                "{is_moved_by_the_game}: {x}, {y}"
            );
            if matches!(game.events.pop(), Some(Event::Switched { is_on: false, .. })) {
                assert!((x - 10.0).abs() > 0.15, "{x}");
                closings += 1;
            }
            false
        });
        assert!(closings >= 2, "{is_moved_by_the_game}, {y}: {closings}");
    }
}

#[test]
fn guards_who_reach_an_intruder_stand_still_and_apart() {
    for is_moved_by_the_game in [false, true] {
        let mut game = two_rooms("");
        let guards =
            [("ada", 1.0), ("bob", 2.0), ("cy", 3.0)].map(|(name, x)| game.spawn(name, &[[x, 2.0]], EAST));
        for guard in guards.into_iter().filter(|_| is_moved_by_the_game) {
            game.take_over(guard);
        }
        game.squad.place_intruder(THIEF, [8.0, 2.0]).unwrap();
        game.play(12.0);
        let before = guards.map(|guard| game.orders(guard).pose.position);
        game.play(5.0);
        assert!(guards.iter().any(|&guard| game.orders(guard).touching.is_some()));
        for (index, guard) in guards.into_iter().enumerate() {
            let nearest =
                before[..index].iter().chain(&[[8.0, 2.0]]).map(|&other| game.distance(guard, other));
            assert!(nearest.fold(f32::MAX, f32::min) > 0.4, "{is_moved_by_the_game}: {before:?}");
            assert!(game.orders(guard).touching.is_none() || game.orders(guard).gait == Gait::Stand);
        }
    }
}

#[test]
fn a_guard_does_not_touch_an_intruder_whom_it_has_not_noticed() {
    let mut game = two_rooms("roles.blank.layers = []");
    let ada = game.spawn("ada", &[[5.0, 5.0]], EAST);
    game.squad.place_intruder(THIEF, [4.4, 5.0]).unwrap();
    assert_eq!(game.until(2.0, |game| game.orders(ada).touching.is_some()), None);
    game.squad.place_intruder(THIEF, [5.6, 5.0]).unwrap();
    assert!(game.until(2.0, |game| game.orders(ada).touching.is_some()).is_some());
}

#[test]
fn a_guard_who_chases_one_intruder_does_not_touch_another_behind_its_back() {
    let mut game = two_rooms("targets = [{ name = 'seen' }, { name = 'unseen' }]\nroles.blank.layers = []");
    let ada = game.spawn("ada", &[[5.0, 5.0]], EAST);
    for (name, x) in [("seen", 8.0), ("unseen", 4.4)] {
        game.squad.place_intruder(game.squad.intruder(name).unwrap(), [x, 5.0]).unwrap();
    }
    assert_eq!(game.until(4.0, |game| game.orders(ada).touching.is_some()), None);
    assert_eq!(game.highest_alert, Alert::Chasing);
}

#[test]
fn a_locker_stays_open_on_an_intruder_who_has_been_found() {
    let mut game = two_rooms("lockers = [{ name = 'closet', at = ['2.2 m', '0.2 m'] }]");
    let ada = game.spawn("ada", &[[2.2, 6.0]], [0.0, -1.0]);
    game.squad.place_intruder(THIEF, [2.2, 0.7]).unwrap();
    game.until(5.0, |game| game.has_said("spotted")).unwrap();
    game.squad.place_intruder(THIEF, [2.2, 0.2]).unwrap();
    game.until(60.0, |game| game.squad.is_on("closet").unwrap()).unwrap();
    game.play(40.0);
    assert!(game.orders(ada).alert == Alert::Chasing && game.orders(ada).touching.is_some());
    assert_eq!(game.events.len(), 1);
}

#[test]
fn a_fallen_comrade_is_noticed_from_as_far_as_the_guard_sees_and_from_nearby_if_behind() {
    for (x, facing, is_noticed) in [(9.0, WEST, true), (9.0, EAST, false), (4.0, EAST, true)] {
        let mut game = two_rooms("roles.blank.layers = []");
        game.spawn("ada", &[[x, 1.0]], facing);
        let bob = game.squad.spawn(posse_squad::Spawn::new("bob", Pose::new([1.0, 1.0], WEST))).unwrap();
        game.squad.kill(bob).unwrap();
        game.play(1.0);
        assert_eq!(game.has_said("man-down"), is_noticed, "{x}, {facing:?}");
    }
}
