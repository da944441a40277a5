//! Shortest octile paths with no corner cutting, planned a little at a time.

mod navigator;
mod search;

pub use navigator::{Navigator, NavigatorState, Steering};
pub use search::{PathSearch, Progress, SearchState, path_length};
