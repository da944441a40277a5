//! All the guards' bodies: membership, actions, knock-outs and tuning.

use std::collections::BTreeMap;

use posse_common::ability::Ability;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Identity, ObjectId, Tick};
use posse_common::limits::MAX_GUARDS;
use posse_common::observation::Tuning;
use posse_common::reply::{Action, Deed};
use posse_common::sensor::SensorRegistry;
use posse_common::spec::Invalid;
use posse_scene::{GuardSetup, Setup};

use super::fixtures::{Fixtures, Operator};
use super::guard::{Guard, is_current_incarnation};
use super::items::Items;
use super::movement::can_touch;
use crate::event::Event;

/// Why a guard could not join.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// The scenario has no guard of that name.
    #[error("{0}")]
    Unknown(Invalid),
    /// Another process already controls the guard.
    #[error("{0} is already up")]
    AlreadyUp(GuardId),
    /// The squad has no room for another recruit.
    #[error("the squad is full, at {MAX_GUARDS} guards")]
    Full,
    /// Another recruit would take the squad past its limit on particles.
    #[error("the squad is full: {0}")]
    TooManyParticles(Invalid),
}

/// Every guard, up or down. Guards are never removed, so an index stays valid for the whole run.
#[derive(Debug)]
pub(crate) struct Squad {
    guards: Vec<Guard>,
    index_by_id: BTreeMap<GuardId, usize>,
    /// Builds the sensors of recruits.
    registry: SensorRegistry,
    /// The overrides commanded for the whole squad, which later recruits inherit.
    squad_tuning: Tuning,
}

impl Squad {
    /// Creates the guards of `setup`, all down.
    pub(crate) fn new(setup: &Setup, registry: SensorRegistry) -> Result<Self, Invalid> {
        setup.check_particle_total(&setup.guards)?;
        let build =
            |guard: &GuardSetup| Guard::new(guard.clone(), &registry, setup.seed, setup.targets.len());
        // Invalid sensors in the recruit template must fail now, and not when a recruit joins.
        build(&setup.recruit)?;
        let guards = setup.guards.iter().map(build).collect::<Result<_, _>>()?;
        let index_by_id = setup.guards.iter().map(|guard| guard.id.clone()).zip(0..).collect();
        Ok(Self { guards, index_by_id, registry, squad_tuning: Tuning::default() })
    }

    pub(crate) fn guards(&self) -> &[Guard] {
        &self.guards
    }

    pub(crate) fn get(&self, id: &GuardId) -> Option<&Guard> {
        self.index_by_id.get(id).map(|&index| &self.guards[index])
    }

    pub(crate) fn guard_mut(&mut self, index: usize) -> &mut Guard {
        &mut self.guards[index]
    }

