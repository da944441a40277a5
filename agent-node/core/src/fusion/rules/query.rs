//! The query rule of Rosencrantz, Gordon and Thrun (2003): a guard sends a sample of its belief to one peer, who answers
//! with the raw reading that the sample makes least likely. The authors do not say when or whom to ask, so a guard
//! asks its peers in turn.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_PATCHES_PER_TICK, MAX_READING_VALUES, MAX_SENSORS};
use posse_common::message::{BeliefSample, Message, PastReading, Payload, SendReason};
use posse_common::particles::Particles;
use posse_common::sensor::Vantage;
use posse_common::spec::{Invalid, NoParams, parse_params};

use crate::audit::Audit;
use crate::fusion::evidence::{
    EvidenceAccumulator, EvidenceReceiver, MAX_HISTORY_DEPTH, RemoteEvidence, decay,
};
use crate::fusion::{
    Belief, FusionContext, FusionRegistry, FusionRule, GuardModel, OwnReading, Receipt, RuleProperties,
};
use crate::snapshot::{SavedState, stored};

#[derive(Debug, Default)]
struct Query {
    /// By target.
    histories: Vec<MeasurementHistory>,
    receiver: EvidenceReceiver,
    /// The queries and answers of each sender in this tick, which bounds the work that one peer can cause.
    messages_this_tick: BTreeMap<GuardId, usize>,
}

/// The guard's readings of the last `max_age` ticks, oldest first.
type MeasurementHistory = Vec<Measurement>;

#[derive(Clone, Debug)]
struct Measurement {
    reading: PastReading,
    sent_to: Vec<GuardId>,
}

pub(super) fn register(registry: &mut FusionRegistry) {
    registry
        .register("query", |params| parse_params(params).map(|NoParams {}| Box::new(Query::default()) as _))
        .describe::<NoParams>(
            "The baseline of Rosencrantz et al.: ask a peer for the reading that a sample least expects",
        );
}

impl Query {
    /// Answers with the least likely reading under the asker's sample, of those that the asker has not had.
    fn answer(
        &mut self,
        belief: &mut Belief,
        query: &Message,
        sample: &BeliefSample,
        context: &mut FusionContext<'_>,
    ) {
        let asker = &query.from.guard;
        let particles = belief.propagate_sample(context.guard.grid, sample, query.tick);
        if particles.is_empty() {
            return;
        }
        let newest_first = self.histories[belief.target().index()].iter_mut().rev();
        let least_likely = newest_first
            .filter(|measurement| !measurement.sent_to.contains(asker))
            .filter_map(|measurement| {
                Some((likelihood(&measurement.reading, &particles, belief, context)?, measurement))
            })
            .min_by(|(a, _), (b, _)| a.total_cmp(b));
        if let Some((_, measurement)) = least_likely {
            measurement.sent_to.push(asker.clone());
            context.send_to(asker, SendReason::Answer, Payload::Answer(measurement.reading.clone()));
        }
    }

    /// Scores a peer's reading with the guard's own sensor, and then applies it as evidence of the same age.
    fn fuse_answer(
        &mut self,
        belief: &mut Belief,
        peer: &GuardId,
        reading: &PastReading,
        context: &mut FusionContext<'_>,
    ) -> Receipt {
        let guard = context.guard;
        let index = reading.sensor as usize;
        let trust = guard.settings.belief.trust_of(peer);
        let Some(sensor) = guard.sensors.get(index) else { return Receipt::Used };
        if trust <= 0.0 {
            return Receipt::Used;
        }
        let mut accumulator = EvidenceAccumulator::new(guard, reading.tick);
        if reading.values.is_empty() {
            accumulator.add_miss(sensor.as_ref(), Vantage::new(guard.grid, reading.pose));
        } else {
            accumulator.add_sighting(guard, reading.tick, (index, reading.pose), &reading.values, Vec::new());
        }
        let evidence = RemoteEvidence {
            origin: peer.clone(),
            sequence: reading.tick.0 * (MAX_SENSORS as u64 + 1) + u64::from(reading.sensor),
            tick: reading.tick,
            trust,
            patches: accumulator.patches(guard, reading.tick).into(),
        };
        let is_new = self.receiver.fuse_once(belief, &evidence, context);
        if is_new && evidence.has_sighting() { Receipt::Located } else { Receipt::Used }
    }
}

