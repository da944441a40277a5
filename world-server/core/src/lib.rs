//! The truth: bodies, targets, sensing, radio reach and time.
//!
//! [`World::step`] is the physics. [`Referee`] wraps it with the limits of a run, the summary and the
//! trace, so that the headless lab and the gRPC server keep score in the same way.

mod body;
mod doors;
mod evasion;
mod event;
mod field;
mod floor;
mod hands;
mod intruder;
mod joining;
mod ledger;
mod meddling;
mod nearby;
mod observing;
mod player;
mod reach;
mod referee;
mod setup;
mod trace;
mod tricks;
mod view;
mod watcher;
mod world;

pub use event::{Event, Outcome};
pub use joining::JoinError;
pub use ledger::Summary;
pub use meddling::{Order, Refusal};
pub use referee::Referee;
pub use setup::{DoorSetup, Evasion, GuardSetup, Limits, NoiseSetup, Plan, Setup, TargetSetup, Until};
pub use trace::{GuardTrace, ObjectTrace, TargetTrace, TraceLine};
pub use view::{GuardView, PlayerView, TargetView};
pub use world::World;
