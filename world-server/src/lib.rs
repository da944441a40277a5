//! The world as a gRPC server. It moves bytes and keeps the clock; `posse-world-core` decides everything.

mod args;
mod clock;
mod log;
mod output;
mod seats;
mod server;
mod service;

pub use args::{ClockArgs, WorldArgs};
pub use log::log_event;
pub use output::{OutputArgs, TraceFile};
pub use server::serve;
