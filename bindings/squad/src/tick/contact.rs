//! Guards who have reached an intruder. A touch need not end a game, so they stand and face the intruder.

use posse_common::geometry::{Point, Pose, turn_between};
use posse_common::grid::Grid;
use posse_common::ids::TargetId;
use posse_common::team::Alert;
use posse_common::units::Metres;

use super::Ticker;
use super::intruders::Target;
use super::member::Member;
use crate::handles::Intruder;

/// A guard waits this far behind a comrade who is in its way to the intruder.
const QUEUE_GAP: Metres = Metres(0.8);
/// A guard runs into whoever is within this many degrees of its heading.
const AHEAD: f32 = 60.0;

impl Ticker {
    /// An intruder that the guard can lay hands on: one whom it has noticed, or whom it runs into during a chase.
    pub(super) fn intruder_in_reach(&self, member: &Member) -> Option<Intruder> {
        let grid = self.grid();
        let Pose { position: here, heading } = member.state.pose;
        let is_touched = |&(id, target): &(u32, &Target)| {
            let there = target.quarry.position;
            let is_run_into = || {
                member.state.decision.alert == Alert::Chasing
                    && turn_between(heading, here.bearing(there)).abs() <= AHEAD
            };
            target.is_at_large
                && (member.can_touch(there, grid) || is_in_open_locker(there, member, grid))
                && (member.senses.state.has_noticed(TargetId(id)) || is_run_into())
        };
        (0..).zip(&self.targets).find(is_touched).map(|(id, _)| Intruder(id))
    }

    /// Stops each guard who has an intruder in reach, and each who is chasing and would walk into one who has stopped.
    pub(super) fn halt_at_intruders(&mut self) {
        let gap = self.grid().scale().cells(QUEUE_GAP);
        let with_legs =
            self.members.iter().enumerate().filter(|(_, member)| member.state.kit.body.has_legs());
        // Each guard comes with the body that it stops at.
        let touched = |(index, member)| {
            Some((index, self.targets[self.intruder_in_reach(member)?.index()].quarry.position))
        };
        let mut halting: Vec<(usize, Point)> = with_legs.filter_map(touched).collect();
        while let Some((index, ahead)) = halting.pop() {
            let state = &mut self.members[index].state;
            let here = state.pose.position;
            state.decision.action.move_to = None;
            state.decision.action.face = Some(here.bearing(ahead));
            let is_behind = |member: &Member| {
                let (decision, there) = (&member.state.decision, member.state.pose.position);
                decision.alert == Alert::Chasing
                    && decision
                        .action
                        .move_to
                        .is_some_and(|next| next.distance(here) < there.distance(here).min(gap))
                    && self.grid().is_unobstructed(there, here)
            };
            let behind = self.members.iter().enumerate().filter(|(_, member)| is_behind(member));
            halting.extend(behind.map(|(index, _)| (index, here)));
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
