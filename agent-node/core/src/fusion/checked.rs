//! Checks that a user's fusion rule leaves a valid belief. The filter would otherwise go on from it, and give plausible
//! but wrong figures.

use posse_common::ids::Tick;
use posse_common::message::{Message, Payload};
use posse_common::spec::Invalid;

use super::belief::Belief;
use super::context::{FusionContext, GuardModel};
use super::properties::RuleProperties;
use super::rule::{FusionRule, OwnReading, Receipt};
use crate::audit::Audit;
use crate::snapshot::SavedState;

#[derive(Debug)]
pub(super) struct CheckedRule {
    kind: String,
    rule: Box<dyn FusionRule>,
}

impl CheckedRule {
    pub(super) fn wrap(kind: &str, rule: Box<dyn FusionRule>) -> Box<dyn FusionRule> {
        Box::new(Self { kind: kind.to_owned(), rule })
    }

    /// Looks at the particles only if the rule has had direct access to them.
    fn check(&self, belief: &mut Belief, context: &FusionContext<'_>) {
        if belief.filter_mut().take_edited()
            && let Some(defect) = belief.filter().particles().defect(context.guard.grid)
        {
            panic!(
                "after the fusion rule `{}` changed the belief of {}, {defect}",
                self.kind, context.guard.id
            );
        }
    }
}

impl FusionRule for CheckedRule {
    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        let receipt = self.rule.fuse(belief, message, context);
        self.check(belief, context);
        receipt
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        self.rule.send(belief, context);
        self.check(belief, context);
    }

    fn before_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        context: &mut FusionContext<'_>,
    ) {
        self.rule.before_prediction(belief, messages, context);
        self.check(belief, context);
    }

    fn after_prediction(
        &mut self,
        belief: &mut Belief,
        messages: &[&Message],
        context: &mut FusionContext<'_>,
        elapsed: u64,
    ) {
        self.rule.after_prediction(belief, messages, context, elapsed);
        self.check(belief, context);
    }

    fn on_reading(&mut self, belief: &mut Belief, reading: &OwnReading<'_>, context: &mut FusionContext<'_>) {
        self.rule.on_reading(belief, reading, context);
        self.check(belief, context);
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

    fn start_round(&mut self, tick: Tick, guard: GuardModel<'_>) {
        self.rule.start_round(tick, guard);
    }

    fn on_absence(&mut self) {
        self.rule.on_absence();
    }

    fn start_sending(&mut self, context: &mut FusionContext<'_>) {
        self.rule.start_sending(context);
    }

    fn finish_sending(&mut self, context: &mut FusionContext<'_>) {
        self.rule.finish_sending(context);
    }

    fn save(&self, state: &mut SavedState) {
        self.rule.save(state);
    }

    fn restore(&mut self, state: &SavedState, guard: GuardModel<'_>) -> Result<(), Invalid> {
        self.rule.restore(state, guard).map_err(|problem| problem.under(format!("fusion.{}", self.kind)))
    }

    fn audit(&self, audit: &mut Audit) {
        self.rule.audit(audit);
    }
}
