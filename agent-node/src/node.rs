//! The life of the process: join the world, work, and join again whenever it is lost.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use posse_agent_core::{Agent, Registries, Snapshot};
use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Round, Tick};
use posse_proto::v1::{self, join::Who};
use posse_shell::exit::{BadInput, print_line};
use posse_shell::net::{self, Address, GUARD_PORT};
use posse_shell::stop;
use tokio::net::UdpSocket;
use tokio::time::Instant;
use tonic::Code;
use tracing::{info, warn};

use crate::args::AgentArgs;
use crate::checkpoint::{Checkpoint, prepare_state_dir};
use crate::mesh::Mesh;
use crate::shift::{End, Shift};
use crate::world_link::WorldLink;

const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(1);
/// Longer than the world takes to notice that a predecessor has gone without a word.
const SEAT_PATIENCE: Duration = Duration::from_secs(10);

/// Runs one guard until the run finishes or he is told to stop. `registries` may hold an embedder's kinds.
pub async fn serve(args: AgentArgs, registries: Registries) -> anyhow::Result<()> {
    args.log.install();
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let mut node = Node::start(args, registries).await?;
    let outcome = stop.run_until_cancelled(node.live()).await;
    if let Some(shift) = &mut node.shift {
        shift.finish().await;
    }
    outcome.unwrap_or(Ok(()))
}

struct Node {
    args: AgentArgs,
    registries: Registries,
    mesh: Mesh,
    bound: SocketAddr,
    /// The present shift, or the last one while he is between worlds.
    shift: Option<Shift>,
}

impl Node {
    async fn start(mut args: AgentArgs, registries: Registries) -> anyhow::Result<Self> {
        args.state_dir.as_deref().map_or(Ok(()), prepare_state_dir)?;
        let local = args.world.is_loopback();
        let usual =
            SocketAddr::from((if local { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED }, GUARD_PORT));
        // Guards started by hand on one machine meet at the first of them, who got the usual port.
        if local && args.peers.is_empty() && args.listen.is_none() {
            args.peers.push(usual.into());
        }
        let listener = net::listen(args.listen, usual).await?;
        let bound = listener.local_addr()?;
        let node = Self {
            mesh: Mesh::serve(listener, args.peers.clone()).await?,
            args,
            registries,
            bound,
            shift: None,
        };
        node.args.guard.iter().for_each(|guard| node.log_started(guard));
        if node.args.supervised {
            print_line(bound)?;
        }
        Ok(node)
    }

    async fn live(&mut self) -> anyhow::Result<()> {
        loop {
            let (world, wire) = self.join().await?;
            let lockstep = wire.lockstep;
            let briefing = Briefing::try_from(wire).context("the world sent a bad briefing")?;
            if self.args.recruit && self.shift.is_none() {
                self.log_started(&briefing.identity.guard);
            }
            let peers = self.mesh.open(&briefing, self.advertised().await?, lockstep).await;
            let guard = briefing.identity.guard.clone();
            let (shift, restored_from) = self.begin_shift(briefing)?;
            let shift = self.shift.insert(shift);
            match shift.work(world, peers, restored_from).await {
                End::RunFinished => return Ok(()),
                End::WorldStopped => tracing::debug!(event = "world.stopped", %guard, tick = shift.tick.0),
                End::WorldLost(reason) => warn!(event = "world.lost", %guard, tick = shift.tick.0, reason),
            }
            shift.finish().await;
            self.mesh.close().await;
            tokio::time::sleep(LONGEST_RETRY).await;
        }
    }

    /// Keeps trying, since the world may start later than he does.
    async fn join(&self) -> anyhow::Result<(WorldLink, v1::Briefing)> {
        let (world, mut pause, mut said, mut taken_since) = (&self.args.world, FIRST_RETRY, false, None);
        loop {
            let status = match WorldLink::join(world, self.who()).await {
                Ok(joined) => return Ok(joined),
                Err(status) => status,
            };
            let refusal = format!("the world at {world} refused: {}", status.message());
            match status.code() {
                Code::NotFound | Code::InvalidArgument => return Err(BadInput::error(refusal)),
                Code::FailedPrecondition | Code::ResourceExhausted => bail!(refusal),
                Code::Unimplemented => bail!("what listens at {world} is not a Posse world"),
                Code::AlreadyExists
                    if taken_since.get_or_insert_with(Instant::now).elapsed() > SEAT_PATIENCE =>
                {
                    bail!(refusal)
                }
                _ if !std::mem::replace(&mut said, true) => {
                    let guard = self.args.guard.as_ref().map_or("recruit", GuardId::as_str);
                    info!(event = "world.awaited", guard, tick = 0, address = %world, reason = net::cause(&status));
                }
                _ => {}
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_RETRY);
        }
    }

    /// A recruit's key is the same after his container restarts, so he gets his own body back.
    fn who(&self) -> Who {
        match &self.args.guard {
            Some(guard) => Who::Guard(guard.to_string()),
            None => {
                Who::RecruitKey(format!("{}/{}", gethostname::gethostname().to_string_lossy(), self.bound))
            }
        }
    }

    async fn advertised(&self) -> anyhow::Result<Address<GUARD_PORT>> {
        if self.args.advertise.is_some() || !self.bound.ip().is_unspecified() {
            return Ok(self.args.advertise.clone().unwrap_or(self.bound.into()));
        }
        // Connecting a UDP socket sends nothing, and makes the system pick the interface that faces the world.
        let probe = UdpSocket::bind((self.bound.ip(), 0)).await?;
        let facing = probe.connect(self.args.world.to_string()).await.and_then(|()| probe.local_addr());
        let facing = facing.context("cannot tell which address peers should call; pass --advertise")?;
        Ok(SocketAddr::new(facing.ip().to_canonical(), self.bound.port()).into())
    }

    /// Also returns when the state that he resumes from was saved.
    fn begin_shift(&self, briefing: Briefing) -> anyhow::Result<(Shift, Option<(Round, Tick)>)> {
        let identity = briefing.identity.clone();
        let checkpoint =
            self.args.state_dir.as_ref().map(|directory| Checkpoint::new(directory, &identity.guard));
        let mut agent =
            Agent::new(briefing, self.registries.clone()).context("he cannot follow his briefing")?;
        let saved = match (&self.shift, &checkpoint) {
            (Some(last), _) if last.agent.briefing().identity.run == identity.run => {
                Ok(Some(last.agent.snapshot()))
            }
            (None, Some(checkpoint)) => checkpoint.read(),
            _ => Ok(None),
        };
        let restored_from = saved.and_then(|saved| resume(&mut agent, saved)).unwrap_or_else(|problem| {
            let file = checkpoint.as_ref().map(|checkpoint| checkpoint.path.display().to_string());
            let reason = format!("{problem:#}, so he starts blank");
            warn!(event = "checkpoint.unusable", guard = %identity.guard, tick = 0, file, reason);
            None
        });
        Ok((Shift::new(agent, checkpoint), restored_from))
    }

    fn log_started(&self, guard: &GuardId) {
        info!(event = "guard.started", %guard, tick = 0, pid = std::process::id(), address = %self.bound);
    }
}

fn resume(agent: &mut Agent, saved: Option<Snapshot>) -> anyhow::Result<Option<(Round, Tick)>> {
    match saved {
        Some(snapshot) => {
            let saved_at = (snapshot.round(), snapshot.tick());
            agent.restore(snapshot)?;
            Ok(Some(saved_at))
        }
        // Nobody has a checkpoint on first joining.
        None if agent.briefing().identity.incarnation.0 <= 1 => Ok(None),
        None => Err(anyhow!("it is missing")),
    }
}
