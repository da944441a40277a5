//! The intruders: their plans, the evading bot and player control. The public API calls an intruder a target.

mod action;
mod cost_field;
mod evasion;
mod player;
mod roster;
mod target;
mod threat;

pub(crate) use action::Strike;
pub(crate) use roster::Intruders;
pub(crate) use target::Intruder;
