//! Guards who have reached an intruder. A touch need not end a game, so they stand and face the intruder.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::sensor::AwarenessMeter;
use posse_common::team::Alert;
use posse_common::units::Metres;

use super::Ticker;
use super::member::Member;
use crate::handles::Intruder;

/// A guard waits this far behind a comrade who is in its way to the intruder.
const QUEUE_GAP: Metres = Metres(0.8);

impl Ticker {
    /// An intruder that the guard can lay hands on. A guard who has noticed nothing lays hands on nobody.
    pub(super) fn intruder_in_reach(&self, member: &Member) -> Option<Intruder> {
        let is_aware = member.state.decision.alert == Alert::Chasing
            || member.senses.state.awareness() >= AwarenessMeter::GLIMPSE;
        let grid = self.grid();
        let is_in_reach =
            |position: Point| member.can_touch(position, grid) || is_in_open_locker(position, member, grid);
        let mut targets = self.targets.iter();
        let index = targets
            .position(|target| is_aware && target.is_at_large && is_in_reach(target.quarry.position))?;
        Some(Intruder(index as u32))
    }

    /// Stops each guard who has an intruder in reach, and each who is chasing and would walk into one who has stopped.
    pub(super) fn halt_at_intruders(&mut self) {
        let gap = self.grid().scale().cells(QUEUE_GAP);
        let with_legs =
            self.members.iter().enumerate().filter(|(_, member)| member.state.kit.body.has_legs());
        let mut halting: Vec<(usize, Intruder)> =
            with_legs.filter_map(|(index, member)| Some((index, self.intruder_in_reach(member)?))).collect();
        while let Some((index, intruder)) = halting.pop() {
            let state = &mut self.members[index].state;
            let here = state.pose.position;
            state.decision.action.move_to = None;
            state.decision.action.face = Some(here.bearing(self.targets[intruder.index()].quarry.position));
            let is_behind = |member: &Member| {
                let (decision, distance) =
                    (&member.state.decision, member.state.pose.position.distance(here));
                decision.alert == Alert::Chasing
                    && decision.action.move_to.is_some_and(|next| next.distance(here) < distance.min(gap))
            };
            let behind = self.members.iter().enumerate().filter(|(_, member)| is_behind(member));
            halting.extend(behind.map(|(index, _)| (index, intruder)));
        }
    }
}

/// The far side of a locker may be beyond the reach with which the guard opened it.
fn is_in_open_locker(position: Point, opener: &Member, grid: &Grid) -> bool {
    grid.fixture_at(position.cell()).is_some_and(|id| {
        grid.fixtures()[id].is_hiding_place()
            && grid.is_on(id)
            && grid.can_get_at(id, opener.state.pose.position, opener.state.kit.body.reach)
    })
}
