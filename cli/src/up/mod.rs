//! `posse up`: starts this same executable as the world, as the viewer and once for each guard.

mod child;
mod guards;
mod supervisor;

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use posse_common::ids::GuardId;
use posse_scenario::ScenarioArgs;
use posse_shell::exit::BadInput;
use posse_shell::log::LogArgs;
use posse_shell::net;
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
    /// Serve no web viewer
    #[arg(long, help_heading = "Viewer")]
    no_viewer: bool,
    /// The viewer's IP:PORT, or a port on 127.0.0.1 [default: 8080, or a free port if that is taken]
    #[arg(long, visible_alias = "viewer-port", value_name = "ADDRESS", value_parser = net::socket)]
    #[arg(conflicts_with = "no_viewer", help_heading = "Viewer")]
    viewer_listen: Option<SocketAddr>,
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

    fn for_viewer(&self, observer: SocketAddr, supervisor: SocketAddr) -> Vec<OsString> {
        let listen = self.viewer_listen.map(|address| format!("--listen={address}"));
        let links = [
            format!("--observer={observer}"),
            format!("--supervisor={supervisor}"),
            self.log.to_arg().to_owned(),
        ];
        links.into_iter().chain(listen).map(OsString::from).collect()
    }
}

pub(crate) async fn up(args: UpArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = posse_shell::stop::on_signal()?;
    let scenario = args.scenario.load().map_err(BadInput::error)?;
    let roster: Vec<GuardId> = scenario.setup.guards.into_iter().map(|guard| guard.id).collect();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let mut registration = Registration::new()?;
    if let Some(asked) = args.viewer_listen {
        // Found out now, before the world has emptied the files that it is to write.
        net::listen(Some(asked), asked).await?;
    }
    let state_dir = args.state_dir.clone().unwrap_or_else(|| registration.directory().to_owned());
    posse_agent_node::prepare_state_dir(&state_dir)?;

    let mut world = Child::start("world", args.for_world()).await?;
    let (supervisor, observer) =
        (listener.local_addr()?, world.observer.context("the world has no observer service")?);
    registration.announce(supervisor, observer)?;
    let viewer = match args.no_viewer {
        true => None,
        false => Some(Child::start("view", args.for_viewer(observer, supervisor)).await?),
    };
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
    if let Some(viewer) = viewer {
        // A viewer that was killed is no failure of the run.
        let _outcome = viewer.stop(GRACE).await;
    }
    outcome.transpose()?;
    world_outcome
}
