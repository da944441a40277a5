//! The world: owns the simulation's state, and runs the phases of each tick in order.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::geometry::{CellBox, Point, Pose};
use posse_common::grid::{FixtureId, Grid, MapView};
use posse_common::ids::{GuardId, Identity, Round, RunId, TargetId, Tick};
use posse_common::limits::MAX_TIPS;
use posse_common::models::Models;
use posse_common::observation::{Object, Observation, Reading};
use posse_common::reply::{Action, Report};
use posse_common::sensor::{Outline, Sound};
use posse_common::spec::{Invalid, within};
use posse_common::tip::Tip;
use posse_scene::Setup;

use crate::commands::{Order, PendingCommands, Refusal};
use crate::event::{Event, Outcome};
use crate::intruder::{Intruder, IntruderCommand, IntruderObservation, Intruders, Strike};
use crate::observation::Scene;
use crate::physics::{Fixtures, Guard, Items, JoinError, Squad};
use crate::reports::{GuardTrace, GuardView, ObjectTrace, ReadingTrace, TargetTrace, TargetView, TraceLine};
use crate::round::RoundState;

/// The ground truth of one run: the map, guards, intruders, fixtures and items.
///
/// ```
/// use std::sync::Arc;
///
/// use posse_common::geometry::{Point, Pose};
/// use posse_common::{briefing::Kit, ids::RunId, random::Seed, reply::Action};
/// use posse_world_core::{GuardSetup, Setup, World};
///
/// let mut setup = Setup::new(Arc::new("....".parse()?), Seed(1));
/// let pose = Pose { position: Point::new(0.5, 0.5), heading: 0.0 };
/// setup.guards.push(GuardSetup::new("ada".parse()?, pose, Kit::default()));
/// let mut world = World::new(setup, Default::default(), RunId(1))?;
/// let ada = world.join(&"ada".parse()?)?.identity.guard;
///
/// // The guard asks to move three cells, and its speed allows half a cell.
/// let observations = world.step(&[(ada, Action::new(Some(Point::new(3.5, 0.5)), None))].into());
/// assert_eq!(observations[0].1.pose.position, Point::new(1.0, 0.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct World {
    setup: Setup,
    run: RunId,
    tick: Tick,
    round: RoundState,
    fixtures: Fixtures,
    /// The map in a briefing.
    briefed_grid: Arc<Grid>,
    items: Items,
    squad: Squad,
    intruders: Intruders,
    pending: PendingCommands,
    events: Vec<Event>,
}

impl World {
    /// Creates a world at tick 0. Each guard is down until it joins.
    pub fn new(setup: Setup, models: Models, run: RunId) -> Result<Self, Invalid> {
        if setup.area.is_empty() {
            return Err(Invalid::new("the area for targets and recruits is empty"));
        }
        Ok(Self {
            squad: Squad::new(&setup, models.sensors)?,
            run,
            tick: Tick::default(),
            round: RoundState::default(),
            fixtures: Fixtures::new(&setup.grid, &setup.schedules)?,
            briefed_grid: if setup.is_map_unknown {
                Arc::new(setup.grid.blank())
            } else {
                setup.grid.clone()
            },
            items: Items::new(&setup.objects),
            intruders: Intruders::new(&setup.targets, &models.motion_models)?,
            pending: PendingCommands::default(),
            events: Vec::new(),
            setup,
        })
    }

    /// Advances one tick: resolves the previous tick's actions together, and returns an observation for each guard
    /// that is up. A guard with no action stands still.
    pub fn step(&mut self, actions: &BTreeMap<GuardId, Action>) -> Vec<(GuardId, Observation)> {
        self.tick = self.tick + 1;
        self.squad.move_all(&mut self.fixtures, actions);
        self.squad.interact(&mut self.fixtures, actions, &mut self.items, &mut self.events);
        self.squad.wake_due(self.tick, &mut self.events);
        if self.round.is_in_play() {
            self.move_intruders();
        } else {
            self.start_round();
        }
        self.update_fixtures();
        self.emit_noises();
        self.intruders.resolve_captures(self.fixtures.grid(), &mut self.squad, self.tick, &mut self.events);
        let mut observations = self.observe();
        self.deliver_tips(&mut observations);
        self.end_round_if_over();
        observations
    }

