//! Carries out the game's calls, at the start of a tick.

use posse_common::grid::{FixtureId, FixtureKind};
use posse_common::ids::{GuardId, Round, TargetId};
use posse_common::sensor::{Quarry, Sound};

use super::Ticker;
use super::fixtures::Operator;
use super::intruders::on_floor;
use super::member::Decision;
use crate::handles::{Guard, Intruder};
use crate::input::{Command, Condition, Recruit};
use crate::record::EventRecord;

impl Ticker {
    pub(super) fn obey(&mut self, commands: Vec<Command>) {
        let mut arrivals: Vec<GuardId> = Vec::new();
        for command in &commands {
            if let Command::Join(_, recruit) = command {
                arrivals.push(recruit.id.clone());
            }
        }
        for command in commands {
            match command {
                Command::Join(guard, recruit) => self.join(guard, *recruit, &arrivals),
                Command::Leave(guard) => self.leave(guard),
                Command::SetCondition(guard, condition) => {
                    if let Some(index) = self.index_of(guard) {
                        self.set_condition(index, condition);
                    }
                }
                Command::WalkFrom(guard, pose) => {
                    if let Some(index) = self.index_of(guard) {
                        self.members[index].state.decision.action.move_to = None;
                        self.put(index, pose);
                    }
                }
                Command::Tell(guard, percept) => {
                    if let Some(index) = self.index_of(guard) {
                        self.members[index].state.percepts.push(percept);
                    }
                }
                Command::Switch(fixture, is_on, cause) => {
                    _ = self.switch(fixture, is_on, Operator::Game(cause))
                }
                Command::Noise(sound) => self.make_noise(sound),
                Command::Retire(intruder) => self.retire(intruder),
                Command::NewRound => self.start_round(),
            }
        }
    }

    /// Guards who arrive in one tick are on one another's rosters.
    fn join(&mut self, guard: Guard, recruit: Recruit, arrivals: &[GuardId]) {
        let mut roster: Vec<GuardId> = self.members.iter().map(|member| member.state.id.clone()).collect();
        roster.extend_from_slice(arrivals);
        roster.sort();
        roster.dedup();
        let member =
            self.briefer.recruit(guard, recruit, roster).expect("its kit was checked when it spawned");
        self.members.push(member);
        self.log_guard("guard.joined", self.members.len() - 1, "");
    }

    /// Comrades are told of a guard who leaves on its feet. One who was taken down must still be missed.
    fn leave(&mut self, guard: Guard) {
        let Some(index) = self.index_of(guard) else { return };
        self.log_guard("guard.left", index, "");
        let leaver = self.members.remove(index);
        if leaver.is_awake() {
            for member in &mut self.members {
                member.state.mailbox.retain(|message| message.from.guard != leaver.state.id);
                member.agent.note_departure(&leaver.state.id);
            }
        }
    }

    pub(super) fn set_condition(&mut self, index: usize, condition: Condition) {
        let member = &mut self.members[index];
        if (member.state.condition, condition) == (Condition::Dead, Condition::KnockedOut) {
            return;
        }
        let was_awake = member.is_awake();
        member.state.condition = condition;
        if was_awake != member.is_awake() {
            member.state.decision = Decision::default();
            member.senses.state.reset();
            self.log_guard(if was_awake { "guard.knocked_out" } else { "guard.woke" }, index, "");
        }
    }

    /// Returns whether the fixture has changed.
    pub(super) fn switch(&mut self, id: FixtureId, is_on: bool, operator: Operator) -> bool {
        let has_changed = self.fixtures.switch(id, is_on, operator.clone(), self.tick);
        let event = match (&self.grid().fixtures()[id].kind, is_on) {
            (FixtureKind::Door { .. } | FixtureKind::RemoteDoor, true) => "door.opened",
            (FixtureKind::Door { .. } | FixtureKind::RemoteDoor, false) => "door.closed",
            (FixtureKind::Lamp { .. }, true) => "lamp.on",
            (FixtureKind::Lamp { .. }, false) => "lamp.off",
            (FixtureKind::Locker, true) => "locker.opened",
            (FixtureKind::Loot, false) => "loot.taken",
            (FixtureKind::Locker | FixtureKind::Loot | FixtureKind::Vent, _) => return has_changed,
        };
        if has_changed {
            let guard = if let Operator::Guard(guard) = &operator { Some(guard) } else { None };
            self.log(|ticker| {
                let fixture = &ticker.grid().fixtures()[id];
                EventRecord::new(event, guard, &fixture.name, Some(fixture.centre()))
            });
        }
        has_changed
    }

    /// Listeners put a noise down to the first intruder who is at large.
    fn make_noise(&mut self, sound: Sound) {
        let Some(at) = on_floor(sound.at, self.grid()) else { return };
        if let Some(target) = self.targets.iter_mut().find(|target| target.is_at_large) {
            target.quarry.noises.push(Sound { at, ..sound });
        }
        self.log(|_| EventRecord::new("noise.made", None, "", Some(at)));
    }

    fn retire(&mut self, intruder: Intruder) {
        self.targets[intruder.index()].is_at_large = false;
        for member in &mut self.members {
            member.senses.state.forget(TargetId(intruder.0));
        }
    }

    fn start_round(&mut self) {
        self.round = Round(self.round.0 + 1);
        self.round_start = self.tick;
        self.fixtures.start_round();
        for target in &mut self.targets {
            target.is_at_large = true;
            target.quarry = Quarry::at(target.quarry.position);
        }
        for member in &mut self.members {
            member.state.decision = Decision::default();
            member.senses.state.reset();
        }
        self.log(|_| EventRecord::new("round.started", None, "", None));
    }
}
