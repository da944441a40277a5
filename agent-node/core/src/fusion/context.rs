//! What a fusion rule may know, and its access to the radio.

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::detection::Sense;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round, TargetId, Tick};
use posse_common::limits::MAX_OPAQUE_BYTES;
use posse_common::message::{Message, OpaquePayload, Payload, SendReason};
use posse_common::observation::Reach;
use posse_common::reply::Counters;
use posse_common::sensor::Sensor;
use posse_common::settings::Settings;
use posse_common::traffic::Discard;

use super::properties::RuleProperties;
use super::reliability::Reliability;
use super::send_trigger::TriggerSettings;
use super::tentative_track::Claimed;
use crate::event::Event;
use crate::filter::ParticleFilter;
use crate::radio::{Accounts, Radio};

/// What a guard knows of itself and of the map.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GuardModel<'a> {
    /// The guard's name.
    pub id: &'a GuardId,
    /// The map as the guard last observed it.
    pub grid: &'a Grid,
    /// The guard's settings.
    pub settings: &'a Settings,
    /// The guard's sensors, as it believes them to be. Four more follow those of its kit, and score tip-offs, clues and a
    /// game's detections.
    pub sensors: &'a [Box<dyn Sensor>],
    /// The number of targets, and so of beliefs.
    pub target_count: usize,
    /// The number of guards in the briefing, this one included.
    pub squad_size: usize,
}

impl<'a> GuardModel<'a> {
    pub(crate) fn new(briefing: &'a Briefing, grid: &'a Grid, sensors: &'a [Box<dyn Sensor>]) -> Self {
        Self {
            id: &briefing.identity.guard,
            grid,
            settings: &briefing.kit.settings,
            sensors,
            target_count: briefing.targets.len(),
            squad_size: briefing.roster.len(),
        }
    }

    /// The index of the sensor that scores tip-offs.
    pub(crate) fn tip_sensor(self) -> usize {
        self.sensors.len() - 4
    }

    /// The index of the sensor that scores clues.
    pub(crate) fn clue_sensor(self) -> usize {
        self.tip_sensor() + 1
    }

    /// The index of the sensor that scores a game's detections by `sense`.
    pub(crate) fn detection_sensor(self, sense: Sense) -> usize {
        match sense {
            Sense::Sight(_) => self.tip_sensor() + 2,
            Sense::Hearing => self.tip_sensor() + 3,
        }
    }

    /// Whether any sensor of the guard's kit is visual.
    pub(crate) fn has_eyes(self) -> bool {
        self.sensors[..self.tip_sensor()].iter().any(|sensor| sensor.is_visual())
    }

    /// Whether the sensor with this index is exempt from the tests of reliability, which judge those of the kit.
    pub(crate) fn is_taken_on_trust(self, sensor: usize) -> bool {
        sensor >= self.tip_sensor()
    }

    /// Whether a reading of the sensor with this index is a tip-off or a clue, and so no detection of the target itself.
    pub(crate) fn is_indirect(self, sensor: usize) -> bool {
        sensor == self.tip_sensor() || sensor == self.clue_sensor()
    }
}

/// One tick, as a fusion rule sees it.
#[derive(Debug)]
pub struct FusionContext<'a> {
    /// The present.
    pub tick: Tick,
    /// The present round.
    pub round: Round,
    /// The guard and the map.
    pub guard: GuardModel<'a>,
    /// The guards in radio range. There are none while the guard is off the air.
    pub reach: &'a Reach,
    /// The targets that have been caught or have got away.
    pub settled: &'a [TargetId],
    /// Every message of any kind that the radio let through in this tick.
    pub heard: &'a [Arc<Message>],
    pub(crate) properties: RuleProperties,
    /// It is absent if the defences are off.
    pub(crate) reliability: Option<&'a mut Reliability>,
    /// The guard is making a call, and what it has sensed must not leave it before that ends.
    pub(crate) is_on_hold: bool,
    pub(crate) transmitter: Transmitter<'a>,
}

/// The radio, with the counters and the log in which its traffic is recorded.
#[derive(Debug)]
pub(crate) struct Transmitter<'a> {
    pub(crate) radio: &'a mut Radio,
    pub(crate) counters: &'a mut Counters,
    pub(crate) events: &'a mut Vec<Event>,
}

