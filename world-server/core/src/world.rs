//! The world's tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round, RunId, TargetId, Tick};
use posse_common::observation::{Object, Observation};
use posse_common::reply::Action;
use posse_common::sensor::SensorRegistry;
use posse_common::spec::Invalid;

use crate::body::Guard;
use crate::doors::Door;
use crate::event::{Event, Outcome};
use crate::floor::Floor;
use crate::intruder::{Fate, Intruder};
use crate::meddling::Standing;
use crate::setup::{GuardSetup, Setup};

/// The truth.
///
/// ```
/// use std::sync::Arc;
///
/// use posse_common::geometry::{Point, Pose};
/// use posse_common::{briefing::Kit, ids::RunId, random::Seed, reply::Action};
/// use posse_world_core::{GuardSetup, Setup, World};
///
/// let (mut setup, ada) = (Setup::new(Arc::new("....".parse()?), Seed(1)), "ada".parse()?);
/// let pose = Pose { position: Point::new(0.5, 0.5), heading: 0.0 };
/// setup.guards.push(GuardSetup::new(ada, pose, Kit::default()));
/// let mut world = World::new(setup, Default::default(), RunId(1))?;
/// let ada = world.join(&"ada".parse()?)?.identity.guard;
///
/// // He asks for three cells, and gets the half that his speed allows.
/// let observations = world.step(&[(ada, Action::new(Some(Point::new(3.5, 0.5)), None))].into());
/// assert_eq!(observations[0].1.pose.position, Point::new(1.0, 0.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct World {
    pub(crate) setup: Setup,
    /// The map as it is now.
    pub(crate) grid: Arc<Grid>,
    pub(crate) doors: Vec<Door>,
    pub(crate) registry: SensorRegistry,
    pub(crate) run: RunId,
    pub(crate) tick: Tick,
    pub(crate) round: Round,
    round_start: Tick,
    /// How the round ended, from its last tick until the next begins.
    outcome: Option<Outcome>,
    pub(crate) standing: Standing,
    pub(crate) guards: Vec<Guard>,
    /// Each guard's place in that list.
    pub(crate) places: BTreeMap<GuardId, usize>,
    pub(crate) targets: Vec<Intruder>,
    pub(crate) floor: Floor,
    pub(crate) events: Vec<Event>,
}

impl World {
    /// A world at tick 0, with every guard down until he joins.
    pub fn new(setup: Setup, registry: SensorRegistry, run: RunId) -> Result<Self, Invalid> {
        if setup.area.is_empty() {
            return Err(Invalid::new("the area for targets and recruits is empty"));
        }
        setup.check_particle_total(&setup.guards)?;
        let embody =
            |guard: &GuardSetup| Guard::new(guard.clone(), &registry, setup.seed, setup.targets.len());
        embody(&setup.recruit)?;
        let guards = setup.guards.iter().map(embody).collect::<Result<_, _>>()?;
        let (tick, round, targets, events) = Default::default();
        Ok(Self {
            places: setup.guards.iter().map(|guard| guard.id.clone()).zip(0..).collect(),
            floor: Floor::strewn_with(&setup.objects),
            grid: setup.grid.clone(),
            doors: vec![Door::default(); setup.doors.len()],
            setup,
            registry,
            run,
            tick,
            round,
            round_start: tick,
            outcome: None,
            standing: Standing::default(),
            guards,
            targets,
            events,
        })
    }

    /// What it started from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The map as it is now, with its closed doors as walls.
    pub fn grid(&self) -> &Arc<Grid> {
        &self.grid
    }

    /// The present.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The round in play, or the one that has just ended.
    pub fn round(&self) -> Round {
        self.round
    }

    /// The first tick of that round.
    pub fn round_start(&self) -> Tick {
        self.round_start
    }

