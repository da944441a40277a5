//! What every Posse process needs around its core: logs, sockets, secrets, metrics, signals and an exit status.
//!
//! It is a part of the `posse` command, and none of its items is promised to stay.
#![doc(hidden)]

pub mod access;
pub mod exit;
pub mod log;
pub mod metrics;
pub mod net;
pub mod picture;
pub mod priority;
pub mod runtime;
pub mod secret;
pub mod stop;
pub mod tls;
