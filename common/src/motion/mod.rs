//! Motion models: how a target moves in one tick. The world moves a wandering intruder with the code that moves
//! a guard's particles.

mod batch_moves;
mod checked;
mod goals;
mod hiding;
mod jump_markov;
mod kinds;
mod mode_switching;
mod model;
mod transition;
mod wall_following;

pub use self::goals::MAX_GOALS;
pub use self::kinds::builtin_motion_models;
pub use self::model::{Course, MotionModel, MotionRegistry, move_by};
pub use self::transition::{Diffusion, TransitionKernel};
