//! The ground truth of a simulation: guards, intruders, sensing, radio reach and time.
//!
//! [`World::step`] advances the simulation by one tick. [`Referee`] wraps a world with the limits of a run, the
//! summary and the trace, so that the headless lab and the gRPC server score a run in the same way.

mod commands;
mod constants;
mod event;
mod intruder;
mod observation;
mod physics;
mod referee;
mod reports;
mod round;
mod sensors;
mod world;

pub use commands::{Order, Refusal};
pub use event::{Event, Outcome};
pub use intruder::{IntruderCommand, IntruderObservation, SeenGuard};
pub use physics::JoinError;
pub use posse_scene::{
    Evasion, FixtureSchedule, GuardSetup, Limits, NoiseSetup, Plan, Setup, TargetSetup, TipSetup, Until,
};
pub use referee::Referee;
pub use reports::{
    GuardTrace, GuardView, ObjectTrace, PhysicalSummary, PlayerView, ReadingTrace, Summary, TargetTrace,
    TargetView, TraceLine,
};
pub use world::World;