    fn start_round(&mut self) {
        self.round.begin_next(self.tick, self.intruders.is_played(), &mut self.events);
        self.squad.start_round(self.round.is_fresh_start());
        if self.round.is_fresh_start() {
            self.items = Items::new(&self.setup.objects);
        }
        self.intruders.enter(&self.setup, self.squad.guards(), self.round.number());
    }

    /// A strike takes effect at once, so an intruder sees the result of an earlier intruder's strike in the same tick.
    fn move_intruders(&mut self) {
        for index in 0..self.intruders.current().len() {
            let Some(action) = self.intruders.advance(index, &mut self.fixtures, self.squad.guards()) else {
                continue;
            };
            if let Some(noise) = action.noise {
                self.pending.add_noise(noise, index);
            }
            if let Some(strike) = action.strike {
                self.apply_strike(strike, index);
            }
        }
    }

    fn apply_strike(&mut self, strike: Strike, attacker: usize) {
        self.intruders.take_items(attacker, self.squad.guards()[strike.victim].inventory().keys());
        let name = self.intruders.current()[attacker].name();
        self.squad.knock_out(strike.victim, self.tick + strike.ticks, Some(name), &mut self.events);
    }

    fn update_fixtures(&mut self) {
        let is_occupied = |cells: CellBox| {
            let guards = self.squad.guards().iter().map(Guard::position);
            let intruders =
                self.intruders.at_large().filter_map(|(_, intruder)| intruder.position_if_present());
            guards.chain(intruders).any(|position| cells.contains(position.cell()))
        };
        let now = (self.tick, self.round.ticks(self.tick));
        let layouts = self.intruders.layouts(&self.fixtures);
        let would_lock_in = |map: &MapView, door: FixtureId| {
            self.squad.guards().iter().any(|guard| guard.is_shut_in_by(door, map))
        };
        self.fixtures.update(now, is_occupied, would_lock_in, &mut self.events);
        if layouts != self.intruders.layouts(&self.fixtures) {
            self.intruders.forget_paths();
        }
    }

    /// Emits the commanded and thrown noises, and then those that the set-up schedules for this tick.
    fn emit_noises(&mut self) {
        let round_tick = self.round.ticks(self.tick);
        let mut noises = self.pending.take_noises();
        for scheduled in &self.setup.noises {
            if scheduled.tick == round_tick {
                noises.push((scheduled.sound, scheduled.target.index()));
            }
        }
        for (sound, intruder) in noises {
            self.events.push(Event::Noise { at: sound.at });
            self.intruders.attribute_noise(intruder, sound);
        }
    }

    fn observe(&mut self) -> Vec<(GuardId, Observation)> {
        let scene = Scene {
            tick: self.tick,
            round: self.round.number(),
            is_fresh_start: self.round.is_fresh_start(),
            grid: self.fixtures.grid(),
            fixtures: &self.fixtures,
            is_map_unknown: self.setup.is_map_unknown,
            items: &self.items,
            intruders: &self.intruders,
        };
        scene.observe(&mut self.squad, &mut self.events)
    }

    /// Adds the commanded and the scheduled tip-offs to the observations. A guard that is down or out cold misses its own.
    fn deliver_tips(&mut self, observations: &mut [(GuardId, Observation)]) {
        let round_tick = self.round.ticks(self.tick);
        let scheduled = self.setup.tips.iter().filter(|scheduled| scheduled.tick == round_tick);
        let scheduled = scheduled.map(|scheduled| (scheduled.guard.clone(), scheduled.tip));
        for (guard, tip) in self.pending.take_tips().into_iter().chain(scheduled) {
            if let Some((_, observation)) = observations.iter_mut().find(|(id, _)| *id == guard)
                && let Some(target) = self.setup.targets.get(tip.target.index())
                && !observation.knocked_out
                && observation.tips.len() < MAX_TIPS
            {
                observation.tips.push(tip);
                self.events.push(Event::TippedOff { guard, target: target.name.clone(), at: tip.at });
            }
        }
    }

