//! The subsumption stack of Heckel, Youngblood and Ketkar (2010), and the layers that Posse comes with.
//!
//! To add a kind, implement [`Layer`] and register a builder in [`Registries`](crate::Registries).

mod aim;
mod investigate;
mod look_at;
mod outlook;
mod patrol;
mod pursue;
mod search;
mod stack;
mod sweep;
mod wander;

use std::fmt::Debug;

pub use outlook::{Outlook, Peak};
use posse_common::briefing::Body;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::layer::{Effector, LayerSpec};
use posse_common::random::Stream;
use posse_common::sensor::FieldOfView;
use posse_common::spec::{Invalid, Params, Registry};
use serde_json::Value;
pub(crate) use stack::{Decision, SavedLayer, Stack};

/// Builds a layer from its parameters, for one map.
pub type LayerBuilder = fn(&Params, &Grid) -> Result<Box<dyn Layer>, Invalid>;

/// Layer builders by kind. The default holds the standard ones.
#[derive(Clone, Debug)]
pub struct LayerRegistry(Registry<LayerBuilder>);

impl Default for LayerRegistry {
    fn default() -> Self {
        let kinds: &[(&str, LayerBuilder)] = &[
            ("investigate", investigate::build),
            ("look-at", look_at::build),
            ("patrol", patrol::build),
            ("pursue", pursue::build),
            ("search", search::build),
            ("sweep", sweep::build),
            ("wander", wander::build),
        ];
        Self(Registry::new("layer kind", kinds))
    }
}

impl LayerRegistry {
    /// Adds a kind, or replaces the one of that name.
    pub fn register(&mut self, kind: &str, builder: LayerBuilder) {
        self.0.register(kind, builder);
    }

    /// Builds the layer that `spec` defines.
    pub fn build(&self, spec: &LayerSpec, grid: &Grid) -> Result<Box<dyn Layer>, Invalid> {
        spec.validate()?;
        self.0.builder(&spec.behavior.kind)?(&spec.behavior.params, grid)
    }
}

/// One behaviour. It keeps its own state and shares none, which is what lets it move between guards.
pub trait Layer: Debug + Send {
    /// The effectors that it may ask for. It is not consulted while higher layers hold them all.
    fn effectors(&self) -> &'static [Effector];

    /// What it wants this tick. `free` lists those of its effectors that no higher layer took.
    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], stream: &mut Stream) -> Proposal;

    /// A higher layer has taken an effector that this one held in the last tick.
    fn on_suppressed(&mut self) {}

    /// Whether it is a job, so that a guard who has it does not ask for another.
    fn is_duty(&self) -> bool {
        true
    }

    /// Its state, for a checkpoint.
    fn save(&self) -> Value {
        Value::Null
    }

    /// Takes on what [`Layer::save`] returned.
    fn restore(&mut self, _state: Value) -> Result<(), Invalid> {
        Ok(())
    }
}

/// What a layer may know.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Situation<'a> {
    /// The present.
    pub tick: Tick,
    /// The map.
    pub grid: &'a Grid,
    /// The guard's pose.
    pub pose: Pose,
    /// What his body can do.
    pub body: Body,
    /// What his first directed sensor covers.
    pub view: Option<FieldOfView>,
    /// His belief about each target at large.
    pub outlooks: &'a [Outlook<'a>],
}

impl Situation<'_> {
    /// Whether he can walk to `goal`.
    pub fn can_reach(&self, goal: Point) -> bool {
        self.grid.connects(self.pose.position.cell(), goal.cell())
    }

    /// The peaks that hold at least `share` of their belief, nearest first.
    pub fn peaks(&self, share: f32) -> Vec<Peak> {
        let mut peaks: Vec<Peak> =
            self.outlooks.iter().filter_map(Outlook::peak).filter(|peak| peak.mass >= share).collect();
        peaks.sort_by_key(|peak| peak.position.distance_squared(self.pose.position).to_bits());
        peaks
    }

    /// Whether he is at `goal`, or as good as.
    pub fn is_at(&self, goal: Point) -> bool {
        self.pose.position.distance(goal) <= 0.5
    }
}

/// What a layer wants in one tick. An effector that it leaves alone goes to the layers below.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proposal {
    /// The point to walk to, by the shortest path.
    pub legs: Option<Point>,
    /// The heading to face, in degrees.
    pub gaze: Option<f32>,
    /// What it is doing or why it is idle, for the report.
    pub reason: &'static str,
    /// It has finished a round of its work, and other layers of its kind should have their turn.
    pub turn_over: bool,
}

impl Proposal {
    /// A proposal that asks for nothing yet.
    pub fn new(reason: &'static str) -> Self {
        Self { legs: None, gaze: None, reason, turn_over: false }
    }

    /// Asks for the legs.
    pub fn walk_to(self, goal: Point) -> Self {
        Self { legs: Some(goal), ..self }
    }

    /// Asks for the gaze.
    pub fn face(self, heading: f32) -> Self {
        Self { gaze: Some(heading), ..self }
    }

    fn uses(&self, effector: Effector) -> bool {
        match effector {
            Effector::Legs => self.legs.is_some(),
            Effector::Gaze => self.gaze.is_some(),
            _ => false,
        }
    }
}

/// Implements `save` and `restore` for a layer that keeps all that changes in a field named `state`.
macro_rules! saves_its_state {
    () => {
        fn save(&self) -> serde_json::Value {
            serde_json::json!(self.state)
        }

        fn restore(&mut self, state: serde_json::Value) -> Result<(), Invalid> {
            posse_common::spec::parse(state).map(|state| self.state = state)
        }
    };
}
use saves_its_state;
