//! What a guard makes of its beliefs: the summaries that layers and planners read, and its alert level.

mod alert;
mod outlook;
mod situation;

pub(crate) use self::alert::{AlertState, AlertTimes};
pub use self::outlook::{Outlook, Peak};
pub use self::situation::Situation;
