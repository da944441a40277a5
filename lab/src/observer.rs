//! The [`Observer`] trait.

use std::any::Any;

use posse_common::observation::Wanted;
use posse_common::spec::Params;
use posse_world_core::Summary;
use serde::Serialize;

use crate::lab::{Lab, TickEvents};

/// An observer's failure, such as a full disk.
pub type ObserverError = Box<dyn std::error::Error + Send + Sync>;

/// Watches one run of a [`Simulation`](crate::Simulation). It sees the truth and every guard, and changes neither.
pub trait Observer: Any + Send + Sync {
    /// Switches on what the observer needs the guards to send with their actions.
    fn request(&self, _wanted: &mut Wanted) {}

    /// Whether the observer may be attached to a run that has started.
    fn can_join_late(&self) -> bool {
        false
    }

    /// Every guard has updated its beliefs, and all but the directed ones have chosen an action.
    /// This tick's faults have not yet struck.
    fn after_guards(&mut self, _lab: &Lab) {}

    /// The tick is over.
    fn after_tick(&mut self, _lab: &Lab, _events: &TickEvents) -> Result<(), ObserverError> {
        Ok(())
    }

    /// Adds the observer's own figures to [`Results::extra`], under names that the summary does not use.
    fn add_results(&self, _extra: &mut Params) {}

    /// The run has ended, or has been abandoned. This is the last call.
    fn finish(&mut self, _results: &Results) -> Result<(), ObserverError> {
        Ok(())
    }
}

/// What a run came to. It serialises as the one object that `posse run --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The figures that every run has.
    #[serde(flatten)]
    pub summary: Summary,
    /// The figures of the observers and of the checker.
    #[serde(flatten)]
    pub extra: Params,
}
