//! The process of one guard. This crate does the I/O with the world, the peers and the checkpoint file, and
//! `posse-agent-core` makes every decision.

mod advertise;
mod args;
mod checkpoint;
mod connector;
mod log;
mod mesh;
mod node;
mod session;
mod state_dir;
mod world_link;

pub use args::AgentArgs;
#[doc(hidden)]
pub use checkpoint::{decode_checkpoint, encode_checkpoint, forget_checkpoint};
#[doc(hidden)]
pub use log::{log_event, logs_every_message};
pub use node::serve;
#[doc(hidden)]
pub use state_dir::StateDirLock;
