//! The checker: a runtime monitor that follows the history of a run. It keeps its own account of what must be true, so
//! that it shares no logic with the guards or the world. `docs/faults.md` states the rules.

mod beliefs;
mod bodies;
mod checker;
mod fault_coverage;
mod findings;
mod forgery;
mod layers;
mod messages;
mod record;
mod recovery;

pub(crate) use self::checker::Checker;
pub use self::findings::{Findings, Rule, Violation};
pub(crate) use self::forgery::{forged_reply, stale_identities};
pub(crate) use self::record::{GuardStep, Record};
