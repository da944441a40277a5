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

mod lab;

pub use lab::{Happenings, Lab};
