//! `posse up`, the launcher: runs this executable as the world, as the viewer and once for each guard.

mod child;
mod guards;
mod ports;
mod supervisor;

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use posse_agent_core::Registries;
use posse_agent_node::StateDirLock;
use posse_common::fault::Fault;
use posse_common::ids::GuardId;
use posse_runtime::exit::{BadInput, print_line, remark};
use posse_runtime::log::LogArgs;
use posse_runtime::metrics::MetricsArgs;
use posse_runtime::registry::{Registration, Squad};
use posse_runtime::secret::{Secret, Source};
use posse_runtime::stderr::Overflow;
use posse_runtime::tls::PlaintextArgs;
use posse_runtime::topic;
use posse_runtime::{local_guards, net};
use posse_scenario::{ScenarioArgs, ScenarioSource};
use posse_world_server::{ClockArgs, OutputArgs, parse_supervisor_signal};
use tokio::net::TcpListener;

use self::child::Child;
pub(crate) use self::child::Launcher;
use self::guards::Guards;
use self::ports::MetricsPorts;
use self::supervisor::RequestQueue;
use crate::secrets::SecretFiles;

/// How long a child gets to exit before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// The world gets longer to exit, since it may have a recording to finish.
const WORLD_GRACE: Duration = Duration::from_secs(5);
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
    secrets: SecretFiles,
    #[command(flatten)]
    plaintext: PlaintextArgs,
    #[command(flatten)]
    metrics: MetricsArgs,
    #[command(flatten)]
    log: LogArgs,
}

impl UpArgs {
    fn metrics_ports(&self) -> MetricsPorts {
        MetricsPorts(self.metrics.metrics)
    }

    /// Rejects flags that a child would reject, with a message that suits `posse up`.
    fn check(&self) -> anyhow::Result<()> {
        let mut listeners = self.clock.listeners().chain(self.viewer_listen);
        if let Some(address) = listeners.find(|address| !net::is_loopback(address.ip()))
            && !self.plaintext.plaintext
        {
            return Err(BadInput::error(format!(
                "listening on {address}, beyond loopback, needs TLS, which `posse world` and `posse view` have and \
                 `posse up` does not; on a private network, pass --plaintext"
            )));
        }
        self.output.check_suit_a_launcher()
    }

    fn for_every_child(&self) -> Vec<OsString> {
        let mut args = vec![self.log.to_arg().into()];
        if self.plaintext.plaintext {
            args.push("--plaintext".into());
        }
        args
    }

    fn for_world(
        &self,
        source: &ScenarioSource,
        key: &Secret,
        token: &Secret,
        inputs: &Path,
    ) -> Vec<OsString> {
        // The launcher detects a guard that fails to start, so the world can wait much longer than its default.
        let mut args = vec![
            "--wait-for-squad=120".into(),
            "--inputs".into(),
            inputs.into(),
            key.to_arg(),
            token.to_arg(),
        ];
        args.extend(self.for_every_child());
        args.extend(self.metrics_ports().for_world());
        args.extend(self.clock.to_args().into_iter().map(OsString::from));
        args.extend(self.output.to_args());
        args.extend(source.to_args());
        args
    }

    fn for_viewer(&self, observer: SocketAddr, supervisor: SocketAddr, token: &Secret) -> Vec<OsString> {
        let mut args = vec![
            format!("--observer={observer}").into(),
            format!("--supervisor={supervisor}").into(),
            token.to_arg(),
        ];
        if let Some(address) = self.viewer_listen {
            args.push(format!("--listen={address}").into());
        }
        args.extend(self.for_every_child());
        args.extend(self.metrics_ports().for_viewer());
        args
    }

    fn for_guards(&self, world: SocketAddr, key: &Secret) -> Vec<OsString> {
        let mut args = vec![format!("--world={world}").into(), key.to_arg()];
        // The first guard takes the default guard port only if the world is on its default address.
        if world != (Ipv4Addr::LOCALHOST, net::WORLD_PORT).into() {
            args.push("--listen=0".into());
        }
        args.extend(self.for_every_child());
        args
    }
}

