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
mod disk;
mod doors;
mod draft;
mod drawing;
mod error;
mod faults;
mod file;
mod load;
mod map;
mod needs;
mod objects;
mod overrides;
mod placement;
mod preset;
mod resolve;
mod roles;
mod routes;
mod schema;
mod source;
mod squad;
mod tactics;
mod targets;

#[doc(hidden)]
pub use args::ScenarioArgs;
pub use builtin::{builtin_names, builtin_text};
pub use error::LoadError;
pub use load::{MapReport, Scenario};
pub use map::{Format, Map, MapOptions};
pub use overrides::Overrides;
pub use schema::{annotated, schema};
