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
mod draft;
mod drawing;
mod export;
#[cfg(feature = "clap")]
mod flags;
mod keys;
mod level;
mod load;
mod map_table;
mod migration;
mod overrides;
mod picture;
mod schema;
mod source;
mod unused;

pub use builtin::{builtin_names, builtin_text};
#[cfg(feature = "clap")]
pub use flags::ScenarioArgs;
#[doc(hidden)]
pub use keys::{Assignment, full_key};
pub use load::{MapReport, Scenario};
#[doc(hidden)]
pub use migration::upgrade_resolved;
pub use overrides::Overrides;
pub use posse_config::error::LoadError;
pub use schema::{annotated, schema};
pub use source::ScenarioSource;
