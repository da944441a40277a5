//! The prioritised stack of layers, and the round-robin of its patrols and posts.

use posse_common::ability::Abilities;
use posse_common::layer::LayerSpec;
use posse_common::random::Seed;
use posse_common::reply::Origin;
use posse_common::settings::Placing;
use posse_common::spec::Invalid;

use super::arbitration::{self, Decision};
use super::leaf::Leaf;
use super::registry::LayerFactory;
use super::slot::Slot;
use crate::perception::Situation;
use crate::snapshot::stored;

/// Lowest layer first. A layer's priority is its place, so priorities are always evenly spaced.
#[derive(Debug)]
pub(crate) struct Stack {
    slots: Vec<Slot>,
}

impl Stack {
    pub(crate) fn new(specs: &[LayerSpec], factory: LayerFactory<'_>, seed: Seed) -> Result<Self, Invalid> {
        let mut slots = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            slots.push(
                Slot::new(spec.clone(), factory, seed)
                    .map_err(|bad| bad.under(format!("layers[{index}]")))?,
            );
        }
        Ok(Self { slots })
    }

    /// Consults the layers from the top, and gives each effector to the first that asks for it.
    /// `alert_bark` outranks every layer's bark. With `explain`, the decision says how each layer fared.
    pub(crate) fn arbitrate(
        &mut self,
        situation: &Situation<'_>,
        alert_bark: Option<&'static str>,
        explain: bool,
    ) -> Decision {
        self.restart_rounds(situation.abilities);
        arbitration::arbitrate(&mut self.slots, situation, alert_bark, explain)
    }

    /// The guard is unconscious, so every layer loses every effector.
    pub(crate) fn suspend(&mut self) -> Decision {
        for leaf in self.leaves_mut() {
            leaf.release(|_| true);
        }
        arbitration::suspended(&self.slots)
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Whether an errand would be run: by a reflex, or by a pastime that no duty outranks.
    pub(crate) fn answers_silence(&self, abilities: &Abilities) -> bool {
        let working = self.slots.iter().filter(|slot| !slot.is_failing(abilities));
        for leaf in working.flat_map(Slot::leaves).rev() {
            if leaf.layer().answers_silence() {
                return true;
            }
            if leaf.is_work() && leaf.walks() {
                return false;
            }
        }
        false
    }

    /// A new round has the next turn, so that a route which the guard takes over is walked at once.
    pub(crate) fn insert(&mut self, slot: Slot, placing: Placing) {
        let count = self.slots.len();
        let index = match (placing, slot.spec().priority) {
            (Placing::Top, _) => count,
            (Placing::Priority, Some(priority)) => (priority * count as f32).round() as usize,
            (Placing::Priority, None) | (Placing::BySort, _) => {
                self.slots.iter().rposition(|other| other.rank() <= slot.rank()).map_or(0, |below| below + 1)
            }
        };
        if slot.has_rounds() {
            for leaf in self.leaves_mut() {
                leaf.set_resting(true);
            }
        }
        self.slots.insert(index.min(count), slot);
    }

    pub(crate) fn remove(&mut self, name: &str) {
        for mut slot in self.slots.extract_if(.., |slot| slot.spec().name == name) {
            for leaf in slot.leaves_mut() {
                leaf.on_removed();
            }
        }
    }

    /// A layer that failed on the old map may work on the new one, and may not be consulted for a long time.
    pub(crate) fn on_map_changed(&mut self) {
        for leaf in self.leaves_mut() {
            leaf.clear_failure();
        }
    }

    pub(crate) fn set_origin(&mut self, name: &str, origin: Origin) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.spec().name == name) {
            slot.set_origin(origin);
        }
    }

    pub(crate) fn save(&self) -> Vec<stored::Layer> {
        self.slots.iter().map(Slot::save).collect()
    }

    pub(crate) fn restore(stored: Vec<stored::Layer>, factory: LayerFactory<'_>) -> Result<Self, Invalid> {
        let slots = stored.into_iter().map(|layer| Slot::restore(layer, factory));
        Ok(Self { slots: slots.collect::<Result<_, _>>()? })
    }

    /// Restarts the round-robin of patrols and posts once all have had their turn. Those below a layer that always takes
    /// the legs would wait for ever, and are ignored.
    fn restart_rounds(&mut self, abilities: &Abilities) {
        let from_the_top = self.slots.iter().rev().filter(|slot| !slot.is_failing(abilities));
        if !from_the_top.take_while(|slot| !slot.always_takes_legs()).any(Slot::awaits_turn) {
            for leaf in self.leaves_mut() {
                leaf.set_resting(false);
            }
        }
    }

    fn leaves_mut(&mut self) -> impl Iterator<Item = &mut Leaf> {
        self.slots.iter_mut().flat_map(Slot::leaves_mut)
    }
}
