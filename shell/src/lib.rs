//! What every Posse process needs around its core: logs, sockets, signals and an exit status.

pub mod exit;
pub mod log;
pub mod net;
pub mod picture;
pub mod stop;
