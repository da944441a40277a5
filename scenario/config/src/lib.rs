//! The scenario format, read from text onto a map that the caller has. `posse-scenario` adds files, map formats and
//! overrides, and `posse-squad` reads a game's roles with it. Programs should use one of those two.

#![expect(missing_docs, reason = "a doc comment on a table would become its description in the JSON Schema")]

pub mod assembly;
pub mod document;
pub mod error;
mod faults;
mod feasibility;
pub mod file;
pub mod fixture_tables;
pub mod fixtures;
pub mod game;
mod goals;
mod item_kinds;
mod lists;
pub mod locks;
mod objects;
mod placement;
mod planner;
pub mod play_area;
pub mod preset;
pub mod priors;
mod roles;
mod roster;
mod routes;
pub mod squad;
mod tactics;
mod targets;
mod tips;
pub mod units;
