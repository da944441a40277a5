//! Planning: where to search, where to look, and which escape route to cover.
//!
//! To add a planner, implement [`SearchPlanner`] and register it in [`Registries`](crate::Registries).

mod escape_routes;
mod gaze;
mod planner;
mod planners;

use std::sync::LazyLock;

pub(crate) use self::escape_routes::EscapeRoutes;
pub use self::gaze::best_heading;
pub use self::planner::{PlanStatus, PlannerRegistry, SearchPlanner};

/// A registry of the planners that Posse comes with.
pub(crate) fn builtin_planners() -> PlannerRegistry {
    static BUILTIN: LazyLock<PlannerRegistry> = LazyLock::new(|| {
        let mut registry = PlannerRegistry::new("planner");
        planners::register_all(&mut registry);
        registry
    });
    BUILTIN.clone()
}
