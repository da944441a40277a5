//! Plays ticks, in cells. A tick is opened with a sample of the game, and its guards then think one after another, in as
//! many frames as they like. Their decisions take effect together when the next tick opens.

mod acting;
mod commands;
mod contact;
mod doors;
mod fixtures;
mod intruders;
mod member;
mod senses;
mod thinking;

use std::collections::{BTreeMap, VecDeque};

use posse_agent_core::{Agent, Perceived, Registries};
use posse_common::geometry::Pose;
use posse_common::grid::Grid;
use posse_common::ids::{ObjectId, Round, Tick};
use posse_common::observation::{Object, Observation};
use posse_common::sensor::Outline;
use posse_common::spec::Invalid;
use posse_scene::{Setup, Surroundings};
use serde::{Deserialize, Serialize};

pub(crate) use self::acting::{Outcome, Stride};
pub(crate) use self::doors::DoorLines;
use self::fixtures::{Change, Fixtures, Operator};
use self::intruders::Target;
use self::member::{Briefer, Member, SavedMember};
use crate::frame::Frame;
use crate::handles::Guard;
use crate::input::{Cause, Sample};
use crate::record::{EventRecord, TickRecord};

/// A guard's step has two halves, which may fall in different frames.
pub(crate) const HALVES: usize = 2;

#[derive(Debug)]
pub(crate) struct Ticker {
    briefer: Briefer,
    frame: Frame,
    doors: DoorLines,
    tick: Tick,
    round: Round,
    round_start: Tick,
    /// In the order of their handles.
    members: Vec<Member>,
    targets: Vec<Target>,
    fixtures: Fixtures,
    objects: BTreeMap<ObjectId, Object>,
    /// It is `None` once every guard has thought.
    open: Option<OpenTick>,
    /// The ticks that a recorder has yet to take, if there is a recorder.
    pub(crate) records: Option<VecDeque<TickRecord>>,
    /// The open tick's record.
    record: Option<TickRecord>,
}

#[derive(Debug)]
struct OpenTick {
    sample: Sample,
    surroundings: Surroundings,
    /// The halves of steps that have been done.
    done: usize,
    /// The step that is half done.
    perceived: Option<(Perceived, Observation)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTicker {
    tick: Tick,
    round: Round,
    round_start: Tick,
    members: Vec<SavedMember>,
    targets: Vec<Target>,
    fixtures: Vec<Change>,
    objects: BTreeMap<ObjectId, Object>,
}

/// One guard, for drawing.
pub(crate) struct Inspection<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) pose: Pose,
    pub(crate) outlines: Vec<Outline>,
    pub(crate) is_awake: bool,
}

impl Ticker {
    pub(crate) fn new(setup: Setup, frame: Frame, doors: DoorLines, registries: Registries) -> Self {
        let mut fixtures = Fixtures::new(setup.grid.clone());
        for schedule in &setup.schedules {
            if let Some(id) = setup.grid.fixture_named(&schedule.fixture) {
                fixtures.switch(id, schedule.starts_on, Operator::Game(Cause::Routine), Tick(0));
            }
        }
        let object = |(id, (kind, position)): (ObjectId, &(String, _))| {
            (id, Object { id, kind: kind.clone(), position: *position })
        };
        Self {
            frame,
            doors,
            tick: Tick(0),
            round: Round(1),
            round_start: Tick(1),
            members: Vec::new(),
            targets: vec![Target::new(); setup.targets.len()],
            fixtures,
            objects: (0..).map(ObjectId).zip(&setup.objects).map(object).collect(),
            open: None,
            records: None,
            record: None,
            briefer: Briefer::new(setup, registries),
        }
    }

    /// Opens the next tick, once the last has no work left. Returns the orders that the last one led to.
    pub(crate) fn open(&mut self, mut sample: Sample) -> Outcome {
        self.tick = self.tick + 1;
        self.record = self.records.is_some().then(TickRecord::default);
        for (target, &(position, is_running)) in self.targets.iter_mut().zip(&sample.intruders) {
            let position =
                position.map(|position| self.doors.outside_closed_doors(position, self.fixtures.grid()));
            target.move_to(position, is_running, self.fixtures.grid());
        }
        for pose in sample.poses.values_mut() {
            pose.position = self.doors.outside_closed_doors(pose.position, self.fixtures.grid());
        }
        self.obey(std::mem::take(&mut sample.commands));
        let outcome = self.act(&sample);
        let figures = self.members.iter().map(Member::figure).collect();
        let surroundings = Surroundings::new(figures, self.briefer.setup.is_map_unknown);
        self.open = Some(OpenTick { sample, surroundings, done: 0, perceived: None });
        outcome
    }

    /// Works until `share` of the open tick is done, or until `budget` halves of steps are spent.
    pub(crate) fn work(&mut self, share: f64, budget: &mut usize) {
        let Some(mut open) = self.open.take() else { return };
        let total = HALVES * self.members.len();
        while open.done < (share * total as f64) as usize && *budget > 0 {
            self.think(&mut open);
            open.done += 1;
            *budget -= 1;
        }
        if open.done < total {
            self.open = Some(open);
        } else {
            self.finish_record();
        }
    }

    pub(crate) fn has_work(&self) -> bool {
        self.open.is_some()
    }

    pub(crate) fn tick(&self) -> Tick {
        self.tick
    }

    pub(crate) fn grid(&self) -> &Grid {
        self.fixtures.grid()
    }

    /// Returns `None` for a guard who has yet to join a tick.
    pub(crate) fn inspect(&self, guard: Guard) -> Option<Inspection<'_>> {
        let member = &self.members[self.index_of(guard)?];
        Some(Inspection {
            agent: &member.agent,
            pose: member.state.pose,
            outlines: member.senses.outlines(),
            is_awake: member.is_awake(),
        })
    }

    /// No tick may have work left.
    pub(crate) fn save(&self) -> SavedTicker {
        SavedTicker {
            tick: self.tick,
            round: self.round,
            round_start: self.round_start,
            members: self.members.iter().map(Member::save).collect(),
            targets: self.targets.clone(),
            fixtures: self.fixtures.save(),
            objects: self.objects.clone(),
        }
    }

    pub(crate) fn restore(&mut self, saved: SavedTicker) -> Result<(), Invalid> {
        self.members =
            saved.members.into_iter().map(|member| self.briefer.restore(member)).collect::<Result<_, _>>()?;
        self.tick = saved.tick;
        self.round = saved.round;
        self.round_start = saved.round_start;
        self.targets = saved.targets;
        self.fixtures.restore(saved.fixtures);
        self.objects = saved.objects;
        Ok(())
    }

    fn index_of(&self, guard: Guard) -> Option<usize> {
        self.members.binary_search_by_key(&guard, |member| member.state.handle).ok()
    }

    fn log(&mut self, event: impl FnOnce(&Self) -> EventRecord) {
        if let Some(mut record) = self.record.take() {
            record.events.push(event(self));
            self.record = Some(record);
        }
    }

    /// Logs an event about the guard at `index`.
    fn log_guard(&mut self, event: &str, index: usize, subject: &str) {
        self.log(|ticker| {
            let state = &ticker.members[index].state;
            EventRecord::new(event, Some(&state.id), subject, Some(state.pose.position))
        });
    }
}
