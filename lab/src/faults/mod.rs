//! Testing under faults: random schedules, checked runs, and campaigns of many seeds.

mod campaign;
mod chaos;
mod checked_run;

pub use self::campaign::Campaign;
pub use self::chaos::chaos;
pub use self::checked_run::{checked_run, panic_text, shrink_faults};