/// The marginal likelihood of a past reading under `particles`. An old non-detection says less, and is tempered.
fn likelihood(
    reading: &PastReading,
    particles: &Particles,
    belief: &Belief,
    context: &FusionContext<'_>,
) -> Option<f64> {
    let sensor = context.guard.sensors.get(reading.sensor as usize)?;
    let vantage = Vantage::new(context.guard.grid, reading.pose);
    let mut scores = vec![0.0; particles.len()];
    sensor.score(vantage, &reading.values, particles.xs(), particles.ys(), &mut scores);
    let age = context.tick.since(reading.tick);
    let exponent = if reading.values.is_empty() {
        decay(belief.filter().motion(), age, belief.filter().scale())
    } else {
        1.0
    };
    Some(libm::pow(particles.weighted_sum(&scores), exponent.into()))
}

/// The nearest peers take turns, in the order of their names. Some peer must be in range.
fn next_to_ask(context: &FusionContext<'_>) -> GuardId {
    let mut peers: Vec<&GuardId> =
        context.reach.nearest.iter().take(context.guard.settings.radio.max_peers).collect();
    peers.sort();
    let turn = context.tick.0 / context.period().unwrap_or(1);
    peers[(turn % peers.len() as u64) as usize].clone()
}

impl FusionRule for Query {
    fn properties(&self) -> RuleProperties {
        RuleProperties { is_periodic: true, needs_identical_sensors: true, ..RuleProperties::default() }
    }

    fn accepts(&self, payload: &Payload) -> bool {
        matches!(payload, Payload::Query(_) | Payload::Answer(_))
    }

    fn history_depth(&self, _: GuardModel<'_>) -> usize {
        MAX_HISTORY_DEPTH
    }

    fn start_round(&mut self, _: Tick, guard: GuardModel<'_>) {
        self.histories = vec![MeasurementHistory::new(); guard.target_count];
        self.receiver = EvidenceReceiver::new(guard.target_count);
    }

    fn before_prediction(&mut self, belief: &mut Belief, _: &[&Message], _: &mut FusionContext<'_>) {
        self.receiver.begin_tick(belief.target());
        self.messages_this_tick.clear();
    }

    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        let count = self.messages_this_tick.entry(message.from.guard.clone()).or_default();
        *count += 1;
        if *count > MAX_PATCHES_PER_TICK {
            return Receipt::Dropped;
        }
        match &message.payload {
            Payload::Answer(reading) => {
                return self.fuse_answer(belief, &message.from.guard, reading, context);
            }
            Payload::Query(sample) if context.has_bytes() => self.answer(belief, message, sample, context),
            _ => {}
        }
        Receipt::Used
    }

    fn on_reading(&mut self, belief: &mut Belief, own: &OwnReading<'_>, context: &mut FusionContext<'_>) {
        let history = &mut self.histories[belief.target().index()];
        let sensor = own.sensor_index as u32;
        history.retain(|Measurement { reading: old, .. }| {
            // A sighting supersedes its sensor's earlier ones, which would be the more surprising for being stale.
            let is_superseded = old.sensor == sensor && !old.values.is_empty() && !own.values.is_empty();
            context.tick.since(old.tick) < context.guard.settings.belief.max_age && !is_superseded
        });
        if own.values.len() <= MAX_READING_VALUES {
            let reading = PastReading {
                target: belief.target(),
                tick: context.tick,
                sensor,
                pose: own.vantage.pose,
                values: own.values.to_vec(),
            };
            history.push(Measurement { reading, sent_to: Vec::new() });
        }
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        if belief.poll_trigger(context).is_some() {
            let sample = belief.subsample(context.guard.settings.belief.message_particles);
            context.send_to(&next_to_ask(context), SendReason::Query, Payload::Query(sample));
        }
    }

    fn save(&self, state: &mut SavedState) {
        state.put_per_target(stored::MEASUREMENTS, &self.histories, |history| {
            let entries = history.iter().cloned().map(|Measurement { reading, sent_to }| (reading, sent_to));
            entries.collect::<stored::Measurements>()
        });
        self.receiver.save(state);
    }

    fn restore(&mut self, state: &SavedState, _: GuardModel<'_>) -> Result<(), Invalid> {
        state.get_per_target(stored::MEASUREMENTS, &mut self.histories, |stored: stored::Measurements| {
            Some(stored.into_iter().map(|(reading, sent_to)| Measurement { reading, sent_to }).collect())
        })?;
        self.receiver.restore(state)
    }

    fn audit(&self, audit: &mut Audit) {
        self.receiver.audit(audit);
    }
}
