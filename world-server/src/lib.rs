//! The world's gRPC server. This crate does the I/O and runs the clock, and `posse-world-core` makes every decision.
//!
//! This crate is internal to the `posse` command and has no stable API.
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
