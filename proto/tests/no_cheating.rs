//! Nothing that the world sends depends on an intruder, a fixture or ground that nobody has sensed.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Kit;
use posse_common::geometry::{Cell, CellBox, Point, Pose};
use posse_common::grid::{Fixture, FixtureKind, Grid, Lighting};
use posse_common::ids::{GuardId, RunId};
use posse_common::random::Seed;
use posse_common::reply::Action;
use posse_common::spec::Spec;
use posse_proto::v1;
use posse_world_core::{FixtureSchedule, GuardSetup, Order, Plan, Setup, TargetSetup, World};
use prost::Message;

const MAP: &str = "
    ........#.....#.....
    ........#.....#.....
    ........#.....#.....";

const HAND_DOOR: FixtureKind = FixtureKind::Door { key: None, is_kept_open: false };
const LAMP: FixtureKind =
    FixtureKind::Lamp { radius: 6.0, brightness: 1.0, has_switch: true, is_kept_on: true };

/// Two guards in the western room of `grid`, and an intruder in the middle one.
fn setup(grid: Grid) -> Setup {
    let (mut setup, mut kit) = (Setup::new(Arc::new(grid), Seed(4)), Kit::default());
    kit.sensors = vec![Spec::new("cone").with("false_alarm", 0.1), Spec::new("cone").with("range", 3)];
    for name in ["ada", "bob"] {
        let pose = Pose { position: Point::new(0.5, 1.5), heading: 0.0 };
        setup.guards.push(GuardSetup::new(name.parse().unwrap(), pose, kit.clone()));
    }
    setup.targets.push(TargetSetup::new("intruder", Plan::Wander(Spec::new("walk").with("sigma", 0.5))));
    setup.targets[0].entries = vec![Point::new(10.5, 1.5)];
    setup
}

/// `MAP` by night, with a fixture called `it` in column `x`.
fn with_fixture(kind: FixtureKind, x: i32) -> Setup {
    let cells = CellBox { min: Cell::new(x, 1), max: Cell::new(x, 1) };
    let grid = MAP.parse::<Grid>().unwrap().with_fixtures([Fixture { name: "it".to_owned(), cells, kind }]);
    setup(grid.unwrap().with_lighting(Lighting { ambient: 0.2, ..Lighting::default() }).unwrap())
}

fn scheduled(mut setup: Setup, starts_on: bool, toggles: &[u64]) -> Setup {
    setup.schedules = vec![FixtureSchedule::new("it", starts_on)];
    setup.schedules[0].toggles = toggles.iter().copied().collect();
    setup
}

/// Every byte that the guards get in 300 ticks of turning on the spot, after `orders`. They join again half way.
fn transcript_after(setup: Setup, orders: &[Order]) -> Vec<u8> {
    let guards: Vec<GuardId> = setup.guards.iter().map(|guard| guard.id.clone()).collect();
    let mut world = World::new(setup, Default::default(), RunId(1)).unwrap();
    let mut bytes = Vec::new();
    for tick in 0..300 {
        if tick % 150 == 0 {
            for guard in &guards {
                world.leave(guard);
                bytes.extend(v1::Briefing::from(&world.join(guard).unwrap()).encode_to_vec());
            }
        }
        if tick == 0 {
            orders.iter().for_each(|order| world.obey(order.clone()).unwrap());
        }
        let turn = guards.iter().map(|guard| (guard.clone(), Action::new(None, Some(tick as f32 * 30.0))));
        for (_, observation) in world.step(&turn.collect::<BTreeMap<_, _>>()) {
            bytes.extend(v1::Observation::from((world.tick(), &observation)).encode_to_vec());
        }
    }
    bytes
}

fn transcript(setup: Setup) -> Vec<u8> {
    transcript_after(setup, &[])
}

#[test]
fn an_unsensed_intruder_leaves_no_mark_on_briefings_or_observations() {
    let with_intruder = |at: Point, sigma: f32| {
        let mut setup = setup(MAP.parse().unwrap());
        setup.targets[0].plan = Plan::Wander(Spec::new("walk").with("sigma", sigma));
        setup.targets[0].entries = vec![at];
        transcript(setup)
    };
    let hidden = with_intruder(Point::new(10.5, 1.5), 0.5);
    assert!(hidden == with_intruder(Point::new(18.5, 0.5), 0.5));
    assert!(hidden == with_intruder(Point::new(18.5, 0.5), 2.0));
    assert!(hidden != with_intruder(Point::new(6.5, 1.5), 0.0), "one who is in view must show");
}

#[test]
fn the_state_of_an_unseen_door_or_lamp_leaves_no_mark() {
    for kind in [HAND_DOOR, FixtureKind::RemoteDoor, LAMP] {
        let run = |x, starts_on, toggles: &[u64]| {
            transcript(scheduled(with_fixture(kind.clone(), x), starts_on, toggles))
        };
        let hidden = run(12, true, &[]);
        assert!(hidden == run(12, false, &[]), "{kind:?}");
        assert!(hidden == run(12, true, &[5, 90, 140]), "{kind:?}");
        assert!(run(5, true, &[]) != run(5, false, &[]), "{kind:?} in view must show");
    }
}

#[test]
fn a_guard_who_is_knocked_out_is_told_nothing_of_a_door_before_him() {
    let knock_outs = ["ada", "bob"].map(|guard| Order::KnockOut { guard: guard.to_owned(), ticks: 1000 });
    let run = |toggles: &[u64]| {
        transcript_after(scheduled(with_fixture(FixtureKind::RemoteDoor, 3), true, toggles), &knock_outs)
    };
    assert!(run(&[]) == run(&[20, 60, 100]));
}

#[test]
fn unseen_ground_leaves_no_mark_on_an_unknown_map() {
    let unknown = |mut setup: Setup| {
        setup.is_map_unknown = true;
        transcript(setup)
    };
    let of_text = |text: &str| unknown(setup(text.parse().unwrap()));
    let hidden = of_text(MAP);
    assert!(hidden == of_text(&MAP.replace("#.....#.....", "#...5~#####.")));
    assert!(hidden != of_text(&MAP.replace("........#", "......5.#")), "ground in view must show");

    let beyond = unknown(with_fixture(FixtureKind::Vent, 17));
    for kind in [HAND_DOOR, FixtureKind::RemoteDoor, FixtureKind::Locker, FixtureKind::Loot, LAMP] {
        assert!(beyond == unknown(with_fixture(kind.clone(), 12)), "{kind:?}");
    }
    assert!(beyond != unknown(with_fixture(HAND_DOOR, 5)), "a door in view must show");

    let with_vent_to = |x| {
        let cells = CellBox { min: Cell::new(8, 0), max: Cell::new(x, 0) };
        let vent = Fixture { name: format!("to-{x}"), cells, kind: FixtureKind::Vent };
        let mut setup = setup(MAP.parse::<Grid>().unwrap().with_fixtures([vent]).unwrap());
        setup.targets[0].plan = Plan::Absent;
        unknown(setup)
    };
    assert!(with_vent_to(9) == with_vent_to(16), "only its mouth is in view");
}
