//! The learners as guards. Each observation comes from one guard's own senses, map, belief and radio.

use posse_agent_core::behavior::Peak;
use posse_agent_core::{Agent, Directive};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::observation::Observation;
use posse_common::spec::Invalid;
use posse_common::units::{Metres, Seconds};
use posse_lab::{Actions, Simulation, SimulationBuilder};
use posse_world_core::{Outcome, Setup, World};
use pyo3::prelude::*;

use super::episode::Side;
use super::features::{
    DIRECTIONS, Field, compass, direction, length_of, offset, place, rays, saturate, time,
};
use crate::errors::bad_input;

// The actions. The first is followed by one for each further direction, and 0 stands still.
const WALK: u8 = 1;
const GO_TO_PEAK: u8 = 9;
const RADIO: u8 = 10;

/// The belief is a histogram with this many blocks along a side, and the guard in the middle one.
const BLOCKS: usize = 9;
const BLOCK_SIDE: Metres = Metres(4.0);
const PEAK_KEPT: Seconds = Seconds(0.5);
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
    /// In the order of `agents`.
    states: Vec<AgentState>,
}

#[derive(Clone, Copy, Default)]
struct AgentState {
    /// The last action other than radioing, which goes on while the guard radios.
    movement: u8,
    /// The peak in the last observation, and when it was found.
    peak: Option<(Peak, Tick)>,
    /// The belief messages of this episode.
    sent: u64,
    /// The guard's own count of those, which a restart sets back.
    counted: u64,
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
            states: vec![AgentState::default(); ids.len()],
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

    fn action_count(&self) -> u8 {
        RADIO + 1
    }

    fn take_control(&self, builder: SimulationBuilder) -> SimulationBuilder {
        self.agents.iter().fold(builder, |builder, name| builder.direct_guard(name))
    }

    fn start(&mut self) {
        self.states.fill(AgentState::default());
    }

    fn actions(&mut self, simulation: &Simulation, choices: &[u8], is_first_tick: bool) -> Actions {
        let lab = simulation.lab();
        let mut actions = Actions::default();
        for ((id, state), &choice) in self.ids.iter().zip(&mut self.states).zip(choices) {
            let Some((agent, observation)) = lab.agent(id).zip(lab.observation(id)) else { continue };
            if choice != RADIO {
                state.movement = choice;
            }
            let mut directive = match (state.movement, state.peak) {
                (movement @ WALK..GO_TO_PEAK, _) => stride(agent, observation, compass(movement - WALK)),
                (GO_TO_PEAK, Some((peak, _))) => approach(agent, observation, peak.position),
                _ => Directive::default(),
            };
            directive.radio = Some(choice == RADIO && is_first_tick);
            actions = actions.direct(id.as_str(), directive);
        }
        actions
    }

    fn observe(&mut self, simulation: &Simulation) -> Vec<f32> {
        let lab = simulation.lab();
        let elapsed = time(lab.referee().world());
        let mut observations = Vec::with_capacity(self.ids.len() * length_of(&FIELDS));
        for (index, id) in self.ids.iter().enumerate() {
            if let Some((agent, observation)) = lab.agent(id).zip(lab.observation(id)) {
                let state = &mut self.states[index];
                state.peak = find_peak(agent, observation, state.peak);
                describe(agent, observation, state.peak.map(|(peak, _)| peak), elapsed, &mut observations);
            }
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
        for (id, state) in self.ids.iter().zip(&mut self.states) {
            let count = lab.agent(id).map_or(0, |agent| agent.counters().belief_messages);
            state.sent += count.checked_sub(state.counted).unwrap_or(count);
            state.counted = count;
            returns.push(shared - self.radio_cost * state.sent as f64);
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

/// A goal that is one tick away needs no search for a path, so a clear line is taken tick by tick.
fn approach(agent: &Agent, observation: &Observation, goal: Point) -> Directive {
    let here = observation.pose.position;
    let is_clear = agent.ground(observation).is_clear(here, goal);
    Directive::walk_to(if is_clear {
        here.towards(goal, agent.briefing().kit.body.top_speed())
    } else {
        goal
    })
}

fn at_large(agent: &Agent, observation: &Observation) -> impl Iterator<Item = TargetId> {
    let targets = (0..agent.briefing().targets.len() as u32).map(TargetId);
    targets.filter(|target| !observation.settled.contains(target))
}

/// The heaviest peak of the guard's beliefs. Unless there is a new lead, it is kept for a while, since the densest place in
/// a vague belief jumps about from tick to tick, and a guard who went for it would dither.
fn find_peak(agent: &Agent, observation: &Observation, last: Option<(Peak, Tick)>) -> Option<(Peak, Tick)> {
    let outlooks = || at_large(agent, observation).filter_map(|target| agent.outlook(target));
    let is_fresh =
        |&(_, found): &(Peak, Tick)| agent.tick().since(found) < agent.grid().scale().ticks(PEAK_KEPT);
    if last.as_ref().is_some_and(is_fresh) && outlooks().all(|outlook| outlook.lead_age() != Some(0)) {
        return last;
    }
    let peaks = outlooks().filter_map(|outlook| outlook.peak());
    Some((peaks.max_by(|first, second| first.mass.total_cmp(&second.mass))?, agent.tick()))
}

/// Appends one guard's observation to `out`.
fn describe(agent: &Agent, observation: &Observation, peak: Option<Peak>, elapsed: f32, out: &mut Vec<f32>) {
    let ground = agent.ground(observation);
    let here = observation.pose.position;
    let at_large: Vec<TargetId> = at_large(agent, observation).collect();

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

    out.extend(peak.map_or([0.0; 2], |peak| offset(&ground, here, peak.position)));
    out.push(peak.map_or(0.0, |peak| peak.mass.min(1.0)));
    out.extend(belief_around(agent, &at_large, &ground, here));
    out.extend(rays(&ground, here, |cell| ground.is_walkable(cell)));

    let mut peers = agent.comrades();
    peers.sort_by_key(|peer| here.distance_squared(peer.position).to_bits());
    for peer in peers.iter().take(PEERS) {
        out.push(1.0);
        out.extend(offset(&ground, here, peer.position));
    }
}

/// The mean of the guard's beliefs, by block. Whatever lies beyond the blocks is in the nearest of them.
fn belief_around(agent: &Agent, targets: &[TargetId], grid: &Grid, here: Point) -> [f32; BLOCKS * BLOCKS] {
    let per_cell = 1.0 / grid.scale().cells(BLOCK_SIDE);
    let last = (BLOCKS - 1) as f32;
    // Adding 2^23 rounds to a whole number and leaves that in the lowest bits. Unlike a cast, it vectorises.
    let block =
        |offset: f32| ((offset * per_cell + last / 2.0).clamp(0.0, last) + 8_388_608.0).to_bits() as u8;
    let mut masses = [0.0; BLOCKS * BLOCKS];
    for particles in targets.iter().filter_map(|&target| agent.belief(target)) {
        // A pass of its own lets the compiler vectorise the arithmetic.
        let positions = particles.xs().iter().zip(particles.ys());
        let indices: Vec<u8> =
            positions.map(|(x, y)| block(y - here.y) * BLOCKS as u8 + block(x - here.x)).collect();
        for (&index, weight) in indices.iter().zip(particles.weights()) {
            masses[usize::from(index)] += weight;
        }
    }
    masses.map(|mass: f32| (mass / targets.len().max(1) as f32).min(1.0))
}
