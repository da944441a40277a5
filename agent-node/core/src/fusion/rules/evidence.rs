//! The default rule, a form of likelihood fusion: a guard sends the likelihood of its own readings, tile by tile, and
//! the receiver multiplies it into its weights exactly once. A guard with this rule also mixes in the samples of peers
//! who have the `mixture` rule.

use posse_common::evidence::Evidence as EvidencePayload;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::message::{Message, Payload, SendReason};
use posse_common::spec::{Invalid, NoParams, parse_params};

use crate::audit::Audit;
use crate::fusion::evidence::{
    CatchUpRequests, EvidenceAccumulator, EvidenceReceiver, MAX_HISTORY_DEPTH, RemoteEvidence, Retransmitter,
    adopt_catch_up, decay, make_catch_up,
};
use crate::fusion::sample_mixing::{mix_samples, note_samples_as_leads, receipt_for_sample};
use crate::fusion::{Belief, FusionContext, FusionRegistry, FusionRule, GuardModel, OwnReading, Receipt};
use crate::snapshot::{SavedState, stored};

#[derive(Debug, Default)]
struct Evidence {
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
            parse_params(params).map(|NoParams {}| Box::new(Evidence::default()) as _)
        })
        .describe::<NoParams>(
            "Guards radio the likelihood of their own readings, tile by tile, and multiply it in",
        );
}

impl FusionRule for Evidence {
    fn accepts(&self, payload: &Payload) -> bool {
        matches!(payload, Payload::Evidence(_) | Payload::CatchUp(_) | Payload::Belief(_))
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
        *self = Self {
            accumulators: vec![EvidenceAccumulator::new(guard, tick); guard.target_count],
            receiver: EvidenceReceiver::new(guard.target_count),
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
        mix_samples(belief, messages, context.guard);
    }

    fn after_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        _: &mut FusionContext<'_>,
        elapsed: u64,
    ) {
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
                adopt_catch_up(belief, message, catch_up, unsent, &mut self.receiver, context.guard)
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
        // A catch-up must hold only evidence that has a sequence, so whatever is unsent goes first.
        if !self.latecomers.is_empty() {
            belief.force_trigger(SendReason::CatchUp);
        }
        let Some(reason) = belief.poll_trigger(context) else { return };
        let target = belief.target();
        let (sequence, patches) = self.accumulators[target.index()].flush(context.guard, context.tick);
        let own = RemoteEvidence::own(context.guard.id, sequence, context.tick, patches.clone());
        self.receiver.mark_fused(target, own);

        let evidence = EvidencePayload {
            target,
            origin: None,
            sequence,
            age: 0,
            hops_left: context.relays_needed(),
            patches,
        };
        self.retransmitter.schedule(&evidence, context);
        context.broadcast(reason, Payload::Evidence(evidence));
        for latecomer in &self.latecomers {
            let catch_up = make_catch_up(belief, &self.receiver);
            context.send_to(latecomer, SendReason::CatchUp, Payload::CatchUp(catch_up));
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
        state.put_unchecked(stored::RETRANSMISSIONS, &self.retransmitter.save());
        state.put_unchecked(stored::CATCH_UP_REQUESTS, &self.requests.as_ref().map(CatchUpRequests::save));
        self.receiver.save(state);
    }

    fn restore(&mut self, state: &SavedState, guard: GuardModel<'_>) -> Result<(), Invalid> {
        state.get_per_target(stored::ACCUMULATORS, &mut self.accumulators, |stored| {
            EvidenceAccumulator::restore(stored, guard)
        })?;
        self.retransmitter = Retransmitter::restore(state.get(stored::RETRANSMISSIONS)?.unwrap_or_default());
        self.requests =
            state.get::<Option<_>>(stored::CATCH_UP_REQUESTS)?.flatten().map(CatchUpRequests::restore);
        self.receiver.restore(state)
    }

    fn audit(&self, audit: &mut Audit) {
        self.receiver.audit(audit);
    }
}
