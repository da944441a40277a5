//! Turns the last tick's decisions into moves, deeds and orders.

use posse_common::ability::Ability;
use posse_common::briefing::Body;
use posse_common::geometry::{Cell, Point, Pose, normal_angle, turn_between};
use posse_common::grid::{FixtureId, FixtureKind};
use posse_common::ids::{GuardId, ObjectId};
use posse_common::path::{Navigator, NavigatorState};
use posse_common::reply::Deed;
use posse_common::units::Metres;
use serde::{Deserialize, Serialize};

use super::Ticker;
use super::fixtures::Operator;
use super::member::{Decision, Member};
use crate::handles::Guard;
use crate::input::{Cause, Condition, Sample};
use crate::orders::{Event, Gait, Orders};
use crate::pose;

/// `look_at` is this far off, so that the heading to it hardly changes while the body moves for a tick.
const LOOK_DISTANCE: Metres = Metres(10.0);
/// The first corner of a path may be this far ahead.
const LOOKAHEAD: Metres = Metres(4.0);
/// A guard opens a door that is this far ahead on its path, before the game's physics stops it.
const DOOR_LOOKAHEAD: Metres = Metres(2.0);

/// What the opening of a tick has for the game.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) orders: Vec<(Guard, Orders, Stride)>,
    pub(crate) events: Vec<Event>,
}

/// The move that the squad shows a guard making, from the opening of one tick to that of the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stride {
    pub(crate) from: pose::Pose,
    pub(crate) to: pose::Pose,
}

impl Ticker {
    pub(super) fn act(&mut self, sample: &Sample) -> Outcome {
        let mut outcome = Outcome::default();
        for id in self.fixtures.lockers_to_shut(self.tick) {
            let cells = self.grid().fixtures()[id].cells;
            if !self.targets.iter().any(|target| cells.contains(target.quarry.position.cell())) {
                self.switch(id, false, Operator::Game(Cause::Routine));
                outcome.events.push(self.switch_event(None, id));
            }
        }
        self.halt_at_intruders();
        let mut starts = Vec::new();
        for index in 0..self.members.len() {
            let member = &self.members[index];
            starts.push(member.state.pose);
            let pose = sample.poses.get(&member.state.handle).copied().unwrap_or_else(|| self.walked(member));
            self.put(index, pose);
        }
        for (index, start) in starts.into_iter().enumerate() {
            let is_placed = sample.poses.contains_key(&self.members[index].state.handle);
            let here = if is_placed { self.members[index].state.pose } else { start };
            let path = self.path(&self.members[index], here.position);
            self.open_door_ahead(index, &path, &mut outcome.events);
            self.do_deed(index, &mut outcome.events);
            let member = &mut self.members[index];
            member.senses.state.is_torch_lit = member.state.decision.action.is_torch_lit;
            let member = &self.members[index];
            let stride = Stride {
                from: self.frame.pose_in_metres(here),
                to: self.frame.pose_in_metres(member.state.pose),
            };
            outcome.orders.push((member.state.handle, self.orders(member, here, &path), stride));
        }
        outcome
    }

    /// Puts a guard at `pose`, or on the nearest ground that it can walk.
    pub(super) fn put(&mut self, index: usize, mut pose: Pose) {
        let ground = self.fixtures.view.ground(&self.members[index].access());
        pose.position = ground.nearest_walkable(pose.position).unwrap_or(pose.position);
        self.members[index].state.pose = pose;
    }

    /// The pose of a guard that the squad walks, after its action.
    fn walked(&self, member: &Member) -> Pose {
        let Pose { position, heading } = member.state.pose;
        let action = &member.state.decision.action;
        let most = member.state.kit.body.turn_rate;
        let turn = action.face.map_or(0.0, |face| turn_between(heading, face).clamp(-most, most));
        // The way may have closed since the guard last looked.
        let is_open = |&next: &Point| self.fixtures.view.ground(&member.access()).is_clear(position, next);
        Pose {
            position: action.move_to.filter(is_open).unwrap_or(position),
            heading: normal_angle(heading + turn),
        }
    }

    /// The corners of the guard's path from `here`, which a body that the game moves has reached since the guard planned.
    fn path(&self, member: &Member, here: Point) -> Vec<Point> {
        let Decision { destination: Some(destination), waypoints, action, .. } = &member.state.decision
        else {
            return Vec::new();
        };
        let grid = member.agent.grid();
        let waypoints = waypoints.iter().rev().map(|point| point.cell()).collect();
        let state = NavigatorState { planned_for: None, search: None, waypoints, pending: None };
        let mut navigator = Navigator::from_state(state, grid).unwrap_or_default();
        navigator.catch_up(grid, here, f32::INFINITY);
        navigator.cut_corners(grid, here, grid.scale().cells(LOOKAHEAD), grid.scale().cells(Body::RADIUS));
        let mut path = corners(navigator.waypoints());
        match path.last() {
            Some(last) if last.cell() == destination.cell() => _ = path.pop(),
            // The guard keeps a path to a moving goal until that has gone some way.
            Some(&last) if !grid.is_clear(last, *destination) => return path,
            None if action.move_to.is_none() && !grid.is_clear(here, *destination) => return path,
            _ => {}
        }
        path.push(*destination);
        path
    }

