//! The learners as guards. Each observation comes from one guard's own senses, map, belief and radio.

use posse_agent_core::{Agent, Directive};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId};
use posse_common::observation::Observation;
use posse_common::spec::Invalid;
use posse_common::units::Metres;
use posse_lab::{Actions, Simulation, SimulationBuilder};
use posse_world_core::{Outcome, Setup, World};
use pyo3::prelude::*;

use super::episode::Side;
use super::features::{
    DIRECTIONS, Field, compass, direction, length_of, offset, place, rays, saturate, time,
};
use crate::errors::bad_input;

/// The belief is a histogram with this many blocks along a side, and the guard in the middle one.
const BLOCKS: usize = 9;
const BLOCK_SIDE: Metres = Metres(4.0);
/// The observation has this many of the peers that the guard has heard from, nearest first.
const PEERS: usize = 4;
const FIELDS: [Field; 5] = [
    ("self", &[9]),
    ("peak", &[3]),
    ("belief", &[BLOCKS, BLOCKS]),
    ("walls", &[DIRECTIONS]),
    ("peers", &[PEERS, 3]),
];

pub(super) struct Guards {
    agents: Vec<String>,
    ids: Vec<GuardId>,
    radio_cost: f64,
    /// By agent: the peak in its last observation, if it had a belief.
    peaks: Vec<Option<Point>>,
    /// By agent: the beliefs that it has sent in this episode, and its own count, which a restart sets back.
    sent: Vec<(u64, u64)>,
}

impl Guards {
    /// The guards called `names`, or else all that can walk.
    pub(super) fn new(setup: &Setup, names: Option<&[String]>, radio_cost: f64) -> PyResult<Self> {
        let mut ids = Vec::new();
        for name in names.unwrap_or_default() {
            let index = Invalid::find("guard", name, setup.guards.iter().map(|guard| guard.id.as_str()));
            let id = &setup.guards[index.map_err(bad_input)?].id;
            if ids.contains(id) {
                return Err(bad_input(format!("`{id}` is named twice")));
            }
            ids.push(id.clone());
        }
        if names.is_none() {
            ids.extend(
                setup.guards.iter().filter(|guard| guard.kit.body.has_legs()).map(|guard| guard.id.clone()),
            );
        }
        if ids.is_empty() {
            return Err(bad_input("there is no guard to play"));
        }
        Ok(Self {
            agents: ids.iter().map(ToString::to_string).collect(),
            peaks: vec![None; ids.len()],
            sent: vec![(0, 0); ids.len()],
            ids,
            radio_cost,
        })
    }
}

impl Side for Guards {
    fn agents(&self) -> &[String] {
        &self.agents
    }

    fn fields(&self) -> &'static [Field] {
        &FIELDS
    }

    fn take_control(&self, builder: SimulationBuilder) -> SimulationBuilder {
        self.agents.iter().fold(builder, |builder, name| builder.direct_guard(name))
    }

    fn start(&mut self) {
        self.sent.fill((0, 0));
    }

    fn actions(&self, simulation: &Simulation, choices: &[u8], is_first_tick: bool) -> Actions {
        let lab = simulation.lab();
        let mut actions = Actions::default();
        for (index, &[movement, radio]) in choices.as_chunks().0.iter().enumerate() {
            let id = &self.ids[index];
            let Some((agent, observation)) = lab.agent(id).zip(lab.observation(id)) else { continue };
            let mut directive = match usize::from(movement) {
                0 => Directive::default(),
                choice @ 1..=DIRECTIONS => stride(agent, observation, compass(choice - 1)),
                _ => self.peaks[index].map_or_else(Directive::default, Directive::walk_to),
            };
            directive.radio = Some(radio == 1 && is_first_tick);
            actions = actions.direct(id.as_str(), directive);
        }
        actions
    }

    fn observe(&mut self, simulation: &Simulation) -> Vec<f32> {
        let lab = simulation.lab();
        let elapsed = time(lab.referee().world());
        let mut observations = Vec::with_capacity(self.ids.len() * length_of(&FIELDS));
        for (index, id) in self.ids.iter().enumerate() {
            let perceived = lab.agent(id).zip(lab.observation(id));
            self.peaks[index] = perceived
                .and_then(|(agent, observation)| describe(agent, observation, elapsed, &mut observations));
            // A guard whose process is down observes zeros.
            observations.resize((index + 1) * length_of(&FIELDS), 0.0);
        }
        observations
    }

    fn returns(&mut self, simulation: &Simulation) -> Vec<f64> {
        let lab = simulation.lab();
        let world = lab.referee().world();
        let settled = world.target_views().filter(|target| !target.at_large);
        let score: f64 = settled.map(|target| if target.captor.is_some() { 1.0 } else { -1.0 }).sum();
        let shared = score / world.setup().targets.len().max(1) as f64;
        let mut returns = Vec::new();
        for (id, (total, counted)) in self.ids.iter().zip(&mut self.sent) {
            let count = lab.agent(id).map_or(0, |agent| agent.counters().belief_messages);
            *total += count.checked_sub(*counted).unwrap_or(count);
            *counted = count;
            returns.push(shared - self.radio_cost * *total as f64);
        }
        returns
    }

    fn ending(&self, world: &World) -> Option<&'static str> {
        match world.outcome()? {
            // A round that runs out after one of several escapes also counts as an escape.
            _ if world.at_large().next().is_some() => None,
            Outcome::Capture => Some("capture"),
            Outcome::Escape => Some("escape"),
            _ => None,
        }
    }
}

