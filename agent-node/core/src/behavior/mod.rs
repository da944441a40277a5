//! The subsumption stack of Heckel, Youngblood and Ketkar (2010), and the layers that Posse comes with.
//!
//! To add a kind, implement [`Layer`] and register a builder in [`Registries`](crate::Registries).

mod arbitration;
mod gate;
mod layer;
mod layers;
mod leaf;
mod registry;
mod slot;
mod stack;

pub(crate) use self::arbitration::{Decision, Impulses};
pub use self::layer::{Layer, Proposal, Purpose};
pub(crate) use self::registry::LayerFactory;
pub use self::registry::LayerRegistry;
pub(crate) use self::slot::Slot;
pub(crate) use self::stack::Stack;
pub use crate::perception::{Outlook, Peak, Situation};