    /// The index of the guard called `name`.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Invalid> {
        Invalid::find("guard", name, self.guards.iter().map(|guard| guard.id().as_str()))
    }

    /// Marks a guard as up in a new incarnation, and returns its index. A new recruit first gets a body.
    pub(crate) fn join(
        &mut self,
        id: &GuardId,
        setup: &Setup,
        events: &mut Vec<Event>,
    ) -> Result<usize, JoinError> {
        if id.is_recruit() && !self.index_by_id.contains_key(id) {
            self.spawn_recruit(id, setup)?;
        }
        let index = self.find(id.as_str()).map_err(JoinError::Unknown)?;
        let guard = &mut self.guards[index];
        if guard.is_up() {
            return Err(JoinError::AlreadyUp(id.clone()));
        }
        guard.connect();
        events.push(Event::Joined { guard: id.clone(), incarnation: guard.incarnation() });
        Ok(index)
    }

    fn spawn_recruit(&mut self, id: &GuardId, setup: &Setup) -> Result<(), JoinError> {
        if self.guards.len() >= MAX_GUARDS {
            return Err(JoinError::Full);
        }
        let enlarged = self.guards.iter().map(Guard::setup).chain([&setup.recruit]);
        setup.check_particle_total(enlarged).map_err(JoinError::TooManyParticles)?;
        let mut stream = setup.seed.stream(&format!("spawn/{id}"));
        let position = setup.muster.unwrap_or_else(|| setup.area[stream.below(setup.area.len())].centre());
        let pose = Pose { position, heading: stream.uniform() * 360.0 };
        let mut recruit = setup.recruit.clone();
        recruit.id = id.clone();
        recruit.pose = pose;
        let guard = Guard::new(recruit, &self.registry, setup.seed, setup.targets.len())
            .expect("built once in `new`");
        self.index_by_id.insert(id.clone(), self.guards.len());
        self.guards.push(guard);
        Ok(())
    }

    /// Marks a guard as down, if it is up.
    pub(crate) fn leave(&mut self, id: &GuardId, events: &mut Vec<Event>) {
        if let Some(guard) = self.guards.iter_mut().find(|guard| guard.id() == id && guard.is_up()) {
            guard.disconnect();
            events.push(Event::Down { guard: id.clone(), at: guard.position() });
        }
    }

    /// The first unused name of the form `recruit-N`.
    pub(crate) fn next_recruit(&self) -> GuardId {
        GuardId::recruits()
            .find(|name| !self.index_by_id.contains_key(name))
            .expect("the names never run out")
    }

    /// Whether the guard that `identity` names is up in that incarnation.
    pub(crate) fn is_current(&self, identity: &Identity) -> bool {
        let index = self.index_by_id.get(&identity.guard);
        index.is_some_and(|&index| is_current_incarnation(&self.guards[index], identity))
    }

    /// Moves every guard. A guard that is unconscious or has no action stands still.
    pub(crate) fn move_all(&mut self, fixtures: &mut Fixtures, actions: &BTreeMap<GuardId, Action>) {
        let stand_still = Action::default();
        for guard in &mut self.guards {
            match actions.get(guard.id()) {
                Some(action) if guard.is_conscious() => guard.apply(fixtures, action),
                _ => guard.apply(fixtures, &stand_still),
            }
        }
    }

    /// Carries out deeds in index order, so the lower index wins a contested object.
    pub(crate) fn interact(
        &mut self,
        fixtures: &mut Fixtures,
        actions: &BTreeMap<GuardId, Action>,
        items: &mut Items,
        events: &mut Vec<Event>,
    ) {
        // The deeds are collected first, so that a guard revived in this tick does not also act in it.
        let mut deeds = Vec::new();
        for (index, guard) in self.guards.iter().enumerate() {
            if guard.is_conscious()
                && let Some(action) = actions.get(guard.id())
                && let Some(deed) = &action.deed
            {
                deeds.push((index, deed));
            }
        }
        for (actor, deed) in deeds {
            let kit = &self.guards[actor].setup().kit;
            match deed {
                Deed::PickUp(object) if kit.can(Ability::PickUp) => {
                    self.pick_up(fixtures.grid(), actor, *object, items, events)
                }
                Deed::Revive(patient) if kit.can(Ability::Revive) => {
                    self.revive(fixtures.grid(), actor, patient, events)
                }
                Deed::Operate(name, is_on) => {
                    if let Some(fixture) = fixtures.grid().fixture_named(name) {
                        let guard = &self.guards[actor];
                        let arm = (guard.position(), guard.reach());
                        fixtures.operate(
                            (fixture, *is_on),
                            arm,
                            guard.access(),
                            Operator::Guard(guard.id().clone()),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn pick_up(
        &mut self,
        grid: &Grid,
        actor: usize,
        id: ObjectId,
        items: &mut Items,
        events: &mut Vec<Event>,
    ) {
        let guard = &mut self.guards[actor];
        let Some(object) = items.take(grid, id, guard.position(), guard.reach()) else { return };
        guard.add_item(object.kind.clone());
        events.push(Event::Collected {
            guard: guard.id().clone(),
            kind: object.kind,
            left: items.iter().len(),
        });
    }

    fn revive(&mut self, grid: &Grid, actor: usize, patient_id: &GuardId, events: &mut Vec<Event>) {
        let Some(&index) = self.index_by_id.get(patient_id) else { return };
        let reviver = &self.guards[actor];
        let patient = &self.guards[index];
        if patient.is_knocked_out()
            && can_touch(grid, reviver.position(), patient.position(), reviver.reach())
        {
            events.push(Event::Woke { guard: patient_id.clone(), reviver: Some(reviver.id().clone()) });
            self.guards[index].wake();
        }
    }

    /// Knocks out the guard at `index`. `attacker` is the name of the intruder responsible, if there is one.
    pub(crate) fn knock_out(
        &mut self,
        index: usize,
        until: Tick,
        attacker: Option<&str>,
        events: &mut Vec<Event>,
    ) {
        let guard = &mut self.guards[index];
        guard.knock_out(until);
        events.push(Event::KnockedOut {
            guard: guard.id().clone(),
            target: attacker.map(str::to_owned),
            at: guard.position(),
        });
    }

    /// Wakes the guards whose knock-out has expired.
    pub(crate) fn wake_due(&mut self, now: Tick, events: &mut Vec<Event>) {
        for guard in &mut self.guards {
            if guard.is_due_to_wake(now) {
                guard.wake();
                events.push(Event::Woke { guard: guard.id().clone(), reviver: None });
            }
        }
    }

    /// The first guard that captures an intruder at `position`.
    pub(crate) fn captor_at(&mut self, grid: &Grid, position: Point) -> Option<&mut Guard> {
        self.guards.iter_mut().find(|guard| guard.can_capture(grid, position))
    }

    /// With `is_fresh_start`, the guards also go back to where the scenario put them.
    pub(crate) fn start_round(&mut self, is_fresh_start: bool) {
        for guard in &mut self.guards {
            guard.start_round();
            if is_fresh_start {
                guard.return_to_start();
            }
        }
    }

    /// Overrides settings for the guard called `name`, or for the whole squad.
    pub(crate) fn tune(
        &mut self,
        name: Option<&str>,
        tuning: Tuning,
        events: &mut Vec<Event>,
    ) -> Result<(), Invalid> {
        if tuning == Tuning::default() {
            return Err(Invalid::new("give a tau, a trust or both"));
        }
        if let Some(name) = name {
            let index = self.find(name)?;
            let guard = &mut self.guards[index];
            guard.tune(tuning);
            events.push(Event::Tuned { guard: Some(guard.id().clone()), tuning });
        } else {
            for guard in &mut self.guards {
                guard.tune(tuning);
            }
            self.squad_tuning = tuning.or(self.squad_tuning);
            events.push(Event::Tuned { guard: None, tuning });
        }
        Ok(())
    }

    /// The overrides in force for `guard`: its own, and the squad's where it has none.
    pub(crate) fn tuning_of(&self, guard: &Guard) -> Tuning {
        guard.tuning().or(self.squad_tuning)
    }
}
