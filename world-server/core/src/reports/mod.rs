//! Read-only outputs of a run: the summary, the trace and the views that observers are shown.

mod stats;
mod trace;
mod view;

pub(crate) use stats::RunStats;
pub use stats::{PhysicalSummary, Summary};
pub use trace::{GuardTrace, ObjectTrace, ReadingTrace, TargetTrace, TraceLine};
pub use view::{GuardView, PlayerView, TargetView};
