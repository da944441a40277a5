//! `posse up`: starts this same executable as the world, as the viewer and once for each guard.

mod child;
mod guards;
mod ports;
mod supervisor;

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use posse_common::fault::Fault;
use posse_common::ids::GuardId;
use posse_scenario::ScenarioArgs;
use posse_shell::exit::{BadInput, print_line, remark};
use posse_shell::log::LogArgs;
use posse_shell::metrics::MetricsArgs;
use posse_shell::net;
use posse_shell::secret::{Secret, Source};
use posse_world_server::{ClockArgs, OutputArgs, read_cue};
use tokio::net::TcpListener;

use self::child::Child;
use self::guards::Guards;
use self::ports::Ports;
use self::supervisor::Orders;
use crate::secrets::SecretsArgs;
use crate::squads::Registration;

/// How long a child gets to stop by itself.
const GRACE: Duration = Duration::from_secs(2);
const REAP_INTERVAL: Duration = Duration::from_millis(200);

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
    secrets: SecretsArgs,
    #[command(flatten)]
    metrics: MetricsArgs,
    #[command(flatten)]
    log: LogArgs,
}

impl UpArgs {
    fn ports(&self) -> Ports {
        Ports(self.metrics.metrics)
    }

    fn for_world(&self, key: &Secret, token: &Secret) -> Vec<OsString> {
        // The launcher watches the guards start, so the world can wait for them much longer than usual.
        let own = ["--wait-for-squad=120", self.log.to_arg()]
            .map(str::to_owned)
            .into_iter()
            .chain(self.clock.to_args());
        let own =
            own.map(OsString::from).chain([key.to_arg(), token.to_arg()]).chain(self.ports().for_world());
        own.chain(self.output.to_args()).chain(self.scenario.to_args()).collect()
    }

    fn for_viewer(&self, observer: SocketAddr, supervisor: SocketAddr, token: &Secret) -> Vec<OsString> {
        let listen = self.viewer_listen.map(|address| format!("--listen={address}"));
        let links = [
            format!("--observer={observer}"),
            format!("--supervisor={supervisor}"),
            self.log.to_arg().to_owned(),
        ];
        links
            .into_iter()
            .chain(listen)
            .map(OsString::from)
            .chain([token.to_arg()])
            .chain(self.ports().for_viewer())
            .collect()
    }

    fn for_guards(&self, world: SocketAddr, key: &Secret) -> Vec<OsString> {
        // Beside a world on its usual port, the first guard takes his, so that any newcomer has a seed.
        let listen = (world.port() != net::WORLD_PORT).then(|| "--listen=0".into());
        [format!("--world={world}").into(), self.log.to_arg().into(), key.to_arg()]
            .into_iter()
            .chain(listen)
            .collect()
    }
}

pub(crate) async fn up(args: UpArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = posse_shell::stop::on_signal()?;
    let scenario = args.scenario.load().map_err(BadInput::error)?;
    let roster: Vec<GuardId> = scenario.setup.guards.into_iter().map(|guard| guard.id).collect();
    let (key, token) = args.secrets.provide(Source::load)?;
    if posse_shell::tls::VARIABLES.iter().any(|name| std::env::var_os(name).is_some()) {
        remark("warning: `posse up` is for one machine and uses no TLS, whatever POSSE_TLS_* says");
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let mut registration = Registration::new()?;
    if let Some(asked) = args.viewer_listen {
        // Found out now, before the world has emptied the files that it is to write.
        net::listen(Some(asked), asked).await?;
    }
    let state_dir = args.state_dir.clone().unwrap_or_else(|| registration.directory().to_owned());
    posse_agent_node::prepare_state_dir(&state_dir)?;

    let mut world = Child::start("world", args.for_world(&key, &token)).await?;
    let (supervisor, observer) =
        (listener.local_addr()?, world.observer.context("the world has no observer service")?);
    registration.announce(supervisor, observer, token.file())?;
    let viewer = match args.no_viewer {
        true => None,
        false => Some(Child::start("view", args.for_viewer(observer, supervisor, &token)).await?),
    };
    let mut guards = Guards::new(roster, args.for_guards(world.address, &key), state_dir, args.ports());
    let orders = Orders::serve(listener, &token)?;
    let supervised =
        stop.run_until_cancelled(supervise(&mut world, &mut guards, orders, &scenario.setup.faults));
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

/// Starts the guards, and then carries out orders and faults one at a time until the world ends.
async fn supervise(
    world: &mut Child,
    guards: &mut Guards,
    mut orders: Orders,
    faults: &[Fault],
) -> anyhow::Result<()> {
    guards.start_all().await?;
    loop {
        tokio::select! {
            Some(order) = orders.next() => {
                guards.reap();
                order.carry_out(guards).await;
            }
            line = world.next_line() => match line.as_deref().map(|line| (line, read_cue(line))) {
                Some((_, Some(tick))) => guards.sabotage(faults, tick).await?,
                Some((summary, None)) => print_line(summary)?,
                None => return Ok(()),
            },
            () = tokio::time::sleep(REAP_INTERVAL) => guards.reap(),
        }
    }
}
