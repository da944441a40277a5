//! Fusion: what guards radio about targets, and how a receiver uses it. `docs/beliefs.md` has the maths.
//!
//! To add a rule, implement [`FusionRule`] and register it in [`Registries`](crate::Registries).

mod belief;
mod checked;
mod context;
mod defences;
mod evidence;
mod properties;
mod reliability;
mod rule;
mod rules;
mod sample_mixing;
mod send_trigger;
mod tentative_track;

pub use self::belief::Belief;
pub(crate) use self::context::Transmitter;
pub use self::context::{FusionContext, GuardModel};
pub(crate) use self::defences::Defended;
pub use self::properties::RuleProperties;
pub(crate) use self::reliability::Reliability;
pub use self::rule::{FusionRegistry, FusionRule, OwnReading, Receipt};
pub(crate) use self::rules::builtin_rules;
pub(crate) use self::tentative_track::Claimed;
