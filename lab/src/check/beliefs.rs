//! Checks that every belief is a distribution over free space, and holds each piece of evidence at most once.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::Event;
use posse_agent_core::audit::Fused;
use posse_common::ids::{GuardId, MessageId, Round, TargetId, Tick};
use posse_common::message::{Payload, SendReason};

use super::findings::{Rule, Verdict, require};
use super::record::{GuardStep, Record};

/// The relative error that rounding a likelihood to one byte may cause.
const QUANTISATION: f32 = 0.15;

/// The evidence in one belief.
#[derive(Clone, Debug, Default)]
struct Contents {
    /// The origin and sequence of each message.
    messages: BTreeSet<(GuardId, u64)>,
    /// For each origin, the greatest `end` of its fields.
    field_ends: BTreeMap<GuardId, Tick>,
}

impl Contents {
    fn add_message(&mut self, guard: &GuardId, origin: &GuardId, sequence: u64, has_misses: bool) -> Verdict {
        let is_in_a_field = has_misses && self.field_ends.get(origin).is_some_and(|end| sequence < end.0);
        let is_new = self.messages.insert((origin.clone(), sequence));
        require(is_new && !is_in_a_field, Rule::EvidenceCountedTwice, || {
            format!("{guard} weighed what {origin} sensed from tick {sequence} again")
        })
    }

    /// A guard that applies more of a field than its own copy gains is applying what it had already.
    fn add_field(
        &mut self,
        guard: &GuardId,
        origin: &GuardId,
        end: Tick,
        (applied, gained): (f32, f32),
    ) -> Verdict {
        let held = self.field_ends.entry(origin.clone()).or_default();
        *held = end.max(*held);
        require(applied <= (1.0 + QUANTISATION) * gained + QUANTISATION, Rule::EvidenceCountedTwice, || {
            format!("{guard} weighed {applied} nats of {origin}'s field, of which {gained} were new")
        })
    }
}

/// The round that one guard's beliefs are about, and the evidence in each.
type GuardEvidence = (Round, BTreeMap<TargetId, Contents>);

#[derive(Debug, Default)]
pub(super) struct Beliefs {
    by_guard: BTreeMap<GuardId, GuardEvidence>,
    checkpoints: BTreeMap<GuardId, GuardEvidence>,
    /// The evidence that each catch-up of this round really holds, by the checker's account and not the sender's.
    catch_ups: BTreeMap<MessageId, (Round, Contents)>,
}

impl Beliefs {
    pub(super) fn note(&mut self, record: &Record<'_>) -> Verdict {
        match *record {
            Record::Stepped(ref stepped) => {
                self.track_evidence(stepped)?;
                check_distributions(stepped)?;
            }
            Record::Saved(guard) => {
                self.checkpoints.insert(guard.clone(), self.by_guard.get(guard).cloned().unwrap_or_default());
            }
            Record::Started { guard, remembers } => {
                let restored = if remembers { self.checkpoints.get(guard).cloned() } else { None };
                self.by_guard.insert(guard.clone(), restored.unwrap_or_default());
            }
            _ => {}
        }
        Ok(())
    }

    fn track_evidence(&mut self, stepped: &GuardStep<'_>) -> Verdict {
        let guard = stepped.guard();
        let now = stepped.observation.round;
        let (round, beliefs) = self.by_guard.entry(guard.clone()).or_default();
        if *round != now {
            *round = now;
            beliefs.clear();
            self.catch_ups.retain(|_, (round, _)| *round == now);
        }
        for (target, fused) in &stepped.audit.fused {
            let contents = beliefs.entry(*target).or_default();
            match fused {
                Fused::Evidence(origin, sequence) => contents.add_message(guard, origin, *sequence, true)?,
                Fused::Sightings(origin, sequence) => {
                    contents.add_message(guard, origin, *sequence, false)?
                }
                Fused::Field { origin, end, applied_nats, gained_nats } => {
                    contents.add_field(guard, origin, *end, (*applied_nats, *gained_nats))?
                }
                Fused::CatchUp => {
                    let taken = stepped.step.events.iter().find_map(|event| match event {
                        Event::BeliefReceived { id, target: about, .. } if about == target => {
                            self.catch_ups.get(id)
                        }
                        _ => None,
                    });
                    *contents = taken.map(|(_, contents)| contents.clone()).unwrap_or_default();
                }
            }
        }
        for message in stepped.sent() {
            if let Payload::Evidence(evidence) = &message.payload
                && evidence.origin.is_none()
            {
                beliefs
                    .entry(evidence.target)
                    .or_default()
                    .messages
                    .insert((guard.clone(), evidence.sequence));
            }
        }
        for event in &stepped.step.events {
            if let Event::BeliefSent { id, target, reason: SendReason::CatchUp, load, .. } = event
                && load.tiles.is_none()
            {
                self.catch_ups.insert(id.clone(), (now, beliefs.get(target).cloned().unwrap_or_default()));
            }
        }
        Ok(())
    }
}

fn check_distributions(stepped: &GuardStep<'_>) -> Verdict {
    let briefing = stepped.agent.briefing();
    let guard = stepped.guard();
    for belief in (0..).map_while(|target| stepped.agent.belief(TargetId(target))) {
        let total: f64 = belief.weights().iter().copied().map(f64::from).sum();
        require((total - 1.0).abs() < 1e-3, Rule::BeliefMalformed, || {
            format!("{guard}'s weights sum to {total}")
        })?;
        if let Some((point, weight)) = belief
            .iter()
            .find(|&(point, weight)| weight < 0.0 || !stepped.agent.grid().is_walkable(point.cell()))
        {
            return Err((
                Rule::BeliefMalformed,
                format!("{guard} has a particle of weight {weight} at {point}"),
            ));
        }
        require(belief.len() <= briefing.kit.settings.belief.particles, Rule::LimitExceeded, || {
            format!("{guard} has {} particles", belief.len())
        })?;
    }
    Ok(())
}
