//! A game for the tests, which keeps a log of what its guards say and do.

#![allow(dead_code, reason = "each test file uses a part")]

use posse_squad::{Alert, Event, Guard, Heat, Intruder, Level, Orders, Pose, Spawn, Squad, Vec2};

pub(crate) const FRAME: f32 = 1.0 / 60.0;
pub(crate) const EAST: Vec2 = [1.0, 0.0];
pub(crate) const WEST: Vec2 = [-1.0, 0.0];
pub(crate) const THIEF: Intruder = Intruder::FIRST;

/// Two rooms with a gap between them at [10.5, 5.5].
pub(crate) const ROOMS: &str = "
    ..........#.........
    ..........#.........
    ..........#.........
    ..........#.........
    ..........#.........
    ....................
    ..........#.........";

pub(crate) struct Game {
    pub(crate) squad: Squad,
    /// The guards that the game moves, with `Orders::follow`.
    pub(crate) bodies: Vec<(Guard, Pose)>,
    pub(crate) barks: Vec<(Guard, String)>,
    pub(crate) events: Vec<Event>,
    pub(crate) highest_alert: Alert,
}

impl Game {
    pub(crate) fn new(map: &str, roles: &str) -> Self {
        Self::of(Squad::new(Level::from_text(map, 1.0).unwrap(), roles).unwrap())
    }

    pub(crate) fn of(squad: Squad) -> Self {
        Self { squad, bodies: Vec::new(), barks: Vec::new(), events: Vec::new(), highest_alert: Alert::Calm }
    }

    /// Spawns a guard whom the squad walks.
    pub(crate) fn spawn(&mut self, name: &str, route: &[Vec2], facing: Vec2) -> Guard {
        self.squad.spawn(Spawn::new(name, Pose::new(route[0], facing)).route(route)).unwrap()
    }

    /// Makes the game move a guard.
    pub(crate) fn take_over(&mut self, guard: Guard) {
        self.bodies.push((guard, self.orders(guard).pose));
    }

    pub(crate) fn orders(&self, guard: Guard) -> &Orders {
        self.squad.orders(guard).unwrap()
    }

    pub(crate) fn distance(&self, guard: Guard, to: Vec2) -> f32 {
        distance(self.orders(guard).pose.position, to)
    }

    pub(crate) fn frame(&mut self) {
        for (guard, body) in &mut self.bodies {
            *body = self.squad.orders(*guard).unwrap().follow(*body, FRAME);
            self.squad.place(*guard, *body).unwrap();
        }
        self.squad.update(FRAME).unwrap();
        self.events.extend_from_slice(self.squad.events());
        for guard in self.squad.guards() {
            let orders = self.squad.orders(guard).unwrap();
            self.barks.extend(orders.bark.clone().map(|bark| (guard, bark)));
            self.highest_alert = self.highest_alert.max(orders.alert);
        }
    }

    pub(crate) fn play(&mut self, seconds: f32) {
        self.until(seconds, |_| false);
    }

    /// Plays until `is_done`, which may also change the game. Returns the seconds that took, unless it was over `limit`.
    pub(crate) fn until(&mut self, limit: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> Option<f32> {
        for frame in 0..(limit / FRAME).round() as u32 {
            if is_done(self) {
                return Some(frame as f32 * FRAME);
            }
            self.frame();
        }
        None
    }

    pub(crate) fn has_said(&self, cue: &str) -> bool {
        self.barks.iter().any(|(_, bark)| bark == cue)
    }

    /// The share of a guard's belief within `radius` of a point.
    pub(crate) fn mass_near(&self, guard: Guard, point: Vec2, radius: f32) -> f32 {
        let mut heat = Heat::default();
        self.squad.heat(Some(guard), THIEF, &mut heat).unwrap();
        let centre = |index: u32| {
            let cell = [index % heat.columns, index / heat.columns];
            [0, 1].map(|axis| heat.origin[axis] + (cell[axis] as f32 + 0.5) * heat.cell)
        };
        (0..)
            .zip(&heat.values)
            .filter(|&(index, _)| distance(centre(index), point) <= radius)
            .map(|(_, mass)| mass)
            .sum()
    }
}

pub(crate) fn distance(from: Vec2, to: Vec2) -> f32 {
    ((from[0] - to[0]).powi(2) + (from[1] - to[1]).powi(2)).sqrt()
}
