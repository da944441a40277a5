//! The prioritised stack of layers, and the round-robin of its patrols and posts.

use posse_common::ability::Abilities;
use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::LayerSpec;
use posse_common::random::Seed;
use posse_common::reply::Origin;
use posse_common::settings::Placing;
use posse_common::spec::Invalid;
use posse_common::team::Alert;

use super::arbitration::{self, Decision, Impulses};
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
    /// With `explain`, the decision says how each layer fared.
    pub(crate) fn arbitrate(
        &mut self,
        situation: &Situation<'_>,
        impulses: Impulses,
        explain: bool,
    ) -> Decision {
        for slot in &mut self.slots {
            slot.apply_conditions(situation);
        }
        self.restart_rounds(situation.abilities);
        arbitration::arbitrate(&mut self.slots, situation, impulses, explain)
    }

    /// Puts each layer back in its first state. The guard keeps the layers that it has, since its peers count on that.
    pub(crate) fn restart(&mut self, factory: LayerFactory<'_>, seed: Seed) {
        for slot in &mut self.slots {
            let Ok(mut fresh) = Slot::new(slot.spec().clone(), factory, seed) else { continue };
            if let Some(origin) = slot.origin() {
                fresh.set_origin(origin.clone());
            }
            for leaf in slot.leaves_mut() {
                leaf.on_removed();
            }
            *slot = fresh;
        }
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
    pub(crate) fn answers_silence(&self, abilities: &Abilities, now: Tick) -> bool {
        let answers = |leaf: &Leaf| leaf.layer().answers_silence() && leaf.may_run(Alert::Suspicious, true);
        self.above_duties(abilities, now, Alert::Suspicious).any(answers)
    }

    /// Whether a layer that no duty outranks would take the guard to a stimulus that is `distance` cells away.
    pub(crate) fn responds(&self, abilities: &Abilities, now: Tick, alert: Alert, distance: f32) -> bool {
        self.above_duties(abilities, now, alert).any(|leaf| leaf.responds(alert, distance))
    }

    pub(crate) fn has_patient(&self, abilities: &Abilities, now: Tick) -> bool {
        self.above_duties(abilities, now, Alert::Searching)
            .any(|leaf| leaf.may_run(Alert::Searching, true) && leaf.layer().has_patient())
    }

    /// The posts and routes at which the guard works while it is calm.
    pub(crate) fn duty_places(&self) -> impl Iterator<Item = &[Point]> {
        self.slots.iter().flat_map(Slot::leaves).filter(|leaf| leaf.is_work()).map(Leaf::places)
    }

    /// The leaves from the top down to the first duty that would keep a responder's legs at this `alert` level, inclusive.
    fn above_duties(&self, abilities: &Abilities, now: Tick, alert: Alert) -> impl Iterator<Item = &Leaf> {
        let working = self.slots.iter().filter(|slot| !slot.is_failing(abilities));
        let mut is_blocked = false;
        working.flat_map(move |slot| slot.leaves_in_time(now)).rev().take_while(move |leaf| {
            !std::mem::replace(&mut is_blocked, leaf.is_work() && leaf.walks() && leaf.may_run(alert, true))
        })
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
