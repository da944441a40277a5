//! The default rule, a form of likelihood fusion: a guard sends the likelihood of its own readings, tile by tile, and
//! the receiver multiplies it into its weights exactly once. A guard with this rule also mixes in the samples of peers
//! who have the `mixture` rule.

use posse_common::evidence::{Evidence as EvidencePayload, PatchKind};
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::message::{Message, Payload, SendReason};
use posse_common::spec::{Invalid, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::audit::Audit;
use crate::constants::ARCHIVE_INTERVAL;
use crate::fusion::evidence::{
    AntiEntropy, CatchUpRequests, EvidenceAccumulator, EvidenceReceiver, MAX_HISTORY_DEPTH, RemoteEvidence,
    Retransmitter, adopt_catch_up, decay, make_catch_up,
};
use crate::fusion::sample_mixing::{mix_samples, note_samples_as_leads, receipt_for_sample};
use crate::fusion::{Belief, FusionContext, FusionRegistry, FusionRule, GuardModel, OwnReading, Receipt};
use crate::snapshot::{SavedState, stored};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// Whether guards make up the evidence that they missed out of range, in a partition or through loss.
    repair: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { repair: true }
    }
}

#[derive(Debug, Default)]
struct Evidence {
    options: Options,
    /// By target.
    anti_entropy: Vec<AntiEntropy>,
    /// By target.
    accumulators: Vec<EvidenceAccumulator>,
    receiver: EvidenceReceiver,
    retransmitter: Retransmitter,
    /// Present while this guard waits for a catch-up.
    requests: Option<CatchUpRequests>,
    /// The peers who have asked for a catch-up in this tick.
    latecomers: Vec<GuardId>,
}

pub(super) fn register(registry: &mut FusionRegistry) {
    registry
        .register("evidence", |params| {
            parse_params(params).map(|options| Box::new(Evidence { options, ..Evidence::default() }) as _)
        })
        .describe::<Options>(
            "Guards radio the likelihood of their own readings, tile by tile, and multiply it in",
        );
}

impl Evidence {
    /// Moves a lone guard's unsent non-detections into its own field, where they diffuse and so last far longer.
    /// The peers that it meets later then see a gap, and get the field.
    fn archive_if_alone(&mut self, belief: &Belief, context: &FusionContext<'_>) {
        let accumulator = &mut self.accumulators[belief.target().index()];
        // A radio on a schedule may not stay on for long enough to trade a digest and a field.
        let is_alone = context.reach.nearest.is_empty() && context.guard.settings.radio.schedule.is_none();
        let is_due = accumulator.age(context.tick) > context.guard.grid.scale().ticks(ARCHIVE_INTERVAL);
        if self.options.repair && is_alone && is_due && !accumulator.has_sightings() {
            // This tick's readings are yet to come.
            let last_tick = Tick(context.tick.0 - 1);
            let (sequence, patches) = accumulator.flush(context.guard, last_tick);
            let own = RemoteEvidence::own(context.guard.id, sequence, last_tick, patches);
            self.receiver.record_own(belief, own, context);
        }
    }

    /// Sends the guard's own evidence if the trigger fires, and then any catch-ups.
    fn send_news(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        // A catch-up must hold only evidence that has a sequence, so whatever is unsent goes first.
        if !self.latecomers.is_empty() {
            belief.force_trigger(SendReason::CatchUp);
        }
        let Some(reason) = belief.poll_trigger(context) else { return };
        let target = belief.target();
        let (sequence, patches) = self.accumulators[target.index()].flush(context.guard, context.tick);
        let own = RemoteEvidence::own(context.guard.id, sequence, context.tick, patches.clone());
        self.receiver.record_own(belief, own, context);

        // In a crowd every receiver would relay. Only a sighting is worth that, and the radio's overflow carries the rest.
        let has_sighting = patches.iter().any(|patch| patch.kind() == PatchKind::Sighting);
        let hops_left = if context.is_crowded() && !has_sighting { 0 } else { context.relays_needed() };
        let evidence = EvidencePayload { target, origin: None, sequence, age: 0, hops_left, patches };
        self.retransmitter.schedule(&evidence, context);
        context.broadcast(reason, Payload::Evidence(evidence));
        for latecomer in &self.latecomers {
            let catch_up = make_catch_up(belief, &self.receiver);
            context.send_to(latecomer, SendReason::CatchUp, Payload::CatchUp(catch_up));
        }
    }
}

impl FusionRule for Evidence {
    fn accepts(&self, payload: &Payload) -> bool {
        matches!(
            payload,
            Payload::Evidence(_)
                | Payload::CatchUp(_)
                | Payload::Belief(_)
                | Payload::Digest(_)
                | Payload::Field(_)
        )
    }

    /// The age that a peer's evidence usually has: one send interval, and the delay of each hop.
    fn history_depth(&self, guard: GuardModel<'_>) -> usize {
        let radio = &guard.settings.radio;
        let is_batching = guard.squad_size > radio.max_peers + 1;
        let hop_ticks = radio.delay + 1 + if is_batching { radio.linger } else { 0 };
        let usual_age = guard.settings.belief.min_interval + hop_ticks * u64::from(radio.hops);
        usual_age.min(MAX_HISTORY_DEPTH as u64) as usize
    }

