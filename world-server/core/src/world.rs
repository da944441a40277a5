//! The world's tick, and who is in it.

use std::collections::BTreeMap;

use posse_common::briefing::Briefing;
use posse_common::geometry::{Point, Pose};
use posse_common::ids::{GuardId, Identity, Round, RunId, TargetId, Tick};
use posse_common::limits::MAX_GUARDS;
use posse_common::observation::{Object, Observation};
use posse_common::reply::Action;
use posse_common::sensor::SensorRegistry;
use posse_common::spec::Invalid;

use crate::body::Guard;
use crate::event::{Event, Outcome};
use crate::floor::{Floor, noticed};
use crate::intruder::{Fate, Intruder};
use crate::meddling::Standing;
use crate::nearby::Nearby;
use crate::reach;
use crate::setup::{GuardSetup, Setup};

/// Why a guard was turned away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// The scenario has nobody of that name.
    #[error("{0}")]
    Unknown(Invalid),
    /// Another process is playing him.
    #[error("{0} is already up")]
    AlreadyUp(GuardId),
    /// There is no room for another recruit.
    #[error("the squad is full, at {MAX_GUARDS} guards")]
    Full,
}

/// The truth.
#[derive(Debug)]
pub struct World {
    pub(crate) setup: Setup,
    registry: SensorRegistry,
    run: RunId,
    tick: Tick,
    round: Round,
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
        let embody =
            |guard: &GuardSetup| Guard::new(guard.clone(), &registry, setup.seed, setup.targets.len());
        embody(&setup.recruit)?;
        let guards = setup.guards.iter().map(embody).collect::<Result<_, _>>()?;
        let (tick, round, targets, events) = Default::default();
        Ok(Self {
            places: setup.guards.iter().map(|guard| guard.id.clone()).zip(0..).collect(),
            floor: Floor::strewn_with(&setup.objects),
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

    /// Raises a guard where he lies, in a new incarnation. A new name of the form `recruit-N` gets a body.
    pub fn join(&mut self, id: &GuardId) -> Result<Briefing, JoinError> {
        if id.is_recruit() && !self.places.contains_key(id) {
            self.embody_recruit(id)?;
        }
        let roster: Vec<GuardId> = self.guards.iter().map(|guard| guard.setup.id.clone()).collect();
        let Some(guard) = self.guards.iter_mut().find(|guard| guard.setup.id == *id) else {
            return Err(JoinError::Unknown(Invalid::unknown(
                "guard",
                id.as_str(),
                roster.iter().map(GuardId::as_str),
            )));
        };
        if std::mem::replace(&mut guard.up, true) {
            return Err(JoinError::AlreadyUp(id.clone()));
        }
        guard.incarnation.0 += 1;
        self.events.push(Event::Joined { guard: id.clone(), incarnation: guard.incarnation });
        let identity = Identity { run: self.run, guard: id.clone(), incarnation: guard.incarnation };
        let mut briefing = Briefing::new(identity, self.setup.grid.clone(), guard.setup.kit.clone());
        briefing.targets = self.setup.targets.iter().map(|target| target.name.clone()).collect();
        briefing.roster = roster;
        briefing.seed = self.setup.seed.derive(&format!("guard/{id}"));
        briefing.radio_seed = self.setup.seed.derive("radio");
        Ok(briefing)
    }

    /// The first name of the form `recruit-N` that nobody has had.
    pub fn next_recruit(&self) -> GuardId {
        GuardId::recruits().find(|name| !self.places.contains_key(name)).expect("the names never run out")
    }

    /// Whether `identity` is the process that plays its guard now.
    pub(crate) fn is_current(&self, identity: &Identity) -> bool {
        let is_his = |guard: &Guard| guard.up && guard.incarnation == identity.incarnation;
        identity.run == self.run
            && self.places.get(&identity.guard).is_some_and(|&place| is_his(&self.guards[place]))
    }

    fn embody_recruit(&mut self, id: &GuardId) -> Result<(), JoinError> {
        if self.guards.len() >= MAX_GUARDS {
            return Err(JoinError::Full);
        }
        let (setup, mut stream) = (&self.setup, self.setup.seed.stream(&format!("spawn/{id}")));
        let position = setup.muster.unwrap_or_else(|| setup.area[stream.below(setup.area.len())].centre());
        let pose = Pose { position, heading: stream.uniform() * 360.0 };
        let recruit = GuardSetup { id: id.clone(), pose, ..setup.recruit.clone() };
        self.places.insert(id.clone(), self.guards.len());
        self.guards.push(
            Guard::new(recruit, &self.registry, setup.seed, setup.targets.len())
                .expect("built once in `new`"),
        );
        Ok(())
    }

    /// A guard's process is gone. His body stays where it is, and senses nothing.
    pub fn leave(&mut self, id: &GuardId) {
        if let Some(guard) = self.guards.iter_mut().find(|guard| guard.setup.id == *id && guard.up) {
            guard.up = false;
            self.events.push(Event::Down { guard: id.clone(), at: guard.pose.position });
        }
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
            guard.obey(&self.setup.grid, action.unwrap_or(&nothing));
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
            let ploy = target.advance(&self.setup.grid, &self.guards);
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
    fn round_ticks(&self) -> u64 {
        self.tick.since(self.round_start) + 1
    }

    fn make_captures(&mut self) {
        for (index, target) in self.targets.iter_mut().enumerate().filter(|(_, target)| target.is_at_large())
        {
            let seizing = |guard: &&mut Guard| guard.can_seize(&self.setup.grid, target.position());
            let Some(captor) = self.guards.iter_mut().find(seizing) else { continue };
            self.events.extend(captor.detect(self.tick, index, target, "touch".to_owned()));
            self.events
                .push(Event::Captured { guard: captor.setup.id.clone(), target: target.name().to_owned() });
            target.fate = Some(Fate::CaughtBy(captor.setup.id.clone()));
        }
    }

    fn observe_all(&mut self) -> Vec<(GuardId, Observation)> {
        let places = |is_wanted: fn(&Guard) -> bool| {
            let wanted = self.guards.iter().enumerate().filter(|(_, guard)| is_wanted(guard));
            Nearby::new(wanted.map(|(index, guard)| (index, guard.pose.position)))
        };
        // One who has never joined is not there to be seen, and a dead device does not fall over.
        let fallen =
            places(|guard| !guard.is_alert() && guard.incarnation.0 > 0 && guard.setup.kit.body.has_legs());
        let bodies = places(|_| true);
        let present: Vec<_> = (0..self.guards.len()).filter(|&index| self.guards[index].up).collect();
        present.into_iter().map(|index| self.observe(index, &bodies, &fallen)).collect()
    }

    fn observe(&mut self, index: usize, bodies: &Nearby, fallen: &Nearby) -> (GuardId, Observation) {
        let (guard, grid) = (&self.guards[index], &*self.setup.grid);
        let mut observation = Observation::new(self.round, guard.pose);
        let settled = self.targets.iter().zip(0..).filter(|(target, _)| !target.is_at_large());
        observation.settled = settled.map(|(_, id)| TargetId(id)).collect();
        (observation.knocked_out, observation.inventory) = (!guard.is_alert(), guard.inventory.clone());
        observation.tuning = guard.tuning.or(self.standing.tuning);
        if guard.is_alert() {
            let named = |(other, at): (usize, Point)| (self.guards[other].setup.id.clone(), at);
            observation.fallen = noticed(guard, grid, fallen).map(named).collect();
            observation.objects = self.floor.noticed_by(guard, grid);
            observation.reach = reach::of(index, &self.guards, bodies, grid);
            observation.readings = self.guards[index].sense(grid, self.tick, &self.targets, &mut self.events);
        }
        (self.guards[index].setup.id.clone(), observation)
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
