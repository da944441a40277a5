//! Sensor models. The code that draws a reading for the world sits beside the code that scores it for
//! a guard, so the two cannot drift apart.

mod detector;
mod kinds;
mod model;
mod scoring;

use std::sync::LazyLock;

pub use self::model::{
    FieldOfView, Footprint, Outline, Quarry, Sensed, Sensor, SensorRegistry, Sound, Vantage,
};

/// A registry of the sensors that Posse comes with.
pub fn builtin_sensors() -> SensorRegistry {
    static BUILTIN: LazyLock<SensorRegistry> = LazyLock::new(|| {
        let mut registry = SensorRegistry::new("sensor kind");
        kinds::register_all(&mut registry);
        registry
    });
    BUILTIN.clone()
}