    fn start_round(&mut self, tick: Tick, guard: GuardModel<'_>) {
        let receiver = EvidenceReceiver::new(guard.target_count);
        *self = Self {
            options: self.options,
            anti_entropy: vec![AntiEntropy::new(tick); guard.target_count],
            accumulators: vec![EvidenceAccumulator::new(guard, tick); guard.target_count],
            receiver: if self.options.repair { receiver.with_ledgers(guard.id, tick) } else { receiver },
            ..Self::default()
        };
    }

    fn on_absence(&mut self) {
        self.requests = Some(CatchUpRequests::default());
        self.receiver.await_catch_up(true);
    }

    fn before_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        context: &mut FusionContext<'_>,
    ) {
        self.receiver.begin_tick(belief.target());
        self.anti_entropy[belief.target().index()].begin_tick(context);
        mix_samples(belief, messages, context.guard);
    }

    fn after_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        context: &mut FusionContext<'_>,
        elapsed: u64,
    ) {
        self.archive_if_alone(belief, context);
        note_samples_as_leads(belief, messages);
        self.accumulators[belief.target().index()].decay(decay(
            belief.filter().motion(),
            elapsed,
            belief.filter().scale(),
        ));
    }

    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        match &message.payload {
            Payload::Evidence(evidence) => self.receiver.receive(belief, message, evidence, context),
            Payload::CatchUp(catch_up) => {
                let unsent = &self.accumulators[belief.target().index()];
                adopt_catch_up(belief, message, catch_up, unsent, &mut self.receiver, context)
            }
            Payload::Digest(digest) => {
                let anti_entropy = &mut self.anti_entropy[digest.target.index()];
                let Some(ledger) = self.receiver.ledger(digest.target) else { return Receipt::Ignored };
                if anti_entropy.on_digest(ledger, &message.from.guard, digest, context) {
                    self.retransmitter.note_loss(context.tick);
                }
                Receipt::Ignored
            }
            Payload::Field(field) => {
                if let Some(ledger) = self.receiver.ledger(field.target) {
                    self.anti_entropy[field.target.index()].on_overheard(ledger, field, context.guard);
                }
                self.receiver.receive_field(belief, message, field, context)
            }
            _ => receipt_for_sample(message, context.guard),
        }
    }

    fn on_reading(&mut self, belief: &mut Belief, reading: &OwnReading<'_>, context: &mut FusionContext<'_>) {
        let accumulator = &mut self.accumulators[belief.target().index()];
        if reading.values.is_empty() {
            accumulator.add_miss(reading.sensor, reading.vantage);
        } else {
            let proposals = belief.subsample(context.guard.settings.belief.message_particles).particles;
            let source = (reading.sensor_index, reading.vantage.pose);
            accumulator.add_sighting(context.guard, context.tick, source, reading.values, proposals);
        }
    }

    fn start_sending(&mut self, context: &mut FusionContext<'_>) {
        self.latecomers.clear();
        // A guard who is waiting for a catch-up has none to give.
        if self.requests.is_none() {
            for message in context.heard {
                if message.payload == Payload::CatchUpRequest && message.round == context.round {
                    self.latecomers.push(message.from.guard.clone());
                }
            }
        }
        self.retransmitter.send_due(context);
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        self.send_news(belief, context);
        if let Some(ledger) = self.receiver.ledger(belief.target()) {
            self.anti_entropy[belief.target().index()].send_due(ledger, belief, context);
        }
    }

    fn finish_sending(&mut self, context: &mut FusionContext<'_>) {
        let Some(requests) = &mut self.requests else { return };
        let mut at_large = (0..self.accumulators.len() as u32)
            .map(TargetId)
            .filter(|target| !context.settled.contains(target));
        if at_large.any(|target| self.receiver.awaits_catch_up(target))
            && !requests.has_given_up(context.tick)
        {
            requests.send_if_due(context);
        } else {
            self.requests = None;
            self.receiver.await_catch_up(false);
        }
    }

    fn save(&self, state: &mut SavedState) {
        state.put_per_target(stored::ACCUMULATORS, &self.accumulators, EvidenceAccumulator::save);
        state.put_per_target(stored::ANTI_ENTROPY, &self.anti_entropy, AntiEntropy::save);
        self.retransmitter.save(state);
        self.receiver.save_ledgers(state);
        state.put_unchecked(stored::CATCH_UP_REQUESTS, &self.requests.as_ref().map(CatchUpRequests::save));
        self.receiver.save(state);
    }

    fn restore(&mut self, state: &SavedState, guard: GuardModel<'_>) -> Result<(), Invalid> {
        state.get_per_target(stored::ACCUMULATORS, &mut self.accumulators, |stored| {
            EvidenceAccumulator::restore(stored, guard)
        })?;
        self.retransmitter = Retransmitter::restore(state)?;
        state.get_per_target(stored::ANTI_ENTROPY, &mut self.anti_entropy, |stored| {
            Some(AntiEntropy::restore(stored))
        })?;
        self.receiver.restore_ledgers(state, guard.grid)?;
        self.requests =
            state.get::<Option<_>>(stored::CATCH_UP_REQUESTS)?.flatten().map(CatchUpRequests::restore);
        self.receiver.restore(state)
    }

    fn audit(&self, audit: &mut Audit) {
        self.receiver.audit(audit);
    }
}
