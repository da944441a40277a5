//! One top-level layer, which is the unit of transfer. A hierarchical one has several parts.

use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::{Effector, LayerSpec, Transfer};
use posse_common::random::Seed;
use posse_common::reply::Origin;
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::part::{Part, Standing};
use super::{LayerRegistry, Purpose};

#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) spec: LayerSpec,
    /// Lowest first.
    pub(super) parts: Vec<Part>,
    /// Its stated requirements, with those of its kinds.
    pub(super) needs: Abilities,
    pub(super) origin: Option<Origin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedLayer {
    spec: LayerSpec,
    parts: Vec<(Standing, Value)>,
    origin: Option<Origin>,
}

impl Slot {
    pub(crate) fn new(
        spec: LayerSpec,
        registry: &LayerRegistry,
        grid: &Grid,
        seed: Seed,
    ) -> Result<Self, Invalid> {
        let (mut parts, mut needs) = (Vec::new(), spec.requires.clone());
        for (path, layer) in registry.build(&spec, grid)? {
            needs.actions.extend(layer.needs());
            let stream = seed.stream(format!("layer/{}/{path}", spec.name).trim_end_matches('/'));
            parts.push(Part::new(path, layer, stream));
        }
        Ok(Self { spec, parts, needs, origin: None })
    }

    pub(super) fn load(saved: SavedLayer, registry: &LayerRegistry, grid: &Grid) -> Result<Self, Invalid> {
        let mut slot = Self::new(saved.spec, registry, grid, Seed::default())?;
        slot.origin = saved.origin;
        for (part, (standing, state)) in slot.parts.iter_mut().zip(saved.parts) {
            part.layer.restore(state)?;
            part.standing = standing;
        }
        Ok(slot)
    }

    pub(super) fn save(&self) -> SavedLayer {
        let parts = self.parts.iter().map(|part| (part.standing.clone(), part.layer.save())).collect();
        SavedLayer { spec: self.spec.clone(), parts, origin: self.origin.clone() }
    }

    /// What a guard needs before he may take it on.
    pub(crate) fn needs_of_receiver(&self) -> Abilities {
        let mut needs = self.needs.clone();
        needs.actions.extend(self.walks().then_some(Ability::Walk));
        needs
    }

    pub(crate) fn places(&self) -> Vec<Point> {
        self.parts.iter().flat_map(|part| part.layer.places()).copied().collect()
    }

    /// Whether it has places, and no path leads from `position` to any of them.
    pub(crate) fn is_unreachable_from(&self, position: Point, grid: &Grid) -> bool {
        let mut places = self.parts.iter().flat_map(|part| part.layer.places()).peekable();
        places.peek().is_some() && !places.any(|place| grid.connects(position.cell(), place.cell()))
    }

    /// Whatever can be transferred is worth having, and so counts as work.
    pub(crate) fn is_duty(&self) -> bool {
        self.spec.transfer != Transfer::Never || self.parts.iter().any(Part::is_work)
    }

    pub(crate) fn is_reflex(&self) -> bool {
        self.parts.iter().all(|part| part.layer.purpose() == Purpose::Reflex)
    }

    pub(crate) fn has_rounds(&self) -> bool {
        self.parts.iter().any(Part::is_round)
    }

    /// Pastimes belong below duties, and duties below reflexes.
    pub(super) fn rank(&self) -> u8 {
        if self.is_reflex() { 2 } else { self.parts.iter().any(Part::is_work).into() }
    }

    /// It always wants the legs, and never takes a rest.
    pub(super) fn starves_the_rest(&self) -> bool {
        !self.has_rounds() && self.parts.iter().any(Part::strolls)
    }

    pub(super) fn awaits_turn(&self) -> bool {
        self.parts
            .iter()
            .rev()
            .take_while(|part| !part.strolls())
            .any(|part| part.is_round() && !part.standing.resting)
    }

    pub(super) fn is_resting(&self) -> bool {
        !self.awaits_turn() && self.parts.iter().any(|part| part.standing.resting)
    }

    /// Whether a guard with `abilities` is unable to do its work.
    pub(crate) fn is_failing(&self, abilities: &Abilities) -> bool {
        self.parts.iter().any(|part| part.standing.failing)
            || abilities.shortfall(&self.needs).is_some()
            || self.walks() && !abilities.actions.contains(&Ability::Walk)
    }

    fn walks(&self) -> bool {
        self.parts.iter().any(|part| part.layer.effectors().contains(&Effector::Legs))
    }
}
