//! Metres and seconds in a scenario. The loader converts them once, so everything after it counts in cells and ticks.

mod convert;
mod defaults;
mod usage;
mod walk;

pub use self::convert::{Converter, MapFrame, read_position, read_tick};
pub(crate) use self::defaults::PhysicalDefaults;
pub use self::defaults::fill_defaults;
pub use self::usage::Usage;
