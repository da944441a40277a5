//! Adapts the behaviour stack to the meta-layer's [`LayerStore`], so that neither imports the other.

use posse_common::ability::Abilities;
use posse_common::briefing::Briefing;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::limits::MAX_LAYERS;
use posse_common::spec::Invalid;

use crate::behavior::{Slot, Stack};
use crate::registries::Registries;
use crate::teaming::{LayerInfo, LayerInfos, LayerProfile, LayerStore};

pub(crate) struct StackStore<'a> {
    pub(crate) stack: &'a mut Stack,
    pub(crate) briefing: &'a Briefing,
    pub(crate) registries: &'a Registries,
    /// The ground that the guard can count on for its duties.
    pub(crate) ground: &'a Grid,
    pub(crate) abilities: &'a Abilities,
    pub(crate) position: Point,
    pub(crate) tick: Tick,
}

impl StackStore<'_> {
    /// Layers are built on the briefing's map, so that no door can make one invalid.
    fn build(&self, layer: LayerSpec) -> Result<Slot, Invalid> {
        Slot::new(layer, self.registries.layer_factory(&self.briefing.grid), self.briefing.seed)
    }

    fn info<'s>(&self, slot: &'s Slot) -> LayerInfo<'s> {
        // A layer that is resting or subsumed is not consulted, so it would not find this out for itself.
        let is_unreachable = slot.is_unreachable_from(self.position, self.ground);
        LayerInfo {
            spec: slot.spec(),
            is_duty: slot.is_duty(),
            has_rounds: slot.has_rounds(),
            is_failing: is_unreachable || slot.is_failing(self.abilities),
            is_unreachable,
        }
    }
}

impl LayerStore for StackStore<'_> {
    fn layers(&self) -> LayerInfos<'_> {
        self.stack.slots().iter().map(|slot| self.info(slot)).collect()
    }

    fn move_layers(&self) -> LayerInfos<'_> {
        let slots = self.stack.slots().iter().filter(|slot| slot.spec().transfer == Transfer::Move);
        slots.map(|slot| self.info(slot)).collect()
    }

    fn has_layer(&self, name: &str) -> bool {
        self.stack.slots().iter().any(|slot| slot.spec().name == name)
    }

    fn answers_silence(&self) -> bool {
        // Peers elect from check-ins, which cannot say where a leash ends.
        self.briefing.kit.settings.alert.leash.is_none()
            && self.stack.answers_silence(self.abilities, self.tick)
    }

    fn profile(&self, layer: &LayerSpec) -> Result<LayerProfile, Invalid> {
        let slot = self.build(layer.clone())?;
        Ok(LayerProfile {
            needs: slot.needs_of_receiver(),
            places: slot.places().collect(),
            is_reflex: slot.is_reflex(),
        })
    }

    fn check(&self, layer: &LayerSpec) -> Result<(), Invalid> {
        if self.has_layer(&layer.name) {
            return Err(Invalid::new("he has a layer of that name"));
        }
        if self.stack.slots().len() >= MAX_LAYERS {
            return Err(Invalid::new("his stack is full"));
        }
        match self.profile(layer)?.obstacle(self.ground, self.abilities, Some(self.position)) {
            Some(obstacle) => Err(Invalid::new(obstacle)),
            None => Ok(()),
        }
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
