//! What a fusion rule may know, and its access to the radio.

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round, TargetId, Tick};
use posse_common::limits::MAX_OPAQUE_BYTES;
use posse_common::message::{Message, OpaquePayload, Payload, SendReason};
use posse_common::observation::Reach;
use posse_common::reply::Counters;
use posse_common::sensor::Sensor;
use posse_common::settings::Settings;

use super::properties::RuleProperties;
use super::send_trigger::TriggerSettings;
use crate::event::{Event, Load};
use crate::radio::Radio;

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
    /// The guard's sensors, as it believes them to be.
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
        let message = self.transmitter.radio.broadcast(payload);
        self.record(&message, reason);
    }

    /// Sends `payload` to one guard, and charges it to the byte budget. `reason` is for the log.
    pub fn send_to(&mut self, peer: &GuardId, reason: SendReason, payload: Payload) {
        let message = self.transmitter.radio.send(peer, payload);
        self.record(&message, reason);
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

    /// The interval at which the send trigger fires, if it goes by the clock.
    pub fn period(&self) -> Option<u64> {
        let settings = &self.guard.settings.belief;
        settings.period.or(self.properties.is_periodic.then_some(settings.min_interval))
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

    /// A message that is about no target, such as a request for a catch-up, is not belief traffic.
    fn record(&mut self, message: &Message, reason: SendReason) {
        let Some(target) = message.payload.target() else { return };
        let bytes = message.encoded_size();
        let Transmitter { radio, counters, events } = &mut self.transmitter;
        radio.spend(bytes);
        counters.belief_messages += 1;
        counters.belief_bytes += bytes as u64;
        events.push(Event::BeliefSent {
            id: message.id(),
            target,
            reason,
            load: Load::of(&message.payload),
            bytes,
        });
    }
}
