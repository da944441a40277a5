//! What a guard may know, and so what the world and the guards share: the map, sight, paths, sensor
//! and motion models, and everything that passes between them.
//!
//! Nothing here reads a clock, does I/O or draws from an ambient generator.

pub mod ability;
pub mod briefing;
pub mod evidence;
pub mod fault;
pub mod geometry;
pub mod grid;
pub mod ids;
pub mod interference;
pub mod layer;
pub mod limits;
pub mod message;
pub mod motion;
pub mod observation;
pub mod particles;
pub mod path;
pub mod random;
pub mod reply;
pub mod sensor;
pub mod settings;
mod simd;
pub mod sketch;
pub mod spec;
pub mod team;
mod wire_size;

pub use simd::Kernels;
