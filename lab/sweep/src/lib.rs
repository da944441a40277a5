//! Experiments: plays a scenario on many seeds with some of its keys varied, and reports the results.
//! `docs/experiments.md` describes the files and the statistics.
//!
//! An *arm* is one combination of the varied keys' values, and a *run* is one arm played on one seed. An
//! [`Experiment`] becomes a [`Plan`] once the scenario of every arm has loaded. A [`Sweep`] plays the plan's runs
//! into a folder, and [`Results`] writes the statistics and the report.
//!
//! This crate is internal to the `posse` command and the Python package, and its API is not stable.
#![doc(hidden)]

mod analysis;
mod axis;
mod csv;
mod error;
mod experiment;
mod folder;
mod heatmap;
mod manifest;
mod merge;
mod metric;
mod migration;
mod plan;
mod play;
mod ranking;
mod report;
mod results;
mod run;
mod shard;
mod statistics;
mod survival;
mod sweep;
mod table;
mod text;

pub use axis::{Axis, Variant};
pub use error::SweepError;
pub use experiment::Experiment;
pub use merge::merge;
pub use plan::Plan;
pub use results::Results;
pub use shard::Shard;
pub use sweep::Sweep;
