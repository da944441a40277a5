//! The world as a gRPC server. It moves bytes and keeps the clock; `posse-world-core` decides everything.
//!
//! It is a part of the `posse` command, and none of its items is promised to stay.
#![doc(hidden)]

mod args;
mod audience;
mod clock;
mod controls;
mod cues;
mod files;
mod frame;
mod listeners;
mod log;
mod observer;
mod output;
mod pace;
mod seats;
mod server;
mod service;

pub use args::{ClockArgs, WorldArgs};
pub use cues::read_cue;
pub use files::Files;
pub use log::{log_event, log_fault, log_map};
pub use output::OutputArgs;
pub use server::serve;
