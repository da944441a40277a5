//! Shows the behaviour stack to the meta-layer as no more than a list of definitions.

use posse_common::briefing::Briefing;
use posse_common::layer::LayerSpec;
use posse_common::spec::Invalid;

use crate::behavior::{LayerRegistry, Stack};
use crate::teaming::Repertoire;

pub(crate) struct StackAccess<'a> {
    stack: &'a mut Stack,
    briefing: &'a Briefing,
    registry: &'a LayerRegistry,
}

impl<'a> StackAccess<'a> {
    pub(crate) fn new(stack: &'a mut Stack, briefing: &'a Briefing, registry: &'a LayerRegistry) -> Self {
        Self { stack, briefing, registry }
    }
}

impl Repertoire for StackAccess<'_> {
    fn layers(&self) -> Vec<&LayerSpec> {
        self.stack.specs().collect()
    }

    fn wants_work(&self) -> bool {
        self.briefing.kit.body.has_legs() && !self.stack.has_duty()
    }

    fn check(&self, layer: &LayerSpec) -> Result<(), Invalid> {
        self.stack.check(layer, self.registry, &self.briefing.grid, self.briefing.kit.body)
    }

    fn insert(&mut self, layer: LayerSpec) -> Result<(), Invalid> {
        self.check(&layer)?;
        self.stack.insert(layer, self.registry, &self.briefing.grid)
    }

    fn remove(&mut self, name: &str) {
        self.stack.remove(name);
    }
}
