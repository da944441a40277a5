//! The built-in search planners. To add one, write a file with a `register` function and list it here.

use super::PlannerRegistry;

posse_common::builtin_kinds! { PlannerRegistry:
    greedy,
}
