//! One guard, and its tick. The tick passes values between tracking, teaming and behaviour, which do not import one another.

mod accounting;
mod acting;
mod alerting;
mod amendment;
mod directive;
mod equipment;
mod input;
mod mapping;
mod save;
mod view;

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::clue::ClueSensor;
use posse_common::detection::DetectionSensor;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round, Tick};

use posse_common::message::{Batch, Message};
use posse_common::observation::{Observation, Tuning};

use posse_common::reply::{Action, Counters, Origin, Reply};
use posse_common::sensor::Sensor;
use posse_common::spec::Invalid;

use posse_common::tip::TipSensor;

use self::alerting::{Alerting, AlertingInput};
pub use self::directive::Directive;
use self::equipment::Equipment;
pub use self::view::Route;

use crate::behavior::{Decision, Stack};
use crate::event::Event;
use crate::fusion::{FusionContext, GuardModel, Reliability, Transmitter};
use crate::locomotion::Locomotion;
use crate::mapping::{Clue, Mapper};
use crate::perception::{AlertRules, Barks, LeashArea, Reachability};
use crate::radio::{Accounts, Radio};
use crate::registries::Registries;
use crate::reply::Reporter;
use crate::response::ResponseContext;
use crate::stack_store::StackStore;
use crate::teaming::{MetaLayer, TeamingContext};
use crate::tracker::{RemoteMeasurement, Tracker};

/// All that comes of one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// For the world: the action, with the report of why.
    pub reply: Reply,
    /// For the guard's peers: at most one batch each.
    pub outbox: Vec<Batch>,
    /// For the log.
    pub events: Vec<Event>,
}

/// A tick in which the guard has updated its beliefs and its alert level, and has yet to radio and to act.
#[derive(Debug)]
#[doc(hidden)]
pub struct Perceived {
    events: Vec<Event>,
    /// How many of `events` came of receiving.
    radio_events: usize,
    /// What stands for the observation, if it had to be amended.
    amended: Option<Box<Observation>>,
    /// It is `None` while the guard is knocked out.
    reaction: Option<Reaction>,
}

#[derive(Debug)]
struct Reaction {
    ground: Arc<Grid>,
    leash: Option<LeashArea>,
    cue: Option<&'static str>,
}

/// One guard.
#[derive(Debug)]
pub struct Agent {
    /// Its `tau` and `trust` are those of `tuning`, where that has any.
    briefing: Briefing,
    /// The briefing's own `tau` and `trust`.
    untuned: (Option<f32>, f32),
    tuning: Tuning,
    registries: Registries,
    /// Those of the kit, and then the four that score tip-offs, clues and a game's detections.
    sensors: Vec<Box<dyn Sensor>>,

    tick: Tick,
    /// The round that the beliefs are about.
    round: Round,
    is_knocked_out: bool,
    /// A program decides what the guard radios, so the guard raises no alarm of its own accord.
    is_directed: bool,
    mapper: Mapper,
    equipment: Equipment,

    radio: Radio,
    tracker: Tracker,
    reliability: Reliability,
    meta_layer: MetaLayer,
    rules: AlertRules,
    alerting: Alerting,
    barks: Barks,
    /// Where the guard last was while calm. A leash is tied there if the guard has no post or route.
    home: Option<Point>,
    stack: Stack,
    locomotion: Locomotion,
    counters: Counters,
    /// What the radio let through in this tick.
    heard: Vec<Arc<Message>>,
    /// The discards that the transport has reported since the last step.
    pending_events: Vec<Event>,
}

impl Agent {
    /// Creates a guard who knows nothing but its briefing.
    pub fn new(briefing: Briefing, registries: Registries) -> Result<Self, Invalid> {
        let kit = &briefing.kit;
        kit.validate()?;
        let tracker = Tracker::new(&briefing, &registries)?;
        let mut sensors = registries.sensors.build_all(&kit.sensors).map_err(|bad| bad.under("sensors"))?;
        sensors.push(Box::new(TipSensor));
        sensors.push(Box::new(ClueSensor::default()));
        sensors.push(Box::new(DetectionSensor { is_sight: true }));
        sensors.push(Box::new(DetectionSensor { is_sight: false }));
        Ok(Self {
            untuned: (kit.settings.belief.tau, kit.settings.belief.trust),
            tuning: Tuning::default(),
            sensors,
            tick: Tick::default(),
            round: Round::default(),
            is_knocked_out: false,
            is_directed: false,
            mapper: Mapper::new(&briefing),
            equipment: Equipment::new(kit, Vec::new()),
            radio: Radio::new(&briefing, !tracker.rule_properties().is_radio_off),
            tracker,
            reliability: Reliability::default(),
            meta_layer: MetaLayer::new(&briefing),
            rules: AlertRules::new(&kit.settings.alert, briefing.grid.scale()),
            alerting: Alerting::default(),
            barks: Barks::default(),
            home: None,
            stack: Stack::new(&kit.layers, registries.layer_factory(&briefing.grid), briefing.seed)?,
            locomotion: Locomotion::default(),
            counters: Counters::default(),
            heard: Vec::new(),
            pending_events: Vec::new(),
            briefing,
            registries,
        })
    }

