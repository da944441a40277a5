//! Experiments: a scenario played for many seeds with some of its keys varied, and a report on the results.
//! `docs/experiments.md` describes the files and the statistics.
//!
//! An [`Experiment`] becomes a [`Plan`] once every combination has been loaded. A [`Sweep`] plays the plan into a
//! folder, and [`Results`] are what the folder then holds.
//!
//! It is a part of the `posse` command, and none of its items is promised to stay.
#![doc(hidden)]

mod axis;
mod error;
mod experiment;
mod folder;
mod heat;
mod manifest;
mod measure;
mod merge;
mod migration;
mod plan;
mod report;
mod results;
mod run;
mod shard;
mod sheets;
mod statistics;
mod survival;
mod sweep;
mod table;
mod verdict;

pub use axis::Axis;
pub use error::SweepError;
pub use experiment::Experiment;
pub use merge::merge;
pub use plan::Plan;
pub use results::Results;
pub use shard::Shard;
pub use sweep::Sweep;
