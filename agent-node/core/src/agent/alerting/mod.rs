//! The phase of a guard's tick that turns stimuli into an alert level and a response.

mod input;

use posse_common::ids::{GuardId, Tick};
use posse_common::message::Payload;
use posse_common::observation::Observation;
use posse_common::stimulus::{Stimulus, StimulusKind};
use posse_common::team::Alert;

pub(super) use self::input::AlertingInput;
use crate::event::Event;
use crate::perception::{AlertRules, AlertState, KnownBodies, Percept, cue_for_change, cue_for_stimulus};
use crate::radio::Radio;
use crate::response::{AlarmSender, Candidate, Election, Incident, ResponseContext};
use crate::snapshot::stored;

/// With a lower `alert.weights.report`, a guard ignores alarms.
const MIN_REPORT_WEIGHT: f32 = 0.5;
/// A guard volunteers for something suspicious only if a straight walk there takes at most this share of its suspicion.
const IN_TIME: f32 = 0.75;

#[derive(Debug, Default)]
pub(super) struct Alerting {
    pub(super) alert: AlertState,
    pub(super) incident: Incident,
    pub(super) election: Election,
    pub(super) alarms: AlarmSender,
    known_bodies: KnownBodies,
    /// Whether the guard has been knocked out, and has yet to react to that.
    was_hit: bool,
}

impl Alerting {
    pub(super) fn start_round(&mut self) {
        *self = Self { known_bodies: std::mem::take(&mut self.known_bodies), ..Self::default() };
    }

    /// A knock-out ends any call, chase and search.
    pub(super) fn knock_out(&mut self) {
        self.start_round();
        self.was_hit = true;
    }

    /// Plays the phase, and returns the cue that the guard should bark.
    pub(super) fn step(
        &mut self,
        input: &AlertingInput<'_>,
        radio: &mut Radio,
        events: &mut Vec<Event>,
    ) -> Option<&'static str> {
        let context = &input.context;
        let level_before = self.alert.level();
        let was_responding = self.election.is_responding();
        let was_involved = was_responding || self.is_witness(context.me);
        if self.incident.note_settled(input.observation.settled.len(), context.tick) {
            self.alert.forget_sighting();
        }
        self.hear_alarms(input);
        for report in input.tracker.beliefs().iter().filter_map(|belief| input.inferred_report(belief)) {
            self.take_report(report, 0, context);
        }
        let own_cue = self.perceive(input);
        self.incident.expire(self.alert.is_alarmed(context.tick, context.rules), context);
        self.alarms.advance_call(!context.reach.nearest.is_empty(), context);
        self.elect(input);
        self.update_level(input, events);
        if input.may_raise_alarms {
            self.send_alarm(input, radio, events);
        }

