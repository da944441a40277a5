//! What the world allows, and how rounds end.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::ability::Ability;
use posse_common::briefing::Kit;
use posse_common::geometry::{Point, Pose, turn_between};
use posse_common::ids::{GuardId, Identity, Incarnation, ObjectId, RunId, Tick};
use posse_common::observation::Wanted;
use posse_common::random::Seed;
use posse_common::reply::{Action, Deed, Reply};
use posse_common::spec::Spec;
use posse_world_core::{Event, GuardSetup, JoinError, Outcome, Plan, Referee, Setup, TargetSetup, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn still() -> Plan {
    Plan::Wander(Spec::new("walk").with("sigma", 0))
}

fn ada() -> GuardId {
    "ada".parse().unwrap()
}

fn setup(map: &str, guard_at: [f32; 2], target_at: [f32; 2], plan: Plan) -> Setup {
    let mut setup = Setup::new(Arc::new(map.parse().unwrap()), Seed(1));
    setup.guards.push(GuardSetup::new(
        ada(),
        Pose { position: guard_at.into(), heading: 0.0 },
        Kit::default(),
    ));
    setup.targets.push(TargetSetup::new("intruder", plan));
    setup.targets[0].entries = vec![target_at.into()];
    setup
}

fn joined(setup: Setup) -> World {
    let mut world = World::new(setup, Default::default(), RunId(1)).unwrap();
    world.join(&ada()).unwrap();
    world
}

/// How each round ends within `ticks`, while the guard stands still.
fn outcomes(world: &mut World, ticks: usize) -> Vec<(Outcome, u64)> {
    (0..ticks).for_each(|_| drop(world.step(&BTreeMap::new())));
    let ending = |event| {
        if let Event::RoundEnded { outcome, ticks, .. } = event { Some((outcome, ticks)) } else { None }
    };
    world.take_events().into_iter().filter_map(ending).collect()
}

#[test]
fn a_capture_needs_one_cell_no_wall_and_a_guard_who_is_up() {
    let caught =
        |map, guard, target| !outcomes(&mut joined(setup(map, guard, target, still())), 1).is_empty();
    assert!(caught("...", [0.5, 0.5], [1.5, 0.5]));
    assert!(!caught("...", [0.5, 0.5], [1.6, 0.5]));
    assert!(!caught(".#\n#.", [0.9, 0.9], [1.1, 1.1]));
    let mut world = joined(setup("...", [0.5, 0.5], [1.5, 0.5], still()));
    world.leave(&ada());
    assert_eq!(outcomes(&mut world, 5), []);
}

#[test]
fn a_thief_walks_to_the_objective_and_out_and_the_next_round_begins() {
    let heist = Plan::Heist { objective: Point::new(4.5, 0.5), speed: 1.0, linger: 3 };
    let mut world = joined(setup(".....#.", [6.5, 0.5], [0.5, 0.5], heist));
    assert_eq!(outcomes(&mut world, 25), [(Outcome::Escape, 12); 2]);
    assert_eq!((world.tick(), world.round().0), (Tick(25), 3));
}

#[test]
fn a_round_times_out() {
    let mut setup = setup(".#.", [0.5, 0.5], [2.5, 0.5], still());
    setup.limits.round_ticks = 4;
    assert_eq!(outcomes(&mut joined(setup), 9), [(Outcome::Timeout, 4); 2]);
}

#[test]
fn a_guard_has_one_process_at_a_time_and_comes_back_where_he_fell() {
    let mut world = joined(setup("....#.", [0.5, 0.5], [5.5, 0.5], still()));
    let walk = BTreeMap::from([(ada(), Action::new(Some(Point::new(3.5, 0.5)), None))]);
    world.step(&walk);
    assert_eq!(world.join(&ada()).unwrap_err(), JoinError::AlreadyUp(ada()));
    world.leave(&ada());
    assert_eq!(world.step(&walk), []);
    assert_eq!(world.join(&ada()).unwrap().identity.incarnation.0, 2);
    assert_eq!(world.step(&BTreeMap::new())[0].1.pose.position, Point::new(1.0, 0.5));
}

#[test]
fn a_late_action_is_counted_and_moves_nobody() {
    let mut referee =
        Referee::new(joined(setup("....#.", [0.5, 0.5], [5.5, 0.5], still())), Wanted::default());
    let walk = Reply::new(Action::new(Some(Point::new(3.5, 0.5)), None));
    for (answered, expected_x) in [(1, 0.5), (1, 1.0), (3, 1.0), (4, 1.5)] {
        assert_eq!(referee.open_tick()[0].1.pose.position.x, expected_x);
        referee.reply(
            &Identity { run: RunId(1), guard: ada(), incarnation: Incarnation(1) },
            Tick(answered),
            walk.clone(),
        );
        referee.close_tick();
    }
    assert_eq!((referee.summary().actions, referee.summary().late_actions), (4, 1));
}

#[test]
fn each_wall_in_the_way_costs_radio_range() {
    let reaches = |wall_loss| {
        let mut setup = setup("..##...#.", [0.5, 0.5], [8.5, 0.5], still());
        let radio = &mut setup.guards[0].kit.settings.radio;
        (radio.range, radio.wall_loss) = (Some(10.0), wall_loss);
        setup.guards.push(GuardSetup::new(
            "bob".parse().unwrap(),
            Pose { position: Point::new(6.5, 0.5), heading: 0.0 },
            Kit::default(),
        ));
        !joined(setup).step(&BTreeMap::new())[0].1.reach.nearest.is_empty()
    };
    assert_eq!([0.0, 2.0, 2.1].map(reaches), [true, true, false]);
}

#[test]
fn he_notices_what_is_near_and_in_sight_and_picks_up_only_what_he_can_touch() {
    for (is_able, carried) in [(true, 1), (false, 0)] {
        let mut setup = setup("..#...........#.", [3.5, 0.5], [15.5, 0.5], still());
        setup.objects = [6.5, 4.5, 1.5, 12.5].map(|x| ("coin".to_owned(), Point::new(x, 0.5))).into();
        setup.guards[0].kit.abilities.actions.extend(is_able.then_some(Ability::PickUp));
        let mut world = joined(setup);
        let noticed = world.step(&BTreeMap::new()).remove(0).1.objects;
        assert_eq!(noticed.iter().map(|object| object.id.0).collect::<Vec<_>>(), [1, 0]);
        let mut inventory = BTreeMap::new();
        for object in [0, 1, 1, 2, 3, 99] {
            let mut action = Action::default();
            action.deed = Some(Deed::PickUp(ObjectId(object)));
            inventory = world.step(&[(ada(), action)].into()).remove(0).1.inventory;
        }
        assert_eq!((inventory.values().sum::<u32>(), world.objects().len() as u32), (carried, 4 - carried));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_action_breaks_walls_speed_or_turn_rate(
        wishes in prop::collection::vec(prop::array::uniform3(prop_oneof![4 => -2.0f32..7.0, 1 => prop::num::f32::ANY]), 1..60),
        speed in 0.0f32..6.0,
    ) {
        let mut setup = setup("...#.\n..#..\n.#...\n#....", [0.5, 0.5], [4.5, 3.5], still());
        setup.guards[0].kit.body.speed = speed;
        let (grid, mut before) = (setup.grid.clone(), setup.guards[0].pose);
        let mut world = joined(setup);
        for [x, y, face] in wishes {
            let after = world.step(&BTreeMap::from([(ada(), Action::new(Some(Point::new(x, y)), Some(face * 90.0)))]))[0].1.pose;
            prop_assert!(grid.connects(before.position.cell(), after.position.cell()));
            prop_assert!(before.position.distance(after.position) <= speed + 2e-3);
            prop_assert!(turn_between(before.heading, after.heading).abs() <= 45.001);
            before = after;
        }
    }
}