    /// Plays one tick. Ticks must rise, and may skip. `inbox` is whatever has arrived since the last call, in any
    /// order; a message is held until the tick after it was sent. A guard whose pose is in a wall or off the map takes
    /// itself to be on the nearest floor. It believes a sighting that its own map rules out.
    ///
    /// # Errors
    ///
    /// If the tick does not rise, the pose is not finite, or a reading does not fit the briefing. Nothing changes then.
    pub fn try_step(
        &mut self,
        tick: Tick,
        observation: &Observation,
        inbox: Vec<Arc<Message>>,
    ) -> Result<Step, Invalid> {
        self.check_input(tick, observation)?;
        let vouched = self.with_sightings_vouched_for(observation);
        let observation = vouched.as_ref().unwrap_or(observation);
        let perceived = self.perceive(tick, observation, inbox, &[]);
        Ok(self.respond(perceived, observation, None))
    }

    /// As [`Agent::try_step`], for a caller whose input is known to be right.
    ///
    /// # Panics
    ///
    /// If it is not.
    #[track_caller]
    pub fn step(&mut self, tick: Tick, observation: &Observation, inbox: Vec<Arc<Message>>) -> Step {
        match self.try_step(tick, observation, inbox) {
            Ok(step) => step,
            Err(problem) => panic!("{} cannot take this step: {problem}", self.briefing.identity.guard),
        }
    }

