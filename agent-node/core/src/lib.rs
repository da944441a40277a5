//! One guard's mind: particle filters, a behaviour stack and the meta-layer that trades layers.
//!
//! [`Agent::step`] is a pure function of its state and arguments, so a game can embed it as it is.
//!
//! ```
//! use std::sync::Arc;
//!
//! use posse_agent_core::prelude::*;
//!
//! let mut kit = Kit::default();
//! kit.layers.push(LayerSpec::new(Spec::new("patrol").with("route", vec![vec![7.5, 0.5]])));
//! let identity = Identity { run: RunId(1), guard: "ada".parse()?, incarnation: Incarnation(1) };
//! let briefing = Briefing::new(identity, Arc::new("........".parse()?), kit);
//! let mut agent = Agent::new(briefing, Registries::default())?;
//!
//! let pose = Pose { position: Point::new(0.5, 0.5), heading: 0.0 };
//! let step = agent.step(Tick(1), &Observation::new(Round(1), pose), Vec::new());
//! assert_eq!(step.reply.action.move_to, Some(Point::new(1.0, 0.5)));
//! # Ok::<(), Invalid>(())
//! ```

mod agent;
#[doc(hidden)]
pub mod audit;
pub mod behavior;
mod constants;
mod event;
pub mod filter;
pub mod fusion;
mod locomotion;
mod mapping;
mod perception;
pub mod planning;
pub mod prelude;
mod radio;
mod registries;
mod reply;
mod response;
mod snapshot;
mod stack_store;
mod teaming;
mod tracker;

pub use agent::{Agent, Directive, Perceived, Route, Step};
pub use event::{Event, Exchange, ExchangeStep, Load, MessageEvent, MessageStep, Source};
pub use posse_common as common;
pub use registries::Registries;
pub use snapshot::{SavedState, Snapshot};
pub use tracker::RemoteMeasurement;

/// A list with an item for each of some peers. In a squad of the usual size it needs no allocation.
type PerPeer<T> = smallvec::SmallVec<[T; 16]>;
