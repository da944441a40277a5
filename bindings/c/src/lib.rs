//! The C ABI of `posse-squad`. `include/posse.h` is generated from this crate, so its doc comments are written for C.

#![expect(unsafe_code, reason = "a C ABI takes raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "`PosseStatus` states the one contract of every function")]

mod bodies;
mod drawing;
mod handles;
mod happenings;
mod level;
mod orders;
mod pointers;
mod recording;
mod squad;
mod status;
mod types;

pub use bodies::*;
pub use drawing::*;
pub use handles::{PosseLevel, PosseSquad};
pub use happenings::*;
pub use level::*;
pub use orders::*;
pub use recording::*;
pub use squad::*;
pub use status::{PosseStatus, posse_last_error};
pub use types::*;
