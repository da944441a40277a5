//! The command line of a guard.

use std::net::SocketAddr;
use std::path::PathBuf;

use posse_common::ids::GuardId;
use posse_shell::log::LogArgs;
use posse_shell::net::{Address, GUARD_PORT, WORLD_PORT};

/// Everything that `posse agent` takes. There is no scenario: a guard learns only what the world tells him.
#[derive(Clone, Debug, clap::Args)]
pub struct AgentArgs {
    /// The guard of the scenario to play
    #[arg(value_name = "GUARD", required_unless_present = "recruit")]
    pub(crate) guard: Option<GuardId>,
    /// Join as a new blank guard, whom the world names
    #[arg(long, conflicts_with = "guard")]
    pub(crate) recruit: bool,
    /// The world's HOST[:PORT]
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7400", env = "POSSE_WORLD")]
    pub(crate) world: Address<WORLD_PORT>,
    /// The HOST[:PORT] of any other guard, from whom he learns of the rest; may be repeated
    /// [default: 127.0.0.1:7401 if the world is on this machine]
    #[arg(long = "peer", value_name = "ADDRESS", value_delimiter = ',', env = "POSSE_PEERS")]
    pub(crate) peers: Vec<Address<GUARD_PORT>>,
    /// The IP:PORT to serve peers on [default: port 7401 or else a free one, on 127.0.0.1 if the world is
    /// on this machine and otherwise on every interface]
    #[arg(long, value_name = "ADDRESS", env = "POSSE_LISTEN")]
    pub(crate) listen: Option<SocketAddr>,
    /// The HOST[:PORT] that peers should call [default: the address by which he reaches the world]
    #[arg(long, value_name = "ADDRESS", env = "POSSE_ADVERTISE")]
    pub(crate) advertise: Option<Address<GUARD_PORT>>,
    /// Keep a checkpoint in DIR, so that after a restart he knows what he knew
    #[arg(long, value_name = "DIR", env = "POSSE_STATE_DIR")]
    pub(crate) state_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) log: LogArgs,
    /// Print the address first, and stop when standard input closes
    #[arg(long, hide = true)]
    pub(crate) supervised: bool,
}
