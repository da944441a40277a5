//! Shows the behaviour stack to the meta-layer as no more than a list of definitions.

use posse_common::ability::Abilities;
use posse_common::briefing::Briefing;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::LayerSpec;
use posse_common::limits::MAX_LAYERS;
use posse_common::spec::Invalid;

use crate::behavior::{LayerRegistry, Slot, Stack};
use crate::teaming::{Holding, Profile, Repertoire};

pub(crate) struct StackAccess<'a> {
    pub(crate) stack: &'a mut Stack,
    pub(crate) briefing: &'a Briefing,
    /// The map as it is now. Layers are built on the briefing's, so that no door can make one invalid.
    pub(crate) grid: &'a Grid,
    pub(crate) registry: &'a LayerRegistry,
    pub(crate) abilities: &'a Abilities,
    pub(crate) position: Point,
}

impl StackAccess<'_> {
    fn build(&self, layer: LayerSpec) -> Result<Slot, Invalid> {
        Slot::new(layer, self.registry, &self.briefing.grid, self.briefing.seed)
    }
}

impl Repertoire for StackAccess<'_> {
    fn holdings(&self) -> Vec<Holding<'_>> {
        let slots = self.stack.slots().iter();
        slots
            .map(|slot| {
                // A layer that is resting or subsumed is not consulted, so it would not find this out for itself.
                let is_unreachable = slot.is_unreachable_from(self.position, self.grid);
                Holding {
                    spec: &slot.spec,
                    is_duty: slot.is_duty(),
                    has_rounds: slot.has_rounds(),
                    failing: is_unreachable || slot.is_failing(self.abilities),
                    is_unreachable,
                }
            })
            .collect()
    }

    fn answers_silence(&self) -> bool {
        self.stack.answers_silence(self.abilities)
    }

    fn profile(&self, layer: &LayerSpec) -> Result<Profile, Invalid> {
        let slot = self.build(layer.clone())?;
        Ok(Profile { needs: slot.needs_of_receiver(), places: slot.places(), is_reflex: slot.is_reflex() })
    }

    fn check(&self, layer: &LayerSpec) -> Result<(), Invalid> {
        let obstacle = if self.stack.slots().iter().any(|mine| mine.spec.name == layer.name) {
            Some("he has a layer of that name".to_owned())
        } else if self.stack.slots().len() >= MAX_LAYERS {
            Some("his stack is full".to_owned())
        } else {
            self.profile(layer)?.obstacle(self.grid, self.abilities, Some(self.position))
        };
        obstacle.map_or(Ok(()), |obstacle| Err(Invalid::new(obstacle)))
    }

    fn insert(&mut self, layer: LayerSpec) -> Result<(), Invalid> {
        self.check(&layer)?;
        self.stack.insert(self.build(layer)?, self.briefing.kit.settings.teaming.place);
        Ok(())
    }

    fn remove(&mut self, name: &str) {
        self.stack.remove(name);
    }
}
