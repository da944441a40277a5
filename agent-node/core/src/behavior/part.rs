//! One behaviour in a stack, and how it fared when last consulted.

use posse_common::ability::Ability;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use serde::{Deserialize, Serialize};

use super::{Layer, Proposal, Purpose, Situation};

#[derive(Debug)]
pub(super) struct Part {
    /// Empty unless it is inside a group.
    pub(super) path: String,
    pub(super) layer: Box<dyn Layer>,
    pub(super) standing: Standing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Standing {
    stream: Stream,
    /// The effectors that it held in the last tick.
    pub(super) won: Vec<Effector>,
    /// It has had its turn, and waits for his other rounds to have theirs.
    pub(super) resting: bool,
    pub(super) failing: bool,
}

impl Part {
    pub(super) fn new(path: String, layer: Box<dyn Layer>, stream: Stream) -> Self {
        Self { path, layer, standing: Standing { stream, won: Vec::new(), resting: false, failing: false } }
    }

    pub(super) fn is_round(&self) -> bool {
        self.layer.purpose() == Purpose::Round
    }

    pub(super) fn strolls(&self) -> bool {
        self.layer.purpose() == Purpose::Pastime && self.layer.effectors().contains(&Effector::Legs)
    }

    pub(super) fn is_work(&self) -> bool {
        matches!(self.layer.purpose(), Purpose::Duty | Purpose::Round)
    }

    /// Its proposal, unless it is resting or has nothing left to control.
    pub(super) fn consult(
        &mut self,
        situation: &Situation<'_>,
        taken: impl Fn(Effector) -> bool,
    ) -> Option<Proposal> {
        self.release(&taken);
        let usable = |&effector: &Effector| !taken(effector) && is_possible(effector, situation);
        let mut free: Vec<Effector> = self.layer.effectors().iter().copied().filter(usable).collect();
        let standing = &mut self.standing;
        if free.is_empty() || standing.resting {
            return None;
        }
        let proposal = self.layer.propose(situation, &free, &mut standing.stream);
        free.retain(|&effector| proposal.uses(effector));
        (standing.failing, standing.won) = (proposal.failing, free);
        standing.resting = proposal.turn_over && self.layer.purpose() == Purpose::Round;
        Some(proposal)
    }

    /// Lets go of the last tick's effectors. A bark is over at once, so losing the voice is no interruption.
    pub(super) fn release(&mut self, taken: impl Fn(Effector) -> bool) {
        let held = std::mem::take(&mut self.standing.won);
        if held.into_iter().any(|effector| effector != Effector::Voice && taken(effector)) {
            self.layer.on_suppressed();
        }
    }
}

fn is_possible(effector: Effector, situation: &Situation<'_>) -> bool {
    match effector {
        Effector::Legs => situation.body.has_legs(),
        Effector::Voice => situation.abilities.actions.contains(&Ability::Speak),
        _ => true,
    }
}
