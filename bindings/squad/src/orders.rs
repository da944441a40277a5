//! What the squad tells the game.

use posse_common::geometry::{Point, turn_between, unit_vector};
use posse_common::team::Alert;
use serde::{Deserialize, Serialize};

use crate::handles::{Guard, Intruder};
use crate::pose::{Pose, Vec2, distance};

/// A body this near to a corner of its path has reached it, in metres.
const CORNER_RADIUS: f32 = 0.05;

/// What one guard wants its body to do, and its state of mind. All but `pose`, `path` and `bark` change only once a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Orders {
    /// The tick at which these orders were given.
    pub tick: u64,
    /// Where the body is now: where the squad has walked it, or else where the game last placed it.
    pub pose: Pose,
    /// Where the guard wants to be.
    pub destination: Option<Vec2>,
    /// The corners of a way there, ending with the destination. It is empty if the guard knows no way yet.
    pub path: Vec<Vec2>,
    /// How to move.
    pub gait: Gait,
    /// The speed of that gait, in metres a second.
    pub speed: f32,
    /// A point to turn towards. The guard sees only where the body faces.
    pub look_at: Vec2,
    /// The fastest that the guard turns, in degrees a second.
    pub turn_rate: f32,
    /// The guard's fullest awareness meter, from 0 to 1.
    pub awareness: f32,
    /// The guard's alert level.
    pub alert: Alert,
    /// A cue to voice, such as `spotted`. It is there only until the next update.
    pub bark: Option<String>,
    /// Whether the guard has its torch lit.
    pub is_torch_lit: bool,
    /// Whether the guard is making a radio call. A takedown in time stops the alarm.
    pub is_radioing: bool,
    /// Whether the guard is knocked out or dead.
    pub is_down: bool,
    /// An intruder that the guard has noticed and can lay hands on. The game decides what comes of that.
    pub touching: Option<Intruder>,
}

/// How a guard moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gait {
    /// The guard stands, although it may have a destination: it is turning, say.
    Stand,
    /// The guard walks.
    Walk,
    /// The guard runs.
    Run,
}

/// Something that the guards did to the level or to one another, for the game to show. The squad already counts it as done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// A door or a locker opened or closed, or a lamp was switched.
    Switched {
        /// The guard who did it. A locker swings shut by itself.
        guard: Option<Guard>,
        /// The fixture's name.
        fixture: String,
        /// Whether it is now open or lit.
        is_on: bool,
    },
    /// A guard woke a comrade who was knocked out.
    Revived {
        /// The guard who did it.
        guard: Guard,
        /// The guard who woke.
        patient: Guard,
    },
    /// A guard picked up one of the `[[objects]]`.
    PickedUp {
        /// The guard.
        guard: Guard,
        /// The object's kind.
        kind: String,
        /// Where the object lay.
        at: Vec2,
    },
}

impl Orders {
    /// Those of a guard who has yet to think.
    pub(crate) fn standing(pose: Pose) -> Self {
        Self {
            tick: 0,
            pose,
            destination: None,
            path: Vec::new(),
            gait: Gait::Stand,
            speed: 0.0,
            look_at: Point::from(pose.position).offset(pose.degrees(), 1.0).into(),
            turn_rate: 0.0,
            awareness: 0.0,
            alert: Alert::Calm,
            bark: None,
            is_torch_lit: false,
            is_radioing: false,
            is_down: false,
            touching: None,
        }
    }

    /// The pose of a body that obeys these orders for `seconds` from `pose`. It is a controller for a game that has none.
    pub fn follow(&self, pose: Pose, seconds: f32) -> Pose {
        let mut position = Point::from(pose.position);
        let mut stride = self.speed * seconds;
        for &corner in &self.path {
            let gap = position.distance(corner.into());
            position = position.towards(corner.into(), stride);
            stride = (stride - gap).max(0.0);
        }
        let most = (self.turn_rate * seconds).max(0.0);
        let turn = turn_between(pose.degrees(), position.bearing(self.look_at.into())).clamp(-most, most);
        Pose::new(position, unit_vector(pose.degrees() + turn))
    }

    /// Records where the game has put the body, and drops the corners that it has passed on the way.
    pub(crate) fn move_body(&mut self, pose: Pose) {
        let stride = distance(self.pose.position, pose.position) + CORNER_RADIUS;
        while let [corner, next, ..] = self.path[..]
            && distance(pose.position, corner) <= stride
            && distance(pose.position, next) <= distance(corner, next) + CORNER_RADIUS
        {
            self.path.remove(0);
        }
        self.pose = pose;
    }
}
