//! What a guard does with the fixtures within its reach, whichever layer is moving it. It opens the locker that is its
//! goal, and puts doors and lamps back as they should be. A closed door opens by itself for a guard who walks into it.

use posse_common::ability::Ability;
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Access, Fixture, FixtureId, FixtureKind, MapView};
use posse_common::ids::GuardId;
use posse_common::team::{Alert, CheckIn};

/// A guard whose hands are free.
pub(crate) struct Hands<'a> {
    pub(crate) map: &'a MapView,
    pub(crate) access: Access,
    pub(crate) position: Point,
    /// In cells.
    pub(crate) reach: f32,
    pub(crate) alert: Alert,
    pub(crate) bystanders: &'a [(GuardId, Point)],
}

impl Hands<'_> {
    /// The locker at `goal`, if the guard can open it from here.
    pub(super) fn locker_to_open(&self, goal: Point) -> Option<&Fixture> {
        let id = self.map.grid().fixture_at(goal.cell()).filter(|&id| self.can_work(id))?;
        Some(&self.map.grid().fixtures()[id]).filter(|fixture| fixture.kind == FixtureKind::Locker)
    }

    /// A door or a lamp that the guard should put back in its usual state. `way_on` has the cells of its path.
    pub(super) fn fixture_to_put_right<
        'p,
        Way: Iterator<Item = Cell>,
        Peers: Iterator<Item = (&'p CheckIn, Point)>,
    >(
        &self,
        way_on: impl Fn() -> Way,
        is_moving: bool,
        peers: impl Fn() -> Peers,
    ) -> Option<&Fixture> {
        let grid = self.map.grid();
        let needs_it = |&(id, fixture): &(FixtureId, &Fixture)| {
            grid.is_on(id) != fixture.usual_state()
                && self.can_work(id)
                && match fixture.kind {
                    FixtureKind::Door { is_kept_open: false, .. } => {
                        self.may_shut(fixture, way_on(), is_moving) && !self.would_lock_in(fixture, peers())
                    }
                    FixtureKind::Locker => false,
                    _ => self.alert < Alert::Chasing,
                }
        };
        grid.fixtures().iter().enumerate().find(needs_it).map(|(_, fixture)| fixture)
    }

    fn can_work(&self, id: FixtureId) -> bool {
        let grid = self.map.grid();
        self.access.can_operate(&grid.fixtures()[id]) && grid.can_get_at(id, self.position, self.reach)
    }

    /// A guard leaves a door open during a search, while it looks through it, and for whoever is about to pass.
    fn may_shut(&self, door: &Fixture, way_on: impl Iterator<Item = Cell>, is_moving: bool) -> bool {
        let has_time = self.alert == Alert::Calm || (self.alert == Alert::Suspicious && is_moving);
        // A smoothed path keeps only its far waypoints, so the straight way to the first of them counts too.
        let mut way_on = way_on.peekable();
        let straight = way_on.peek().copied().into_iter().flat_map(|next| self.position.cell().line_to(next));
        let mut ahead = straight.chain(way_on.take(2 * door.cells.area() + 8));
        let is_in_use = ahead.any(|cell| door.cells.contains(cell))
            || door.cells.contains(self.position.cell())
            || self.bystanders.iter().any(|&(_, at)| door.is_within(self.reach, at));
        has_time && !is_in_use
    }

    /// Whether a comrade who cannot open the door is cut off from its home once that is shut. Each comes with its home.
    fn would_lock_in<'p>(&self, door: &Fixture, peers: impl Iterator<Item = (&'p CheckIn, Point)>) -> bool {
        peers.filter(|(peer, _)| peer.abilities.actions.contains(&Ability::Walk)).any(|(peer, home)| {
            let access = Access::of_guard(&peer.abilities);
            if access.can_operate(door) {
                return false;
            }
            let (there, ground) = (peer.pose.position.cell(), self.map.ground(&access.lasting()));
            let is_behind_it = door.cells.expanded(1).cells().any(|cell| ground.connects(there, cell));
            is_behind_it && !ground.connects(there, home.cell())
        })
    }
}
