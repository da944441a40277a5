//! Who sent what to whom. This crate reads the events of a log or a recording, and counts, follows or draws the messages.
//!
//! The lines of different processes may come in any order, since `docker compose logs` prints them as it gets them.
//!
//! This crate is internal to the `posse` command, and its API is not stable.
#![doc(hidden)]

mod analysis;
mod diagram;
mod entry;
mod figures;
mod frame_event;
mod log_line;
mod report;
mod runs;
mod spool;
mod table;
mod tally;
mod topics;
mod trail;
mod words;

pub use analysis::{Analysis, Error};
pub use diagram::{Diagram, Filter, MAX_ROWS, Theme, is_start_of_diagram};
pub use entry::Entry;
pub use figures::Figures;
pub use trail::Trail;