    fn open_door_ahead(&mut self, index: usize, path: &[Point], events: &mut Vec<Event>) {
        let member = &self.members[index];
        let grid = self.grid();
        if member.state.decision.action.move_to.is_none() || grid.fixtures().is_empty() {
            return;
        }
        let start = member.state.pose.position;
        let corners = || std::iter::once(start).chain(path.iter().copied());
        let ahead = corners().zip(corners().skip(1)).flat_map(|(from, to)| from.cell().line_to(to.cell()));
        let near = ahead.take(grid.scale().cells(DOOR_LOOKAHEAD).ceil() as usize);
        let is_closed_door =
            |&id: &FixtureId| matches!(grid.fixtures()[id].kind, FixtureKind::Door { .. }) && !grid.is_on(id);
        let mut fixtures = std::iter::once(start.cell()).chain(near).filter_map(|cell| grid.fixture_at(cell));
        if let Some(door) = fixtures.find(is_closed_door) {
            self.operate(index, door, true, events);
        }
    }

    fn do_deed(&mut self, index: usize, events: &mut Vec<Event>) {
        let state = &self.members[index].state;
        match state.decision.action.deed.clone() {
            Some(Deed::Operate(name, is_on)) => {
                if let Some(fixture) = self.grid().fixture_named(&name) {
                    self.operate(index, fixture, is_on, events);
                }
            }
            Some(Deed::Revive(patient)) if state.kit.can(Ability::Revive) => {
                self.revive(index, &patient, events)
            }
            Some(Deed::PickUp(object)) if state.kit.can(Ability::PickUp) => {
                self.pick_up(index, object, events)
            }
            _ => {}
        }
    }

    fn operate(&mut self, index: usize, id: FixtureId, is_on: bool, events: &mut Vec<Event>) {
        let member = &self.members[index];
        let fixture = &self.grid().fixtures()[id];
        let guards = self.members.iter().map(|member| member.state.pose.position);
        let mut bodies = guards.chain(self.targets.iter().filter_map(|target| target.position));
        let is_obstructed = fixture.is_door()
            && !is_on
            && bodies.any(|body| fixture.is_within(self.grid().scale().cells(Body::RADIUS), body));
        let is_able = member.access().can_operate(fixture)
            && self.grid().can_get_at(id, member.state.pose.position, member.state.kit.body.reach);
        let guard = member.state.handle;
        if is_able && !is_obstructed && self.switch(id, is_on, Operator::Guard(member.state.id.clone())) {
            events.push(self.switch_event(Some(guard), id));
        }
    }

    fn switch_event(&self, guard: Option<Guard>, id: FixtureId) -> Event {
        Event::Switched {
            guard,
            fixture: self.grid().fixtures()[id].name.clone(),
            is_on: self.grid().is_on(id),
        }
    }

    fn revive(&mut self, index: usize, name: &GuardId, events: &mut Vec<Event>) {
        let reviver = &self.members[index];
        let can_be_revived = |patient: &Member| {
            patient.state.id == *name
                && patient.state.condition == Condition::KnockedOut
                && reviver.can_touch(patient.state.pose.position, self.grid())
        };
        if let Some(patient) = self.members.iter().position(can_be_revived) {
            events.push(Event::Revived {
                guard: reviver.state.handle,
                patient: self.members[patient].state.handle,
            });
            self.set_condition(patient, Condition::Awake);
        }
    }

    fn pick_up(&mut self, index: usize, id: ObjectId, events: &mut Vec<Event>) {
        let is_in_reach = self
            .objects
            .get(&id)
            .is_some_and(|object| self.members[index].can_touch(object.position, self.grid()));
        if is_in_reach && let Some(object) = self.objects.remove(&id) {
            self.log_guard("object.collected", index, &object.kind);
            let state = &mut self.members[index].state;
            *state.inventory.entry(object.kind.clone()).or_default() += 1;
            events.push(Event::PickedUp {
                guard: state.handle,
                kind: object.kind,
                at: self.frame.point_in_metres(object.position),
            });
        }
    }

    fn orders(&self, member: &Member, here: Pose, path: &[Point]) -> Orders {
        let Decision { action, destination, speed, alert, .. } = &member.state.decision;
        let body = member.state.kit.body;
        let scale = self.grid().scale();
        let gait = match action.move_to {
            None => Gait::Stand,
            Some(_) if *speed > body.speed => Gait::Run,
            Some(_) => Gait::Walk,
        };
        let per_second = |per_tick: f32| f64::from(per_tick) / scale.tick_seconds();
        let look_at = here.position.offset(action.face.unwrap_or(here.heading), scale.cells(LOOK_DISTANCE));
        let is_radioing = action.deed == Some(Deed::Radio);
        let has_free_hands = member.is_awake() && body.has_legs() && !is_radioing;
        Orders {
            tick: self.tick.0,
            pose: self.frame.pose_in_metres(here),
            destination: destination.map(|point| self.frame.point_in_metres(point)),
            path: path.iter().map(|&point| self.frame.point_in_metres(point)).collect(),
            gait,
            speed: if gait == Gait::Stand { 0.0 } else { (per_second(*speed) * scale.cell_metres()) as f32 },
            look_at: self.frame.point_in_metres(look_at),
            turn_rate: if member.is_awake() { per_second(body.turn_rate) as f32 } else { 0.0 },
            awareness: member.senses.state.awareness(),
            alert: *alert,
            bark: action.bark.clone(),
            is_torch_lit: action.is_torch_lit && member.senses.has_torch(),
            is_radioing,
            is_down: !member.is_awake(),
            touching: self.intruder_in_reach(member).filter(|_| has_free_hands),
        }
    }
}

/// The centres of the first cell, the last, and those at which the way turns.
fn corners(cells: impl Iterator<Item = Cell>) -> Vec<Point> {
    let mut corners: Vec<Cell> = Vec::new();
    for cell in cells {
        if let [.., before, last] = corners[..]
            && (last.x - before.x) * (cell.y - last.y) == (last.y - before.y) * (cell.x - last.x)
        {
            corners.pop();
        }
        corners.push(cell);
    }
    corners.into_iter().map(Cell::centre).collect()
}
