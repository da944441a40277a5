//! The rule of Klaas et al.: a guard sends a sample of its belief, and the receiver predicts from a mixture of that and
//! its own. A guard with this rule also uses the evidence of peers who have the `evidence` rule.

use posse_common::ids::Tick;
use posse_common::message::{Message, Payload};
use posse_common::spec::{Invalid, NoParams, parse_params};

use crate::audit::Audit;
use crate::fusion::evidence::EvidenceReceiver;
use crate::fusion::sample_mixing::{mix_samples, note_samples_as_leads, receipt_for_sample};
use crate::fusion::{Belief, FusionContext, FusionRegistry, FusionRule, GuardModel, Receipt, RuleProperties};
use crate::snapshot::SavedState;

/// Each sample adds sampling noise to the receiver's belief, so this rule does better with fewer messages.
const DEFAULT_TAU: f32 = 0.5;
/// In the paper each guard puts more weight on its own belief than on a peer's. The paper gives no number.
const DEFAULT_TRUST: f32 = 0.1;

#[derive(Debug, Default)]
struct Mixture {
    receiver: EvidenceReceiver,
}

pub(super) fn register(registry: &mut FusionRegistry) {
    registry
        .register("mixture", |params| {
            parse_params(params).map(|NoParams {}| Box::new(Mixture::default()) as _)
        })
        .describe::<NoParams>(
            "The rule of Klaas et al.: predict from a mixture of own and received particles",
        );
}

impl FusionRule for Mixture {
    fn properties(&self) -> RuleProperties {
        RuleProperties {
            default_tau: DEFAULT_TAU,
            default_trust: DEFAULT_TRUST,
            default_defences: false,
            ..RuleProperties::default()
        }
    }

    fn accepts(&self, payload: &Payload) -> bool {
        matches!(payload, Payload::Belief(_) | Payload::Evidence(_))
    }

    fn start_round(&mut self, _: Tick, guard: GuardModel<'_>) {
        self.receiver = EvidenceReceiver::new(guard.target_count);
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
        _: u64,
    ) {
        note_samples_as_leads(belief, messages);
    }

    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        match &message.payload {
            Payload::Evidence(evidence) => self.receiver.receive(belief, message, evidence, context),
            _ => receipt_for_sample(message, context.guard),
        }
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        if let Some(reason) = belief.poll_trigger(context) {
            let sample = belief.subsample(context.guard.settings.belief.message_particles);
            context.broadcast(reason, Payload::Belief(sample));
        }
    }

    fn save(&self, state: &mut SavedState) {
        self.receiver.save(state);
    }

    fn restore(&mut self, state: &SavedState, _: GuardModel<'_>) -> Result<(), Invalid> {
        self.receiver.restore(state)
    }

    fn audit(&self, audit: &mut Audit) {
        self.receiver.audit(audit);
    }
}
