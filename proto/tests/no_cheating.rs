//! Nothing that the world sends depends on an intruder whom nobody senses.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Kit;
use posse_common::geometry::{Point, Pose};
use posse_common::ids::{GuardId, RunId};
use posse_common::random::Seed;
use posse_common::reply::Action;
use posse_common::spec::Spec;
use posse_proto::v1;
use posse_world_core::{GuardSetup, Plan, Setup, TargetSetup, World};
use prost::Message;

const MAP: &str = "
    ........#.....#.....
    ........#.....#.....
    ........#.....#.....";

/// Every byte that two guards get in 300 ticks of turning on the spot.
fn transcript(intruder_at: Point, sigma: f32) -> Vec<u8> {
    let (mut setup, mut kit) = (Setup::new(Arc::new(MAP.parse().unwrap()), Seed(4)), Kit::default());
    kit.sensors = vec![Spec::new("cone").with("false_alarm", 0.1), Spec::new("cone").with("range", 3)];
    let guards: [GuardId; 2] = ["ada", "bob"].map(|name| name.parse().unwrap());
    for guard in &guards {
        setup.guards.push(GuardSetup::new(
            guard.clone(),
            Pose { position: Point::new(0.5, 1.5), heading: 0.0 },
            kit.clone(),
        ));
    }
    setup.targets.push(TargetSetup::new("intruder", Plan::Wander(Spec::new("walk").with("sigma", sigma))));
    setup.targets[0].entries = vec![intruder_at];

    let mut world = World::new(setup, Default::default(), RunId(1)).unwrap();
    let mut bytes: Vec<u8> = guards
        .iter()
        .flat_map(|guard| v1::Briefing::from(&world.join(guard).unwrap()).encode_to_vec())
        .collect();
    for tick in 0..300 {
        let turn = guards.iter().map(|guard| (guard.clone(), Action::new(None, Some(tick as f32 * 30.0))));
        for (_, observation) in world.step(&turn.collect::<BTreeMap<_, _>>()) {
            bytes.extend(v1::Observation::from((world.tick(), &observation)).encode_to_vec());
        }
    }
    bytes
}

#[test]
fn an_unsensed_intruder_leaves_no_mark_on_briefings_or_observations() {
    let hidden = transcript(Point::new(10.5, 1.5), 0.5);
    assert!(hidden == transcript(Point::new(18.5, 0.5), 0.5));
    assert!(hidden == transcript(Point::new(18.5, 0.5), 2.0));
    assert!(hidden != transcript(Point::new(6.5, 1.5), 0.0), "one who is in view must show");
}
