//! The guard that the fuzz targets feed their input to.

use std::sync::Arc;

use posse_agent_core::{Agent, Step};
use posse_common::briefing::{Briefing, Kit};
use posse_common::geometry::{Point, Pose};
use posse_common::ids::{Identity, Incarnation, Round, RunId, TargetId, Tick};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::message::Message;
use posse_common::observation::{Observation, Reading};
use posse_common::spec::Spec;

/// Creates a guard on a small map. A guard called `ada` has routes to give away.
pub fn guard(name: &str) -> Agent {
    guard_with(name, "evidence")
}

/// Like [`guard`], with the given fusion rule.
pub fn guard_with(name: &str, fusion: &str) -> Agent {
    let mut kit = Kit::default();
    kit.settings.belief.fusion = Spec::new(fusion);
    kit.settings.belief.particles = 12;
    kit.settings.belief.message_particles = 4;
    kit.sensors.push(Spec::new("cone").with("range", 4));
    kit.layers.extend(["search", "pursue"].map(|kind| LayerSpec::new(Spec::new(kind))));
    if name == "ada" {
        for route in ["north", "south"] {
            let mut layer = LayerSpec::new(Spec::new("patrol").with("route", vec![vec![8.5, 0.5]]));
            layer.name = route.to_owned();
            layer.transfer = Transfer::Move;
            kit.layers.push(layer);
        }
    }
    let identity = Identity { run: RunId(1), guard: name.parse().unwrap(), incarnation: Incarnation(1) };
    let grid = Arc::new("..........\n...#..5...\n...#...~..".parse().unwrap());
    Agent::new(Briefing::new(identity, grid, kit), Default::default()).unwrap()
}

/// An observation with both guards in radio reach, and a sighting at every seventh tick.
pub fn observation(tick: u64) -> Observation {
    let mut observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    let values = if tick.is_multiple_of(7) { vec![2.5, 0.5] } else { Vec::new() };
    observation.readings.push(Reading { sensor: 0, target: TargetId(0), values });
    observation.reach.nearest.extend(["ada", "bob"].map(|name| name.parse().unwrap()));
    observation.reach.unlimited = true;
    observation.wanted.report = true;
    observation.wanted.beliefs = true;
    observation
}

/// Steps the guard as its process does, which is without the checks of `Agent::step`.
pub fn step_unchecked(
    agent: &mut Agent,
    tick: u64,
    observation: &Observation,
    inbox: Vec<Arc<Message>>,
) -> Step {
    let perceived = agent.perceive(Tick(tick), observation, inbox, &[]);
    agent.respond(perceived, observation, None)
}

/// Steps the guard, and asserts that its belief is still a distribution over the walkable cells.
pub fn step(agent: &mut Agent, tick: u64, inbox: Vec<Arc<Message>>) -> Step {
    let step = step_unchecked(agent, tick, &observation(tick), inbox);
    let belief = agent.belief(TargetId(0)).unwrap();
    let grid = &agent.briefing().grid;
    assert!(
        (belief.total() - 1.0).abs() < 1e-3 && belief.iter().all(|(point, _)| grid.is_walkable(point.cell()))
    );
    step
}
