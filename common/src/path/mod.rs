//! Shortest octile paths with no corner cutting, planned a little at a time.

mod navigator;
mod search;

pub use navigator::{Navigator, Steering};
pub use search::{PathSearch, Progress, path_length};
