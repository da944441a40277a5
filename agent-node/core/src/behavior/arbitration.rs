//! Subsumption: a layer subsumes lower ones only on the effectors that it uses.

use std::borrow::Cow;

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::reply::{Deed, LayerReport};
use posse_common::team::Claim;
use smallvec::SmallVec;

use super::layer::{Proposal, Purpose};
use super::leaf::Leaf;
use super::slot::Slot;
use crate::perception::Situation;

const RESTING: &str = "waiting its turn";

/// What the winning layers asked for in one tick.
#[derive(Debug, Default)]
pub(crate) struct Decision {
    pub(crate) goal: Option<Point>,
    /// The purpose of the layer that has the legs.
    pub(crate) mover: Option<Purpose>,
    pub(crate) claim: Option<Claim>,
    pub(crate) gaze: Option<f32>,
    pub(crate) is_glance: bool,
    pub(crate) deed: Option<Deed>,
    pub(crate) bark: Option<Cow<'static, str>>,
    /// How each layer fared, lowest first. It is empty unless an explanation was asked for.
    pub(crate) layers: Vec<LayerReport>,
}

/// What a guard does about a stimulus whichever layers it has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impulses {
    /// A cue that outranks every layer's bark.
    pub(crate) bark: Option<&'static str>,
    /// The guard stands still to radio an alarm, which outranks every layer.
    pub(crate) is_calling: bool,
    /// Something that the guard has just seen or heard. Turning to it outranks all layers but reflexes.
    pub(crate) orient_to: Option<Point>,
}

struct Arbiter {
    /// The heading to turn to, until the arbiter comes to a layer that this outranks.
    orient_to: Option<f32>,
    decision: Decision,
    /// The effectors that are taken, each with its holder's name if an explanation was asked for.
    holders: SmallVec<[(Effector, String); 4]>,
    explain: bool,
}

pub(super) fn arbitrate(
    slots: &mut [Slot],
    situation: &Situation<'_>,
    impulses: Impulses,
    explain: bool,
) -> Decision {
    let Impulses { bark, is_calling, orient_to } = impulses;
    let orient_to = orient_to.map(|place| situation.steady_bearing(place));
    let mut arbiter = Arbiter { orient_to, decision: Decision::default(), holders: SmallVec::new(), explain };
    if let Some(cue) = bark {
        arbiter.grant(Effector::Voice, &Proposal::new("").say(cue), "the alert level");
    }
    if is_calling && situation.body.has_legs() {
        let call = Proposal { gaze: arbiter.orient_to.take(), ..Proposal::new("").doing(Deed::Radio) };
        for effector in [Effector::Legs, Effector::Gaze, Effector::Hands] {
            arbiter.grant(effector, &call, "a radio call");
        }
    }
    for slot in slots.iter_mut().rev() {
        arbiter.consult(slot, situation);
        slot.start_timers(situation);
    }
    if !slots.is_empty() {
        arbiter.orient(false);
    }
    arbiter.decision.layers.reverse();
    arbiter.decision
}

/// The decision of a guard who is unconscious.
pub(super) fn suspended(slots: &[Slot]) -> Decision {
    let report = |slot: &Slot| {
        let leaves = slot.leaves().iter().map(|leaf| leaf_report(leaf, "he is knocked out".to_owned()));
        slot_report(slot, leaves.collect())
    };
    Decision { layers: slots.iter().map(report).collect(), ..Decision::default() }
}

