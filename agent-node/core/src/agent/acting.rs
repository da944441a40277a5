//! The phases of a guard's tick that choose what it does, and turn that into an action.

use posse_common::ability::Ability;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::observation::Observation;
use posse_common::reply::Action;
use posse_common::stimulus::StimulusKind;
use posse_common::team::{Alert, Intent};
use smallvec::SmallVec;

use super::Agent;
use crate::behavior::{Decision, Impulses, Purpose};
use crate::constants::{HURRY_BEYOND, HURRY_FOR, ORIENTING_TIME};
use crate::event::Event;
use crate::locomotion::{Gait, Hands};
use crate::perception::{LeashArea, Outlook, Reachability, Situation};

impl Agent {
    /// The ground that the guard keeps to while it is not calm, if it is leashed.
    pub(super) fn leash(&mut self, observation: &Observation) -> Option<LeashArea> {
        let leash = self.briefing.kit.settings.alert.leash?;
        if self.alert() == Alert::Calm {
            self.home = None;
        }
        let home = *self.home.get_or_insert(observation.pose.position);
        Some(LeashArea::new(leash, self.stack.duty_places(), home))
    }

    /// Lets the stack choose what to do. `cue` outranks the layers' barks.
    pub(super) fn decide(
        &mut self,
        observation: &Observation,
        ground: &Grid,
        leash: Option<&LeashArea>,
        cue: Option<&'static str>,
        events: &mut Vec<Event>,
    ) -> Decision {
        let (kit, abilities) = (&self.briefing.kit, &self.equipment.abilities);
        let at_large =
            self.tracker.beliefs().iter().filter(|belief| !observation.settled.contains(&belief.target()));
        let outlooks: SmallVec<[Outlook<'_>; 4]> = at_large
            .map(|belief| Outlook::new(self.mapper.grid(), belief.filter(), &kit.settings.belief))
            .collect();
        let alert = self.alert();
        let impulses = Impulses {
            bark: cue.filter(|_| kit.can(Ability::Speak) && !outlooks.is_empty()),
            is_calling: self.alerting.alarms.is_standing_to_call(),
            orient_to: self.orienting_place(),
        };
        let situation = Situation {
            tick: self.tick,
            grid: self.mapper.grid(),
            me: &self.briefing.identity.guard,
            pose: observation.pose,
            body: kit.body,
            abilities,
            sensors: &self.sensors[..kit.sensors.len()],
            view: self.sensors.iter().find_map(|sensor| sensor.field_of_view()),
            outlooks: &outlooks,
            alert,
            stimulus: self.alerting.stimulus(),
            is_responding: self.alerting.election.is_responding(),
            has_target_in_sight: self.alerting.alert.has_target_in_sight(self.tick, &self.rules),
            is_chase_on: alert == Alert::Chasing
                || self.alerting.incident.is_chase_on(self.tick, &self.rules),
            objects: &observation.objects,
            fallen: &observation.fallen,
            comrades: &self.meta_layer.comrades(self.tick),
            errand: self.meta_layer.errand().filter(|_| alert != Alert::Calm),
            has_patient: self.stack.has_patient(abilities, self.tick),
            course: self.locomotion.course(observation.pose.position),
            has_free_gaze: self.has_free_gaze(),
            leash,
            reachability: Reachability::new(self.mapper.grid(), ground, observation.pose.position, abilities),
        };
        let mut decision = self.stack.arbitrate(&situation, impulses, observation.wanted.report);
        decision.bark = decision.bark.filter(|cue| self.barks.try_bark(cue, self.tick, &self.rules));
        if let Some(cue) = decision.bark.clone() {
            events.push(Event::Barked { cue, alert });
        }
        decision
    }

    pub(super) fn act(
        &mut self,
        observation: &Observation,
        ground: &Grid,
        decision: &Decision,
        leash: Option<&LeashArea>,
    ) -> Action {
        let body = self.briefing.kit.body;
        let is_calm = self.alert() == Alert::Calm;
        let is_on_duty = matches!(decision.mover, Some(Purpose::Duty | Purpose::Round));
        let gait = Gait {
            me: &self.briefing.identity.guard,
            speed: if self.should_run(observation, decision) { body.top_speed() } else { body.speed },
            turn_rate: body.turn_rate,
            is_natural: !self.has_free_gaze(),
            // A survey by guards with free gaze must not depend on who passes whom.
            bystanders: if is_calm && self.has_free_gaze() { &[] } else { &observation.bystanders },
            leash: leash.filter(|_| !is_calm && !is_on_duty),
        };
        let reachability = Reachability::new(
            self.mapper.grid(),
            ground,
            observation.pose.position,
            &self.equipment.abilities,
        );
        let mut action = self.locomotion.act(&reachability, observation.pose, decision, &gait);
        if action.deed.is_none() && !self.mapper.grid().fixtures().is_empty() {
            let hands = Hands {
                map: self.mapper.view(),
                access: self.equipment.access.clone(),
                position: observation.pose.position,
                reach: body.reach,
                alert: self.alert(),
                bystanders: &observation.bystanders,
            };
            let peers = || {
                self.meta_layer
                    .live_peers(self.tick)
                    .filter_map(|(peer, check_in)| Some((check_in, self.mapper.home_of(peer)?)))
            };
            self.locomotion.work_fixtures(&hands, peers, decision, &mut action);
        }
        let is_searching = decision.claim.is_some_and(|claim| claim.intent == Intent::Search);
        action.is_torch_lit = self.mapper.grid().has_darkness() && (!is_calm || is_searching);
        action
    }

    fn has_free_gaze(&self) -> bool {
        self.briefing.kit.settings.alert.free_gaze == Some(true)
    }

    /// What the guard has itself just seen or heard, or is radioing. A fixed device turns only if a layer tells it to.
    fn orienting_place(&self) -> Option<Point> {
        let stimulus = self.alerting.stimulus().filter(|_| self.briefing.kit.body.has_legs())?;
        let has_direction = matches!(
            stimulus.kind,
            StimulusKind::Noise
                | StimulusKind::Glimpse
                | StimulusKind::Sighting
                | StimulusKind::Door
                | StimulusKind::Lamp
        );
        let is_recent = self.tick.since(stimulus.tick) <= self.mapper.grid().scale().ticks(ORIENTING_TIME);
        let is_own = stimulus.witness == self.briefing.identity.guard;
        let is_calling = self.alerting.alarms.is_calling() && stimulus.kind != StimulusKind::Blow;
        (is_calling || (is_own && has_direction && is_recent && !self.has_free_gaze())).then_some(stimulus.at)
    }

    /// A guard runs in a chase, and while a fresh alarm sends it some way off.
    fn should_run(&self, observation: &Observation, decision: &Decision) -> bool {
        let scale = self.mapper.grid().scale();
        let is_urgent = self.alerting.stimulus().is_some_and(|stimulus| {
            stimulus.alert > Alert::Suspicious && self.tick.since(stimulus.tick) <= scale.ticks(HURRY_FOR)
        });
        let is_far = decision
            .goal
            .is_some_and(|goal| observation.pose.position.distance(goal) > scale.cells(HURRY_BEYOND));
        let is_on_duty = matches!(decision.mover, Some(Purpose::Duty | Purpose::Round));
        let is_sent = decision.mover == Some(Purpose::Reflex) && is_urgent && is_far;
        is_sent || (self.alert() == Alert::Chasing && !is_on_duty)
    }
}
