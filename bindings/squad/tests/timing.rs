//! The orders do not depend on how time is divided into frames, on the budget, on a save or on being watched.

mod support;

use posse_squad::{Cause, ErrorKind, Heat, Level, Orders, Pose, Spawn, Squad};
use proptest::prelude::*;
use support::{EAST, ROOMS, THIEF};

const ROLES: &str = "
    belief.particles = 200
    radio = { loss = 0.2, delay = 2 }
    doors = [{ name = 'gate', at = [10.5, 5.5] }]
    guards = [{ at = [1.5, 1.5] }, { at = [3.5, 5.5] }, { at = [18.5, 6.5], heading = 180 }]";

fn new_squad(roles: &str) -> Squad {
    Squad::new(Level::from_text(ROOMS, 1.0).unwrap(), roles).unwrap()
}

/// The first guard's body is the game's, and the thief goes in circles. `between` is called before each frame of at most
/// the length that it returns. Frames also end at each tick, so that any motion is sampled exactly.
fn orders_by_tick(mut squad: Squad, mut between: impl FnMut(&mut Squad) -> f64) -> Vec<Vec<Orders>> {
    let moved = squad.guard("guard-1").unwrap();
    let mut body = squad.orders(moved).unwrap().pose;
    let mut log = Vec::new();
    for tick in 1..=120_u8 {
        match tick {
            20 => squad.switch("gate", true, Cause::Intruder).unwrap(),
            40 => _ = squad.spawn(Spawn::new("late", Pose::new([5.0, 5.0], EAST))).unwrap(),
            70 => squad.knock_out(squad.guard("guard-3").unwrap()).unwrap(),
            90 => squad.despawn(squad.guard("guard-2").unwrap()).unwrap(),
            _ => {}
        }
        body = squad.orders(moved).unwrap().follow(body, 0.1);
        let (sine, cosine) = libm::sincosf(f32::from(tick) / 15.0);
        while squad.orders(moved).unwrap().tick < tick.into() {
            let seconds = between(&mut squad).min(squad.seconds_to_next_tick());
            squad.place(moved, body).unwrap();
            squad.place_intruder(THIEF, [15.0 + 2.0 * cosine, 3.0 + 2.0 * sine]).unwrap();
            squad.update(seconds).unwrap();
        }
        log.push(squad.guards().map(|guard| squad.orders(guard).unwrap().clone()).collect());
    }
    log
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_frames_and_any_saves_give_the_same_orders(frames in prop::collection::vec(0.003..0.12_f64, 1..20), saves_every in 11..90_usize) {
        let mut count = 0;
        let chopped = orders_by_tick(new_squad(ROLES), |squad| {
            count += 1;
            if count % saves_every == 0 {
                *squad = Squad::load(&squad.save()).unwrap();
            }
            frames[count % frames.len()]
        });
        prop_assert!(chopped == orders_by_tick(new_squad(ROLES), |_| 0.1));
    }
}

#[test]
fn a_save_goes_on_exactly_on_a_map_that_the_guards_are_still_exploring() {
    let roles = format!("map.known = false\n{ROLES}");
    let saved = orders_by_tick(new_squad(&roles), |squad| {
        *squad = Squad::load(&squad.save()).unwrap();
        0.1
    });
    assert!(saved == orders_by_tick(new_squad(&roles), |_| 0.1));
}

#[test]
fn drawing_and_recording_change_no_orders() {
    let mut squad = new_squad(ROLES);
    squad.set_recorded(true);
    let watched = orders_by_tick(squad, |squad| {
        squad.heat(None, THIEF, &mut Heat::default()).unwrap();
        for guard in squad.guards() {
            squad.shapes(guard, &mut Vec::new()).unwrap();
        }
        0.02
    });
    assert!(watched == orders_by_tick(new_squad(ROLES), |_| 0.1));
    assert!(watched.concat().iter().any(|orders| orders.bark.as_deref() == Some("spotted")));
}

#[test]
fn a_budget_delays_the_orders_and_changes_none() {
    let [mut free, mut limited] = [(); 2].map(|()| new_squad(ROLES));
    limited.set_budget(Some(1)).unwrap();
    for squad in [&mut free, &mut limited] {
        squad.place_intruder(THIEF, [13.5, 6.5]).unwrap();
        squad.update(3.0).unwrap();
    }
    assert_eq!((free.lag(), limited.lag()), (0.0, 2.9));
    // Each of three guards thinks once in each of the 29 ticks that are over.
    let mut updates = 1;
    while limited.lag() > 0.0 {
        limited.update(0.0).unwrap();
        updates += 1;
    }
    assert_eq!(updates, 3 * 29);
    for guard in free.guards() {
        let [expected, late] = [&free, &limited].map(|squad| squad.orders(guard).unwrap());
        assert_eq!((expected.tick, expected.pose, &expected.path), (late.tick, late.pose, &late.path));
    }
}

#[test]
fn a_very_long_frame_costs_five_seconds_of_thought() {
    let mut squad = new_squad(ROLES);
    squad.update(f64::MAX).unwrap();
    assert_eq!(squad.orders(squad.guard("guard-1").unwrap()).unwrap().tick, 50);
}

#[test]
fn a_damaged_save_is_refused() {
    let mut squad = new_squad(ROLES);
    squad.update(1.0).unwrap();
    let save = squad.save();
    for place in (0..40).chain((40..save.len()).step_by(997)) {
        let mut changed = save.clone();
        changed[place] ^= 1;
        for bytes in [&changed[..], &save[..place]] {
            assert_eq!(Squad::load(bytes).unwrap_err().kind(), ErrorKind::DamagedSave);
        }
    }
}
