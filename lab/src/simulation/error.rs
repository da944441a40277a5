//! Why a simulation could not do what it was asked.

use posse_common::spec::Invalid;
use posse_scenario::LoadError;

use crate::observer::ObserverError;

/// An error of a [`Simulation`](crate::Simulation).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The scenario or its map is wrong.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// A name or an action is wrong. The simulation has not changed.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// An observer failed. The tick has been played.
    #[error(transparent)]
    Observer(ObserverError),
    /// A step was asked of a run that is over.
    #[error("the run is over; call `reset` to start another")]
    Over,
    /// An observer came too late to see the whole run.
    #[error("the run has started; attach observers before its first `observe` or `step`")]
    Started,
}
