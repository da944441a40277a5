//! The main loop of a guard's process: join the world, run a session, and join again whenever the world is lost.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, anyhow};
use posse_agent_core::{Agent, Registries, Snapshot};
use posse_common::briefing::Briefing;
use posse_common::fault::Fault;
use posse_common::fault_injector::FaultInjector;
use posse_common::ids::{GuardId, Identity, RunId};
use posse_proto::PROTOCOL_VERSION;
use posse_proto::v1::{self, join::Who};
use posse_runtime::access::{BearerInterceptor, EndpointConnector};
use posse_runtime::exit::{BadInput, print_after_log};
use posse_runtime::net::{self, GUARD_PORT};
use posse_runtime::registry::WorldFinder;
use posse_runtime::stderr::{self, Overflow};
use posse_runtime::topic;
use posse_runtime::{local_guards, stop};
use tracing::{info, warn};

use crate::advertise;
use crate::args::AgentArgs;
use crate::checkpoint::Checkpoint;
use crate::connector::{Connector, Joined};
use crate::mesh::Mesh;
use crate::session::{SavedAt, Session, SessionEnd};
use crate::state_dir::{self, StateDirLock};
use crate::world_link::WorldLink;

/// The delay before joining again. A world may keep listening briefly after its farewell, and a world that keeps
/// failing should not be flooded with joins.
const REJOIN_DELAY: Duration = Duration::from_secs(1);

/// Runs one guard until the run finishes or the process is told to stop. `registries` may hold an embedder's own layers
/// and sensors.
///
/// ```no_run
/// #[derive(clap::Parser)]
/// struct MyGuard {
///     #[command(flatten)]
///     args: posse_agent_node::AgentArgs,
/// }
///
/// #[tokio::main(flavor = "current_thread")]
/// async fn main() -> anyhow::Result<()> {
///     let registries = posse_agent_core::Registries::default();
///     posse_agent_node::serve(<MyGuard as clap::Parser>::parse().args, registries).await
/// }
/// ```
pub async fn serve(args: AgentArgs, registries: Registries) -> anyhow::Result<()> {
    args.log.install(Overflow::Drop);
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let mut node = Node::start(args, registries).await?;
    let outcome = stop.run_until_cancelled(node.run()).await;
    if let Some(world) = node.world.take() {
        world.close().await;
    }
    if let Some(session) = &mut node.session {
        session.finish().await;
    }
    local_guards::remove_ended_runs();
    stderr::flush();
    outcome.unwrap_or(Ok(()))
}

struct Node {
    args: AgentArgs,
    registries: Registries,
    mesh: Mesh,
    connector: Connector,
    bound: SocketAddr,
    /// The current session, or the previous one while the guard is disconnected.
    session: Option<Session>,
    /// The stream of the current session. It outlives a stop signal, so that it can be closed in good order.
    world: Option<WorldLink>,
}

impl Node {
    async fn start(args: AgentArgs, registries: Registries) -> anyhow::Result<Self> {
        if let Some(directory) = &args.state_dir {
            state_dir::prepare(directory)?;
        }
        let default = SocketAddr::from((Ipv4Addr::LOCALHOST, GUARD_PORT));
        check_reachable(&args)?;
        let key = args.key.source().load_for(args.listen.unwrap_or(default))?;
        args.plaintext.check_listening(args.listen.unwrap_or(default), &args.certificate)?;
        for peer in &args.peers {
            args.plaintext.check_calling(peer, &args.trust)?;
        }
        let listener = net::listen(args.listen, default).await?;
        let bound = listener.local_addr()?;
        let connector = Connector {
            name: args.name().to_owned(),
            world: WorldFinder::new(args.world.clone(), "--world", |squad| squad.world, &args.trust),
            trust: args.trust.clone(),
            plaintext: args.plaintext,
            endpoints: EndpointConnector::for_world(&args.trust)?,
            bearer: BearerInterceptor::new(&key),
            join: v1::Join {
                protocol_version: PROTOCOL_VERSION,
                who: Some(who(&args, bound)),
                map_revision: args.map_revision,
            },
        };
        connector.locate()?;
        let mesh = Mesh::serve(listener, &args, &key, EndpointConnector::for_guards(&args.trust)?).await?;
        args.metrics.serve(args.name()).await?;
        let node = Self { args, registries, mesh, connector, bound, session: None, world: None };
        if let Some(guard) = &node.args.guard {
            node.log_started(guard);
        }
        if node.args.supervised {
            print_after_log(bound)?;
        }
        Ok(node)
    }

    async fn run(&mut self) -> anyhow::Result<()> {
        let mut joined = self.connector.join().await?;
        loop {
            let end = self.run_session(joined).await?;
            self.mesh.close().await;
            joined = match end {
                SessionEnd::RunFinished => return Ok(()),
                SessionEnd::Rejoined(joined) => *joined,
                SessionEnd::WorldStopped | SessionEnd::WorldLost(_) => {
                    tokio::time::sleep(REJOIN_DELAY).await;
                    self.connector.join().await?
                }
            };
        }
    }

