//! Between the beliefs and the radio: using what peers say about targets, relaying it, and speaking.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::evidence::{CatchUp, Evidence};
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::limits::MAX_PATCHES_PER_TICK;
use posse_common::message::{Message, Payload, SendReason};
use posse_common::observation::{Observation, Reach};
use posse_common::settings::Fusion;
use serde::{Deserialize, Serialize};

use crate::agent::Memory;
use crate::belief::{Belief, Heard, Model, Testimony};
use crate::event::{Event, Load};
use crate::query;

/// The ticks that a latecomer waits for a catch-up before he asks somebody else.
const CATCH_UP_PATIENCE: u64 = 10;
const CATCH_UP_ATTEMPTS: usize = 5;

/// On a lossy radio he repeats evidence until no more than this share of it should be lost.
const TOLERATED_LOSS: f32 = 0.05;
const MAX_REPEATS: u32 = 3;

/// Evidence of his own that he will send again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Repeat {
    evidence: Evidence,
    first_sent: Tick,
    times_left: u32,
}

/// A latecomer's search for somebody to brief him.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Latecomer {
    attempts: usize,
    next_attempt: Tick,
}

/// One tick's traffic about targets.
pub(crate) struct Gossip<'a> {
    pub(crate) model: Model<'a>,
    pub(crate) memory: &'a mut Memory,
    pub(crate) observation: &'a Observation,
    pub(crate) reach: &'a Reach,
    pub(crate) events: &'a mut Vec<Event>,
}

