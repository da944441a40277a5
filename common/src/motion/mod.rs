//! Motion models: how a target moves in one tick. The world moves a wandering intruder with the code that moves
//! a guard's particles.

mod checked;
mod kinds;
mod model;
mod transition;

pub use self::kinds::builtin_motion_models;
pub use self::model::{MotionModel, MotionRegistry, move_by};
pub use self::transition::{Diffusion, TransitionKernel};
