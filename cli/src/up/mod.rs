//! `posse up`: starts this same executable once as the world and once for each guard.

mod child;
mod guards;
mod supervisor;

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use posse_common::ids::GuardId;
use posse_scenario::ScenarioArgs;
use posse_shell::exit::BadInput;
use posse_shell::log::LogArgs;
use posse_world_server::{ClockArgs, OutputArgs};
use tokio::net::TcpListener;

use self::child::Child;
use self::guards::Guards;
use crate::squads::Registration;

/// How long a child gets to stop by itself.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub(crate) struct UpArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    clock: ClockArgs,
    /// Serve no web viewer; this build has none
    #[arg(long, hide = true)]
    no_viewer: bool,
    #[command(flatten)]
    output: OutputArgs,
    /// Keep the guards' checkpoints in DIR [default: a directory that is removed at the end]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    #[command(flatten)]
    log: LogArgs,
}

impl UpArgs {
    fn for_world(&self) -> Vec<OsString> {
        // The launcher watches the guards start, so the world can wait for them much longer than usual.
        let own = ["--wait-for-squad=120", self.log.to_arg()]
            .map(str::to_owned)
            .into_iter()
            .chain(self.clock.to_args());
        own.map(OsString::from).chain(self.output.to_args()).chain(self.scenario.to_args()).collect()
    }
}

pub(crate) async fn up(args: UpArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = posse_shell::stop::on_signal()?;
    let scenario = args.scenario.load().map_err(BadInput::error)?;
    let roster: Vec<GuardId> = scenario.setup.guards.into_iter().map(|guard| guard.id).collect();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let registration = Registration::new(listener.local_addr()?)?;
    let state_dir = args.state_dir.clone().unwrap_or_else(|| registration.directory().to_owned());
    posse_agent_node::prepare_state_dir(&state_dir)?;

    let mut world = Child::start("world", args.for_world()).await?;
    let mut guards = Guards::new(roster, world.address, state_dir, args.log);
    let supervised = stop.run_until_cancelled(async {
        guards.start_all().await?;
        tokio::select! {
            outcome = supervisor::serve(listener, &mut guards) => outcome,
            () = world.await_exit() => Ok(()),
        }
    });
    let outcome = supervised.await;

    // The world goes first, so that it does not report each guard as down.
    let world_outcome = world.stop(GRACE).await;
    guards.stop_all(GRACE).await;
    outcome.transpose()?;
    world_outcome
}