impl Arbiter {
    fn consult(&mut self, slot: &mut Slot, situation: &Situation<'_>) {
        let shortfall = slot.shortfall(situation.abilities);
        let is_slot_resting = slot.is_resting();
        let slot_name = if self.explain { slot.spec().name.clone() } else { String::new() };
        let mut reports = Vec::new();
        for leaf in slot.leaves_mut().iter_mut().rev() {
            if leaf.purpose() != Purpose::Reflex && leaf.closed().is_none() {
                self.orient(leaf.is_work());
            }
            // A group's pastimes rest with its rounds, or they would keep the legs from the guard's other rounds.
            let rests_with_group = is_slot_resting && leaf.purpose() == Purpose::Pastime;
            let why_skipped = shortfall.as_deref().or(leaf.closed()).or(rests_with_group.then_some(RESTING));
            let proposal =
                leaf.consult(situation, |effector| why_skipped.is_some() || self.holder(effector).is_some());
            let mut name = slot_name.clone();
            if self.explain {
                let reason = why_skipped.map_or_else(|| self.reason(leaf, proposal.as_ref()), str::to_owned);
                reports.insert(0, leaf_report(leaf, reason));
                if !leaf.path().is_empty() {
                    name = format!("{name}/{}", leaf.path());
                }
            }
            if let Some(proposal) = &proposal {
                for &effector in leaf.won() {
                    self.grant(effector, proposal, &name);
                }
                if leaf.won().contains(&Effector::Legs) {
                    self.decision.mover = Some(leaf.purpose());
                }
            }
        }
        if self.explain {
            self.decision.layers.push(slot_report(slot, reports));
        }
    }

    /// Turns the guard to its stimulus, and with `stops` halts it too, as far as no reflex has taken those effectors.
    fn orient(&mut self, stops: bool) {
        let Some(heading) = self.orient_to.take() else { return };
        for effector in [Effector::Gaze, Effector::Legs] {
            if self.holder(effector).is_none() && (stops || effector == Effector::Gaze) {
                self.grant(effector, &Proposal::new("").face(heading), "a turn to look");
            }
        }
    }

    fn grant(&mut self, effector: Effector, proposal: &Proposal, name: &str) {
        self.holders.push((effector, name.to_owned()));
        let decision = &mut self.decision;
        match effector {
            Effector::Legs => {
                decision.goal = proposal.legs;
                decision.claim =
                    proposal.intent.zip(proposal.legs).map(|(intent, goal)| Claim { intent, goal });
            }
            Effector::Gaze => {
                decision.gaze = proposal.gaze;
                decision.is_glance = proposal.is_glance;
            }
            Effector::Hands => decision.deed = proposal.hands.clone(),
            Effector::Voice => decision.bark = proposal.voice.clone(),
            _ => unreachable!("a decision has no field for the effector {effector}"),
        }
    }

    fn holder(&self, effector: Effector) -> Option<&str> {
        self.holders.iter().find(|(held, _)| *held == effector).map(|(_, name)| name.as_str())
    }

    /// What the leaf is doing, and which higher layers have taken its effectors.
    fn reason(&self, leaf: &Leaf, proposal: Option<&Proposal>) -> String {
        let mut reasons = Vec::new();
        if let Some(proposal) = proposal {
            reasons.push(proposal.reason.to_string());
        } else if leaf.is_resting() {
            reasons.push(RESTING.to_owned());
        }
        let effectors = leaf.layer().effectors();
        // Few layers bark in a given tick, so a taken voice is worth a mention only if the layer has nothing else.
        for &effector in
            effectors.iter().filter(|&&effector| effector != Effector::Voice || effectors.len() == 1)
        {
            if let Some(holder) = self.holder(effector) {
                reasons.push(format!("{effector} subsumed by {holder}"));
            }
        }
        if reasons.is_empty() { "he has none of its effectors".to_owned() } else { reasons.join("; ") }
    }
}

fn leaf_report(leaf: &Leaf, reason: String) -> LayerReport {
    let mut report = LayerReport::default();
    report.name = leaf.path().to_owned();
    report.won = leaf.won().to_vec();
    report.reason = reason;
    report.places = leaf.places().to_vec();
    report
}

/// A group gives the reason of its highest leaf that won an effector.
fn slot_report(slot: &Slot, mut leaves: Vec<LayerReport>) -> LayerReport {
    let mut report = leaves.pop_if(|only| only.name.is_empty()).unwrap_or_default();
    if let Some(leader) = leaves.iter().rfind(|leaf| !leaf.won.is_empty()).or(leaves.last()) {
        report.reason = leader.reason.clone();
    }
    report.won.extend(leaves.iter().flat_map(|leaf| &leaf.won));
    report.won.sort_unstable();
    report.name = slot.spec().name.clone();
    report.origin = slot.origin().cloned();
    report.parts = leaves;
    report
}
