//! One top-level layer, which is the unit of transfer. A group has several leaves, and any other layer has one.

use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::random::Seed;
use posse_common::reply::Origin;
use posse_common::spec::Invalid;

use super::gate::Gate;
use super::layer::Purpose;
use super::leaf::Leaf;
use super::registry::{Built, LayerFactory};
use crate::perception::Situation;
use crate::snapshot::stored;

#[derive(Debug)]
pub(crate) struct Slot {
    spec: LayerSpec,
    /// In order of priority, lowest first.
    leaves: Vec<Leaf>,
    gates: Vec<Gate>,
    /// The layer's `requires`, plus the actions that its leaves need.
    needs: Abilities,
    /// How the guard got the layer. It is unset for a layer from the briefing.
    origin: Option<Origin>,
}

/// Where a received layer goes in the stack: pastimes below duties, and duties below reflexes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Pastime,
    Duty,
    Reflex,
}

impl Slot {
    pub(crate) fn new(spec: LayerSpec, factory: LayerFactory<'_>, seed: Seed) -> Result<Self, Invalid> {
        let mut leaves = Vec::new();
        let mut needs = spec.requires.clone();
        let Built { leaves: layers, gates } = factory.build(&spec)?;
        for (index, (path, layer)) in layers.into_iter().enumerate() {
            needs.actions.extend(layer.needs());
            let stream = seed.stream(format!("layer/{}/{path}", spec.name).trim_end_matches('/'));
            let governing = gates.iter().filter(|gate| gate.leaves.contains(&index));
            let conditions = governing.map(|gate| gate.condition.clone()).collect();
            leaves.push(Leaf::new(path, layer, conditions, stream));
        }
        Ok(Self { spec, leaves, gates, needs, origin: None })
    }

    /// Closes the leaves whose conditions do not hold in this tick, or whose time is up, and opens the rest.
    pub(super) fn apply_conditions(&mut self, situation: &Situation<'_>) {
        for leaf in &mut self.leaves {
            leaf.set_closed(None);
        }
        for gate in &mut self.gates {
            let Some(reason) = gate.update(situation) else { continue };
            for leaf in &mut self.leaves[gate.leaves.clone()] {
                leaf.set_closed(Some(reason));
            }
        }
    }

    /// Starts the time limits of the leaves that have just taken an effector.
    pub(super) fn start_timers(&mut self, situation: &Situation<'_>) {
        for gate in &mut self.gates {
            if self.leaves[gate.leaves.clone()].iter().any(|leaf| !leaf.won().is_empty()) {
                gate.note_running(situation);
            }
        }
    }

    pub(crate) fn spec(&self) -> &LayerSpec {
        &self.spec
    }

    pub(super) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// The leaves whose time is not up, lowest first.
    pub(super) fn leaves_in_time(&self, now: Tick) -> impl DoubleEndedIterator<Item = &Leaf> {
        let is_timed_out = move |index: &usize| {
            self.gates.iter().any(|gate| gate.leaves.contains(index) && gate.is_timed_out(now))
        };
        (0..self.leaves.len()).filter(move |index| !is_timed_out(index)).map(|index| &self.leaves[index])
    }

    pub(super) fn leaves_mut(&mut self) -> &mut [Leaf] {
        &mut self.leaves
    }

    pub(super) fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    pub(super) fn set_origin(&mut self, origin: Origin) {
        self.origin = Some(origin);
    }

    /// The first requirement that a guard with `abilities` does not meet, in words.
    pub(super) fn shortfall(&self, abilities: &Abilities) -> Option<String> {
        abilities.shortfall(&self.needs)
    }

    /// What a guard needs before it may take the layer on.
    pub(crate) fn needs_of_receiver(&self) -> Abilities {
        let mut needs = self.needs.clone();
        if self.walks() {
            needs.actions.insert(Ability::Walk);
        }
        needs
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = Point> {
        self.leaves.iter().flat_map(Leaf::places).copied()
    }

    /// Whether the layer has places, and no path leads from `position` to any of them.
    pub(crate) fn is_unreachable_from(&self, position: Point, grid: &Grid) -> bool {
        self.places().next().is_some()
            && !self.places().any(|place| grid.connects(position.cell(), place.cell()))
    }

    /// Whether the layer counts as work. Any layer that can be transferred does, whatever its purpose.
    pub(crate) fn is_duty(&self) -> bool {
        self.spec.transfer != Transfer::Never || self.leaves.iter().any(Leaf::is_work)
    }

    pub(crate) fn is_reflex(&self) -> bool {
        self.leaves.iter().all(|leaf| leaf.purpose() == Purpose::Reflex)
    }

    pub(crate) fn has_rounds(&self) -> bool {
        self.leaves.iter().any(Leaf::is_round)
    }

    pub(super) fn rank(&self) -> Rank {
        if self.is_reflex() {
            Rank::Reflex
        } else if self.leaves.iter().any(Leaf::is_work) {
            Rank::Duty
        } else {
            Rank::Pastime
        }
    }

    /// Whether the layer always wants the legs and never rests, so that the layers below it starve.
    pub(super) fn always_takes_legs(&self) -> bool {
        !self.has_rounds() && self.leaves.iter().any(Leaf::is_idle_mover)
    }

    /// Whether a [`Purpose::Round`] leaf has yet to have its turn. One below an idle mover never gets the legs, and is
    /// ignored.
    pub(super) fn awaits_turn(&self) -> bool {
        let mut above_idle_movers = self.leaves.iter().rev().take_while(|leaf| !leaf.is_idle_mover());
        above_idle_movers.any(|leaf| leaf.is_round() && !leaf.is_resting() && leaf.closed().is_none())
    }

    pub(super) fn is_resting(&self) -> bool {
        !self.awaits_turn() && self.leaves.iter().any(Leaf::is_resting)
    }

    /// Whether a guard with `abilities` is unable to do the layer's work.
    pub(crate) fn is_failing(&self, abilities: &Abilities) -> bool {
        self.leaves.iter().any(Leaf::is_failing)
            || self.shortfall(abilities).is_some()
            || self.walks() && !abilities.actions.contains(&Ability::Walk)
    }

    pub(super) fn save(&self) -> stored::Layer {
        stored::Layer {
            spec: self.spec.clone(),
            leaves: self.leaves.iter().map(Leaf::save).collect(),
            timers: self.gates.iter().map(|gate| gate.timer).collect(),
            origin: self.origin.clone(),
        }
    }

    pub(super) fn restore(stored: stored::Layer, factory: LayerFactory<'_>) -> Result<Self, Invalid> {
        // Each leaf's generator is stored, so the seed does not matter.
        let mut slot = Self::new(stored.spec, factory, Seed::default())?;
        slot.origin = stored.origin;
        for (gate, timer) in slot.gates.iter_mut().zip(stored.timers) {
            gate.timer = timer;
        }
        for (leaf, stored) in slot.leaves.iter_mut().zip(stored.leaves) {
            leaf.restore(stored)?;
        }
        Ok(slot)
    }

    fn walks(&self) -> bool {
        self.leaves.iter().any(Leaf::walks)
    }
}
