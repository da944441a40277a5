//! The built-in sensors. To add one, write a file with a `register` function and list it here.

use std::sync::LazyLock;

use super::SensorRegistry;
use super::checked::CheckedSensor;

crate::builtin_kinds! { SensorRegistry:
    cone,
    hearing,
    heartbeat,
    motion,
    pad,
    scent,
    tripwire,
}

/// A registry of the sensors that Posse comes with.
pub fn builtin_sensors() -> SensorRegistry {
    static BUILTIN: LazyLock<SensorRegistry> = LazyLock::new(|| {
        let mut registry = SensorRegistry::new("sensor kind");
        register_all(&mut registry);
        registry.check_later_kinds(CheckedSensor::wrap);
        registry
    });
    BUILTIN.clone()
}
