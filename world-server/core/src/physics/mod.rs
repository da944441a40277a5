//! The physical state of the guards, doors and items, and the rules of movement and contact.

mod doors;
mod guard;
mod items;
mod movement;
mod squad;

pub(crate) use doors::Doors;
pub(crate) use guard::Guard;
pub(crate) use items::Items;
pub(crate) use movement::{can_touch, move_and_slide};
pub use squad::JoinError;
pub(crate) use squad::Squad;
