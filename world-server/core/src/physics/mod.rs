//! The physical state of the guards, fixtures and items, and the rules of movement and contact.

mod fixtures;
mod guard;
mod items;
mod movement;
mod squad;

pub(crate) use fixtures::{Fixtures, Operator};
pub(crate) use guard::Guard;
pub(crate) use items::Items;
pub(crate) use movement::{can_touch, move_and_slide};
pub use squad::JoinError;
pub(crate) use squad::Squad;