    fn end_round_if_over(&mut self) {
        let is_restarted = self.pending.take_restart();
        let outcome = if self.intruders.are_all_out() {
            Outcome::Capture
        } else if is_restarted {
            Outcome::Restart
        } else if self.round.ticks(self.tick) >= self.setup.limits.round_ticks {
            Outcome::Timeout
        } else {
            return;
        };
        // One escape decides the outcome, whatever ended the round.
        let outcome = if self.intruders.has_any_escaped() { Outcome::Escape } else { outcome };
        self.round.end(self.tick, outcome, &mut self.events);
    }

    /// Removes and returns the events since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}

/// Guards joining and leaving.
impl World {
    /// Brings a guard up in a new incarnation, at its body's current pose. A new name of the form `recruit-N` gets a
    /// new body.
    pub fn join(&mut self, id: &GuardId) -> Result<Briefing, JoinError> {
        let index = self.squad.join(id, &self.setup, &mut self.events)?;
        let guard = &self.squad.guards()[index];
        let identity = Identity { run: self.run, guard: id.clone(), incarnation: guard.incarnation() };
        let mut briefing = Briefing::new(identity, self.briefed_grid.clone(), guard.setup().kit.clone());
        briefing.is_map_unknown = self.setup.is_map_unknown;
        briefing.targets = self.setup.targets.iter().map(|target| target.name.clone()).collect();
        briefing.priors = self.setup.targets.iter().map(|target| target.prior.clone()).collect();
        briefing.roster = self.squad.guards().iter().map(|guard| guard.id().clone()).collect();
        briefing.seed = self.setup.seed.derive(&format!("guard/{id}"));
        briefing.radio_seed = self.setup.seed.derive("radio");
        Ok(briefing)
    }

    /// Marks a guard as down because its process is gone. The body stays in place and senses nothing.
    pub fn leave(&mut self, id: &GuardId) {
        self.squad.leave(id, &mut self.events);
    }

    /// The first unused name of the form `recruit-N`.
    pub fn next_recruit(&self) -> GuardId {
        self.squad.next_recruit()
    }

    /// Whether `identity` is the process that now controls its guard.
    pub(crate) fn is_current(&self, identity: &Identity) -> bool {
        identity.run == self.run && self.squad.is_current(identity)
    }
}

/// Commands from observers and players.
impl World {
    /// Carries out `order`. A refused order changes nothing.
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        match order {
            Order::Noise { sound, target } => self.order_noise(sound, target.as_deref())?,
            Order::Tip { guard, target, at, radius, confidence } => {
                let target = TargetId(self.named_or_first(target.as_deref())? as u32);
                let radius = radius.unwrap_or(self.grid().scale().cells(Tip::DEFAULT_RADIUS));
                self.order_tip(
                    &guard,
                    Tip::new(target, at, radius, confidence.unwrap_or(Tip::DEFAULT_CONFIDENCE))?,
                )?;
            }
            Order::KnockOut { guard, ticks } => self.order_knock_out(&guard, ticks)?,
            Order::Tune { guard, tuning } => self.squad.tune(guard.as_deref(), tuning, &mut self.events)?,
            Order::Play(target) => self.intruders.play(target.as_deref())?,
            Order::Release => self.intruders.release(),
            Order::Steer { heading, running } => self.order_steer(heading, running)?,
            Order::Throw(aim) => self.throw(self.intruders.played()?, aim)?,
            Order::Strike => self.strike(self.intruders.played()?)?,
            Order::Operate => self.operate(self.intruders.played()?)?,
            Order::Door { name, open } => self.fixtures.request(self.fixtures.find_door(&name)?, open, None),
            Order::Lamp { name, is_lit } => {
                self.fixtures.request(self.fixtures.find_lamp(&name)?, is_lit, None)
            }
            Order::Restart => self.pending.set_restart(self.round.is_in_play()),
        }
        Ok(())
    }

