//! Both cores in one process, with a simulated radio, as fast as they go.
//!
//! ```
//! use posse_lab::Lab;
//! use posse_scenario::{Overrides, Scenario};
//!
//! let scenario = Scenario::load("search", &Overrides::default().set("run.until", "capture"))?;
//! let summary = Lab::new(scenario.setup, Default::default(), Default::default())?.run();
//! assert!(summary.capture_tick.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chaos;
mod check;
mod exact;
mod lab;
mod process;
mod sabotage;
mod score;
mod trial;

pub use chaos::chaos;
pub use check::{Findings, Rule, Violation};
pub use exact::ExactFilter;
pub use lab::{Happenings, Lab};
pub use score::{Score, by_block, total_variation};
pub use trial::{Campaign, panic_text, shortest_schedule, trial};
