//! Users' files in, a valid world set-up out. `docs/scenarios.md` describes the format.
//!
//! ```
//! use posse_scenario::{Overrides, Scenario};
//!
//! let scenario = Scenario::load("search", &Overrides::default().set("squad.size", 6))?;
//! assert_eq!(scenario.setup.guards.len(), 6);
//! # Ok::<(), posse_scenario::LoadError>(())
//! ```

mod args;
mod builtin;
mod file;
mod load;
mod map;
mod objects;
mod overrides;
mod placement;
mod preset;
mod resolve;
mod roles;
mod squad;
mod targets;

pub use args::ScenarioArgs;
pub use builtin::builtin_names;
pub use load::{LoadError, Scenario};
pub use map::read_map;
pub use overrides::Overrides;
