//! The three baselines that radio no beliefs: `none`, `silent` and `shared`.

use posse_common::message::{Message, Payload};
use posse_common::spec::{Invalid, NoParams, Params, parse_params};

use crate::fusion::{Belief, FusionContext, FusionRegistry, FusionRule, Receipt, RuleProperties};

#[derive(Debug)]
struct NoFusion(RuleProperties);

pub(super) fn register(registry: &mut FusionRegistry) {
    let usual = RuleProperties::default();
    registry
        .register("none", move |params| build(params, usual))
        .describe::<NoParams>("The radio carries claims and layers, but no beliefs");
    registry
        .register("silent", move |params| build(params, RuleProperties { is_radio_off: true, ..usual }))
        .describe::<NoParams>("No radio at all");
    registry
        .register("shared", move |params| build(params, RuleProperties { is_oracle: true, ..usual }))
        .describe::<NoParams>("Cheats, as a reference: every guard is handed every reading. Headless runs only");
}

fn build(params: &Params, properties: RuleProperties) -> Result<Box<dyn FusionRule>, Invalid> {
    parse_params::<NoParams>(params)?;
    Ok(Box::new(NoFusion(properties)))
}

impl FusionRule for NoFusion {
    fn properties(&self) -> RuleProperties {
        self.0
    }

    fn accepts(&self, _: &Payload) -> bool {
        false
    }

    fn fuse(&mut self, _: &mut Belief, _: &Message, _: &mut FusionContext<'_>) -> Receipt {
        Receipt::Ignored
    }

    fn send(&mut self, _: &mut Belief, _: &mut FusionContext<'_>) {}
}
