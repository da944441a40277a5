//! The models that the world and the guards share. The world samples from a model, and a guard's filter assumes it.

use crate::motion::{MotionRegistry, builtin_motion_models};
use crate::sensor::{SensorRegistry, builtin_sensors};

/// The kinds of sensor and motion model that a world knows. The default has the built-in kinds.
#[derive(Clone, Debug)]
pub struct Models {
    /// Sensors.
    pub sensors: SensorRegistry,
    /// Motion models.
    pub motion_models: MotionRegistry,
}

impl Default for Models {
    fn default() -> Self {
        Self { sensors: builtin_sensors(), motion_models: builtin_motion_models() }
    }
}
