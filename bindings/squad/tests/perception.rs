//! What guards perceive, by the grid or by the engine's word.

mod support;

use posse_squad::{Alert, Guard, Pose, Sight, Spawn, Squad};
use support::{EAST, Game, ROOMS, THIEF, WEST};

/// Behind the wall, for a guard in the first room.
const BEYOND: [f32; 2] = [14.5, 1.5];

fn with_ada(roles: &str, thief: [f32; 2]) -> (Game, Guard) {
    let mut game = Game::new(ROOMS, roles);
    let ada = game.spawn("ada", &[[2.5, 1.5]], EAST);
    game.squad.place_intruder(THIEF, thief).unwrap();
    (game, ada)
}

/// The seconds until Ada has spotted the thief, if the engine reports `sight` in every frame.
fn time_to_spot(thief: [f32; 2], sight: Sight) -> Option<f32> {
    let (mut game, ada) = with_ada("roles.blank.layers = []", thief);
    game.until(15.0, |game| {
        game.squad.report_sight(ada, THIEF, sight).unwrap();
        game.has_said("spotted")
    })
}

#[test]
fn a_sighting_that_the_grid_rules_out_is_believed_and_radioed() {
    // Behind a wall, behind the guard, in a wall, and off the map.
    for (thief, believed) in
        [(BEYOND, BEYOND), ([0.5, 6.5], [0.5, 6.5]), ([10.9, 2.5], [11.0, 2.5]), ([25.0, 1.5], [20.0, 1.5])]
    {
        let (mut game, ada) = with_ada("", thief);
        let bob = game.spawn("bob", &[[0.5, 0.5]], WEST);
        game.play(1.0);
        let is_sure = game.until(3.0, |game| {
            game.squad.report_sight(ada, THIEF, Sight::Seen).unwrap();
            [ada, bob].iter().all(|&guard| game.mass_near(guard, believed, 2.0) > 0.9)
        });
        assert!(is_sure.is_some() && game.orders(ada).alert == Alert::Chasing, "{thief:?}");
    }
}

#[test]
fn a_reading_that_the_grid_rules_out_is_believed_too() {
    let (mut game, ada) = with_ada("", BEYOND);
    game.squad.report_reading(ada, "cone", THIEF, &BEYOND).unwrap();
    game.play(0.2);
    assert!(game.mass_near(ada, BEYOND, 2.0) > 0.9 && game.has_said("spotted"));
}

#[test]
fn exposure_fills_the_meter_as_the_cone_would() {
    let in_view = [8.5, 1.5];
    let by_grid = time_to_spot(in_view, Sight::ByGrid).unwrap();
    assert_eq!(time_to_spot(in_view, Sight::Exposed(1.0)), Some(by_grid));
    assert!(time_to_spot(in_view, Sight::Exposed(0.4)).unwrap() > 2.0 * by_grid);
    assert!(time_to_spot(in_view, Sight::Seen).unwrap() < 0.2);
    assert_eq!(time_to_spot(in_view, Sight::Hidden), None);
    assert_eq!(time_to_spot(BEYOND, Sight::ByGrid), None);
    assert!(time_to_spot(BEYOND, Sight::Exposed(1.0)).is_some());
}

#[test]
fn a_sighting_in_one_frame_between_two_ticks_counts() {
    for frames_before in 0..6 {
        let (mut game, ada) = with_ada("", BEYOND);
        for frame in 0..30 {
            game.squad
                .report_sight(
                    ada,
                    THIEF,
                    if frame == 6 + frames_before { Sight::Seen } else { Sight::Hidden },
                )
                .unwrap();
            game.frame();
        }
        assert!(game.has_said("spotted"), "{frames_before}");
    }
}

#[test]
fn a_report_that_is_not_renewed_lapses() {
    let (mut game, ada) = with_ada("roles.blank.layers = []", BEYOND);
    game.squad.report_sight(ada, THIEF, Sight::Seen).unwrap();
    game.play(0.6);
    game.squad.place_intruder(THIEF, [19.5, 0.5]).unwrap();
    game.play(0.3);
    assert!(game.mass_near(ada, [19.5, 0.5], 2.0) < 0.1);
}

#[test]
fn a_report_lasts_through_a_long_frame() {
    let (mut game, ada) = with_ada("", [4.5, 1.5]);
    game.squad.report_sight(ada, THIEF, Sight::Hidden).unwrap();
    game.squad.update(2.0).unwrap();
    assert_eq!(game.orders(ada).awareness, 0.0);
}

#[test]
fn a_guard_with_no_eyes_of_its_own_calms_down_when_reports_stop() {
    let (mut game, ada) = with_ada("roles.blank = { sensors = [], layers = [] }", BEYOND);
    game.squad.report_sight(ada, THIEF, Sight::Seen).unwrap();
    game.play(0.3);
    assert_eq!(game.orders(ada).awareness, 1.0);
    assert!(game.until(20.0, |game| game.orders(ada).awareness == 0.0).is_some());
}

