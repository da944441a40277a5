//! The learner as the intruder. It knows the floor plan, and sees guards as the evading bot does.

use posse_common::geometry::{Point, turn_between};
use posse_common::grid::{Access, Grid, MapView};
use posse_lab::{Actions, IntruderCommand, IntruderObservation, Simulation, SimulationBuilder};
use posse_world_core::{Plan, SeenGuard, Setup, TargetView, World};
use pyo3::prelude::*;

use super::episode::Side;
use super::features::{DIRECTIONS, Field, compass, direction, length, offset, place, rays, saturate, time};
use super::route::Route;
use crate::belief::find_target;
use crate::errors::bad_input;

// The actions, of which the first three are followed by one for each further direction. 0 stands still.
const SNEAK: u8 = 1;
const RUN: u8 = 9;
const THROW: u8 = 17;
const STRIKE: u8 = 25;
const OPERATE: u8 = 26;

/// The observation has this many of the guards in sight, nearest first.
const GUARDS: usize = 4;
const GUARD_LENGTH: usize = 8;
const FIELDS: [Field; 4] =
    [("self", &[9]), ("route", &[3]), ("walls", &[DIRECTIONS]), ("guards", &[GUARDS, GUARD_LENGTH])];

pub(super) struct Intruder {
    /// The one name.
    agents: Vec<String>,
    index: usize,
    /// The map with every fixture in its usual state.
    floor_plan: MapView,
    route: Route,
}

impl Intruder {
    pub(super) fn new(setup: &Setup, name: Option<&str>) -> PyResult<Self> {
        let names: Vec<String> = setup.targets.iter().map(|target| target.name.clone()).collect();
        let index = find_target(&names, name)?.index();
        if setup.targets[index].plan == Plan::Absent {
            return Err(bad_input(format!(
                "`{}` is absent from the map, and cannot be played",
                names[index]
            )));
        }
        let floor_plan = MapView::new(setup.grid.clone());
        Ok(Self { agents: vec![names[index].clone()], index, floor_plan, route: Route::default() })
    }

    fn perceive(&self, world: &World) -> IntruderObservation {
        world
            .intruder_observation(&self.agents[0])
            .expect("the target is controlled, and the round has begun")
    }

    fn truth<'a>(&self, world: &'a World) -> TargetView<'a> {
        world.target_views().nth(self.index).expect("the round has begun")
    }

    /// The distance to the objective, or with the loot to the nearest exit, and the direction in which to set off.
    fn route(&mut self, plan: &Grid, me: &IntruderObservation) -> [f32; 3] {
        let goals = if me.loot < 1.0 { me.objective.as_slice() } else { &me.exits };
        match self.route.next(plan, me.position, goals) {
            Some((distance, next)) => {
                let [x, y] = direction(me.position.bearing(next));
                [length(plan, distance), x, y]
            }
            None => [1.0, 0.0, 0.0],
        }
    }
}

impl Side for Intruder {
    fn agents(&self) -> &[String] {
        &self.agents
    }

    fn fields(&self) -> &'static [Field] {
        &FIELDS
    }

    fn action_count(&self) -> u8 {
        OPERATE + 1
    }

    fn take_control(&self, builder: SimulationBuilder) -> SimulationBuilder {
        builder.control_intruder(&self.agents[0])
    }

    fn actions(&mut self, simulation: &Simulation, choices: &[u8], is_first_tick: bool) -> Actions {
        let world = simulation.lab().referee().world();
        let mut command = IntruderCommand::default();
        match choices[0] {
            choice @ SNEAK..RUN => command = IntruderCommand::sneak(compass(choice - SNEAK)),
            choice @ RUN..THROW => command = IntruderCommand::run(compass(choice - RUN)),
            choice @ THROW..STRIKE if is_first_tick => {
                let here = self.perceive(world).position;
                command.throw = Some(here.offset(compass(choice - THROW), world.grid().diagonal()));
            }
            STRIKE => command.strike = is_first_tick,
            OPERATE => command.operate = is_first_tick,
            _ => {}
        }
        Actions::default().intruder(&self.agents[0], command)
    }

    fn observe(&mut self, simulation: &Simulation) -> Vec<f32> {
        let world = simulation.lab().referee().world();
        let mut me = self.perceive(world);
        let plan = self.floor_plan.ground(&Access::of_intruder(&me.items));
        let mut observation = place(&plan, me.position).to_vec();
        observation.extend([
            me.loot,
            me.light,
            saturate(me.throws as f32, 1.0),
            saturate(me.knock_outs as f32, 1.0),
            f32::from(me.victim.is_some()),
            f32::from(me.operable.is_some()),
            time(world),
        ]);
        observation.extend(self.route(&plan, &me));
        // A remote door that has closed counts only if nothing hides it.
        let truth = world.grid();
        let is_seen_closed =
            |cell| !truth.is_walkable(cell) && truth.is_face_visible(me.position.cell(), cell);
        observation.extend(rays(&plan, me.position, |cell| plan.is_walkable(cell) && !is_seen_closed(cell)));
        me.guards.sort_by_key(|guard| me.position.distance(guard.pose.position).to_bits());
        for slot in 0..GUARDS {
            let seen = me.guards.get(slot).map(|guard| describe_guard(&plan, me.position, guard));
            observation.extend(seen.unwrap_or_default());
        }
        observation
    }

    fn returns(&mut self, simulation: &Simulation) -> Vec<f64> {
        let me = self.truth(simulation.lab().referee().world());
        let bonus = match (me.at_large, me.captor) {
            (true, _) => 0.0,
            (false, None) => 1.0,
            (false, Some(_)) => -1.0,
        };
        vec![f64::from(me.loot) + bonus]
    }

    fn ending(&self, world: &World) -> Option<&'static str> {
        let me = self.truth(world);
        (!me.at_large).then_some(if me.captor.is_some() { "capture" } else { "escape" })
    }
}

fn describe_guard(grid: &Grid, here: Point, guard: &SeenGuard) -> [f32; GUARD_LENGTH] {
    let [x, y] = offset(grid, here, guard.pose.position);
    let [cosine, sine] = direction(guard.pose.heading);
    let [facing_me, _] = direction(turn_between(guard.pose.heading, guard.pose.position.bearing(here)));
    let range = guard.view.map_or(0.0, |view| length(grid, view.range));
    [1.0, x, y, cosine, sine, facing_me, range, f32::from(guard.conscious)]
}
