//! Planning: where to search, where to look, and which escape route to cover.
//!
//! To add a planner, implement [`SearchPlanner`] and register it in [`Registries`](crate::Registries).

mod checked;
mod claim_distances;
mod escape_routes;
mod gaze;
mod glances;
mod interception;
mod lockers;
mod planner;
mod planners;
mod spots;

pub(crate) use self::escape_routes::EscapeRoutes;
pub use self::gaze::best_heading;
pub(crate) use self::glances::next_glance;
pub(crate) use self::interception::interception_point;
pub use self::planner::{PlanStatus, PlannerRegistry, SearchPlanner};
pub(crate) use self::planners::builtin_planners;
pub(crate) use self::spots::next_spot;
pub(crate) use lockers::locker_to_open;