    fn order_noise(&mut self, sound: Sound, target: Option<&str>) -> Result<(), Refusal> {
        within("loudness", sound.loudness, 0.0..=Sound::MAX_LOUDNESS)?;
        self.grid().check_walkable(sound.at)?;
        self.pending.try_add_noise(sound, self.named_or_first(target)?)
    }

    fn order_tip(&mut self, name: &str, tip: Tip) -> Result<(), Refusal> {
        self.grid().check_inside(tip.at)?;
        let guard = &self.squad.guards()[self.squad.find(name)?];
        if !guard.is_conscious() {
            return Err(Refusal::not_now(format!("{name} is down or knocked out")));
        }
        self.pending.try_add_tip(guard.id(), tip)
    }

    /// The index of the target called `name`, or else of the first that is at large.
    fn named_or_first(&self, name: Option<&str>) -> Result<usize, Invalid> {
        match name {
            Some(name) => self.intruders.find(name),
            None => Ok(self.intruders.current().iter().position(Intruder::is_at_large).unwrap_or(0)),
        }
    }

    fn order_knock_out(&mut self, name: &str, ticks: u64) -> Result<(), Refusal> {
        within("ticks", ticks, 1..=1_000_000)?;
        let index = self.squad.find(name)?;
        let guard = &self.squad.guards()[index];
        if !guard.is_up() {
            return Err(Refusal::not_now(format!("{name} is down")));
        }
        if guard.is_knocked_out() {
            return Err(Refusal::not_now(format!("{name} is already knocked out")));
        }
        self.squad.knock_out(index, self.tick + ticks, None, &mut self.events);
        Ok(())
    }

    fn order_steer(&mut self, heading: Option<f32>, running: bool) -> Result<(), Refusal> {
        within("heading", heading.unwrap_or_default(), -360.0..=360.0)?;
        self.steer(self.intruders.played()?, heading, running)
    }

    fn steer(&mut self, index: usize, heading: Option<f32>, running: bool) -> Result<(), Refusal> {
        let intruder = self.intruders.commanded(index, self.round.is_in_play())?;
        intruder.player.steer(heading, running);
        Ok(())
    }

    fn throw(&mut self, index: usize, aim: Point) -> Result<(), Refusal> {
        let intruder = self.intruders.commanded(index, self.round.is_in_play())?;
        let sound = intruder.player.throw(self.fixtures.grid(), intruder.position, aim)?;
        self.pending.add_noise(sound, index);
        Ok(())
    }

    fn strike(&mut self, index: usize) -> Result<(), Refusal> {
        let intruder = self.intruders.commanded(index, self.round.is_in_play())?;
        let strike = intruder.player.strike(self.fixtures.grid(), intruder.position, self.squad.guards())?;
        self.apply_strike(strike, index);
        Ok(())
    }

    fn operate(&mut self, index: usize) -> Result<(), Refusal> {
        self.intruders.commanded(index, self.round.is_in_play())?;
        self.intruders.current()[index].operate(&mut self.fixtures)
    }
}

/// Intruders that programs control.
impl World {
    /// Replaces the plan of the target called `name` by commands, for the rest of the run.
    pub fn control_intruder(&mut self, name: &str) -> Result<(), Invalid> {
        self.intruders.control(name)
    }

    /// What the controlled target called `name` perceives now. There is no observation before the first tick.
    pub fn intruder_observation(&self, name: &str) -> Option<IntruderObservation> {
        let intruder = self.intruders.current().get(self.intruders.find(name).ok()?)?;
        IntruderObservation::of(intruder, self.fixtures.grid(), self.squad.guards())
    }

    /// Carries out as much of `command` as the controlled target called `name` can do now.
    pub fn command_intruder(&mut self, name: &str, command: IntruderCommand) -> Result<(), Invalid> {
        command.validate()?;
        let index = self.intruders.find(name)?;
        // Like a guard's move into a wall, a wish that cannot be met is no error.
        let _ = self.steer(index, command.heading, command.running);
        if let Some(aim) = command.throw {
            let _ = self.throw(index, aim);
        }
        if command.operate {
            let _ = self.operate(index);
        }
        if command.strike {
            let _ = self.strike(index);
        }
        Ok(())
    }
}

