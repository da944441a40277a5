//! What every Posse process needs around its core: logs, sockets, secrets, metrics, signals and an exit status.
//!
//! It is a part of the `posse` command, and none of its items is promised to stay.
#![doc(hidden)]

pub mod access;
pub mod connections;
pub mod exit;
pub mod http;
pub mod local_guards;
pub mod lock_file;
pub mod log;
pub mod metrics;
pub mod net;
pub mod output;
pub mod priority;
pub mod registry;
pub mod runtime;
pub mod secret;
pub mod stderr;
mod stdio;
pub mod stop;
pub mod tls;
