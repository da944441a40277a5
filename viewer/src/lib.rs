//! The web viewer for a live world or a recording, and PNG pictures of recorded frames.
//!
//! This crate is internal to the `posse` command and the Python package, and its API is not stable.
#![doc(hidden)]

mod access;
mod assets;
mod history;
mod live;
mod login;
mod observer_link;
mod palette;
mod picture;
mod replay;
mod routes;
mod server;
mod source;
mod traffic;

pub use live::{ViewArgs, view};
pub use picture::{PICTURE, Picture, draw_map};
pub use replay::{ReplayArgs, replay};
