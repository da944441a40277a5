//! A leaf of the stack: one [`Layer`], with its random stream and the outcome of its last proposal.

use posse_common::ability::Ability;
use posse_common::condition::Condition;
use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::Invalid;
use posse_common::team::Alert;
use smallvec::SmallVec;

use super::layer::{Layer, Proposal, Purpose};
use crate::perception::Situation;
use crate::snapshot::stored;

#[derive(Debug)]
pub(super) struct Leaf {
    /// The layer's path within its group. It is empty outside a group.
    path: String,
    layer: Box<dyn Layer>,
    /// The layer's own condition, and those of the groups that it is in.
    conditions: Vec<Condition>,
    /// Why one of those keeps the layer from running in this tick, if one does.
    closed: Option<&'static str>,
    stream: Stream,
    /// The effectors that the layer held in the last tick.
    won: Vec<Effector>,
    /// The layer is a [`Purpose::Round`] that has had its turn, and waits for the guard's others to have theirs.
    is_resting: bool,
    is_failing: bool,
}

impl Leaf {
    pub(super) fn new(
        path: String,
        layer: Box<dyn Layer>,
        conditions: Vec<Condition>,
        stream: Stream,
    ) -> Self {
        Self {
            path,
            layer,
            conditions,
            closed: None,
            stream,
            won: Vec::new(),
            is_resting: false,
            is_failing: false,
        }
    }

    /// Asks the layer for its proposal, unless it is resting or every effector that it could use is taken.
    pub(super) fn consult(
        &mut self,
        situation: &Situation<'_>,
        is_taken: impl Fn(Effector) -> bool,
    ) -> Option<Proposal> {
        self.release(&is_taken);
        let is_free = |&effector: &Effector| !is_taken(effector) && has_effector(situation, effector);
        let free: SmallVec<[Effector; 4]> = self.layer.effectors().iter().copied().filter(is_free).collect();
        if free.is_empty() || self.is_resting {
            return None;
        }
        let proposal = self.layer.propose(situation, &free, &mut self.stream);
        self.won.extend(free.into_iter().filter(|&effector| proposal.uses(effector)));
        self.is_failing = proposal.failing;
        self.is_resting = proposal.turn_over && self.is_round();
        Some(proposal)
    }

    /// Releases the last tick's effectors, and tells the layer if one is now taken. A bark lasts one tick, so losing
    /// the voice does not count.
    pub(super) fn release(&mut self, is_taken: impl Fn(Effector) -> bool) {
        if self.won.drain(..).any(|effector| effector != Effector::Voice && is_taken(effector)) {
            self.layer.on_suppressed();
        }
    }

    pub(super) fn on_removed(&mut self) {
        self.layer.on_removed();
    }

    /// Has no effect unless the layer is a [`Purpose::Round`].
    pub(super) fn set_resting(&mut self, is_resting: bool) {
        self.is_resting = is_resting && self.is_round();
    }

    pub(super) fn set_closed(&mut self, reason: Option<&'static str>) {
        self.closed = reason;
    }

    pub(super) fn closed(&self) -> Option<&'static str> {
        self.closed
    }

    /// Whether the layer's conditions let it run, apart from any time limit.
    pub(super) fn may_run(&self, alert: Alert, is_responding: bool) -> bool {
        self.conditions.iter().all(|condition| condition.holds(alert, is_responding))
    }

    /// A layer that never runs while the guard is calm is a reflex, whatever its kind.
    pub(super) fn purpose(&self) -> Purpose {
        if self.may_run(Alert::Calm, false) { self.layer.purpose() } else { Purpose::Reflex }
    }

    /// Whether the layer would take a responder to a stimulus. One that is meant for responders is trusted to.
    pub(super) fn responds(&self, alert: Alert, distance: f32) -> bool {
        let is_for_responders = self.walks() && !self.may_run(alert, false);
        self.may_run(alert, true) && (is_for_responders || self.layer.responds(alert, distance))
    }

    pub(super) fn clear_failure(&mut self) {
        self.is_failing = false;
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn layer(&self) -> &dyn Layer {
        &*self.layer
    }

    pub(super) fn places(&self) -> &[Point] {
        self.layer.places()
    }

    pub(super) fn won(&self) -> &[Effector] {
        &self.won
    }

    pub(super) fn is_resting(&self) -> bool {
        self.is_resting
    }

    pub(super) fn is_failing(&self) -> bool {
        self.is_failing
    }

    pub(super) fn is_round(&self) -> bool {
        self.purpose() == Purpose::Round
    }

    pub(super) fn is_work(&self) -> bool {
        matches!(self.purpose(), Purpose::Duty | Purpose::Round)
    }

    pub(super) fn walks(&self) -> bool {
        self.layer.effectors().contains(&Effector::Legs)
    }

    /// Whether the layer is a pastime that takes the legs, as wandering and searching do.
    pub(super) fn is_idle_mover(&self) -> bool {
        self.purpose() == Purpose::Pastime && self.walks() && self.closed.is_none()
    }

    pub(super) fn save(&self) -> stored::Leaf {
        stored::Leaf {
            rng: self.stream.clone(),
            won: self.won.clone(),
            is_resting: self.is_resting,
            is_failing: self.is_failing,
            state: self.layer.save(),
        }
    }

    pub(super) fn restore(&mut self, stored: stored::Leaf) -> Result<(), Invalid> {
        self.stream = stored.rng;
        self.won = stored.won;
        self.is_resting = stored.is_resting;
        self.is_failing = stored.is_failing;
        self.layer.restore(stored.state)
    }
}

fn has_effector(situation: &Situation<'_>, effector: Effector) -> bool {
    match effector {
        Effector::Legs => situation.body.has_legs(),
        Effector::Voice => situation.abilities.actions.contains(&Ability::Speak),
        _ => true,
    }
}
