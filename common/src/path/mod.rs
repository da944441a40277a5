//! Path planning and following: resumable A* for shortest octile paths, with no corner cutting.

mod navigator;
mod search;

pub use navigator::{Navigator, NavigatorState, Steering};
pub use search::{PathSearch, Progress, SearchState, path_length};
