//! Process support for every Posse binary: logs, sockets, secrets, metrics, signals and exit statuses.
//!
//! This crate is internal to the `posse` command and has no stable API.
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
pub mod topic;
