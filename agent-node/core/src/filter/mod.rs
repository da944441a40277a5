//! The particle filter of Klaas, Southey and Cheung (2005). It knows nothing of peers. `docs/beliefs.md` has the maths.
//!
//! [`ParticleFilter`] decides when to resample. Systematic resampling itself is in [`posse_common::particles`].

mod divergence;
mod kld_sampling;
mod particle_filter;
mod prediction;
mod reference;
mod reinitialization;
mod sensor_resetting;
mod surprise;
mod undo;

pub use self::particle_filter::ParticleFilter;
pub(crate) use self::prediction::Predictor;
pub use self::reference::ReferenceFilter;
pub(crate) use self::sensor_resetting::{Proposals, has_support, sector_density};
pub(crate) use self::surprise::surprise;
