//! One guard's body: pose, consciousness, inventory and sensors.

use std::collections::BTreeMap;

use posse_common::ability::Ability;
use posse_common::geometry::{Point, Pose, normal_angle, turn_between};
use posse_common::grid::{Access, FixtureId, Grid, MapView};
use posse_common::ids::{GuardId, Identity, Incarnation, Tick};
use posse_common::observation::Tuning;
use posse_common::random::Seed;
use posse_common::reply::{Action, Deed};
use posse_common::sensor::SensorRegistry;
use posse_common::spec::Invalid;
use posse_scene::GuardSetup;

use super::fixtures::{Fixtures, Operator};
use super::movement::{can_touch, move_and_slide};
use crate::sensors::SensorSuite;

/// The world's state for one guard. The guard's beliefs and behaviours are in the agent, not here.
#[derive(Debug)]
pub(crate) struct Guard {
    setup: GuardSetup,
    pose: Pose,
    /// Whether the guard's process is connected.
    is_up: bool,
    incarnation: Incarnation,
    /// The tick at which the guard wakes, if knocked out.
    wakes_at: Option<Tick>,
    inventory: BTreeMap<String, u32>,
    /// The bark of the action that led to this tick.
    bark: Option<String>,
    /// Whether that action was a radio call.
    is_radioing: bool,
    tuning: Tuning,
    sensors: SensorSuite,
    /// Which fixtures the guard can pass and work. It follows the inventory.
    access: Access,
    /// The state in which the guard last saw each fixture in this round.
    last_seen: BTreeMap<FixtureId, bool>,
}

impl Guard {
    /// Creates a guard that is down, in a world with `targets` intruders.
    pub(super) fn new(
        setup: GuardSetup,
        registry: &SensorRegistry,
        seed: Seed,
        targets: usize,
    ) -> Result<Self, Invalid> {
        Ok(Self {
            pose: setup.pose,
            is_up: false,
            incarnation: Incarnation(0),
            wakes_at: None,
            inventory: starting_inventory(&setup),
            bark: None,
            is_radioing: false,
            tuning: Tuning::default(),
            sensors: SensorSuite::new(&setup, registry, seed, targets)?,
            access: Access::of_guard(&setup.kit.abilities),
            last_seen: BTreeMap::new(),
            setup,
        })
    }

    pub(crate) fn id(&self) -> &GuardId {
        &self.setup.id
    }

    pub(crate) fn setup(&self) -> &GuardSetup {
        &self.setup
    }

    pub(crate) fn pose(&self) -> Pose {
        self.pose
    }

    pub(crate) fn position(&self) -> Point {
        self.pose.position
    }

    pub(crate) fn incarnation(&self) -> Incarnation {
        self.incarnation
    }

    pub(crate) fn inventory(&self) -> &BTreeMap<String, u32> {
        &self.inventory
    }

    /// Whether the guard, who cannot open `door`, may need it open to get back to where he started.
    pub(crate) fn is_shut_in_by(&self, door: FixtureId, map: &MapView) -> bool {
        let fixture = &map.grid().fixtures()[door];
        if !self.setup().kit.body.has_legs() || self.access().can_operate(fixture) {
            return false;
        }
        let (here, start) = (self.position().cell(), self.setup().pose.position.cell());
        let (present, lasting) = (map.ground(self.access()), map.ground(&self.access().clone().lasting()));
        let borders =
            |ground: &Grid, place| fixture.cells.expanded(1).cells().any(|cell| ground.connects(place, cell));
        let is_on_the_way = if present.connects(here, start) {
            map.grid().is_on(door) && borders(&present, here)
        } else {
            borders(&present, here) && borders(&present, start)
        };
        is_on_the_way && !lasting.connects(here, start)
    }

    pub(crate) fn access(&self) -> &Access {
        &self.access
    }

    pub(crate) fn last_seen(&self, fixture: FixtureId) -> Option<bool> {
        self.last_seen.get(&fixture).copied()
    }

    pub(crate) fn note_seen(&mut self, fixture: FixtureId, is_on: bool) {
        self.last_seen.insert(fixture, is_on);
    }

    pub(crate) fn bark(&self) -> Option<&str> {
        self.bark.as_deref()
    }

    /// The settings that commands have overridden for this guard.
    pub(crate) fn tuning(&self) -> Tuning {
        self.tuning
    }

    pub(crate) fn sensors(&self) -> &SensorSuite {
        &self.sensors
    }

    pub(crate) fn sensors_mut(&mut self) -> &mut SensorSuite {
        &mut self.sensors
    }

    pub(crate) fn has_legs(&self) -> bool {
        self.setup.kit.body.has_legs()
    }

    pub(crate) fn is_up(&self) -> bool {
        self.is_up
    }

    pub(crate) fn is_knocked_out(&self) -> bool {
        self.wakes_at.is_some()
    }

