//! Metres and seconds in a scenario. The loader converts them once, so everything after it counts in cells and ticks.

mod convert;
mod defaults;
mod usage;
mod walk;

pub(crate) use self::convert::{Converter, read_position, read_tick};
pub(crate) use self::defaults::PhysicalDefaults;
pub(crate) use self::usage::Usage;
