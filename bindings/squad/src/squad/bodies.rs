//! The calls that add, remove and place bodies.

use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::limits::{MAX_GUARDS, MAX_SQUAD_PARTICLES, MAX_WAYPOINTS};
use posse_common::spec::{Invalid, count_within};
use posse_scene::GuardSetup;

use super::{Entry, Squad};
use crate::error::Error;
use crate::handles::{Guard, Intruder};
use crate::input::{Command, Condition, Recruit};
use crate::orders::Orders;
use crate::pose::{Pose, Vec2};
use crate::spawn::Spawn;
use crate::tick::Stride;
use crate::track::Track;

impl Squad {
    /// Adds a guard, who catches up on what its comrades believe. The squad walks its body until the game first calls
    /// [`Squad::place`].
    pub fn spawn(&mut self, spawn: Spawn<'_>) -> Result<Guard, Error> {
        let name: GuardId = spawn.name.parse().map_err(|problem: Invalid| problem.under("name"))?;
        if self.state.guards.values().any(|entry| entry.name == name) {
            return Err(Error::invalid(format!("a guard is already called `{name}`")));
        }
        count_within("route", spawn.route.len(), 0..=MAX_WAYPOINTS)?;
        self.level.check_inside("position", spawn.pose.position)?;
        let ground = self.config.ground();
        let on_ground = |point: Point| ground.nearest_walkable(point).unwrap_or(point);
        let mut pose = self.level.locate_pose(spawn.pose.check()?, &self.config.setup.grid);
        pose.position = on_ground(pose.position);
        let stop =
            |&stop: &Vec2| Ok(on_ground(self.locate("route", self.level.check_inside("route", stop)?)?));
        let route: Vec<Point> = spawn.route.iter().map(stop).collect::<Result<_, Error>>()?;
        let guard = self.config.guard(name, spawn.role, (pose, &route), &self.registries)?;
        self.add(guard)
    }

    pub(super) fn add(
        &mut self,
        GuardSetup { id, pose, kit, true_sensors, .. }: GuardSetup,
    ) -> Result<Guard, Error> {
        let state = &mut self.state;
        count_within("guards", state.guards.len() + 1, 0..=MAX_GUARDS)?;
        if self.registries.rule_properties(&kit.settings.belief.fusion)?.is_oracle {
            return Err(Error::invalid(
                "belief.fusion: this rule hands every guard every reading, so only `posse run` has it",
            ));
        }
        let particles = kit.settings.belief.particles * state.input.intruders.len();
        let total = particles + state.guards.values().map(|entry| entry.particles).sum::<usize>();
        count_within("particles in the squad", total as u64, 0..=MAX_SQUAD_PARTICLES)?;

        let guard = Guard(state.last_handle + 1);
        let shown = self.level.frame.pose_in_metres(pose);
        let entry = Entry {
            name: id.clone(),
            sensors: kit.sensors.clone(),
            particles,
            orders: Orders::standing(shown),
            stride: Some(Stride { from: shown, to: shown }),
            walks_from: 0,
        };
        state.input.push(Command::Join(guard, Box::new(Recruit { id, pose, kit, true_sensors })))?;
        state.last_handle = guard.0;
        state.guards.insert(guard, entry);
        Ok(guard)
    }

    /// Removes a guard. Its comrades take over its patrol and suspect nothing, unless it had been taken down.
    pub fn despawn(&mut self, guard: Guard) -> Result<(), Error> {
        self.command(guard, Command::Leave(guard))?;
        self.state.guards.remove(&guard);
        self.state.input.guards.remove(&guard);
        Ok(())
    }

    /// Says where a guard's body is at the end of this frame. From now on the game moves it. A pose off the floor counts as
    /// the nearest floor.
    pub fn place(&mut self, guard: Guard, pose: Pose) -> Result<(), Error> {
        let pose = pose.check()?;
        let entry = self.entry_mut(guard)?;
        entry.stride = None;
        entry.orders.move_body(pose);
        self.state.input.guards.entry(guard).or_insert(Track::new(pose)).current = pose;
        Ok(())
    }

    /// Puts a guard's body at `pose`. From now on the squad walks it, and [`Orders::pose`] says where it is.
    pub fn walk_from(&mut self, guard: Guard, pose: Pose) -> Result<(), Error> {
        let pose = pose.check()?;
        self.command(guard, Command::WalkFrom(guard, self.level.locate_pose(pose, &self.config.setup.grid)))?;
        self.state.input.guards.remove(&guard);
        let next_tick = self.state.clock.samples() + 1;
        let entry = self.entry_mut(guard)?;
        entry.orders.pose = pose;
        entry.stride = Some(Stride { from: pose, to: pose });
        entry.walks_from = next_tick;
        Ok(())
    }

    /// Whether the game moves a guard's body, and not the squad.
    pub fn is_moved_by_game(&self, guard: Guard) -> Result<bool, Error> {
        Ok(self.entry(guard)?.stride.is_none())
    }

    /// Takes a guard down until a comrade revives it, or until [`Squad::wake`]. Its comrades may miss it, or find the body.
    pub fn knock_out(&mut self, guard: Guard) -> Result<(), Error> {
        self.command(guard, Command::SetCondition(guard, Condition::KnockedOut))
    }

    /// As [`Squad::knock_out`], but no comrade can revive the guard.
    pub fn kill(&mut self, guard: Guard) -> Result<(), Error> {
        self.command(guard, Command::SetCondition(guard, Condition::Dead))
    }

    /// Gets a guard back on its feet. It knows that it was attacked.
    pub fn wake(&mut self, guard: Guard) -> Result<(), Error> {
        self.command(guard, Command::SetCondition(guard, Condition::Awake))
    }

    /// Says where an intruder is at the end of this frame. Guards learn of that only through their senses.
    pub fn place_intruder(&mut self, intruder: Intruder, position: impl Into<Vec2>) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        let pose = Pose::new(position, [1.0, 0.0]).check()?;
        self.state.input.intruders[intruder.index()].track.get_or_insert(Track::new(pose)).current = pose;
        Ok(())
    }

    /// Takes an intruder's body out of the level until it is placed again. Guards are not told, and go on hunting it.
    pub fn remove_intruder(&mut self, intruder: Intruder) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        self.state.input.remove_intruder(intruder);
        Ok(())
    }

    /// Says whether an intruder runs, which makes its footsteps loud.
    pub fn set_running(&mut self, intruder: Intruder, is_running: bool) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        self.state.input.intruders[intruder.index()].is_running = is_running;
        Ok(())
    }

    /// Tells the guards that an intruder has been caught or has got away. They hunt it no more until [`Squad::new_round`].
    pub fn retire_intruder(&mut self, intruder: Intruder) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        self.state.input.push(Command::Retire(intruder))
    }

    /// Makes the guards calm, and wipes their beliefs. Every intruder is at large again, and bodies and doors stay as they are.
    pub fn new_round(&mut self) -> Result<(), Error> {
        self.state.input.push(Command::NewRound)
    }

    pub(super) fn command(&mut self, guard: Guard, command: Command) -> Result<(), Error> {
        self.entry(guard)?;
        self.state.input.push(command)
    }

    fn entry_mut(&mut self, guard: Guard) -> Result<&mut Entry, Error> {
        self.entry(guard)?;
        Ok(self.state.guards.get_mut(&guard).expect("it has just been found"))
    }
}
