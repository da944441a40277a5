//! The types that the world and the guards share: the map, sight, paths, sensor and motion models, and all messages. A
//! guard may know everything here.
//!
//! Nothing here reads a clock, does I/O or draws from a global random generator.

pub mod ability;
#[doc(hidden)]
pub mod anti_entropy;
pub mod briefing;
#[doc(hidden)]
pub mod clue;
#[doc(hidden)]
pub mod condition;
pub mod detection;
#[doc(hidden)]
pub mod dijkstra;
#[doc(hidden)]
pub mod evidence;
pub mod fault;
#[doc(hidden)]
pub mod fault_injector;
pub mod geometry;
pub mod grid;
#[doc(hidden)]
pub mod guard_map;
mod hashing;
pub mod ids;
pub mod layer;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod map_news;
pub mod message;
pub mod models;
pub mod motion;
pub mod observation;
pub mod particles;
#[doc(hidden)]
pub mod path;
pub mod prior;
pub mod random;
pub mod registry;
pub mod reply;
#[doc(hidden)]
pub mod schema;
pub mod sensor;
pub mod settings;
mod simd;
#[doc(hidden)]
pub mod sketch;
pub mod spec;
pub mod stimulus;
pub mod survey;
pub mod team;
pub mod tip;
pub mod traffic;
pub mod units;
mod validation;
#[doc(hidden)]
pub mod waypoint;
mod wire_size;

pub use simd::Kernels;
