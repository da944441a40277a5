//! Metres and seconds. The cores count in cells and ticks, and a [`Scale`] converts to those.

mod quantity;
mod scale;

pub use self::quantity::{Dimension, Quantity};
pub use self::scale::{Metres, Scale, Seconds, SquareMetres, Timeout};