/// Read-only access.
impl World {
    /// The set-up that the world was created from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The current map, with the true state of every fixture.
    pub fn grid(&self) -> &Arc<Grid> {
        self.fixtures.grid()
    }

    /// The current tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The round in play, or the one that has just ended.
    pub fn round(&self) -> Round {
        self.round.number()
    }

    /// The first tick of [`World::round`].
    pub fn round_start(&self) -> Tick {
        self.round.start()
    }

    /// Whether the guards were put back at their starting poses in this tick.
    pub fn has_just_reset(&self) -> bool {
        self.round.is_fresh_start() && self.round.start() == self.tick
    }

    /// How [`World::round`] ended, if it has ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.round.outcome()
    }

    /// Each guard's name and pose, and whether the guard is up.
    pub fn guards(&self) -> impl Iterator<Item = (&GuardId, Pose, bool)> {
        self.squad.guards().iter().map(|guard| (guard.id(), guard.pose(), guard.is_up()))
    }

    /// The exact level of a guard's fullest awareness meter.
    pub(crate) fn awareness(&self, guard: &GuardId) -> f32 {
        let targets = self.intruders.at_large().map(|(id, _)| id);
        self.squad.get(guard).map_or(0.0, |guard| guard.sensors().awareness(targets))
    }

    /// The objects still on the floor.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = &Object> {
        self.items.iter()
    }

    /// The position of each target. That of an absent target is far outside the map.
    pub fn target_positions(&self) -> impl Iterator<Item = Point> {
        self.intruders.current().iter().map(Intruder::position)
    }

    /// The targets still at large, each with its position unless it is absent.
    pub fn at_large(&self) -> impl Iterator<Item = (TargetId, Option<Point>)> {
        self.intruders.at_large().map(|(id, intruder)| (id, intruder.position_if_present()))
    }

    /// Whether a player controls a target.
    #[doc(hidden)]
    pub fn is_played(&self) -> bool {
        self.intruders.is_played()
    }

    /// Whether any guard has a sensor that a noise can trigger.
    #[doc(hidden)]
    pub fn has_listeners(&self) -> bool {
        let mut outlines = self.squad.guards().iter().flat_map(|guard| guard.sensors().outlines());
        outlines.any(|outline| matches!(outline, Outline::Earshot(_)))
    }

    /// An observer's view of every guard, up or down.
    pub fn guard_views(&self) -> impl Iterator<Item = GuardView<'_>> {
        self.squad.guards().iter().map(|guard| GuardView::new(guard, self.squad.tuning_of(guard)))
    }

    /// An observer's view of every target. There are none before the first round.
    pub fn target_views(&self) -> impl Iterator<Item = TargetView<'_>> {
        self.intruders
            .current()
            .iter()
            .map(|intruder| TargetView::new(intruder, self.fixtures.grid(), self.squad.guards()))
    }

    /// The trace of the current tick. `reports` has each guard's latest report.
    pub(crate) fn trace_line(
        &self,
        reports: &BTreeMap<GuardId, Report>,
        readings: Option<&BTreeMap<GuardId, Vec<Reading>>>,
        with_particles: bool,
    ) -> TraceLine {
        let survey = self.setup.survey;
        let trace_guard = |guard: &Guard| {
            let mut trace = GuardTrace::new(guard, survey, reports.get(guard.id()), with_particles);
            trace.readings = readings.map(|readings| {
                let own = readings.get(guard.id()).into_iter().flatten();
                own.map(|reading| ReadingTrace::new(reading, guard, &self.setup.targets)).collect()
            });
            trace
        };
        TraceLine {
            version: TraceLine::VERSION,
            tick: self.tick,
            round: self.round.number(),
            targets: self
                .intruders
                .current()
                .iter()
                .filter_map(|intruder| TargetTrace::new(intruder, survey))
                .collect(),
            guards: self.squad.guards().iter().map(trace_guard).collect(),
            objects: self.items.iter().map(ObjectTrace::new).collect(),
        }
    }
}