#[test]
fn an_intruder_who_is_removed_is_not_seen_until_placed_again() {
    let (mut game, ada) = with_ada("roles.blank.layers = []", [4.5, 1.5]);
    game.squad.report_sight(ada, THIEF, Sight::Seen).unwrap();
    game.squad.remove_intruder(THIEF).unwrap();
    game.play(2.0);
    assert_eq!(game.highest_alert, Alert::Calm);
    game.squad.place_intruder(THIEF, [4.5, 1.5]).unwrap();
    assert!(game.until(3.0, |game| game.has_said("spotted")).is_some());
}

#[test]
fn two_sounds_in_one_tick_both_count_and_a_repeated_one_counts_once() {
    let far = [1.5, 6.5];
    let masses = |sounds: &[[f32; 2]]| {
        let (mut game, ada) = with_ada("roles.blank = { sensors = [], layers = [] }", BEYOND);
        for &sound in sounds {
            game.squad.report_sound(ada, sound).unwrap();
        }
        game.play(0.2);
        [BEYOND, far].map(|place| game.mass_near(ada, place, 3.0))
    };
    assert_eq!(masses(&[BEYOND; 3]), masses(&[BEYOND]));
    assert!(masses(&[BEYOND, far])[0] > 2.0 * masses(&[far])[0]);
}

#[test]
fn the_orders_do_not_depend_on_an_intruder_whom_nobody_perceives() {
    let orders = [[12.5, 0.5], [19.5, 0.5], [500.0, 0.0]].map(|thief| {
        let mut game = Game::new(ROOMS, "");
        let ada = game.spawn("ada", &[[1.5, 0.5], [8.5, 0.5]], EAST);
        game.squad.place_intruder(THIEF, thief).unwrap();
        game.squad.noise([3.5, 1.5], Squad::STONE).unwrap();
        let mut orders = Vec::new();
        game.until(6.0, |game| {
            game.squad.report_sight(ada, THIEF, Sight::Hidden).unwrap();
            orders.push(game.orders(ada).clone());
            false
        });
        orders
    });
    assert!(orders[0] == orders[1] && orders[0] == orders[2]);
}

#[test]
fn a_sound_by_the_engines_word_needs_no_ears_and_a_tip_sends_a_guard() {
    for is_a_tip in [false, true] {
        let (mut game, ada) = with_ada("roles.blank.sensors = [{ kind = 'cone' }]", [500.0, 0.0]);
        game.play(1.0);
        if is_a_tip { game.squad.tip(ada, THIEF, BEYOND, 2.0) } else { game.squad.report_sound(ada, BEYOND) }
            .unwrap();
        assert!(game.until(20.0, |game| game.distance(ada, BEYOND) < 3.0).is_some());
        assert_eq!(game.barks[0].1, if is_a_tip { "got-a-tip" } else { "what-was-that" });
    }
}

#[test]
fn a_runner_is_heard_sooner_than_a_walker() {
    let [walking, running] = [false, true].map(|is_running| {
        let (mut game, _) = with_ada("", [0.5, 6.5]);
        game.squad.set_running(THIEF, is_running).unwrap();
        let mut x = 0.0;
        game.until(2.0, |game| {
            x += 0.02;
            game.squad.place_intruder(THIEF, [x, 6.5]).unwrap();
            game.has_said("what-was-that")
        })
    });
    assert!(walking.is_none() && running.is_some());
}

#[test]
fn each_mistake_is_named_and_changes_nothing() {
    let mut game = Game::new(ROOMS, "roles.sentry.speed = 0\nvents = [{ name = 'duct', at = [10.5, 0.5] }]");
    let ada = game.spawn("ada", &[[2.5, 1.5]], EAST);
    let squad = &mut game.squad;
    let before = squad.save();
    let here = Pose::new([1.0, 1.0], EAST);
    let refusals = [
        (squad.report_sight(ada, THIEF, Sight::Seen), "the intruder is nowhere yet"),
        (squad.report_sight(ada, THIEF, Sight::Exposed(1.5)), "exposure"),
        (squad.report_reading(ada, "cone", THIEF, &[1.0]), "values: a detection has the length 2"),
        (squad.report_reading(ada, "cone", THIEF, &[1.0, f32::NAN]), "is not finite"),
        (squad.report_reading(ada, "cones", THIEF, &[]), "did you mean `cone`?"),
        (squad.place(ada, Pose::new([1.0, 1.0], [0.0, 0.0])), "facing: [0, 0] is no direction"),
        (squad.place_intruder(THIEF, [f32::INFINITY, 0.0]), "position: [inf, 0.0] must be finite"),
        (squad.switch("duct", true, posse_squad::Cause::Routine), "is a vent"),
        (squad.spawn(Spawn::new("ada", here)).map(drop), "a guard is already called `ada`"),
        (squad.spawn(Spawn::new("", here)).map(drop), "name: a name needs"),
        (squad.spawn(Spawn::new("bob", here).role("sentri")).map(drop), "did you mean `sentry`?"),
        (squad.spawn(Spawn::new("bob", here).role("sentry").route(&[[2.0, 2.0]])).map(drop), "fixed device"),
        (squad.update(f32::NAN), "a frame cannot last NaN s"),
        (squad.set_budget(Some(0)), "at least 1"),
    ];
    for (refusal, words) in refusals {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(squad.save() == before);
}