    /// Whether the guard is up and not knocked out.
    pub(crate) fn is_conscious(&self) -> bool {
        self.is_up && !self.is_knocked_out()
    }

    /// Whether the guard is conscious and is no fixed device.
    pub(crate) fn is_standing(&self) -> bool {
        self.is_conscious() && self.has_legs()
    }

    pub(crate) fn is_radioing(&self) -> bool {
        self.is_radioing
    }

    /// Whether other guards can notice this guard lying on the floor. A guard that never joined is not on the map,
    /// and a fixed device looks the same when it is down.
    pub(crate) fn is_fallen(&self) -> bool {
        !self.is_conscious() && self.incarnation.0 > 0 && self.has_legs()
    }

    /// Whether the guard captures an intruder at `position`. One that is radioing has its hands full, which gives a player
    /// who runs at it the time to strike.
    pub(super) fn can_capture(&self, grid: &Grid, position: Point) -> bool {
        // The far side of an open locker may be beyond the reach with which the guard opened it.
        let is_in_open_locker = || {
            grid.fixture_at(position.cell()).is_some_and(|id| {
                grid.fixtures()[id].is_hiding_place()
                    && grid.is_on(id)
                    && grid.can_get_at(id, self.position(), self.reach())
            })
        };
        self.is_standing()
            && !self.is_radioing
            && (can_touch(grid, self.position(), position, self.reach()) || is_in_open_locker())
    }

    /// The distance in cells within which the guard can touch something.
    pub(crate) fn reach(&self) -> f32 {
        self.setup().kit.body.reach
    }

    /// Marks the guard as up, in a new incarnation.
    pub(super) fn connect(&mut self) {
        self.is_up = true;
        self.incarnation.0 += 1;
    }

    pub(super) fn disconnect(&mut self) {
        self.is_up = false;
    }

    pub(super) fn knock_out(&mut self, until: Tick) {
        self.wakes_at = Some(until);
        self.sensors.set_torch(false);
        self.sensors.empty_meters();
    }

    /// Forgets the last round's intruders.
    pub(super) fn start_round(&mut self) {
        self.last_seen.clear();
        self.bark = None;
        self.sensors.empty_meters();
        self.sensors.forget_detections();
    }

    /// Wakes the guard at its starting pose, with its starting items. A guard that is down stays where it fell.
    pub(super) fn return_to_start(&mut self) {
        self.wakes_at = None;
        self.inventory = starting_inventory(&self.setup);
        self.access = Access::of_guard(&self.setup.kit.abilities);
        if self.is_up {
            self.pose = self.setup.pose;
        }
    }

    pub(super) fn is_due_to_wake(&self, now: Tick) -> bool {
        self.wakes_at.is_some_and(|tick| tick <= now)
    }

    pub(super) fn wake(&mut self) {
        self.wakes_at = None;
    }

    pub(super) fn add_item(&mut self, kind: String) {
        *self.inventory.entry(kind).or_default() += 1;
        let mut abilities = self.setup.kit.abilities.clone();
        abilities.items.extend(self.inventory.keys().cloned());
        self.access = Access::of_guard(&abilities);
    }

    /// Overrides the settings that `tuning` has values for, and keeps earlier overrides of the others.
    pub(super) fn tune(&mut self, tuning: Tuning) {
        self.tuning = tuning.or(self.tuning);
    }

    /// Applies the bark, turn and move of `action`, as far as abilities, turn rate, speed and walls allow.
    pub(super) fn apply(&mut self, fixtures: &mut Fixtures, action: &Action) {
        let body = self.setup.kit.body;
        self.bark = if self.setup.kit.can(Ability::Speak) { action.bark.clone() } else { None };
        self.is_radioing = action.deed == Some(Deed::Radio);
        self.sensors.set_torch(action.is_torch_lit);
        if let Some(heading) = action.face
            && heading.is_finite()
        {
            let turn = turn_between(self.pose.heading, heading).clamp(-body.turn_rate, body.turn_rate);
            self.pose.heading = normal_angle(self.pose.heading + turn);
        }
        if let Some(goal) = action.move_to
            && goal.is_finite()
            && body.has_legs()
        {
            let from = self.pose.position;
            self.pose.position =
                move_and_slide(&fixtures.view().ground(&self.access), from, goal, body.top_speed());
            fixtures.push_doors(from, self.pose.position, || Operator::Guard(self.id().clone()));
        }
    }
}

fn starting_inventory(setup: &GuardSetup) -> BTreeMap<String, u32> {
    setup.kit.abilities.items.iter().map(|item| (item.clone(), 1)).collect()
}

/// Whether `guard` is up in the incarnation that `identity` names.
pub(super) fn is_current_incarnation(guard: &Guard, identity: &Identity) -> bool {
    guard.is_up && guard.incarnation == identity.incarnation
}