        let has_answered = self.election.is_responding() && !was_responding && !self.is_witness(context.me);
        if has_answered && let Some(stimulus) = self.incident.stimulus() {
            events.push(Event::AlarmAnswered { peer: stimulus.witness.clone(), stimulus: stimulus.kind });
        }
        // A guard that was only told of a stimulus, and stayed at its post, has nothing to say when that is over.
        let falling_cue = cue_for_change(level_before, self.alert.level()).filter(|&cue| {
            was_involved && (cue != "lost-him" || !self.incident.is_chase_on(context.tick, context.rules))
        });
        own_cue.or(has_answered.then_some("on-my-way")).or(falling_cue)
    }

    /// The guard's fullest awareness meter, as its wariness makes it.
    pub(super) fn awareness(&self, observation: &Observation, now: Tick, rules: &AlertRules) -> f32 {
        let fullest = observation.awareness.iter().map(|meter| meter.level).fold(0.0, f32::max);
        (fullest * self.alert.gain(now, rules)).min(1.0)
    }

    /// The stimulus that the guard attends to. One that has left the guard calm does not count.
    pub(super) fn stimulus(&self) -> Option<&Stimulus> {
        self.incident.stimulus().filter(|_| self.alert.level() != Alert::Calm)
    }

    /// Whether `peer` is known to be lying on the ground.
    pub(super) fn knows_fallen(&self, peer: &GuardId) -> bool {
        self.known_bodies.contains(peer)
    }

    pub(super) fn save(&self) -> stored::Alerting {
        stored::Alerting {
            alert: self.alert.save(),
            incident: self.incident.save(),
            election: self.election.save(),
            alarms: self.alarms.save(),
            known_bodies: self.known_bodies.save(),
            was_hit: self.was_hit,
        }
    }

    /// Returns `None` if the state is from after `now`, which would keep the guard alert or calling until then.
    pub(super) fn restore(stored: stored::Alerting, now: Tick, rules: &AlertRules) -> Option<Self> {
        let stored::AlertState { suspected, search_start, ref last_perceived, .. } = stored.alert;
        let singles = [
            suspected,
            stored.alarms.call.map(|call| call.began),
            stored.incident.stimulus.as_ref().map(|stimulus| stimulus.tick),
        ];
        let mut ticks = singles.into_iter().flatten().chain(last_perceived.iter().map(|&(_, tick)| tick));
        if ticks.any(|tick| tick > now) || search_start > Some(now + rules.chasing_for) {
            return None;
        }
        Some(Self {
            alert: AlertState::restore(stored.alert),
            incident: Incident::restore(stored.incident),
            election: Election::restore(stored.election),
            alarms: AlarmSender::restore(stored.alarms),
            known_bodies: KnownBodies::restore(stored.known_bodies),
            was_hit: stored.was_hit,
        })
    }

    fn is_witness(&self, me: &GuardId) -> bool {
        self.incident.stimulus().is_some_and(|stimulus| stimulus.witness == *me)
    }

    fn hear_alarms(&mut self, input: &AlertingInput<'_>) {
        for message in input.heard.iter().filter(|message| message.round == input.observation.round) {
            let Payload::Alarm(alarm) = &message.payload else { continue };
            let sender = &message.from.guard;
            if !input.believes(sender) {
                continue;
            }
            self.election.note_alarm(sender, message.tick, alarm, input.context.me);
            let witness = &alarm.stimulus.witness;
            if witness != input.context.me && input.believes(witness) {
                self.take_report(alarm.stimulus.clone(), alarm.hops_left, &input.context);
            }
            let is_about_it = |own: &Stimulus| input.context.is_same_incident(own.at, alarm.stimulus.at);
            if self.incident.stimulus().is_some_and(is_about_it) {
                self.election.note_news(input.context.tick);
            }
        }
    }

    fn take_report(&mut self, mut stimulus: Stimulus, hops_left: u32, context: &ResponseContext<'_>) {
        let weight = context.rules.weights.report;
        if weight < MIN_REPORT_WEIGHT || context.rules.weights.of(stimulus.kind) == Some(0.0) {
            return;
        }
        if weight < 1.0 {
            stimulus.alert = Alert::Suspicious;
        }
        if stimulus.alert > Alert::Suspicious {
            self.alert.arouse(&stimulus, context.rules);
        }
        let is_engaged = self.election.is_responding() || self.alarms.is_calling();
        if self.incident.consider_report(&stimulus, is_engaged, context) {
            self.election.note_news(context.tick);
            self.alarms.note_report(&stimulus, hops_left, context);
        }
        if let Some(fallen) = &stimulus.fallen {
            self.known_bodies.insert(fallen);
        }
    }

    /// Appraises the guard's own stimuli, and returns the cue of the gravest that begins an episode.
    fn perceive(&mut self, input: &AlertingInput<'_>) -> Option<&'static str> {
        let context = &input.context;
        let mut cue = None;
        for Percept { kind, at, fallen } in self.percepts(input) {
            let was_alarmed = self.alert.is_alarmed(context.tick, context.rules);
            let was_chasing = self.alert.is_eyewitness(context.tick, context.rules);
            let Some(appraisal) = self.alert.appraise(kind, context.tick, context.rules) else { continue };
            let mut stimulus = Stimulus::new(kind, appraisal.alert, at, context.tick, context.me.clone());
            stimulus.fallen = fallen;
            self.alert.arouse(&stimulus, context.rules);
            if input.may_raise_alarms {
                self.alarms.note_own(&stimulus, was_alarmed, context);
            }
            self.incident.consider_own(stimulus, context);
            self.election.note_news(context.tick);
            let is_lost_in_a_chase = self.alert.level() == Alert::Chasing && kind != StimulusKind::Sighting;
            if appraisal.is_new && !was_chasing && !is_lost_in_a_chase {
                cue = Some(cue_for_stimulus(kind));
            }
        }
        cue
    }

    /// All that the guard itself perceives in this tick, gravest last.
    fn percepts(&mut self, input: &AlertingInput<'_>) -> Vec<Percept> {
        let context = &input.context;
        let mut percepts = input.detections(self.alert.gain(context.tick, context.rules));
        self.known_bodies.forget(|peer| input.is_shown_up(peer));
        for (peer, at) in input.fallen() {
            if self.known_bodies.insert(peer) {
                percepts.push(Percept { kind: StimulusKind::Body, at: *at, fallen: Some(peer.clone()) });
            }
        }
        if std::mem::take(&mut self.was_hit) && input.has_legs() {
            percepts.push(Percept::new(StimulusKind::Blow, context.position));
        }
        let is_busy = self.election.is_responding()
            && self.incident.stimulus().is_some_and(|stimulus| stimulus.kind != StimulusKind::Silence);
        if let Some(place) = input.meta_layer.errand().filter(|_| !is_busy) {
            percepts.push(Percept::new(StimulusKind::Silence, place));
        }
        percepts.sort_by_key(|percept| percept.kind);
        percepts
    }

    fn elect(&mut self, input: &AlertingInput<'_>) {
        let context = &input.context;
        let Some(stimulus) = self.incident.stimulus() else { return self.election.decide(false) };
        let is_chase = self.incident.is_chase_on(context.tick, context.rules);
        let is_alarmed = self.alert.is_alarmed(context.tick, context.rules);
        let is_search = stimulus.alert > Alert::Suspicious || (is_alarmed && self.election.is_responding());
        let (level, quota) = match (is_chase, is_search) {
            (true, _) => (Alert::Chasing, context.rules.responders),
            (false, true) => (Alert::Searching, context.rules.responders),
            (false, false) => (Alert::Suspicious, context.rules.investigators),
        };
        // The guard with an errand has won an election already, whatever the distance.
        let is_errand = stimulus.kind == StimulusKind::Silence;
        let distance = if is_errand { 0.0 } else { context.position.distance(stimulus.at) };
        if !input.can_respond(stimulus.at, level, distance) {
            return self.election.decide(false);
        }
        // Several guards may hear one noise, so hearing it gives no claim.
        let is_first_hand = stimulus.witness == *context.me && stimulus.kind != StimulusKind::Noise;
        if (is_first_hand && (quota > 0 || is_errand))
            || self.alert.is_eyewitness(context.tick, context.rules)
        {
            return self.election.decide(true);
        }
        // The peers cannot take part until the call is over.
        if self.alarms.is_calling() {
            return self.election.note_news(context.tick);
        }
        let walk = input.walking_speed * context.rules.suspicious_for as f32;
        let would_be_late =
            level == Alert::Suspicious && distance > IN_TIME * walk && !self.is_witness(context.me);
        if would_be_late && !self.election.is_responding() {
            return self.election.decide(false);
        }
        let candidate = Candidate {
            stimulus,
            quota,
            is_chase,
            known_position: self.alarms.announced_position().unwrap_or(input.meta_layer.checked_in_at()),
            peers: &input.meta_layer.walking_peers(context.tick),
            round_trip: input.guard.settings.radio.round_trip(),
        };
        self.election.run(&candidate, context);
    }

    fn update_level(&mut self, input: &AlertingInput<'_>, events: &mut Vec<Event>) {
        let context = &input.context;
        let is_responding = self.election.is_responding();
        // A fixed device cannot go and look, but it can turn.
        if let Some(stimulus) = self.incident.stimulus().filter(|_| is_responding || !input.has_legs()) {
            self.alert.arouse(stimulus, context.rules);
        }
        let before = self.alert.level();
        self.alert.update(
            context.tick,
            is_responding && self.incident.is_chase_on(context.tick, context.rules),
            context.rules,
        );
        if self.alert.level() != before {
            events.push(Event::AlertChanged { alert: self.alert.level() });
        }
    }

    fn send_alarm(&mut self, input: &AlertingInput<'_>, radio: &mut Radio, events: &mut Vec<Event>) {
        let reach = input.context.reach;
        let Some(stimulus) = self.incident.stimulus().filter(|_| !reach.nearest.is_empty()) else { return };
        let hops = radio.relays_needed(reach);
        let responders = self.election.responders(stimulus, &input.context);
        let due = self.alarms.take_due(stimulus, &responders, hops, &input.context);
        let Some((alarm, is_first_word)) = due else { return };
        let id = radio.broadcast(Payload::Alarm(alarm)).id();
        if is_first_word {
            events.push(Event::AlarmRaised {
                id,
                stimulus: stimulus.kind,
                alert: stimulus.alert,
                at: stimulus.at,
            });
        }
    }
}
