//! What the owner of the truth needs, whether that is Posse's world or a game: the set-up of a run, and the rules for what
//! each guard perceives of its surroundings. A guard's own process must not depend on this crate.

mod map_sight;
mod radio;
mod setup;
mod spatial_index;
mod surroundings;

pub use setup::{
    Evasion, FixtureSchedule, GuardSetup, Limits, NoiseSetup, Plan, Setup, TargetSetup, TipSetup, Until,
};
#[doc(hidden)]
pub use spatial_index::SpatialIndex;
#[doc(hidden)]
pub use surroundings::{Figure, FixtureHistory, Observer, Surroundings, View};
