//! Decentralised tracking: one particle filter for each target, and the fusion rule that connects them to the peers'.

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::clue::ClueSensor;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::{FixtureKind, Grid};
use posse_common::ids::{Round, TargetId, Tick};
use posse_common::message::{Message, Payload, SendReason};
use posse_common::motion::MotionModel;
use posse_common::observation::{Observation, Reading};
use posse_common::prior::Prior;
use posse_common::random::{Seed, SimdRng};
use posse_common::sensor::{Sensor, Vantage};
use posse_common::spec::Invalid;
use posse_common::tip::Tip;
use posse_common::traffic::Discard;

use crate::audit::Audit;
use crate::constants::{ATTACKER_RADIUS, MAX_ATTACKER_RADIUS};
use crate::event::{Event, Load, Source};
use crate::filter::{ParticleFilter, Predictor};
use crate::fusion::{
    Belief, Claimed, Defended, FusionContext, FusionRule, GuardModel, OwnReading, Receipt, RuleProperties,
};
use crate::mapping::Clue;
use crate::mapping::Mapper;
use crate::registries::Registries;
use crate::snapshot::{SavedState, stored};

/// Another guard's reading, which only an oracle rule such as `shared` is given.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct RemoteMeasurement<'a> {
    /// The other guard's sensor.
    pub sensor: &'a dyn Sensor,
    /// Where the other guard was.
    pub pose: Pose,
    /// What the sensor returned.
    pub reading: &'a Reading,
}

/// A message for the fusion rule, with the target that it is about.
pub(crate) type Incoming<'m> = (TargetId, &'m Arc<Message>);

#[derive(Debug)]
pub(crate) struct Tracker {
    /// By target. There are none before the first round.
    beliefs: Vec<Belief>,
    /// By target.
    motion_models: Vec<Arc<dyn MotionModel>>,
    rule: Box<dyn FusionRule>,
    /// The most particles in all beliefs together.
    particle_budget: Option<usize>,
    seed: Seed,
}

impl Tracker {
    pub(crate) fn new(briefing: &Briefing, registries: &Registries) -> Result<Self, Invalid> {
        let settings = &briefing.kit.settings.belief;
        registries.check_belief_settings(settings)?;
        let mut motion_models = Vec::new();
        for target in &briefing.targets {
            motion_models.push(registries.motion_models.build(settings.motion_for(target))?.into());
        }
        let mut rule = registries.fusion_rules.build(&settings.fusion)?;
        if settings.defences {
            rule = Box::new(Defended::new(rule));
        }
        Ok(Self {
            beliefs: Vec::new(),
            motion_models,
            rule,
            particle_budget: settings.particle_budget,
            seed: briefing.seed,
        })
    }

