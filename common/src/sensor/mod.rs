//! Sensor models. The code that draws a reading for the world sits beside the code that scores it for
//! a guard, so the two cannot drift apart.

mod awareness;
mod checked;
mod detector;
mod kinds;
mod model;
mod noticing;
mod scoring;

pub use self::awareness::AwarenessMeter;
pub use self::kinds::builtin_sensors;
pub use self::model::{
    FieldOfView, Footprint, Outline, Quarry, Sensed, Sensor, SensorRegistry, Sound, Vantage,
};