impl Gossip<'_> {
    /// Moves every belief to the present, and takes in what is due.
    pub(crate) fn predict_and_listen(&mut self, heard: &[Arc<Message>]) {
        let fresh: Vec<&Message> =
            heard.iter().map(Arc::as_ref).filter(|message| self.is_usable(message)).collect();
        let samples: Vec<Heard<'_>> = fresh.iter().filter_map(|message| self.sample_in(message)).collect();
        let (model, tick) = (self.model, self.memory.tick);
        self.memory.beliefs.iter_mut().for_each(|belief| belief.predict(model, tick, &samples));
        let mut patches = BTreeMap::<(&GuardId, TargetId), usize>::new();
        let mut exchanges = BTreeMap::<&GuardId, usize>::new();
        for message in fresh {
            match &message.payload {
                Payload::Query(_) | Payload::Answer(_) if !query::has_turn(&mut exchanges, message) => {
                    self.memory.counters.dropped_messages += 1
                }
                Payload::Evidence(evidence) => {
                    let weighed = patches.entry((&message.from.guard, evidence.target)).or_default();
                    match *weighed < MAX_PATCHES_PER_TICK {
                        true => *weighed += self.hear_evidence(message, evidence),
                        false => self.memory.counters.dropped_messages += 1,
                    }
                }
                Payload::CatchUp(catch_up) => self.hear_catch_up(message, catch_up),
                Payload::Query(sample) => self.hear_query(message, sample),
                Payload::Answer(reading) => self.hear_answer(message, reading),
                _ => {}
            }
        }
    }

    /// With nobody in reach or no bytes to spend, his surprise keeps and he speaks later.
    pub(crate) fn speak(&mut self, heard: &[Arc<Message>]) {
        if self.reach.nearest.is_empty() || self.model.settings.belief.fusion == Fusion::Shared {
            return;
        }
        let is_request = |message: &&Arc<Message>| {
            message.payload == Payload::CatchUpRequest && message.round == self.memory.round
        };
        let can_brief =
            self.model.settings.belief.fusion == Fusion::Evidence && self.memory.latecomer.is_none();
        let latecomers: Vec<&GuardId> = heard
            .iter()
            .filter(is_request)
            .filter(|_| can_brief)
            .map(|message| &message.from.guard)
            .collect();
        self.repeat();
        // Starting from another target each tick shares a tight budget between them.
        let (count, first) = (self.memory.beliefs.len() as u32, self.memory.tick.0 as u32);
        for target in (0..count).map(|place| TargetId((first % count + place) % count)) {
            if !self.observation.settled.contains(&target) && self.memory.radio.has_bytes() {
                self.speak_about(target, &latecomers);
            }
        }
        self.ask_for_catch_up();
    }

    fn speak_about(&mut self, target: TargetId, latecomers: &[&GuardId]) {
        let hops_left = self.memory.radio.hops_left(self.reach, &self.model.settings.radio);
        let belief = &mut self.memory.beliefs[target.index()];
        if !latecomers.is_empty() {
            belief.prompt(SendReason::CatchUp);
        }
        let Some((reason, payload)) = belief.speak(self.model, hops_left) else { return };
        let loss = self.model.settings.radio.loss;
        let times_left =
            (1..=MAX_REPEATS).take_while(|&sent| loss.powi(sent as i32) > TOLERATED_LOSS).count() as u32;
        if let Payload::Evidence(evidence) = &payload
            && times_left > 0
        {
            self.memory.repeats.push(Repeat {
                evidence: evidence.clone(),
                first_sent: self.memory.tick,
                times_left,
            });
        }
        let asked = matches!(payload, Payload::Query(_)).then(|| self.next_to_ask());
        self.send(asked.as_ref(), target, reason, payload);
        for latecomer in latecomers {
            let catch_up = self.memory.beliefs[target.index()].catch_up();
            self.send(Some(latecomer), target, SendReason::CatchUp, Payload::CatchUp(catch_up));
        }
    }

    /// Under a byte budget, news is worth more than repeats.
    fn repeat(&mut self) {
        for Repeat { evidence, first_sent, times_left } in std::mem::take(&mut self.memory.repeats) {
            let (age, settings) = (self.memory.tick.since(first_sent), self.model.settings);
            if age < settings.belief.max_age && self.memory.radio.has_spare_bytes() {
                let again = Evidence { age: age as u32, ..evidence.clone() };
                self.send(None, evidence.target, SendReason::Repeat, Payload::Evidence(again));
                self.memory.repeats.extend((times_left > 1).then(|| Repeat {
                    evidence,
                    first_sent,
                    times_left: times_left - 1,
                }));
            }
        }
    }

    /// Whether it is about a target, by his own fusion rule, still current, and from somebody whom he heeds.
    fn is_usable(&mut self, message: &Message) -> bool {
        // A sequence is a tick, and one from the future would make all real ones look old.
        let is_possible =
            !matches!(&message.payload, Payload::Evidence(evidence) if evidence.sequence > message.tick.0);
        let (target, relayed_for) = match (&message.payload, self.model.settings.belief.fusion) {
            (Payload::Belief(sample), Fusion::Mixture | Fusion::Evidence) => (sample.target, 0),
            (Payload::Evidence(evidence), Fusion::Mixture | Fusion::Evidence) => {
                (evidence.target, evidence.age.into())
            }
            (Payload::CatchUp(catch_up), Fusion::Evidence) => (catch_up.sample.target, 0),
            (Payload::Query(sample), Fusion::Query) => (sample.target, 0),
            (Payload::Answer(reading), Fusion::Query) => (reading.target, 0),
            _ => return false,
        };
        let is_current = is_possible
            && message.round == self.memory.round
            && self.age(message) + relayed_for <= self.model.settings.belief.max_age;
        self.memory.counters.stale_messages += u64::from(!is_current);
        let origin = match &message.payload {
            Payload::Evidence(Evidence { origin: Some(origin), .. }) => origin,
            _ => &message.from.guard,
        };
        let belief = self.memory.beliefs.get(target.index());
        let is_heeded = belief.is_some_and(|belief| belief.heeds(&message.from.guard, origin));
        self.memory.counters.dropped_messages += u64::from(is_current && !is_heeded);
        is_current && is_heeded
    }

    fn sample_in<'m>(&mut self, message: &'m Message) -> Option<Heard<'m>> {
        let Payload::Belief(sample) = &message.payload else { return None };
        self.log_receipt(message, sample.target);
        Some(Heard { peer: &message.from.guard, tick: message.tick, sample })
    }

    /// Returns how many patches he weighed.
    fn hear_evidence(&mut self, message: &Message, evidence: &Evidence) -> usize {
        let (sender, settings) = (&message.from.guard, &self.model.settings.belief);
        let origin = evidence.origin.as_ref().unwrap_or(sender);
        // Second-hand news is only as good as the less trusted of the two.
        let trust = settings.trust_of(origin).min(settings.trust_of(sender));
        let tick = Tick(message.tick.0.saturating_sub(evidence.age.into()));
        let testimony = Testimony {
            origin: origin.clone(),
            sequence: evidence.sequence,
            tick,
            trust,
            patches: evidence.patches.clone(),
        };
        let is_news = trust > 0.0
            && origin != self.model.me
            && self.memory.beliefs[evidence.target.index()].hear(self.model, sender, &testimony);
        if is_news || evidence.age == 0 {
            self.log_receipt(message, evidence.target);
        }
        let has_audience = self.reach.nearest.iter().any(|guard| guard != origin && guard != sender);
        if is_news && evidence.hops_left > 0 && has_audience && self.memory.radio.has_bytes() {
            let (age, hops_left) = (self.memory.tick.since(tick) as u32, evidence.hops_left - 1);
            let relayed = Evidence { origin: Some(testimony.origin), age, hops_left, ..evidence.clone() };
            self.send(None, evidence.target, SendReason::Relay, Payload::Evidence(relayed));
        }
        if is_news { evidence.patches.len() } else { 0 }
    }

    fn hear_catch_up(&mut self, message: &Message, catch_up: &CatchUp) {
        let heard = Heard { peer: &message.from.guard, tick: message.tick, sample: &catch_up.sample };
        if self.memory.beliefs[catch_up.sample.target.index()].adopt(self.model, &heard, catch_up) {
            self.log_receipt(message, catch_up.sample.target);
        }
    }

    fn ask_for_catch_up(&mut self) {
        let Memory { latecomer: Some(latecomer), beliefs, radio, tick, .. } = self.memory else { return };
        let waits = |belief: &Belief| {
            belief.awaits_catch_up() && !self.observation.settled.contains(&belief.target())
        };
        let is_due = *tick >= latecomer.next_attempt;
        if !beliefs.iter().any(waits) || is_due && latecomer.attempts == CATCH_UP_ATTEMPTS {
            self.memory.expect_catch_up(false);
        } else if is_due {
            radio.send(
                &self.reach.nearest[latecomer.attempts % self.reach.nearest.len()],
                Payload::CatchUpRequest,
            );
            latecomer.attempts += 1;
            latecomer.next_attempt = *tick + CATCH_UP_PATIENCE + 2 * self.model.settings.radio.delay;
        }
    }

    pub(crate) fn send(
        &mut self,
        to: Option<&GuardId>,
        target: TargetId,
        reason: SendReason,
        payload: Payload,
    ) {
        let Memory { radio, counters, .. } = self.memory;
        let message = match to {
            Some(guard) => radio.send(guard, payload),
            None => radio.broadcast(payload),
        };
        let bytes = message.belief_bytes().unwrap_or_default();
        radio.spend(bytes);
        counters.belief_messages += 1;
        counters.belief_bytes += bytes as u64;
        self.events.push(Event::BeliefSent {
            id: message.id(),
            target,
            reason,
            load: Load::of(&message.payload),
            bytes,
        });
    }

    pub(crate) fn log_receipt(&mut self, message: &Message, target: TargetId) {
        self.events.push(Event::BeliefReceived {
            id: message.id(),
            target,
            load: Load::of(&message.payload),
            age: self.age(message),
        });
    }

    fn age(&self, message: &Message) -> u64 {
        self.memory.tick.since(message.tick)
    }
}

impl Memory {
    /// Starts or ends the wait for a catch-up.
    pub(crate) fn expect_catch_up(&mut self, expecting: bool) {
        self.latecomer = expecting.then(Latecomer::default);
        self.beliefs.iter_mut().for_each(|belief| belief.await_catch_up(expecting));
    }
}
