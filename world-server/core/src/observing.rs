//! What each guard is told of a tick.

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, TargetId};
use posse_common::observation::Observation;

use crate::body::Guard;
use crate::floor::noticed;
use crate::nearby::Nearby;
use crate::reach;
use crate::world::World;

impl World {
    pub(crate) fn observe_all(&mut self) -> Vec<(GuardId, Observation)> {
        let places = |is_wanted: fn(&Guard) -> bool| {
            let wanted = self.guards.iter().enumerate().filter(|(_, guard)| is_wanted(guard));
            Nearby::new(wanted.map(|(index, guard)| (index, guard.pose.position)))
        };
        // One who has never joined is not there to be seen, and a dead device does not fall over.
        let fallen =
            places(|guard| !guard.is_alert() && guard.incarnation.0 > 0 && guard.setup.kit.body.has_legs());
        let bodies = places(|_| true);
        let present: Vec<_> = (0..self.guards.len()).filter(|&index| self.guards[index].up).collect();
        present.into_iter().map(|index| self.observe(index, &bodies, &fallen)).collect()
    }

    fn observe(&mut self, index: usize, bodies: &Nearby, fallen: &Nearby) -> (GuardId, Observation) {
        let (guard, grid) = (&self.guards[index], &*self.grid);
        let mut observation = Observation::new(self.round, guard.pose);
        let settled = self.targets.iter().zip(0..).filter(|(target, _)| !target.is_at_large());
        observation.settled = settled.map(|(_, id)| TargetId(id)).collect();
        (observation.knocked_out, observation.inventory) = (!guard.is_alert(), guard.inventory.clone());
        observation.tuning = guard.tuning.or(self.standing.tuning);
        observation.changed_cells = self.changed_cells();
        if guard.is_alert() {
            let named = |(other, at): (usize, Point)| (self.guards[other].setup.id.clone(), at);
            observation.fallen = noticed(guard, grid, fallen).map(named).collect();
            observation.objects = self.floor.noticed_by(guard, grid);
            observation.reach = reach::of(index, &self.guards, bodies, grid);
            observation.readings = self.guards[index].sense(grid, self.tick, &self.targets, &mut self.events);
        }
        (self.guards[index].setup.id.clone(), observation)
    }
}
