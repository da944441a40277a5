//! The world's gRPC server. This crate does the I/O and runs the clock, and `posse-world-core` makes every decision.
//!
//! This crate is internal to the `posse` command and has no stable API.
#![doc(hidden)]

mod args;
mod clock;
mod controls;
mod files;
mod guard_connections;
mod listeners;
mod log;
mod observer;
mod observer_hub;
mod output;
mod server;
mod service;
mod supervisor_signals;
mod tick_rate;

pub use args::{ClockArgs, WorldArgs};
pub use files::Files;
pub use log::{log_event, log_fault, log_map};
pub use output::OutputArgs;
pub use server::serve;
pub use supervisor_signals::{check_faults_possible, parse_supervisor_signal};