pub(crate) async fn up(args: UpArgs, registries: &Registries, launcher: &Launcher) -> anyhow::Result<()> {
    args.log.install(Overflow::Drop);
    let stop = posse_runtime::stop::on_signal()?;
    args.check()?;
    let source = args.scenario.source(registries);
    let scenario = source.load().map_err(BadInput::error)?;
    let roster: Vec<GuardId> = scenario.setup.guards.into_iter().map(|guard| guard.id).collect();
    let (key, token) = args.secrets.provide(Source::load)?;
    if posse_runtime::tls::VARIABLES.iter().any(|name| std::env::var_os(name).is_some()) {
        remark("warning: `posse up` is for one machine and uses no TLS, whatever POSSE_TLS_* says");
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let supervisor = listener.local_addr()?;
    let registration = Registration::new::<Squad>()?;
    let state_dir = args.state_dir.clone().unwrap_or_else(|| registration.directory().to_owned());
    let _state_dir_lock = StateDirLock::for_launcher(&state_dir)?;

    let (mut world, record) =
        start_world(launcher, &args, &source, &key, &token, registration.directory()).await?;
    let record = Squad { pid: std::process::id(), supervisor: Some(supervisor), ..record };
    registration.announce(&record)?;
    let mut guards = Guards::new(
        launcher.clone(),
        roster,
        args.for_guards(record.world, &key),
        state_dir,
        args.metrics_ports(),
    );
    let mut viewer = None;
    let play = async {
        if !args.no_viewer {
            viewer = Some(
                Child::start(launcher, "view", args.for_viewer(record.observer, supervisor, &token)).await?,
            );
        }
        let requests = RequestQueue::serve(listener, &token)?;
        supervise(&mut world, &mut viewer, &mut guards, requests, &scenario.setup.faults).await
    };
    let outcome = stop.run_until_cancelled(play).await;

    // After a failure, the world's summary would look like the result of a complete run.
    world.is_silenced = matches!(outcome, Some(Err(_)));
    registration.withdraw::<Squad>();
    // The world stops before the guards, so that it does not report each guard as down.
    let stop_viewer = async {
        // A killed viewer does not make the run fail.
        if let Some(viewer) = viewer {
            let _outcome = viewer.stop(GRACE).await;
        }
    };
    let (world_outcome, _) = tokio::join!(world.stop(WORLD_GRACE), stop_viewer);
    let guards_outcome = guards.stop_all(GRACE).await;
    local_guards::remove_ended_runs();
    outcome.transpose()?;
    world_outcome?;
    guards_outcome
}

/// Starts the world, and returns the child and the registry record that it prints. The world gets the scenario's files
/// as the launcher read them.
async fn start_world(
    launcher: &Launcher,
    args: &UpArgs,
    source: &ScenarioSource,
    key: &Secret,
    token: &Secret,
    scratch: &Path,
) -> anyhow::Result<(Child, Squad)> {
    let inputs = scratch.join("inputs.json");
    std::fs::write(&inputs, source.inputs().pack())
        .with_context(|| format!("cannot write {}", inputs.display()))?;
    let world = Child::start(launcher, "world", args.for_world(source, key, token, &inputs)).await?;
    let record = serde_json::from_str(&world.first_line).context("the world did not say where it listens")?;
    Ok((world, record))
}

/// Starts the guards, and then handles supervisor requests and faults one at a time until the world exits.
async fn supervise(
    world: &mut Child,
    viewer: &mut Option<Child>,
    guards: &mut Guards,
    mut requests: RequestQueue,
    faults: &[Fault],
) -> anyhow::Result<()> {
    guards.start_all().await?;
    let mut reaping = tokio::time::interval(REAP_INTERVAL);
    loop {
        tokio::select! {
            Some(request) = requests.next() => {
                guards.reap();
                request.execute(guards).await;
            }
            line = world.next_line() => {
                let Some(line) = line else { return Ok(()) };
                match parse_supervisor_signal(&line) {
                    Some(tick) => guards.inject_faults(faults, tick).await?,
                    None => print_line(line)?,
                }
            }
            _ = reaping.tick() => {
                guards.reap();
                reap_viewer(viewer);
            }
        }
    }
}

fn reap_viewer(viewer: &mut Option<Child>) {
    let Some(child) = viewer else { return };
    let Some(status) = child.status() else { return };
    let pid = child.pid;
    let reason = format!("it ended with {status}; `posse view` starts another");
    tracing::warn!(target: topic::PROCESS, event = "viewer.down", guard = GuardId::WORLD, tick = 0, pid, reason);
    *viewer = None;
}