    /// The first half of [`Agent::step`]. The guard also updates its beliefs with the `remote` readings of an oracle rule.
    #[doc(hidden)]
    pub fn perceive(
        &mut self,
        tick: Tick,
        observation: &Observation,
        inbox: Vec<Arc<Message>>,
        remote: &[RemoteMeasurement<'_>],
    ) -> Perceived {
        let mut events = std::mem::take(&mut self.pending_events);
        self.receive(tick, observation, inbox, &mut events);
        let radio_events = events.len();
        if let Some(changed) = self.equipment.changed_by(&self.briefing.kit, observation) {
            self.equipment = changed;
        }
        self.update_map(tick, observation);
        let amended = self.amended(observation).map(Box::new);
        let observation = amended.as_deref().unwrap_or(observation);
        self.begin_tick(tick, observation);
        let clues = self.find_clues(observation);

        let (tracker, mut context) = self.tracking(observation, &mut events);
        let incoming = tracker.select_messages(&mut context);
        tracker.predict(&incoming, &mut context);
        tracker.fuse(&incoming, &mut context);
        tracker.update(observation, &clues, remote, &mut context);
        self.tracker.rule_out(&self.mapper, observation.pose.position);
        let (tracker, context) = self.tracking(observation, &mut events);
        tracker.resample(&context);

        let reaction = if observation.knocked_out {
            self.alerting.knock_out();
            None
        } else {
            let leash = self.leash(observation);
            let ground = self.mapper.view().ground(&self.equipment.access);
            let cue = self.react(observation, &ground, &clues, leash.as_ref(), &mut events);
            Some(Reaction { ground, leash, cue })
        };
        Perceived { events, radio_events, amended, reaction }
    }

    /// The second half of [`Agent::step`], with the same observation. A `directive` takes the place of the layers.
    #[doc(hidden)]
    pub fn respond(
        &mut self,
        perceived: Perceived,
        observation: &Observation,
        directive: Option<Directive>,
    ) -> Step {
        let Perceived { mut events, radio_events, amended, reaction } = perceived;
        let observation = amended.as_deref().unwrap_or(observation);
        let (decision, action) = if let Some(Reaction { ground, leash, cue }) = reaction {
            self.send_beliefs(observation, directive.and_then(|directive| directive.radio), &mut events);
            self.mapper.send(self.tick, &self.heard, self.radio.reach(observation), &mut self.radio);
            // The meta-layer runs before the other layers, as in Heckel et al., and speaks for them afterwards.
            self.team(observation, &mut events);
            let decision = match directive {
                Some(directive) => directive.decision(),
                None => self.decide(observation, &ground, leash.as_ref(), cue, &mut events),
            };
            self.announce(&decision, observation, &mut events);
            let action = self.act(observation, &ground, &decision, leash.as_ref());
            (decision, action)
        } else {
            (self.stack.suspend(), Action::default())
        };
        let accounts = &mut Accounts { counters: &mut self.counters, events: &mut events };
        let outbox = self.radio.flush(self.radio.reach(observation), accounts);
        if observation.wanted.messages {
            self.report_messages(&outbox, &mut events, radio_events);
        }
        Step { reply: self.reply(observation, action, decision, &events), outbox, events }
    }

    /// Prepares the guard for a [`Directive`] in every tick.
    #[doc(hidden)]
    pub fn set_directed(&mut self) {
        self.is_directed = true;
    }

    /// Limits the particles of all the guard's beliefs together, from the end of its next tick. A game can call this
    /// every frame with what it can afford.
    ///
    /// ```
    /// # use posse_agent_core::prelude::*;
    /// # let identity = Identity { run: RunId(1), guard: "ada".parse()?, incarnation: Incarnation(1) };
    /// # let briefing = Briefing::new(identity, std::sync::Arc::new("........".parse()?), Kit::default());
    /// # let mut agent = Agent::new(briefing.clone(), Registries::default())?;
    /// # let observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    /// agent.set_particle_budget(Some(100));
    /// agent.step(Tick(1), &observation, Vec::new());
    /// assert_eq!(agent.belief(TargetId(0)).map(|belief| belief.len()), Some(100));
    /// # Ok::<(), Invalid>(())
    /// ```
    pub fn set_particle_budget(&mut self, budget: Option<usize>) {
        self.tracker.set_particle_budget(budget);
    }

    /// Tells the guard that `peer` has left the game for good, so that its silence is no sign of an attack. Its `move`
    /// layers pass to other guards.
    pub fn note_departure(&mut self, peer: &GuardId) {
        self.meta_layer.note_departure(peer, self.tick);
    }

    /// Tells the guard where its body is, if the game does not move that exactly to each `move_to`. The guard drops the
    /// waypoints that it has passed, and plans again if it has gone another way. Call it before each step.
    pub fn follow_body(&mut self, position: Point) {
        self.locomotion.follow_body(self.mapper.grid(), position);
    }

    fn receive(
        &mut self,
        tick: Tick,
        observation: &Observation,
        inbox: Vec<Arc<Message>>,
        events: &mut Vec<Event>,
    ) {
        self.radio.begin_tick(tick, observation);
        self.heard =
            self.radio.receive(inbox, &self.briefing, &mut Accounts { counters: &mut self.counters, events });
    }

    /// Applies any tuning, starts the beliefs afresh in a new round, and tells the fusion rule of an absence.
    fn begin_tick(&mut self, tick: Tick, observation: &Observation) {
        self.set_tuning(observation.tuning.or(self.tuning));
        let is_new_round = self.round != observation.round || self.tracker.beliefs().is_empty();
        // A guard who missed the tick before its round's first may have missed much of the hunt.
        let has_joined_late = is_new_round && tick.since(self.tick) > 1;
        if is_new_round {
            // The priors describe the start of the round, and the target may have gone anywhere since.
            let priors = if has_joined_late { &[][..] } else { &self.briefing.priors };
            let guard = GuardModel::new(&self.briefing, self.mapper.grid(), &self.sensors);
            self.tracker.start_round(observation.round, tick, priors, guard);
            self.reliability.start_round();
            self.alerting.start_round();
            self.barks = Barks::default();
            if observation.is_fresh_start {
                self.stack.restart(self.registries.layer_factory(&self.briefing.grid), self.briefing.seed);
                self.locomotion = Locomotion::default();
                self.meta_layer.end_errands(|_| true);
            }
        }
        let has_woken = self.is_knocked_out && !observation.knocked_out;
        if has_joined_late || has_woken {
            self.tracker.note_absence();
        }
        self.tick = tick;
        self.round = observation.round;
        self.is_knocked_out = observation.knocked_out;
    }

    fn set_tuning(&mut self, tuning: Tuning) {
        let (tau, trust) = self.untuned;
        let settings = &mut self.briefing.kit.settings.belief;
        settings.tau = tuning.tau.or(tau);
        settings.trust = tuning.trust.unwrap_or(trust);
        self.tuning = tuning;
    }

    /// The tracker, with what it needs of the rest of the guard.
    fn tracking<'a>(
        &'a mut self,
        observation: &'a Observation,
        events: &'a mut Vec<Event>,
    ) -> (&'a mut Tracker, FusionContext<'a>) {
        let context = FusionContext {
            tick: self.tick,
            round: self.round,
            guard: GuardModel::new(&self.briefing, self.mapper.grid(), &self.sensors),
            reach: self.radio.reach(observation),
            settled: &observation.settled,
            heard: &self.heard,
            properties: self.tracker.rule_properties(),
            reliability: self.briefing.kit.settings.belief.defences.then_some(&mut self.reliability),
            is_on_hold: self.alerting.alarms.is_calling(),
            transmitter: Transmitter { radio: &mut self.radio, counters: &mut self.counters, events },
        };
        (&mut self.tracker, context)
    }

