//! The guard whom the targets feed.

use std::sync::Arc;

use posse_agent_core::{Agent, Step};
use posse_common::briefing::{Briefing, Kit};
use posse_common::geometry::{Point, Pose};
use posse_common::ids::{Identity, Incarnation, Round, RunId, TargetId, Tick};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::message::Message;
use posse_common::observation::{Observation, Reading};
use posse_common::settings::Fusion;
use posse_common::spec::Spec;

/// A guard on a small map, who has routes to give away if he is called `ada`.
pub fn guard(name: &str) -> Agent {
    guard_with(name, Fusion::Evidence)
}

/// The same, under another rule.
pub fn guard_with(name: &str, fusion: Fusion) -> Agent {
    let mut kit = Kit::default();
    kit.settings.belief.fusion = fusion;
    (kit.settings.belief.particles, kit.settings.belief.message_particles) = (12, 4);
    kit.sensors.push(Spec::new("cone").with("range", 4));
    kit.layers.extend(["search", "pursue"].map(|kind| LayerSpec::new(Spec::new(kind))));
    for route in ["north", "south"].into_iter().filter(|_| name == "ada") {
        let mut layer = LayerSpec::new(Spec::new("patrol").with("route", vec![vec![8.5, 0.5]]));
        (layer.name, layer.transfer) = (route.to_owned(), Transfer::Move);
        kit.layers.push(layer);
    }
    let identity = Identity { run: RunId(1), guard: name.parse().unwrap(), incarnation: Incarnation(1) };
    let grid = Arc::new("..........\n...#..5...\n...#...~..".parse().unwrap());
    Agent::new(Briefing::new(identity, grid, kit), Default::default()).unwrap()
}

/// What he observes, with both guards in reach and now and then a sighting.
pub fn observation(tick: u64) -> Observation {
    let mut observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    let values = if tick.is_multiple_of(7) { vec![2.5, 0.5] } else { Vec::new() };
    observation.readings.push(Reading { sensor: 0, target: TargetId(0), values });
    observation.reach.nearest.extend(["ada", "bob"].map(|name| name.parse().unwrap()));
    (observation.reach.unlimited, observation.wanted.report, observation.wanted.beliefs) = (true, true, true);
    observation
}

/// One step, after which his belief must still be a distribution over the floor.
pub fn step(agent: &mut Agent, tick: u64, inbox: Vec<Arc<Message>>) -> Step {
    let step = agent.step(Tick(tick), &observation(tick), inbox);
    let (belief, grid) = (agent.belief(TargetId(0)).unwrap(), &agent.briefing().grid);
    assert!(
        (belief.total() - 1.0).abs() < 1e-3 && belief.iter().all(|(point, _)| grid.is_walkable(point.cell()))
    );
    step
}
