//! The built-in sensors. To add one, write a file with a `register` function and list it here.

use super::SensorRegistry;

crate::builtin_kinds! { SensorRegistry:
    cone,
    hearing,
    heartbeat,
    motion,
    pad,
    scent,
    tripwire,
}
