//! Joins a world, with retries, and detects a dead stream when the world goes silent.

use std::time::Duration;

use anyhow::anyhow;
use posse_proto::v1;
use posse_runtime::access::{BearerInterceptor, EndpointConnector};
use posse_runtime::exit::BadInput;
use posse_runtime::net::{self, Address, WORLD_PORT};
use posse_runtime::registry::WorldFinder;
use posse_runtime::tls::{PlaintextArgs, TrustArgs};
use posse_runtime::topic;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tonic::{Code, Status};

use crate::world_link::WorldLink;

const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(1);
/// How long to retry while the world says that this guard is already up. The world takes less time than this to detect
/// that a previous incarnation has vanished.
const ALREADY_UP_TIMEOUT: Duration = Duration::from_secs(10);
/// After this long without an observation, and then `SILENCE_RECHECK` more, the guard tries to join again.
const SILENCE_TIMEOUT: Duration = Duration::from_millis(2500);
const SILENCE_RECHECK: Duration = Duration::from_millis(500);

/// The result of a successful join.
pub(crate) struct Joined {
    pub(crate) link: WorldLink,
    pub(crate) briefing: v1::Briefing,
    pub(crate) address: Address<WORLD_PORT>,
}

/// Opens a guard's stream to the world.
pub(crate) struct Connector {
    pub(crate) name: String,
    pub(crate) world: WorldFinder<WORLD_PORT>,
    pub(crate) trust: TrustArgs,
    pub(crate) plaintext: PlaintextArgs,
    pub(crate) endpoints: EndpointConnector,
    pub(crate) bearer: BearerInterceptor,
    pub(crate) join: v1::Join,
}

impl Connector {
    /// Joins the world. Retries with exponential backoff, since the world may start after the guard.
    pub(crate) async fn join(&self) -> anyhow::Result<Joined> {
        let mut backoff = FIRST_RETRY;
        let mut has_logged = false;
        let mut already_up_since = None;
        loop {
            let status = match self.attempt().await? {
                Ok(joined) => return Ok(joined),
                Err(status) => status,
            };
            if status.code() == Code::AlreadyExists {
                let since = already_up_since.get_or_insert_with(Instant::now);
                if since.elapsed() > ALREADY_UP_TIMEOUT {
                    return Err(anyhow!(refusal(self.locate()?, &status)));
                }
            }
            if !has_logged {
                has_logged = true;
                let address = self.locate()?.map(|address| address.to_string());
                tracing::info!(
                    target: topic::PROCESS, event = "world.awaited",
                    guard = self.name,
                    tick = 0,
                    address,
                    reason = net::cause(&status)
                );
            }
            sleep(backoff).await;
            backoff = (backoff * 2).min(LONGEST_RETRY);
        }
    }

    /// Returns once a silent world accepts a new join, which proves that the guard's current stream is dead.
    ///
    /// A keepalive timeout would not do: a world that was only frozen would resume to find every guard disconnected.
    /// Here the streams stay open, and the resumed world refuses the new joins as a paused world does.
    pub(crate) async fn rejoin_if_dropped(
        &self,
        mut latest_tick: watch::Receiver<u64>,
    ) -> anyhow::Result<Joined> {
        let mut has_logged = false;
        loop {
            while let Ok(Ok(())) = timeout(SILENCE_TIMEOUT, latest_tick.changed()).await {
                has_logged = false;
            }
            // If the guard itself was frozen, observations or the end of the stream are still waiting to be read.
            match timeout(SILENCE_RECHECK, latest_tick.changed()).await {
                Ok(Ok(())) => continue,
                Ok(Err(_ended)) => return std::future::pending().await,
                Err(_) => {}
            }
            match self.attempt().await? {
                Ok(joined) => return Ok(joined),
                Err(status) if status.code() != Code::AlreadyExists && !has_logged => {
                    has_logged = true;
                    let tick = *latest_tick.borrow();
                    tracing::warn!(
                        target: topic::PROCESS, event = "world.silent",
                        guard = self.name,
                        tick,
                        reason = net::cause(&status)
                    );
                }
                Err(_) => {}
            }
        }
    }

    /// Returns the world's address, if known. Fails if the guard is not allowed to call that address.
    pub(crate) fn locate(&self) -> anyhow::Result<Option<Address<WORLD_PORT>>> {
        let found = self.world.locate()?;
        if let Some(address) = &found {
            self.plaintext.check_calling(address, &self.trust)?;
        }
        Ok(found)
    }

    /// Tries once to join. The outer error is permanent, and the inner error is worth a retry.
    async fn attempt(&self) -> anyhow::Result<Result<Joined, Status>> {
        let Some(address) = self.locate()? else {
            return Ok(Err(Status::unavailable(self.world.describe_absence())));
        };
        let channel = self.bearer.channel(self.endpoints.endpoint(&address));
        let status = match WorldLink::join(channel, self.join.clone()).await {
            Ok((link, briefing)) => return Ok(Ok(Joined { link, briefing, address })),
            Err(status) => status,
        };
        match status.code() {
            Code::NotFound | Code::InvalidArgument | Code::Unauthenticated => {
                Err(BadInput::error(refusal(Some(address), &status)))
            }
            Code::FailedPrecondition | Code::ResourceExhausted => {
                Err(anyhow!(refusal(Some(address), &status)))
            }
            Code::Unimplemented => Err(anyhow!("what listens at {address} is not a Posse world")),
            _ => Ok(Err(status)),
        }
    }
}

fn refusal(world: Option<Address<WORLD_PORT>>, status: &Status) -> String {
    let place = world.map(|address| format!(" at {address}")).unwrap_or_default();
    format!("the world{place} refused: {}", status.message())
}
