//! What a game needs at first. The rest is in [`common`](crate::common), so this crate can be its only dependency.

pub use posse_common::ability::Ability;
pub use posse_common::briefing::{Body, Briefing, Kit};
pub use posse_common::detection::{Detection, Sense};
pub use posse_common::geometry::{Cell, CellBox, Point, Pose};
pub use posse_common::grid::{Fixture, FixtureKind, Grid, Lighting, MapView, Terrain};
pub use posse_common::ids::{GuardId, Identity, Incarnation, Round, RunId, TargetId, Tick};
pub use posse_common::layer::{Effector, LayerSpec, Transfer};
pub use posse_common::message::{Batch, Message};
pub use posse_common::observation::{MeterLevel, Object, Observation, Reading, SeenFixture};
pub use posse_common::prior::Prior;
pub use posse_common::random::{Seed, Stream};
pub use posse_common::reply::{Action, Deed};
pub use posse_common::sensor::{AwarenessMeter, Footprint, Quarry, Sensed, Sensor, Vantage};
pub use posse_common::spec::{Invalid, Params, Spec, parse_params};
pub use posse_common::stimulus::{Stimulus, StimulusKind};
pub use posse_common::team::{Alert, Intent};
pub use posse_common::tip::Tip;

pub use crate::behavior::{Layer, Proposal, Purpose, Situation};
pub use crate::{Agent, Registries, Snapshot, Step};