    /// How that round ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub(crate) fn is_round_in_play(&self) -> bool {
        self.round > Round(0) && self.outcome.is_none()
    }

    /// Every guard's name and pose, and whether he is up.
    pub fn guards(&self) -> impl Iterator<Item = (&GuardId, Pose, bool)> {
        self.guards.iter().map(|guard| (&guard.setup.id, guard.pose, guard.up))
    }

    /// The objects still on the floor.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = &Object> {
        self.floor.objects()
    }

    /// Where each target is.
    pub fn target_positions(&self) -> impl Iterator<Item = Point> {
        self.targets.iter().map(Intruder::position)
    }

    /// The targets still at large, each with where it is unless it is absent.
    pub fn at_large(&self) -> impl Iterator<Item = (TargetId, Option<Point>)> {
        self.targets
            .iter()
            .zip(0..)
            .filter(|(target, _)| target.is_at_large())
            .map(|(target, id)| (TargetId(id), target.whereabouts()))
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Resolves the last tick's actions together, and returns the next tick's observation for each guard
    /// who is up. A guard with no action stands still.
    pub fn step(&mut self, actions: &BTreeMap<GuardId, Action>) -> Vec<(GuardId, Observation)> {
        self.tick = self.tick + 1;
        self.move_guards(actions);
        self.use_hands(actions);
        self.wake_guards();
        if self.is_round_in_play() {
            self.move_targets()
        } else {
            self.start_round()
        }
        self.swing_doors();
        self.make_noises();
        self.make_captures();
        let observations = self.observe_all();
        self.judge_round();
        observations
    }

    fn move_guards(&mut self, actions: &BTreeMap<GuardId, Action>) {
        let nothing = Action::default();
        for guard in &mut self.guards {
            let action = actions.get(&guard.setup.id).filter(|_| guard.is_alert());
            guard.obey(&self.grid, action.unwrap_or(&nothing));
        }
    }

    fn wake_guards(&mut self) {
        for guard in &mut self.guards {
            let woke = guard.out_until.take_if(|until| *until <= self.tick);
            self.events.extend(woke.map(|_| Event::Woke { guard: guard.setup.id.clone(), reviver: None }));
        }
    }

    fn move_targets(&mut self) {
        for index in 0..self.targets.len() {
            let Some(target) = self.targets.get_mut(index).filter(|target| target.is_at_large()) else {
                continue;
            };
            let ploy = target.advance(&self.grid, &self.guards);
            self.standing.noises.extend(ploy.noise.map(|noise| (noise, index)));
            if let Some((victim, ticks)) = ploy.blow {
                self.knock_out(victim, ticks, Some(index));
            }
        }
    }

    /// `victim` and `striker` are places in the lists of guards and of targets.
    pub(crate) fn knock_out(&mut self, victim: usize, ticks: u64, striker: Option<usize>) {
        let guard = &mut self.guards[victim];
        guard.out_until = Some(self.tick + ticks);
        self.events.push(Event::KnockedOut {
            guard: guard.setup.id.clone(),
            target: striker.map(|index| self.targets[index].name().to_owned()),
            at: guard.pose.position,
        });
    }

    fn start_round(&mut self) {
        (self.round, self.round_start, self.outcome) = (Round(self.round.0 + 1), self.tick, None);
        let (setup, guards) =
            (&self.setup, self.guards.iter().map(|guard| guard.pose.position).collect::<Vec<_>>());
        let enter = |target| Intruder::enter(target, &setup.area, &guards, setup.seed, self.round);
        self.targets = setup.targets.iter().map(enter).collect();
        self.seat_player();
        self.guards.iter_mut().for_each(Guard::forget_detections);
        self.events.push(Event::RoundStarted { round: self.round });
    }

    fn make_noises(&mut self) {
        let now = self.round_ticks();
        let scripted = self.setup.noises.iter().filter(|noise| noise.tick == now);
        let scripted = scripted.map(|noise| (noise.sound, noise.target.index()));
        for (sound, target) in self.standing.noises.drain(..).chain(scripted) {
            self.events.push(Event::Noise { at: sound.at });
            self.targets.get_mut(target).into_iter().for_each(|target| target.be_mistaken_for(sound));
        }
    }

    /// The ticks of this round so far, the present one included.
    pub(crate) fn round_ticks(&self) -> u64 {
        self.tick.since(self.round_start) + 1
    }

    fn make_captures(&mut self) {
        for (index, target) in self.targets.iter_mut().enumerate().filter(|(_, target)| target.is_at_large())
        {
            let seizing = |guard: &&mut Guard| guard.can_seize(&self.grid, target.position());
            let Some(captor) = self.guards.iter_mut().find(seizing) else { continue };
            self.events.extend(captor.detect(self.tick, index, target, "touch".to_owned()));
            self.events
                .push(Event::Captured { guard: captor.setup.id.clone(), target: target.name().to_owned() });
            target.fate = Some(Fate::CaughtBy(captor.setup.id.clone()));
        }
    }

    fn judge_round(&mut self) {
        let ticks = self.round_ticks();
        let all_settled = !self.targets.is_empty() && !self.targets.iter().any(Intruder::is_at_large);
        let restart = std::mem::take(&mut self.standing.restart);
        if !all_settled && !restart && ticks < self.setup.limits.round_ticks {
            return;
        }
        let outcome = match self.targets.iter().any(|target| target.fate == Some(Fate::Escaped)) {
            true => Outcome::Escape,
            false if all_settled => Outcome::Capture,
            false if restart => Outcome::Restart,
            false => Outcome::Timeout,
        };
        let captor = self.events.iter().rev().find_map(|event| match event {
            Event::Captured { guard, .. } if outcome == Outcome::Capture => Some(guard.clone()),
            _ => None,
        });
        self.events.push(Event::RoundEnded { round: self.round, outcome, captor, ticks });
        self.outcome = Some(outcome);
    }
}
