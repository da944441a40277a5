//! What a guard makes of its readings and beliefs: stimuli, its alert level, and the summaries that layers read.

mod alert;
mod barks;
mod leash;
mod outlook;
mod reachability;
mod rules;
mod situation;
mod stimuli;

pub(crate) use self::alert::AlertState;
pub(crate) use self::barks::{Barks, cue_for_change, cue_for_stimulus};
pub(crate) use self::leash::LeashArea;
pub use self::outlook::{Outlook, Peak};
pub(crate) use self::rules::AlertRules;
pub use self::situation::Situation;
pub(crate) use self::stimuli::{KnownBodies, Percept, infer_report};
pub(crate) use reachability::Reachability;
