//! The `posse` command as a library. [`main`] is the whole command, with any kinds that the caller has registered.
//! `docs/extending.md` walks through an example.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registries = posse::Registries::default();
//!     // Register sensors, motion models, layers, planners and fusion rules here.
//!     posse::main(registries)
//! }
//! ```

mod certificates;
mod checking;
mod command;
mod compose;
mod ctl;
mod examples;
mod map;
mod run;
mod scenario;
mod secrets;
mod sweep;
mod traffic;
mod up;

pub use command::{main, main_with};
pub use posse_agent_core::Registries;
