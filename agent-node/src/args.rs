//! The command line of a guard.

use std::net::SocketAddr;
use std::path::PathBuf;

use posse_common::ids::GuardId;
use posse_runtime::log::LogArgs;
use posse_runtime::metrics::MetricsArgs;
use posse_runtime::net::{self, Address, GUARD_PORT, WORLD_PORT};
use posse_runtime::secret::KeyArgs;
use posse_runtime::tls::{CertificateArgs, PlaintextArgs, TrustArgs};

/// The arguments of `posse agent`. They include no scenario, since a guard knows only what the world sends.
#[derive(Clone, Debug, clap::Args)]
pub struct AgentArgs {
    /// The guard of the scenario to play
    #[arg(value_name = "GUARD", required_unless_present = "recruit")]
    pub(crate) guard: Option<GuardId>,
    /// Join as a new blank guard, whom the world names
    #[arg(long, conflicts_with = "guard")]
    pub(crate) recruit: bool,
    /// The world's HOST[:PORT] [default: your own world on this machine]
    #[arg(long, value_name = "ADDRESS", env = "POSSE_WORLD")]
    pub(crate) world: Option<Address<WORLD_PORT>>,
    /// The HOST[:PORT] of any other guard, through which the rest are discovered; may be repeated
    /// [default: your own guards on this machine]
    #[arg(long = "peer", value_name = "ADDRESS", value_delimiter = ',', env = "POSSE_PEERS")]
    pub(crate) peers: Vec<Address<GUARD_PORT>>,
    /// The IP:PORT to serve peers on, or a port on 127.0.0.1 [default: 7401, or a free port if that is taken]
    #[arg(long, value_name = "ADDRESS", env = "POSSE_LISTEN", value_parser = net::socket)]
    pub(crate) listen: Option<SocketAddr>,
    /// The HOST[:PORT] that peers should call [default: the listening address, or for a wildcard this host's own]
    #[arg(long, value_name = "ADDRESS", env = "POSSE_ADVERTISE")]
    pub(crate) advertise: Option<Address<GUARD_PORT>>,
    /// Keep a checkpoint in DIR, from which the guard resumes after a restart
    #[arg(long, value_name = "DIR", env = "POSSE_STATE_DIR")]
    pub(crate) state_dir: Option<PathBuf>,
    /// Join only a world that has this map, as `posse map info` names it
    #[arg(long, value_name = "HEX", env = "POSSE_MAP_REVISION", value_parser = revision)]
    pub(crate) map_revision: Option<u64>,
    #[command(flatten)]
    pub(crate) key: KeyArgs,
    #[command(flatten)]
    pub(crate) certificate: CertificateArgs,
    #[command(flatten)]
    pub(crate) trust: TrustArgs,
    #[command(flatten)]
    pub(crate) plaintext: PlaintextArgs,
    #[command(flatten)]
    pub(crate) metrics: MetricsArgs,
    #[command(flatten)]
    pub(crate) log: LogArgs,
    /// Print the address first, and stop when standard input closes
    #[arg(long, hide = true)]
    pub(crate) supervised: bool,
}

impl AgentArgs {
    /// Returns the guard's name for the log, or `recruit` if the world is to assign the name.
    pub(crate) fn name(&self) -> &str {
        self.guard.as_ref().map_or("recruit", GuardId::as_str)
    }
}

fn revision(text: &str) -> Result<u64, &'static str> {
    u64::from_str_radix(text, 16).map_err(|_| "expected up to 16 hexadecimal digits")
}