/// One tick's walk along `heading`. A guard who faces a wall only turns.
fn stride(agent: &Agent, observation: &Observation, heading: f32) -> Directive {
    let here = observation.pose.position;
    let goal = here.offset(heading, agent.briefing().kit.body.top_speed());
    let mut directive = Directive::default();
    directive.goal = agent.ground(observation).is_clear(here, goal).then_some(goal);
    directive.face = Some(heading);
    directive
}

/// Appends one guard's observation to `out`. Returns the heaviest peak of its beliefs.
fn describe(agent: &Agent, observation: &Observation, elapsed: f32, out: &mut Vec<f32>) -> Option<Point> {
    let ground = agent.ground(observation);
    let here = observation.pose.position;
    let targets = (0..agent.briefing().targets.len() as u32).map(TargetId);
    let at_large: Vec<TargetId> = targets.filter(|target| !observation.settled.contains(target)).collect();

    let surprise: f64 = at_large.iter().map(|&target| agent.unsent_surprise(target)).sum();
    out.extend(place(&ground, here));
    out.extend(direction(observation.pose.heading));
    out.extend([
        f32::from(!observation.knocked_out),
        f32::from(observation.readings.iter().any(|reading| !reading.values.is_empty())),
        saturate(surprise.max(0.0) as f32, 1.0),
        f32::from(!observation.reach.nearest.is_empty()),
        elapsed,
    ]);

    let peaks = at_large.iter().filter_map(|&target| agent.outlook(target)?.peak());
    let peak = peaks.max_by(|first, second| first.mass.total_cmp(&second.mass));
    out.extend(peak.map_or([0.0; 2], |peak| offset(&ground, here, peak.position)));
    out.push(peak.map_or(0.0, |peak| peak.mass.min(1.0)));
    out.extend(belief_around(agent, &at_large, &ground, here));
    out.extend(rays(&ground, here, |cells| cells.take_while(|&cell| ground.is_walkable(cell)).count()));

    let mut peers = agent.comrades();
    peers.sort_by_key(|peer| here.distance_squared(peer.position).to_bits());
    for peer in peers.iter().take(PEERS) {
        out.push(1.0);
        out.extend(offset(&ground, here, peer.position));
    }
    peak.map(|peak| peak.position)
}

/// The mean of the guard's beliefs, by block. Whatever lies beyond the blocks is in the nearest of them.
fn belief_around(agent: &Agent, targets: &[TargetId], grid: &Grid, here: Point) -> [f32; BLOCKS * BLOCKS] {
    let per_cell = 1.0 / grid.scale().cells(BLOCK_SIDE);
    let block = |offset: f32| {
        (offset * per_cell + BLOCKS as f32 / 2.0).clamp(0.0, BLOCKS as f32 - 1.0) as u8 as usize
    };
    let mut masses = [0.0; BLOCKS * BLOCKS];
    for particles in targets.iter().filter_map(|&target| agent.belief(target)) {
        for (point, weight) in particles.iter() {
            masses[block(point.y - here.y) * BLOCKS + block(point.x - here.x)] += weight;
        }
    }
    masses.map(|mass: f32| (mass / targets.len().max(1) as f32).min(1.0))
}
