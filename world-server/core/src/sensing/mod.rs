//! What a guard can perceive: sensor readings, nearby things in line of sight, and the peers in radio reach.

mod map_sight;
mod radio;
mod sensors;
mod spatial_index;

pub(crate) use map_sight::MapSight;
pub(crate) use radio::in_radio_reach;
pub(crate) use sensors::{SensedTarget, SensorSuite};
pub(crate) use spatial_index::SpatialIndex;
