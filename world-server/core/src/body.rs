//! A guard as the world knows him: a body with sensors.

use std::collections::BTreeMap;

use posse_common::ability::Ability;
use posse_common::briefing::Body;
use posse_common::geometry::{Point, Pose, normal_angle, turn_between};
use posse_common::grid::Grid;
use posse_common::ids::{Incarnation, TargetId, Tick};
use posse_common::observation::{Reading, Tuning};
use posse_common::random::{Seed, Stream};
use posse_common::reply::Action;
use posse_common::sensor::{FieldOfView, Outline, Sensed, Sensor, SensorRegistry, Vantage};
use posse_common::spec::Invalid;

use crate::event::Event;
use crate::intruder::Intruder;
use crate::setup::GuardSetup;

/// A move may be this much over the speed limit, in cells, since a guard's arithmetic rounds too.
const SLACK: f32 = 1e-3;
/// A guard's detections of one target are logged again only after this many ticks without any.
const QUIET_TICKS: u64 = 20;

#[derive(Debug)]
pub(crate) struct Guard {
    pub(crate) setup: GuardSetup,
    pub(crate) pose: Pose,
    pub(crate) up: bool,
    pub(crate) incarnation: Incarnation,
    /// When he wakes, if he is knocked out.
    pub(crate) out_until: Option<Tick>,
    pub(crate) inventory: BTreeMap<String, u32>,
    /// What he said as he came into this tick.
    pub(crate) bark: Option<String>,
    pub(crate) tuning: Tuning,
    sensors: Vec<Box<dyn Sensor>>,
    sensing: Stream,
    /// By target.
    last_detections: Vec<Option<Tick>>,
}

impl Guard {
    pub(crate) fn new(
        setup: GuardSetup,
        registry: &SensorRegistry,
        seed: Seed,
        targets: usize,
    ) -> Result<Self, Invalid> {
        Ok(Self {
            pose: setup.pose,
            up: false,
            incarnation: Incarnation(0),
            out_until: None,
            inventory: setup.kit.abilities.items.iter().map(|item| (item.clone(), 1)).collect(),
            bark: None,
            tuning: Tuning::default(),
            sensors: registry
                .build_all(&setup.true_sensors)
                .map_err(|bad| bad.under("sensors").under(&setup.id))?,
            sensing: seed.stream(&format!("sensing/{}", setup.id)),
            last_detections: vec![None; targets],
            setup,
        })
    }

    /// Whether he is up and awake.
    pub(crate) fn is_alert(&self) -> bool {
        self.up && self.out_until.is_none()
    }

    /// What his first directed sensor really covers.
    pub(crate) fn view(&self) -> Option<FieldOfView> {
        self.sensors.iter().find_map(|sensor| sensor.field_of_view())
    }

    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.sensors.iter().filter_map(|sensor| sensor.outline())
    }

    /// Does as much of `action` as walls, speed and turn rate allow.
    pub(crate) fn obey(&mut self, grid: &Grid, action: &Action) {
        let body = self.setup.kit.body;
        self.bark = action.bark.clone().filter(|_| self.setup.kit.can(Ability::Speak));
        if let Some(heading) = action.face.filter(|heading| heading.is_finite()) {
            let turn = turn_between(self.pose.heading, heading).clamp(-body.turn_rate, body.turn_rate);
            self.pose.heading = normal_angle(self.pose.heading + turn);
        }
        if let Some(wish) = action.move_to.filter(|wish| wish.is_finite() && body.has_legs()) {
            self.pose.position = stride(grid, self.pose.position, wish, body.speed);
        }
    }

    /// Whether he has his hands on a target at `position`.
    pub(crate) fn can_seize(&self, grid: &Grid, position: Point) -> bool {
        self.is_alert() && self.setup.kit.body.has_legs() && self.can_touch(grid, position)
    }

    pub(crate) fn can_touch(&self, grid: &Grid, position: Point) -> bool {
        can_touch(grid, self.pose.position, position)
    }

    /// One reading for each sensor and each target at large.
    pub(crate) fn sense(
        &mut self,
        grid: &Grid,
        tick: Tick,
        targets: &[Intruder],
        events: &mut Vec<Event>,
    ) -> Vec<Reading> {
        let mut readings = Vec::new();
        for (index, intruder) in targets.iter().enumerate().filter(|(_, intruder)| intruder.is_at_large()) {
            for sensor in 0..self.sensors.len() {
                // A fork for each reading: how many draws one takes must not betray where the target is.
                let mut stream = self.sensing.fork();
                let sensed =
                    self.sensors[sensor].read(Vantage::new(grid, self.pose), intruder.quarry(), &mut stream);
                if matches!(sensed, Sensed::Genuine(_)) {
                    let kind = self.setup.true_sensors[sensor].kind.clone();
                    events.extend(self.detect(tick, index, intruder, kind));
                }
                readings.push(Reading {
                    sensor,
                    target: TargetId(index as u32),
                    values: sensed.into_reading(),
                });
            }
        }
        readings
    }

    /// Notes a detection, and returns its event unless it merely continues a recent one.
    pub(crate) fn detect(
        &mut self,
        tick: Tick,
        index: usize,
        intruder: &Intruder,
        sensor: String,
    ) -> Option<Event> {
        let previous = self.last_detections[index].replace(tick);
        previous.is_none_or(|previous| tick.since(previous) > QUIET_TICKS).then(|| Event::Detected {
            guard: self.setup.id.clone(),
            target: intruder.name().to_owned(),
            sensor,
            at: intruder.position(),
        })
    }

    pub(crate) fn forget_detections(&mut self) {
        self.last_detections.fill(None);
    }
}

pub(crate) fn can_touch(grid: &Grid, from: Point, thing: Point) -> bool {
    from.distance(thing) <= Body::ARM && grid.is_clear(from, thing)
}

/// Where a body ends up: as far towards `wish` as its speed allows, sliding along a wall in the way.
pub(crate) fn stride(grid: &Grid, from: Point, wish: Point, speed: f32) -> Point {
    let to = if from.distance(wish) <= speed + SLACK { wish } else { from.towards(wish, speed) };
    let attempts = [to, Point::new(to.x, from.y), Point::new(from.x, to.y)];
    attempts.into_iter().find(|&end| end != from && grid.is_clear(from, end)).unwrap_or(from)
}
