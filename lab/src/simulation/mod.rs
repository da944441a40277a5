//! [`Simulation`]: a scenario that a program plays tick by tick, with outside controllers and observers.

mod builder;
mod controllers;
mod error;
mod stepping;

pub use self::builder::SimulationBuilder;
pub use self::controllers::{Actions, Observations};
pub use self::error::SimulationError;
pub use self::stepping::Simulation;