    async fn run_session(&mut self, joined: Joined) -> anyhow::Result<SessionEnd> {
        let Joined { link: world, briefing: mut wire, address: world_address } = joined;
        let bad_briefing = "the world sent a bad briefing";
        let faults = wire.faults.drain(..).map(Fault::try_from);
        let faults = faults.collect::<Result<Vec<_>, _>>().context(bad_briefing)?;
        let lockstep = wire.lockstep;
        let briefing = Briefing::try_from(wire).context(bad_briefing)?;
        let _state_dir_lock = self.lock_state_dir(briefing.identity.run)?;
        // Prepare the map on another thread, for the reason given at `Session::prepare_map`.
        let grid = briefing.grid.clone();
        tokio::task::spawn_blocking(move || grid.prepare()).await?;
        let guard = briefing.identity.guard.clone();
        if self.args.recruit && self.session.is_none() {
            self.log_started(&guard);
        }
        let Identity { run, incarnation, .. } = briefing.identity;
        let (run, omits) = (format!("{:016x}", run.0), topic::omitted());
        info!(target: topic::PROCESS, event = "guard.briefed", %guard, tick = 0, run, incarnation = incarnation.0, omits);
        let advertised = match &self.args.advertise {
            Some(address) => address.clone(),
            None => advertise::choose(self.bound, &world_address, &self.args.peers).await?.into(),
        };
        let peers = self.mesh.open(&briefing, advertised, lockstep).await;
        let fault_injector = FaultInjector::new(&faults, briefing.radio_seed, guard.clone());
        let (agent, checkpoint, restored_from) = self.create_agent(briefing)?;
        let session = self.session.insert(Session::new(agent, checkpoint, fault_injector));
        let latest_tick = world.latest_tick.clone();
        let world = self.world.insert(world);
        let end = tokio::select! {
            biased;
            end = session.run(world, peers, restored_from) => end,
            joined = self.connector.rejoin_if_dropped(latest_tick) => SessionEnd::Rejoined(Box::new(joined?)),
        };
        let has_said_farewell = matches!(end, SessionEnd::RunFinished | SessionEnd::WorldStopped);
        if let Some(world) = self.world.take().filter(|_| has_said_farewell) {
            world.close().await;
        }
        let tick = session.tick.0;
        match &end {
            SessionEnd::RunFinished => {}
            SessionEnd::WorldStopped => {
                tracing::debug!(target: topic::PROCESS, event = "world.stopped", %guard, tick)
            }
            SessionEnd::WorldLost(reason) => {
                warn!(target: topic::PROCESS, event = "world.lost", %guard, tick, reason)
            }
            SessionEnd::Rejoined(_) => {
                warn!(target: topic::PROCESS, event = "world.lost", %guard, tick, reason = "his stream went dead")
            }
        }
        session.finish().await;
        Ok(end)
    }

    fn lock_state_dir(&self, run: RunId) -> anyhow::Result<Option<StateDirLock>> {
        let Some(directory) = &self.args.state_dir else { return Ok(None) };
        let lock = StateDirLock::for_run(directory, run)?;
        // Only the first session checks: after a world restarts, this guard's peers may still hold locks for the old
        // run.
        if self.session.is_none() {
            lock.check_no_other_run(run)?;
        }
        Ok(Some(lock))
    }

    /// Creates the agent, and restores its state from the previous session or the checkpoint. Also returns when that
    /// state was saved.
    fn create_agent(
        &self,
        briefing: Briefing,
    ) -> anyhow::Result<(Agent, Option<Checkpoint>, Option<SavedAt>)> {
        let identity = briefing.identity.clone();
        let checkpoint =
            self.args.state_dir.as_ref().map(|directory| Checkpoint::new(directory, &identity.guard));
        let mut agent =
            Agent::new(briefing, self.registries.clone()).context("he cannot follow his briefing")?;
        let saved = match (&self.session, &checkpoint) {
            (Some(last), _) if last.agent.briefing().identity.run == identity.run => {
                Ok(Some(last.agent.snapshot()))
            }
            (None, Some(checkpoint)) => checkpoint.read(),
            _ => Ok(None),
        };
        let restored_from = saved.and_then(|saved| resume(&mut agent, saved)).unwrap_or_else(|problem| {
            let file = checkpoint.as_ref().map(|checkpoint| checkpoint.path.display().to_string());
            let reason = format!("{problem:#}, so he starts blank");
            warn!(target: topic::PROCESS, event = "checkpoint.unusable", guard = %identity.guard, tick = 0, file, reason);
            None
        });
        Ok((agent, checkpoint, restored_from))
    }

    fn log_started(&self, guard: &GuardId) {
        info!(target: topic::PROCESS, event = "guard.started", %guard, tick = 0, pid = std::process::id(), address = %self.bound);
    }
}

/// Rejects flags with which the guard could join the world but no peer could reach the guard.
fn check_reachable(args: &AgentArgs) -> anyhow::Result<()> {
    if args.trust.is_on() != args.certificate.is_on() {
        return Err(BadInput::error(
            "a guard both calls and listens, so TLS needs --tls-ca, --tls-cert and --tls-key",
        ));
    }
    if let Some(world) = &args.world
        && !world.is_loopback()
        && args.listen.is_none()
    {
        return Err(BadInput::error(format!(
            "the world at {world} is elsewhere, so say where peers may call, as in --listen 0.0.0.0:{GUARD_PORT}"
        )));
    }
    Ok(())
}

/// Returns the identity for the join request. A recruit's key survives a restart of its container, so the world gives
/// the recruit the same body.
fn who(args: &AgentArgs, bound: SocketAddr) -> Who {
    match &args.guard {
        Some(guard) => Who::Guard(guard.to_string()),
        None => Who::RecruitKey(format!("{}/{bound}", gethostname::gethostname().to_string_lossy())),
    }
}

fn resume(agent: &mut Agent, saved: Option<Snapshot>) -> anyhow::Result<Option<SavedAt>> {
    match saved {
        Some(snapshot) => {
            let saved_at = (snapshot.round(), snapshot.tick());
            agent.restore(snapshot)?;
            Ok(Some(saved_at))
        }
        // A first incarnation has no checkpoint.
        None if agent.briefing().identity.incarnation.0 <= 1 => Ok(None),
        None => Err(anyhow!("it is missing")),
    }
}
