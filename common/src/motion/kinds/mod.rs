//! The built-in motion models. To add one, write a file with a `register` function and list it here.

use std::sync::LazyLock;

use super::MotionRegistry;
use super::checked::CheckedMotion;

crate::builtin_kinds! { MotionRegistry:
    multiple_model,
    purposeful,
    runner,
    step,
    walk,
}

/// A registry of the motion models that Posse comes with.
pub fn builtin_motion_models() -> MotionRegistry {
    static BUILTIN: LazyLock<MotionRegistry> = LazyLock::new(|| {
        let mut registry = MotionRegistry::new("motion model");
        register_all(&mut registry);
        registry.check_later_kinds(CheckedMotion::wrap);
        registry
    });
    BUILTIN.clone()
}
