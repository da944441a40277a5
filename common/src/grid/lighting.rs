//! The light of a level that comes from no lamp.

use serde::{Deserialize, Serialize};

use crate::geometry::CellBox;
use crate::limits::MAX_LIGHT_REGIONS;
use crate::spec::{Invalid, count_within, within};

/// An ambient level, and painted regions that have another. A level is from 0, which is pitch dark, to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lighting {
    /// The level outside every region.
    pub ambient: f32,
    /// Each region with its level. Where regions overlap, the later one counts.
    pub regions: Vec<(CellBox, f32)>,
}

impl Default for Lighting {
    /// Daylight everywhere.
    fn default() -> Self {
        Self { ambient: 1.0, regions: Vec::new() }
    }
}

impl Lighting {
    /// Whether this is the default, in which nothing is dark.
    pub fn is_daylight(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("ambient", self.ambient, 0.0..=1.0)?;
        count_within("regions", self.regions.len(), 0..=MAX_LIGHT_REGIONS)?;
        self.regions.iter().try_for_each(|&(_, level)| within("level", level, 0.0..=1.0))
    }
}