    /// Takes in this tick's stimuli and alarms. Returns the cue that they make the guard bark.
    fn react(
        &mut self,
        observation: &Observation,
        ground: &Grid,
        clues: &[Clue],
        leash: Option<&LeashArea>,
        events: &mut Vec<Event>,
    ) -> Option<&'static str> {
        let abilities = &self.equipment.abilities;
        let context = ResponseContext {
            tick: self.tick,
            me: &self.briefing.identity.guard,
            position: observation.pose.position,
            grid: self.mapper.grid(),
            reach: self.radio.reach(observation),
            rules: &self.rules,
        };
        let input = AlertingInput {
            context,
            guard: GuardModel::new(&self.briefing, self.mapper.grid(), &self.sensors),
            observation,
            heard: &self.heard,
            abilities,
            reachability: Reachability::new(self.mapper.grid(), ground, observation.pose.position, abilities),
            clues,
            leash,
            walking_speed: self.briefing.kit.body.speed,
            may_raise_alarms: !self.is_directed,
            tracker: &self.tracker,
            reliability: &self.reliability,
            meta_layer: &self.meta_layer,
            stack: &self.stack,
        };
        self.alerting.step(&input, &mut self.radio, events)
    }

    /// Beliefs wait for the end of a call, or a guard who is silenced in time would have given the target away anyhow.
    /// `is_wanted` overrules the send trigger.
    fn send_beliefs(&mut self, observation: &Observation, is_wanted: Option<bool>, events: &mut Vec<Event>) {
        if !self.alerting.alarms.is_calling() && is_wanted != Some(false) {
            let (tracker, mut context) = self.tracking(observation, events);
            if is_wanted == Some(true) {
                tracker.request_messages(&context);
            }
            tracker.send(&mut context);
        }
    }

    /// Detects failed peers and trades layers. A peer's silence is also evidence about the targets.
    fn team(&mut self, observation: &Observation, events: &mut Vec<Event>) {
        let heard = std::mem::take(&mut self.heard);
        let silent_at =
            self.with_teaming(observation, events, |meta_layer, context| meta_layer.step(context, &heard));
        self.heard = heard;
        self.meta_layer.end_errands(|peer| self.alerting.knows_fallen(peer));
        for event in &*events {
            if let Some((layer, peer)) = event.layer_gained() {
                self.stack.set_origin(layer, Origin::new(event.name().to_owned(), peer.cloned(), self.tick));
            }
        }
        let teaming = &self.briefing.kit.settings.teaming;
        for place in silent_at {
            self.tracker.note_silence(
                place,
                teaming.check_in_interval + teaming.silent_after,
                teaming.silence_odds,
            );
        }
    }

    /// Sends the guard's heartbeat and its claim.
    fn announce(&mut self, decision: &Decision, observation: &Observation, events: &mut Vec<Event>) {
        self.with_teaming(observation, events, |meta_layer, context| {
            meta_layer.announce(context, decision.claim)
        });
    }

    fn with_teaming<T>(
        &mut self,
        observation: &Observation,
        events: &mut Vec<Event>,
        act: impl FnOnce(&mut MetaLayer, &mut TeamingContext<'_>) -> T,
    ) -> T {
        let abilities = &self.equipment.abilities;
        let mut stack = StackStore {
            stack: &mut self.stack,
            briefing: &self.briefing,
            registries: &self.registries,
            ground: &self
                .mapper
                .view()
                .ground_for_duties(&self.equipment.access, observation.pose.position.cell()),
            abilities,
            position: observation.pose.position,
            tick: self.tick,
        };
        let mut context = TeamingContext {
            tick: self.tick,
            me: &self.briefing.identity.guard,
            grid: self.mapper.grid(),
            map: self.mapper.view(),
            seed: self.briefing.seed,
            pose: observation.pose,
            abilities,
            alert: self.alerting.alert.level(),
            raises_alarms: !self.is_directed,
            settings: &self.briefing.kit.settings,
            reach: self.radio.reach(observation),
            radio: &mut self.radio,
            stack: &mut stack,
            counters: &mut self.counters,
            events,
        };
        act(&mut self.meta_layer, &mut context)
    }

    fn reply(
        &self,
        observation: &Observation,
        action: Action,
        decision: Decision,
        events: &[Event],
    ) -> Reply {
        let reporter = Reporter {
            briefing: &self.briefing,
            mapper: &self.mapper,
            tracker: &self.tracker,
            stack: &self.stack,
            alert: self.alert(),
            awareness: self.alerting.awareness(observation, self.tick, &self.rules),
            stimulus: self.alerting.stimulus().map(|stimulus| stimulus.kind),
            is_responding: self.alerting.election.is_responding(),
            call: self.alerting.alarms.call_progress(self.tick, self.rules.call_takes),
            counters: self.counters,
        };
        reporter.reply(self.tick, observation, action, decision, events)
    }
}
