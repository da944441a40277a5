//! Defences against peers who are wrong or who lie. They wrap any fusion rule, unless `belief.defences` is false.

mod own_detection;
mod peer_reputation;

use posse_common::ids::Tick;
use posse_common::message::{Message, Payload};
use posse_common::spec::Invalid;

use self::own_detection::OwnDetectionGuard;
use self::peer_reputation::{PeerReputation, Source};
use super::{Belief, FusionContext, FusionRule, GuardModel, OwnReading, Receipt, RuleProperties};
use crate::audit::Audit;
use crate::constants::QUARANTINE;
use crate::event::Event;
use crate::snapshot::{SavedState, stored};

/// A fusion rule behind the quarantine and the protection of own sightings. [`Reliability`](super::Reliability) acts on each sighting instead.
#[derive(Debug)]
pub(crate) struct Defended {
    rule: Box<dyn FusionRule>,
    /// By target.
    reputations: Vec<PeerReputation>,
    /// By target.
    own_detections: Vec<OwnDetectionGuard>,
}

impl Defended {
    pub(crate) fn new(rule: Box<dyn FusionRule>) -> Self {
        Self { rule, reputations: Vec::new(), own_detections: Vec::new() }
    }

    fn without_quarantined<'m>(&self, belief: &Belief, messages: &[&'m Message]) -> Vec<&'m Message> {
        let reputation = &self.reputations[belief.target().index()];
        messages.iter().copied().filter(|message| !reputation.is_quarantined(&Source::of(message))).collect()
    }
}

impl FusionRule for Defended {
    fn start_round(&mut self, tick: Tick, guard: GuardModel<'_>) {
        self.reputations = vec![PeerReputation::default(); guard.target_count];
        self.own_detections = vec![OwnDetectionGuard::default(); guard.target_count];
        self.rule.start_round(tick, guard);
    }

    fn before_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        context: &mut FusionContext<'_>,
    ) {
        let target = belief.target().index();
        self.reputations[target].begin_tick(context.tick, context.guard.grid.scale());
        let messages = self.without_quarantined(belief, messages);
        if messages.is_empty() {
            self.rule.before_prediction(belief, &messages, context);
        } else {
            self.own_detections[target]
                .protect(belief, |belief| self.rule.before_prediction(belief, &messages, context));
        }
    }

    fn after_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        context: &mut FusionContext<'_>,
        elapsed: u64,
    ) {
        let messages = self.without_quarantined(belief, messages);
        self.rule.after_prediction(belief, &messages, context, elapsed);
    }

    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        let target = belief.target().index();
        let source = Source::of(message);
        if self.reputations[target].is_quarantined(&source) {
            return Receipt::Dropped;
        }
        let receipt =
            self.own_detections[target].protect(belief, |belief| self.rule.fuse(belief, message, context));
        if receipt == Receipt::Located {
            self.reputations[target].note_location_from(source);
        }
        receipt
    }

    fn on_reading(&mut self, belief: &mut Belief, reading: &OwnReading<'_>, context: &mut FusionContext<'_>) {
        let target = belief.target().index();
        if reading.values.is_empty() {
            let GuardModel { settings, grid, .. } = context.guard;
            let quarantine = settings.belief.quarantine.unwrap_or(grid.scale().ticks(QUARANTINE));
            if let Some(peer) =
                self.reputations[target].note_miss(reading.likelihood, context.tick + quarantine)
            {
                context.transmitter.events.push(Event::PeerQuarantined { peer, ticks: quarantine });
            }
        } else if self.own_detections[target].note_detection(context.tick, reading) {
            // The target is there after all, so the earlier misses may have been the guard's own fault.
            self.reputations[target].clear();
        }
        self.rule.on_reading(belief, reading, context);
    }

    fn save(&self, state: &mut SavedState) {
        state.put_per_target(stored::REPUTATIONS, &self.reputations, PeerReputation::save);
        state.put_per_target(stored::OWN_DETECTIONS, &self.own_detections, OwnDetectionGuard::save);
        self.rule.save(state);
    }

    fn restore(&mut self, state: &SavedState, guard: GuardModel<'_>) -> Result<(), Invalid> {
        state.get_per_target(stored::REPUTATIONS, &mut self.reputations, |stored| {
            Some(PeerReputation::restore(stored))
        })?;
        state.get_per_target(stored::OWN_DETECTIONS, &mut self.own_detections, |stored| {
            Some(OwnDetectionGuard::restore(stored))
        })?;
        self.rule.restore(state, guard)
    }

    fn accepts(&self, payload: &Payload) -> bool {
        self.rule.accepts(payload)
    }

    fn properties(&self) -> RuleProperties {
        self.rule.properties()
    }

    fn history_depth(&self, guard: GuardModel<'_>) -> usize {
        self.rule.history_depth(guard)
    }

    fn on_absence(&mut self) {
        self.rule.on_absence();
    }

    fn start_sending(&mut self, context: &mut FusionContext<'_>) {
        self.rule.start_sending(context);
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        self.rule.send(belief, context);
    }

    fn finish_sending(&mut self, context: &mut FusionContext<'_>) {
        self.rule.finish_sending(context);
    }

    fn audit(&self, audit: &mut Audit) {
        self.rule.audit(audit);
    }
}
