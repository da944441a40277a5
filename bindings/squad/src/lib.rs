//! A squad of guards for a game engine. The game owns the bodies and the clock, and speaks in metres and seconds.
//!
//! ```
//! use posse_squad::{Alert, Intruder, Level, Pose, Spawn, Squad};
//!
//! let level = Level::from_text("................\n................", 1.0)?;
//! let mut squad = Squad::new(level, r#"preset = "hard""#)?;
//! let ada = squad.spawn(Spawn::new("ada", Pose::new([0.5, 0.5], [1.0, 0.0])).route(&[[0.5, 0.5]]))?;
//!
//! for _frame in 0..120 {
//!     squad.place_intruder(Intruder::FIRST, [8.0, 1.0])?;
//!     squad.update(1.0 / 60.0)?;
//! }
//! assert_eq!(squad.orders(ada)?.alert, Alert::Chasing);
//! # Ok::<(), posse_squad::Error>(())
//! ```
//!
//! `docs/engines.md` is the manual.

mod clock;
mod debug;
mod error;
mod frame;
mod handles;
mod input;
mod level;
mod orders;
mod pose;
#[doc(hidden)]
pub mod record;
mod save;
mod spawn;
mod squad;
mod tick;
mod track;

pub use debug::{Heat, Line, Shape};
pub use error::{Error, ErrorKind};
pub use handles::{Guard, Intruder};
pub use input::{Cause, Sight};
pub use level::Level;
pub use orders::{Event, Gait, Orders};
pub use pose::{Pose, Vec2};
pub use posse_agent_core::{self as agent, Registries};
pub use posse_common::team::Alert;
pub use spawn::Spawn;
pub use squad::Squad;
