//! Outside control of where a guard goes and when it radios.

use posse_common::geometry::Point;
use posse_common::spec::Invalid;
use serde::Deserialize;

use crate::behavior::{Decision, Purpose};

/// What a program tells a guard to do in one tick. The default is to stand still, and to radio as usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Directive {
    /// The point to walk to, by the shortest path.
    pub goal: Option<Point>,
    /// The heading to turn to, in degrees. Without one, the guard looks where it is going.
    pub face: Option<f32>,
    /// Whether to radio what the guard has not yet sent, as far as `belief.min_interval` and the radio allow.
    /// With `None`, the send trigger decides.
    pub radio: Option<bool>,
}

impl Directive {
    /// Creates a directive that only names a goal.
    pub fn walk_to(goal: Point) -> Self {
        Self { goal: Some(goal), ..Self::default() }
    }

    /// Checks that the numbers are finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        match (self.goal, self.face) {
            (Some(goal), _) if !goal.is_finite() => {
                Err(Invalid::new(format!("{goal} is not a position")).under("goal"))
            }
            (_, Some(face)) if !face.is_finite() => {
                Err(Invalid::new(format!("{face} is not a heading")).under("face"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn decision(&self) -> Decision {
        // As for a reflex, the guard runs while it is alarmed.
        let mover = self.goal.map(|_| Purpose::Reflex);
        Decision { goal: self.goal, mover, gaze: self.face, ..Decision::default() }
    }
}
