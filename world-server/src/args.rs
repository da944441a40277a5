//! The command line of the world.

use std::net::SocketAddr;
use std::path::PathBuf;

use posse_runtime::log::LogArgs;
use posse_runtime::metrics::MetricsArgs;
use posse_runtime::net::socket;
use posse_runtime::secret::{KeyArgs, TokenArgs};
use posse_runtime::tls::{CertificateArgs, PlaintextArgs};
use posse_scenario::{Scenario, ScenarioArgs};

use crate::output::OutputArgs;

/// The arguments of `posse world`.
#[derive(Clone, Debug, clap::Args)]
pub struct WorldArgs {
    #[command(flatten)]
    pub(crate) scenario: ScenarioArgs,
    #[command(flatten)]
    pub(crate) clock: ClockArgs,
    /// Start this many seconds after the first guard joins, even if others are missing
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    pub(crate) wait_for_squad: u32,
    #[command(flatten)]
    pub(crate) output: OutputArgs,
    #[command(flatten)]
    pub(crate) key: KeyArgs,
    #[command(flatten)]
    pub(crate) token: TokenArgs,
    #[command(flatten)]
    pub(crate) certificate: CertificateArgs,
    #[command(flatten)]
    pub(crate) plaintext: PlaintextArgs,
    #[command(flatten)]
    pub(crate) metrics: MetricsArgs,
    #[command(flatten)]
    pub(crate) log: LogArgs,
    /// Print its record first and then each tick at which a process is due a fault, and stop when standard input closes
    #[arg(long, hide = true)]
    pub(crate) supervised: bool,
    /// The scenario's files, as `posse up` or `posse compose` read them
    #[arg(long, hide = true)]
    pub(crate) inputs: Option<PathBuf>,
}

/// The flags of a world that runs in real time.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "World")]
pub struct ClockArgs {
    /// Ticks a second [default: 10]
    #[arg(long, value_name = "HZ", value_parser = tick_rate)]
    pub(crate) tick_rate: Option<f64>,
    /// Wait for every guard at every tick, so that the run equals `posse run` bit for bit
    #[arg(long)]
    pub(crate) lockstep: bool,
    /// The world's IP:PORT, or a port on 127.0.0.1 [default: 7400, or a free port if that is taken]
    #[arg(long, visible_alias = "port", value_name = "ADDRESS", value_parser = socket)]
    pub(crate) listen: Option<SocketAddr>,
    /// Where the truth and the controls are served [default: 7402, or a free port if that is taken]
    #[arg(long, value_name = "ADDRESS", value_parser = socket)]
    pub(crate) observer_listen: Option<SocketAddr>,
    /// Start with the clock stopped, until the viewer or `posse ctl resume` starts it
    #[arg(long)]
    pub(crate) paused: bool,
}

impl ClockArgs {
    /// Returns the listening addresses that the flags give.
    pub fn listeners(&self) -> impl Iterator<Item = SocketAddr> {
        self.listen.into_iter().chain(self.observer_listen)
    }

    /// Returns these flags as arguments for a child process.
    pub fn to_args(&self) -> Vec<String> {
        let mut args = Vec::new();
        if let Some(rate) = self.tick_rate {
            args.push(format!("--tick-rate={rate}"));
        }
        if let Some(address) = self.listen {
            args.push(format!("--listen={address}"));
        }
        if let Some(address) = self.observer_listen {
            args.push(format!("--observer-listen={address}"));
        }
        if self.lockstep {
            args.push("--lockstep".to_owned());
        }
        if self.paused {
            args.push("--paused".to_owned());
        }
        args
    }
}

fn tick_rate(text: &str) -> Result<f64, String> {
    let rates = Scenario::TICK_RATES;
    let rate = text.parse().ok().filter(|rate| rates.contains(rate));
    rate.ok_or_else(|| format!("expected a number from {} to {}", rates.start(), rates.end()))
}
