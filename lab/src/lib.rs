//! The whole squad in one process, with a simulated radio and no clock. Start at [`Simulation`].
//!
//! ```
//! use posse_lab::{Scorer, Simulation};
//! use posse_scenario::ScenarioSource;
//!
//! let mut simulation = Simulation::new(ScenarioSource::new("search").with("until=capture"))?;
//! for seed in 1..=3 {
//!     simulation.reset(seed)?;
//!     simulation.attach(Scorer::default())?;
//!     let results = simulation.run()?;
//!     assert!(results.summary.capture_tick.is_some());
//!     assert!(results.extra["calibration"].is_number());
//! }
//! # Ok::<(), posse_lab::SimulationError>(())
//! ```

mod check;
mod faults;
mod lab;
mod observer;
mod observers;
mod process;
mod score;
mod simulation;

pub use check::{Findings, Rule, Violation};
pub use faults::{Campaign, chaos, checked_run, panic_text, shrink_faults};
pub use lab::{Lab, TickEvents};
pub use observer::{Observer, ObserverError, Results};
pub use observers::{Recorder, Tracer};
pub use posse_agent_core::Directive;
pub use posse_scenario::ScenarioSource;
pub use posse_world_core::{IntruderCommand, IntruderObservation, Summary};
pub use score::{ExactFilter, Score, Scorer, by_block, total_variation};
pub use simulation::{Actions, Observations, Simulation, SimulationBuilder, SimulationError};

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/simulation.md")]
struct Manual;
