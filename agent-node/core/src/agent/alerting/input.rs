//! What the alerting phase reads of the rest of the guard, and the questions that it asks of that.

use std::sync::Arc;

use posse_common::ability::Abilities;
use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::message::{Message, Payload};
use posse_common::observation::{Observation, Reading};
use posse_common::sensor::Vantage;
use posse_common::stimulus::{Stimulus, StimulusKind};
use posse_common::team::Alert;

use crate::behavior::Stack;
use crate::event::Source;
use crate::fusion::{Belief, GuardModel, Reliability};
use crate::mapping::Clue;
use crate::perception::{LeashArea, Outlook, Percept, Reachability, infer_report};
use crate::response::ResponseContext;
use crate::teaming::MetaLayer;
use crate::tracker::Tracker;

/// A tip that names a wall is moved to floor within this many cells.
const MAX_TIP_SNAP: f32 = 16.0;

pub(crate) struct AlertingInput<'a> {
    pub(crate) context: ResponseContext<'a>,
    pub(crate) guard: GuardModel<'a>,
    pub(crate) observation: &'a Observation,
    pub(crate) heard: &'a [Arc<Message>],
    pub(crate) abilities: &'a Abilities,
    pub(crate) reachability: Reachability<'a>,
    pub(crate) clues: &'a [Clue],
    pub(crate) leash: Option<&'a LeashArea>,
    /// In cells per tick.
    pub(crate) walking_speed: f32,
    pub(crate) may_raise_alarms: bool,
    pub(crate) tracker: &'a Tracker,
    pub(crate) reliability: &'a Reliability,
    pub(crate) meta_layer: &'a MetaLayer,
    pub(crate) stack: &'a Stack,
}

impl AlertingInput<'_> {
    pub(super) fn has_legs(&self) -> bool {
        self.walking_speed > 0.0
    }

    pub(super) fn believes(&self, peer: &GuardId) -> bool {
        // A faulty peer's real sightings corroborate one another, and the filter then takes a lead from them.
        let is_borne_out =
            || self.tracker.beliefs().iter().any(|belief| belief.filter().lead_age() == Some(0));
        self.guard.settings.belief.trust_of(peer) > 0.0
            && (!self.reliability.is_distrusted(&Source::Peer(peer.clone())) || is_borne_out())
    }

    /// Whether a detection by the guard's own `sensor` is a stimulus. A sighting starts a chase, so it must be likely
    /// enough for the filter to have taken a lead from it.
    fn takes_seriously(&self, sensor: usize, belief: &Belief) -> bool {
        if self.guard.sensors[sensor].is_visual() {
            return belief.filter().lead_age() == Some(0);
        }
        !self.reliability.is_distrusted(&Source::Sensor(sensor))
    }

    /// The guard's own detections, tip-offs and clues. `gain` is its wariness.
    pub(super) fn detections(&self, gain: f32) -> Vec<Percept> {
        let Self { guard, observation, .. } = self;
        let vantage = Vantage::new(guard.grid, observation.pose);
        let mut percepts = Vec::new();
        for reading in observation.readings.iter().filter(|reading| !reading.values.is_empty()) {
            if let Some(sensor) = guard.sensors.get(reading.sensor)
                && let Some(belief) = self.tracker.beliefs().get(reading.target.index())
                && self.takes_seriously(reading.sensor, belief)
            {
                let source = (&**sensor, vantage);
                percepts.push(Percept::of_detection(
                    reading,
                    source,
                    belief.filter().particles(),
                    observation,
                    gain,
                ));
            }
        }
        for tip in observation.tips.iter().filter(|tip| tip.confidence > 0.0) {
            let at = guard.grid.floor_near(tip.at, tip.radius.min(MAX_TIP_SNAP)).unwrap_or(tip.at);
            percepts.push(Percept::new(StimulusKind::Tip, at));
        }
        // A body is a stimulus too, but needs the name of the fallen guard.
        let among_fixtures = self.clues.iter().filter(|clue| clue.kind != StimulusKind::Body);
        percepts.extend(among_fixtures.map(|clue| Percept::new(clue.kind, clue.at)));
        percepts
    }

    /// The fallen peers that the guard notices. A fixed device notices them only if it has eyes.
    pub(super) fn fallen(&self) -> &[(GuardId, Point)] {
        let can_notice = self.has_legs() || self.guard.has_eyes();
        if can_notice { &self.observation.fallen } else { &[] }
    }

    /// Whether the guard has seen or heard in this tick that `peer` is on its feet.
    pub(super) fn is_shown_up(&self, peer: &GuardId) -> bool {
        let lists_peer = |guards: &[(GuardId, Point)]| guards.iter().any(|(guard, _)| guard == peer);
        let is_check_in = |message: &Arc<Message>| {
            message.from.guard == *peer && matches!(message.payload, Payload::CheckIn(_))
        };
        !lists_peer(&self.observation.fallen)
            && (lists_peer(&self.observation.bystanders) || self.heard.iter().any(is_check_in))
    }

    /// The report that `belief` amounts to, if a peer that raises no alarms has just sharpened it. A simple guard in
    /// another language may radio beliefs alone, and its sightings must still bring help.
    pub(super) fn inferred_report(&self, belief: &Belief) -> Option<Stimulus> {
        let is_detection =
            |reading: &Reading| reading.target == belief.target() && !reading.values.is_empty();
        if belief.filter().lead_age() != Some(0) || self.observation.readings.iter().any(is_detection) {
            return None;
        }
        let about_target =
            self.heard.iter().filter(|message| message.payload.target() == Some(belief.target()));
        let mut senders = about_target.map(|message| &message.from.guard);
        let peer = senders.find(|&peer| !self.raises_alarms(peer) && self.believes(peer))?;
        let outlook = Outlook::new(self.guard.grid, belief.filter(), &self.guard.settings.belief);
        infer_report(&outlook, peer, self.context.tick)
    }

    /// This tick's check-ins have not yet reached the meta-layer.
    fn raises_alarms(&self, peer: &GuardId) -> bool {
        let shows_it = |message: &Arc<Message>| match &message.payload {
            Payload::CheckIn(check_in) => check_in.raises_alarms,
            payload => matches!(payload, Payload::Alarm(_)),
        };
        self.meta_layer.raises_alarms(peer)
            || self.heard.iter().any(|message| message.from.guard == *peer && shows_it(message))
    }

    pub(super) fn can_respond(&self, place: Point, level: Alert, distance: f32) -> bool {
        self.has_legs()
            && self.stack.responds(self.abilities, self.context.tick, level, distance)
            && self.reachability.approach(place).is_some()
            && self.leash.is_none_or(|leash| leash.contains(place))
    }
}
