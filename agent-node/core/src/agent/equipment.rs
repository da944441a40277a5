//! What a guard can do with the items that it has now.

use posse_common::ability::Abilities;
use posse_common::briefing::Kit;
use posse_common::grid::Access;
use posse_common::observation::Observation;

/// It changes seldom, so the guard keeps it from tick to tick.
#[derive(Debug)]
pub(super) struct Equipment {
    /// The actions of the guard's kit, with the items of its kit and of its inventory.
    pub(super) abilities: Abilities,
    pub(super) access: Access,
    /// The kinds of item in that inventory.
    carried: Vec<String>,
}

impl Equipment {
    pub(super) fn new(kit: &Kit, carried: Vec<String>) -> Self {
        let mut abilities = kit.starting_abilities();
        abilities.items.extend(carried.iter().cloned());
        Self { access: Access::of_guard(&abilities), abilities, carried }
    }

    /// The equipment with the inventory of `observation`, if that has other kinds of item.
    pub(super) fn changed_by(&self, kit: &Kit, observation: &Observation) -> Option<Self> {
        let carried = observation.inventory.keys();
        carried.clone().ne(&self.carried).then(|| Self::new(kit, carried.cloned().collect()))
    }
}
