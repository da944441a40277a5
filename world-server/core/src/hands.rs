//! What guards do with their hands.

use std::collections::BTreeMap;

use posse_common::ability::Ability;
use posse_common::ids::{GuardId, ObjectId};
use posse_common::observation::Object;
use posse_common::reply::{Action, Deed};

use crate::event::Event;
use crate::world::World;

impl World {
    /// Of two who reach for one object, the first in the squad's list gets it.
    pub(crate) fn use_hands(&mut self, actions: &BTreeMap<GuardId, Action>) {
        let doers = self.guards.iter().enumerate().filter(|(_, guard)| guard.is_alert());
        let deeds: Vec<_> = doers
            .filter_map(|(index, guard)| Some((index, actions.get(&guard.setup.id)?.deed.as_ref()?)))
            .collect();
        for (doer, deed) in deeds {
            match deed {
                Deed::PickUp(object) if self.guards[doer].setup.kit.can(Ability::PickUp) => {
                    self.pick_up(doer, *object)
                }
                Deed::Revive(patient) if self.guards[doer].setup.kit.can(Ability::Revive) => {
                    self.revive(doer, patient)
                }
                _ => {}
            }
        }
    }

    fn pick_up(&mut self, doer: usize, object: ObjectId) {
        let guard = &mut self.guards[doer];
        let Some(Object { kind, .. }) = self.floor.take(object, guard, &self.grid) else { return };
        *guard.inventory.entry(kind.clone()).or_default() += 1;
        self.events.push(Event::Collected {
            guard: guard.setup.id.clone(),
            kind,
            left: self.floor.objects().len(),
        });
    }

    fn revive(&mut self, doer: usize, patient: &GuardId) {
        if let Some(&index) = self.places.get(patient)
            && self.guards[doer].can_touch(&self.grid, self.guards[index].pose.position)
            && self.guards[index].out_until.take().is_some()
        {
            self.events.push(Event::Woke {
                guard: patient.clone(),
                reviver: Some(self.guards[doer].setup.id.clone()),
            });
        }
    }
}
