//! The web viewer, for a live world or a recording, and pictures of recordings.
//!
//! It is a part of the `posse` command, and none of its items is promised to stay.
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

pub use live::{ViewArgs, view};
pub use picture::{PICTURE, draw_map};
pub use replay::{ReplayArgs, replay};
