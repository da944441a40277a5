//! The built-in search planners. To add one, write a file with a `register` function and list it here.

use std::sync::LazyLock;

use super::PlannerRegistry;
use super::checked::CheckedPlanner;

posse_common::builtin_kinds! { PlannerRegistry:
    greedy,
}

/// A registry of the planners that Posse comes with.
pub(crate) fn builtin_planners() -> PlannerRegistry {
    static BUILTIN: LazyLock<PlannerRegistry> = LazyLock::new(|| {
        let mut registry = PlannerRegistry::new("planner");
        register_all(&mut registry);
        registry.check_later_kinds(CheckedPlanner::wrap);
        registry
    });
    BUILTIN.clone()
}
