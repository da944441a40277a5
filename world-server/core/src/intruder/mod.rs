//! The intruders: their plans, the evading bot and player control. The public API calls an intruder a target.

mod action;
mod control;
mod cost_field;
mod evasion;
mod player;
mod profile;
mod roster;
mod target;
mod threat;

pub(crate) use action::Strike;
pub use control::{IntruderCommand, IntruderObservation, SeenGuard};
pub(crate) use roster::Intruders;
pub(crate) use target::Intruder;
