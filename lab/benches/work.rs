//! The work that is measured, by Criterion and against other libraries alike.
#![allow(dead_code, reason = "each harness uses its own part")]

use std::sync::Arc;

use posse_agent_core::{Agent, Step};
use posse_common::briefing::Briefing;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::{Grid, Terrain};
use posse_common::ids::Tick;
use posse_common::message::Message;
use posse_common::motion::{MotionModel, builtin_motion_models};
use posse_common::observation::Observation;
use posse_common::particles::{Particles, Workspace};
use posse_common::random::{Seed, SimdRng, Stream};
use posse_common::sensor::{Sensor, Vantage, builtin_sensors};
use posse_common::spec::Spec;
use posse_lab::Lab;
use posse_world_core::{Setup, World};

/// W1: a Gaussian walk, a range likelihood and systematic resampling, by the calls that a guard makes. The walls that
/// bound its map and the sensor's line of sight are extra work that the other libraries are spared.
pub(crate) struct RangeFilter {
    grid: Grid,
    sensor: Box<dyn Sensor>,
    motion: Box<dyn MotionModel>,
    pub(crate) particles: Particles,
    noise: SimdRng,
    stream: Stream,
    room: Workspace,
}

impl RangeFilter {
    pub(crate) const BEACON: Point = Point::new(100.5, 100.5);

    /// The prior is a Gaussian around [128, 128] with a standard deviation of 2.
    pub(crate) fn new(count: usize, seed: u64) -> Self {
        let (mut stream, spec) = (Seed(seed).stream("bench"), Spec::new("range").with("noise", 2));
        let prior = (0..count)
            .map(|_| stream.normal_pair())
            .map(|(x, y)| Point::new(128.0 + 2.0 * x, 128.0 + 2.0 * y));
        Self {
            particles: Particles::at(prior),
            grid: Grid::new(256, 256, vec![Terrain::FLOOR; 256 * 256]).unwrap(),
            sensor: builtin_sensors().build(&spec).unwrap(),
            motion: builtin_motion_models().build(&Spec::new("walk").with("sigma", 0.6)).unwrap(),
            noise: SimdRng::new(stream.fork()),
            stream,
            room: Workspace::default(),
        }
    }

    pub(crate) fn step(&mut self, range: f32) {
        let (particles, scores) = (&mut self.particles, &mut self.room.scores);
        self.motion.step(&self.grid, particles, &mut self.noise);
        scores.resize(particles.len(), 0.0);
        let vantage = Vantage::new(&self.grid, Pose { position: Self::BEACON, heading: 0.0 });
        self.sensor.score(vantage, &[range], particles.xs(), particles.ys(), scores);
        particles.update(scores, particles.weighted_sum(scores));
        particles.resample(particles.len(), &mut self.stream, &mut self.room);
    }
}

/// A square map with these percentages of walls and of foliage, scattered from a fixed seed.
pub(crate) fn scattered(side: u32, walls: f32, foliage: f32) -> String {
    let mut stream = Seed(1).stream("map");
    let mut cell = || match stream.uniform() * 100.0 {
        draw if draw < walls => '#',
        draw if draw < walls + foliage => char::from(b'1' + stream.below(5) as u8),
        _ => '.',
    };
    (0..side).flat_map(|_| (0..side).map(|_| cell()).chain(['\n']).collect::<Vec<_>>()).collect()
}

/// All that one guard was given in a run, so that his ticks can be timed with nothing else in between.
pub(crate) struct Tape {
    briefing: Briefing,
    pub(crate) ticks: Vec<(Observation, Vec<Arc<Message>>)>,
}

impl Tape {
    /// One for each guard of `setup`.
    pub(crate) fn record(setup: &Setup, ticks: u64) -> Vec<Self> {
        let mut world = World::new(setup.clone(), Default::default(), Lab::RUN).unwrap();
        let join = |guard: &posse_world_core::GuardSetup| Self {
            briefing: world.join(&guard.id).unwrap(),
            ticks: Vec::new(),
        };
        let mut tapes: Vec<Self> = setup.guards.iter().map(join).collect();
        let (mut agents, mut steps) = (tapes.iter().map(Self::agent).collect::<Vec<_>>(), Vec::<Step>::new());
        for tick in 1..=ticks {
            let actions = setup
                .guards
                .iter()
                .zip(&steps)
                .map(|(guard, step)| (guard.id.clone(), step.reply.action.clone()));
            let (observations, last) = (world.step(&actions.collect()), std::mem::take(&mut steps));
            for ((tape, agent), (guard, observation)) in tapes.iter_mut().zip(&mut agents).zip(observations) {
                let batches = last.iter().flat_map(|step| &step.outbox).filter(|batch| batch.to == guard);
                let inbox: Vec<_> = batches.flat_map(|batch| batch.messages.clone()).collect();
                steps.push(agent.step(Tick(tick), &observation, inbox.clone()));
                tape.ticks.push((observation, inbox));
            }
        }
        tapes
    }

    pub(crate) fn guard(&self) -> &str {
        self.briefing.identity.guard.as_str()
    }

    pub(crate) fn agent(&self) -> Agent {
        Agent::new(self.briefing.clone(), Default::default()).unwrap()
    }

    /// `agent` must have been given every earlier tick.
    pub(crate) fn play(&self, agent: &mut Agent, index: usize) -> Step {
        let (observation, inbox) = &self.ticks[index];
        agent.step(Tick(index as u64 + 1), observation, inbox.clone())
    }
}
