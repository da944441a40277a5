//! Motion models: how a target moves in one tick. The world moves a wandering intruder with the code that moves
//! a guard's particles.

mod kinds;
mod model;
mod transition;

use std::sync::LazyLock;

pub use self::model::{MotionModel, MotionRegistry, move_by};
pub use self::transition::{Diffusion, TransitionKernel};

/// A registry of the motion models that Posse comes with.
pub fn builtin_motion_models() -> MotionRegistry {
    static BUILTIN: LazyLock<MotionRegistry> = LazyLock::new(|| {
        let mut registry = MotionRegistry::new("motion model");
        kinds::register_all(&mut registry);
        registry
    });
    BUILTIN.clone()
}
