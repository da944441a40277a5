//! Users' files in, a valid world set-up out. `docs/scenarios.md` describes the format.
//!
//! ```
//! use posse_scenario::{Overrides, Scenario};
//!
//! let scenario = Scenario::load("search", &Overrides::default().set("squad.size", 6))?;
//! assert_eq!(scenario.setup.guards.len(), 6);
//! # Ok::<(), posse_scenario::LoadError>(())
//! ```

mod builtin;
mod document;
mod draft;
mod drawing;
mod error;
mod export;
mod faults;
mod feasibility;
mod file;
mod fixture_tables;
mod fixtures;
#[cfg(feature = "clap")]
mod flags;
mod goals;
mod keys;
mod level;
mod load;
mod locks;
mod map_table;
mod migration;
mod objects;
mod overrides;
mod placement;
mod planner;
mod play_area;
mod preset;
mod priors;
mod roles;
mod roster;
mod routes;
mod schema;
mod source;
mod squad;
mod tactics;
mod targets;
mod tips;
mod units;
mod unused;

pub use builtin::{builtin_names, builtin_text};
pub use error::LoadError;
#[cfg(feature = "clap")]
pub use flags::ScenarioArgs;
#[doc(hidden)]
pub use keys::{Assignment, full_key};
pub use load::{MapReport, Scenario};
#[doc(hidden)]
pub use migration::upgrade_resolved;
pub use overrides::Overrides;
pub use schema::{annotated, schema};
pub use source::ScenarioSource;