    /// The messages that the rule can use and that are still current. A stale one is counted.
    pub(crate) fn select_messages<'m>(&self, context: &mut FusionContext<'m>) -> Vec<Incoming<'m>> {
        let settings = &context.guard.settings.belief;
        let mut selected = Vec::new();
        for message in context.heard {
            let Some(target) = message.payload.target() else { continue };
            let is_for_another_rule =
                matches!(&message.payload, Payload::Opaque(opaque) if opaque.rule != settings.fusion.kind);
            if is_for_another_rule {
                context.transmitter.discard(message, Discard::OtherRule);
                continue;
            }
            if !self.rule.accepts(&message.payload) {
                continue;
            }
            let relayed_for = match &message.payload {
                Payload::Evidence(evidence) => evidence.age.into(),
                _ => 0,
            };
            if message.round == context.round
                && context.tick.since(message.tick) + relayed_for <= settings.max_age
            {
                selected.push((target, message));
            } else {
                context.transmitter.discard(message, Discard::Stale);
            }
        }
        // Samples are mixed in before prediction, and so come before everything else.
        selected.sort_by_key(|(_, message)| !matches!(message.payload, Payload::Belief(_)));
        selected
    }

    /// Moves every belief on to the present tick.
    pub(crate) fn predict(&mut self, incoming: &[Incoming<'_>], context: &mut FusionContext<'_>) {
        let grid = context.guard.grid;
        for belief in &mut self.beliefs {
            let elapsed = context.tick.since(belief.filter().tick());
            if elapsed == 0 {
                continue;
            }
            let about_target = incoming.iter().filter(|(target, _)| *target == belief.target());
            let messages: Vec<&Message> = about_target.map(|&(_, message)| &**message).collect();
            belief.filter_mut().predict(grid, Tick(context.tick.0 - 1));
            self.rule.before_prediction(belief, &messages, context);
            belief.filter_mut().predict(grid, context.tick);
            self.rule.after_prediction(belief, &messages, context, elapsed);
        }
    }

    /// Gives each message to the rule, and logs or counts what came of it.
    pub(crate) fn fuse(&mut self, incoming: &[Incoming<'_>], context: &mut FusionContext<'_>) {
        for &(target, message) in incoming {
            // The receipt is logged ahead of any relay or answer that it causes.
            let log_position = context.transmitter.events.len();
            match self.rule.fuse(&mut self.beliefs[target.index()], message, context) {
                Receipt::Used | Receipt::Located => {
                    let age = context.tick.since(message.tick);
                    let event = Event::BeliefReceived {
                        id: message.id(),
                        target,
                        load: Load::of(&message.payload),
                        age,
                    };
                    context.transmitter.events.insert(log_position, event);
                }
                Receipt::Dropped => context.transmitter.discard(message, Discard::Refused),
                Receipt::Ignored => {}
            }
        }
    }

    /// Updates the beliefs with the guard's own readings, and then with any `remote` ones.
    pub(crate) fn update(
        &mut self,
        observation: &Observation,
        clues: &[Clue],
        remote: &[RemoteMeasurement<'_>],
        context: &mut FusionContext<'_>,
    ) {
        let GuardModel { grid, sensors, .. } = context.guard;
        let vantage = Vantage::new(grid, observation.pose);
        let as_reading = |tip: &Tip| Reading {
            sensor: context.guard.tip_sensor(),
            target: tip.target,
            values: tip.to_values(),
        };
        let mut indirect: Vec<Reading> = observation.tips.iter().map(as_reading).collect();
        indirect.extend(self.clue_readings(clues, context));
        for Reading { sensor: sensor_index, target, values } in observation.readings.iter().chain(&indirect) {
            let (Some(sensor), Some(belief)) =
                (sensors.get(*sensor_index), self.beliefs.get_mut(target.index()))
            else {
                continue;
            };
            let sensor = sensor.as_ref();
            let likelihood = update_with_own(belief, (*sensor_index, sensor), vantage, values, context);
            belief.add_to_trigger(likelihood, !values.is_empty());
            let reading = OwnReading { sensor_index: *sensor_index, sensor, vantage, values, likelihood };
            self.rule.on_reading(belief, &reading, context);
        }
        for RemoteMeasurement { sensor, pose, reading } in remote {
            if let Some(belief) = self.beliefs.get_mut(reading.target.index()) {
                belief.filter_mut().update(*sensor, Vantage::new(grid, *pose), &reading.values);
            }
        }
    }

    /// A reading for each clue and each target at large, any of which may have left it.
    fn clue_readings(&self, clues: &[Clue], context: &FusionContext<'_>) -> Vec<Reading> {
        let mut readings = Vec::new();
        let at_large = || self.beliefs.iter().filter(|belief| !context.settled.contains(&belief.target()));
        for clue in clues {
            for belief in at_large() {
                let (age, filter) = (context.tick.since(clue.since), belief.filter());
                let values = ClueSensor::reading(
                    clue.at,
                    age,
                    filter.motion().pace(),
                    at_large().count(),
                    filter.scale(),
                );
                readings.push(Reading {
                    sensor: context.guard.clue_sensor(),
                    target: belief.target(),
                    values,
                });
            }
        }
        readings
    }

    /// Applies what the map itself says. Nobody is in a locker that stands open, since whoever opened it would have caught
    /// them. And nobody is on ground that has turned out to be outside the level.
    pub(crate) fn rule_out(&mut self, mapper: &Mapper, here: Point) {
        let grid = mapper.grid();
        for (id, fixture) in grid.fixtures().iter().enumerate() {
            if fixture.kind == FixtureKind::Locker && grid.is_on(id) {
                self.beliefs.iter_mut().for_each(|belief| belief.filter_mut().rule_out(fixture.cells));
            }
        }
        if let Some(may_be_in_level) = mapper.extent_of_level(here.cell()) {
            for belief in &mut self.beliefs {
                belief.filter_mut().keep_where(grid, &may_be_in_level);
            }
        }
    }

    /// Resamples each belief if it needs that. The targets at large share any particle budget evenly.
    pub(crate) fn resample(&mut self, context: &FusionContext<'_>) {
        let settings = &context.guard.settings.belief;
        let at_large = self.beliefs.len().saturating_sub(context.settled.len()).max(1);
        for belief in &mut self.beliefs {
            let max_particles = match self.particle_budget {
                None => settings.particles,
                Some(_) if context.settled.contains(&belief.target()) => 1,
                Some(budget) => (budget / at_large).clamp(1, settings.particles),
            };
            belief.filter_mut().resample(context.guard.grid, settings, max_particles);
        }
    }

    /// Lets the rule send. If no peer is in range or the byte budget is spent, sending is deferred and the send trigger
    /// keeps its accumulated surprise.
    pub(crate) fn send(&mut self, context: &mut FusionContext<'_>) {
        if context.reach.nearest.is_empty() {
            return;
        }
        self.rule.start_sending(context);
        let count = self.beliefs.len();
        for offset in 0..count {
            // Starting from another target in each tick shares a tight budget between them.
            let belief = &mut self.beliefs[(context.tick.0 as u32 as usize + offset) % count];
            if !context.settled.contains(&belief.target()) && context.has_bytes() {
                self.rule.send(belief, context);
            }
        }
        self.rule.finish_sending(context);
    }

    /// Makes a message due about each target, unless the last was too recent or no peer is in range.
    pub(crate) fn request_messages(&mut self, context: &FusionContext<'_>) {
        if !context.reach.nearest.is_empty() {
            for belief in &mut self.beliefs {
                belief.request_message(context.guard.settings.belief.min_interval);
            }
        }
    }

    /// Replaces every belief by its prior, for a round whose first tick for this guard is `tick`. A target that is not
    /// in `priors` may be anywhere.
    pub(crate) fn start_round(&mut self, round: Round, tick: Tick, priors: &[Prior], guard: GuardModel<'_>) {
        let settings = &guard.settings.belief;
        self.beliefs.clear();
        for (target, model) in (0..).map(TargetId).zip(&self.motion_models) {
            let seed = self.seed.derive(&format!("belief/{round}/{target}"));
            let predictor = Predictor {
                model: model.clone(),
                rng: SimdRng::new(seed.stream("motion")),
                history_depth: self.rule.history_depth(guard),
                max_message_age: settings.max_age,
            };
            let filter = ParticleFilter::new(
                guard.grid,
                &priors.get(target.index()).cloned().unwrap_or_default(),
                settings.particles,
                predictor,
                tick,
                seed.stream("resample"),
            );
            self.beliefs.push(Belief::new(target, filter, seed.stream("subsample")));
        }
        self.rule.start_round(tick, guard);
    }

    /// Tells the rule that the guard has missed some of this round.
    pub(crate) fn note_absence(&mut self) {
        if !self.beliefs.is_empty() {
            self.rule.on_absence();
        }
    }

    /// The guard is back after being down, and should pass on what it knew.
    pub(crate) fn note_rejoining(&mut self) {
        for belief in &mut self.beliefs {
            belief.force_trigger(SendReason::Rejoined);
        }
        self.note_absence();
    }

    /// Takes a peer's silence as a pseudo-measurement: each target is `odds` times likelier wherever it could have got to
    /// in `ticks` from near `place`. Every guard who notices the silence does so itself, so this goes into no message.
    pub(crate) fn note_silence(&mut self, place: Point, ticks: u64, odds: f32) {
        for belief in &mut self.beliefs {
            let scale = belief.filter().scale();
            let strayed = belief.filter().motion().pace() * (ticks as f32).sqrt() * 2.0;
            belief.filter_mut().favour_disc(
                place,
                (scale.cells(ATTACKER_RADIUS) + strayed).min(scale.cells(MAX_ATTACKER_RADIUS)),
                odds,
            );
        }
    }

    pub(crate) fn on_map_changed(&mut self, grid: &Grid) {
        for belief in &mut self.beliefs {
            belief.filter_mut().project_onto(grid);
        }
    }

    pub(crate) fn beliefs(&self) -> &[Belief] {
        &self.beliefs
    }

    pub(crate) fn rule_properties(&self) -> RuleProperties {
        self.rule.properties()
    }

    pub(crate) fn set_particle_budget(&mut self, budget: Option<usize>) {
        self.particle_budget = budget;
    }

    pub(crate) fn audit(&self, audit: &mut Audit) {
        self.rule.audit(audit);
    }

    pub(crate) fn save(&self) -> stored::Tracker {
        let mut rule = SavedState::default();
        if !self.beliefs.is_empty() {
            self.rule.save(&mut rule);
        }
        stored::Tracker {
            beliefs: self.beliefs.iter().map(Belief::save).collect(),
            rule,
            particle_budget: self.particle_budget,
        }
    }

    /// Takes on the state that was stored in `round` at `tick`. The tracker must be new.
    pub(crate) fn restored(
        mut self,
        stored: stored::Tracker,
        round: Round,
        tick: Tick,
        guard: GuardModel<'_>,
    ) -> Result<Self, Invalid> {
        self.particle_budget = stored.particle_budget;
        if stored.beliefs.is_empty() {
            return Ok(self);
        }
        let misfit = || Invalid::new("its beliefs do not fit this map and these targets");
        if stored.beliefs.len() != guard.target_count {
            return Err(misfit());
        }
        self.start_round(round, tick, &[], guard);
        let pairs = std::mem::take(&mut self.beliefs).into_iter().zip(stored.beliefs);
        let restored = pairs.map(|(belief, stored)| belief.restored(stored, guard.grid, tick));
        self.beliefs = restored.collect::<Option<_>>().ok_or_else(misfit)?;
        self.rule.restore(&stored.rule, guard).map_err(|problem| problem.under("fusion"))?;
        Ok(self)
    }
}

/// Bayes' rule for one of the guard's own readings, which also tests or adds to the sightings whose outcome is open.
/// Returns the reading's marginal likelihood.
fn update_with_own(
    belief: &mut Belief,
    (index, sensor): (usize, &dyn Sensor),
    vantage: Vantage<'_>,
    values: &[f32],
    context: &mut FusionContext<'_>,
) -> f64 {
    let (target, now) = (belief.target(), context.tick);
    let update = |filter: &mut ParticleFilter| filter.update(sensor, vantage, values);
    if values.is_empty() {
        context.test_sightings(target, true, (now, now), belief.filter_mut(), |point| {
            let mut score = [0.0];
            sensor.score(vantage, values, &[point.x], &[point.y], &mut score);
            score[0]
        });
        return update(belief.filter_mut());
    }
    let footprint = sensor.footprint(vantage, values);
    let is_trusted = context.guard.is_taken_on_trust(index);
    let claimed = Claimed::of_reading(Source::Sensor(index), target, now, footprint, vantage.grid.scale());
    context.apply_sighting(claimed.filter(|_| !is_trusted), belief.filter_mut(), update)
}
