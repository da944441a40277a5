//! The built-in motion models. To add one, write a file with a `register` function and list it here.

use super::MotionRegistry;

crate::builtin_kinds! { MotionRegistry:
    runner,
    step,
    walk,
}