impl FusionContext<'_> {
    /// Sends `payload` to all of this tick's peers, and charges it to the byte budget. `reason` is for the log.
    pub fn broadcast(&mut self, reason: SendReason, payload: Payload) {
        if !self.is_on_hold || reason == SendReason::Relay {
            let message = self.transmitter.radio.broadcast(payload);
            self.record(&message, reason);
        }
    }

    /// Sends `payload` to one guard, and charges it to the byte budget. `reason` is for the log.
    pub fn send_to(&mut self, peer: &GuardId, reason: SendReason, payload: Payload) {
        if !self.is_on_hold {
            let message = self.transmitter.radio.send(peer, payload);
            self.record(&message, reason);
        }
    }

    /// Wraps `data` as a payload that only guards with the same rule will be given.
    ///
    /// # Panics
    ///
    /// If `data` is over 1 MiB, since no peer would take it.
    pub fn opaque(&self, target: TargetId, data: Vec<u8>) -> Payload {
        let rule = self.guard.settings.belief.fusion.kind.clone();
        assert!(
            data.len() <= MAX_OPAQUE_BYTES,
            "the rule `{rule}` sent {} bytes; the limit is {MAX_OPAQUE_BYTES}",
            data.len()
        );
        Payload::Opaque(OpaquePayload { target, rule, data })
    }

    /// Whether the byte budget allows another message.
    pub fn has_bytes(&self) -> bool {
        self.transmitter.radio.has_bytes()
    }

    /// Whether the byte budget allows another message and still keeps a reserve for news.
    pub fn has_spare_bytes(&self) -> bool {
        self.transmitter.radio.has_spare_bytes()
    }

    /// How many times a broadcast should be relayed. It is 0 if the broadcast reaches every known guard at once.
    pub fn relays_needed(&self) -> u32 {
        self.transmitter.radio.relays_needed(self.reach)
    }

    /// Whether a broadcast goes straight to every known guard.
    pub(crate) fn reaches_everybody(&self) -> bool {
        self.transmitter.radio.reaches_everybody(self.reach)
    }

    /// Whether more guards are in range than one broadcast reaches.
    pub(crate) fn is_crowded(&self) -> bool {
        self.transmitter.radio.is_crowded(self.reach)
    }

    /// The interval at which the send trigger fires, if it goes by the clock.
    pub fn period(&self) -> Option<u64> {
        let settings = &self.guard.settings.belief;
        settings.period.or(self.properties.is_periodic.then_some(settings.min_interval))
    }

    /// Applies a sighting with `update`. One that makes a firm claim counts only as far as its source is reliable.
    pub(crate) fn apply_sighting<T>(
        &mut self,
        claimed: Option<Claimed>,
        filter: &mut ParticleFilter,
        update: impl FnOnce(&mut ParticleFilter) -> T,
    ) -> T {
        match self.reliability.as_mut().zip(claimed) {
            Some((reliability, claimed)) => reliability.apply_sighting(
                claimed,
                (filter, self.guard.grid),
                self.transmitter.events,
                update,
            ),
            None => update(filter),
        }
    }

    /// Tests the recent sightings of `target` against non-detections from a span of ticks.
    /// Those are the guard's own if `is_own`, and otherwise a peer's.
    pub(crate) fn test_sightings(
        &mut self,
        target: TargetId,
        is_own: bool,
        span: (Tick, Tick),
        filter: &mut ParticleFilter,
        likelihood: impl Fn(Point) -> f32,
    ) {
        if let Some(reliability) = self.reliability.as_mut().filter(|reliability| reliability.has_tracks()) {
            reliability.note_misses(
                (target, is_own),
                span,
                (filter, self.guard.grid),
                self.transmitter.events,
                likelihood,
            );
        }
    }

    pub(super) fn trigger_settings(&self) -> TriggerSettings {
        let settings = &self.guard.settings.belief;
        match self.period() {
            Some(period) => TriggerSettings::Periodic(period),
            None => TriggerSettings::OnSurprise {
                tau: settings.tau.unwrap_or(self.properties.default_tau),
                min_interval: settings.min_interval,
            },
        }
    }

    fn record(&mut self, message: &Message, reason: SendReason) {
        let Transmitter { radio, counters, events } = &mut self.transmitter;
        radio.record_belief(message, reason, &mut Accounts { counters, events });
    }
}

impl Transmitter<'_> {
    /// Counts and logs a message that the radio let in and the fusion rule will not use.
    pub(crate) fn discard(&mut self, message: &Arc<Message>, cause: Discard) {
        Accounts { counters: self.counters, events: self.events }.discard_incoming(message, cause);
    }
}
