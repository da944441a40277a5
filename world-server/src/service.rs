//! The gRPC service for guards, which turns each stream into requests to the task that owns the world.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Identity, Tick};
use posse_common::limits::MAX_QUEUED_TICKS;
use posse_common::reply::Reply;
use posse_common::spec::Invalid;
use posse_proto::v1::world_service_server::WorldService;
use posse_proto::v1::{self, PlayRequest, PlayResponse, join::Who, play_request::Kind};
use posse_proto::{check_compatible, refusal};
use posse_runtime::net::KEEPALIVE_TIMEOUT;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Response, Status, Streaming};

/// The world's latest tick, shared with the tasks that serve the streams.
pub(crate) type LatestTick = Arc<AtomicU64>;

pub(crate) type Outbound = mpsc::Sender<Result<PlayResponse, Status>>;

/// A request from a guard's stream to the task that owns the world. One stream's requests arrive in order and end with
/// `Left`.
pub(crate) enum GuardRequest {
    Join { who: Who, outbound: Outbound, response: oneshot::Sender<Result<Identity, Status>> },
    Reply { from: Identity, tick: Tick, reply: Box<Reply> },
    Left { guard: GuardId },
}

#[derive(Clone)]
pub(crate) struct Service {
    pub(crate) requests: mpsc::Sender<GuardRequest>,
    pub(crate) grid: Arc<Grid>,
    pub(crate) latest_tick: LatestTick,
}

#[tonic::async_trait]
impl WorldService for Service {
    type PlayStream = ReceiverStream<Result<PlayResponse, Status>>;

    async fn play(
        &self,
        request: Request<Streaming<PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        let (outbound, responses) = mpsc::channel(MAX_QUEUED_TICKS);
        let service = self.clone();
        // The stream has its own task, so that `Left` is sent even if the guard disconnects partway through joining.
        tokio::spawn(async move {
            if let Err(status) = service.serve_stream(request.into_inner(), &outbound).await {
                let _ = outbound.try_send(Err(status));
            }
        });
        Ok(Response::new(ReceiverStream::new(responses)))
    }
}

impl Service {
    async fn serve_stream(
        &self,
        mut inbound: Streaming<PlayRequest>,
        outbound: &Outbound,
    ) -> Result<(), Status> {
        let who = self.read_join(&mut inbound).await?;
        let (response, answer) = oneshot::channel();
        self.send_request(GuardRequest::Join { who, outbound: outbound.clone(), response }).await?;
        let identity = answer.await.map_err(|_| shutting_down())??;
        let outcome = self.forward_replies(&identity, &mut inbound).await;
        self.send_request(GuardRequest::Left { guard: identity.guard }).await?;
        outcome
    }

    async fn read_join(&self, inbound: &mut Streaming<PlayRequest>) -> Result<Who, Status> {
        let first = tokio::time::timeout(KEEPALIVE_TIMEOUT, inbound.message()).await;
        let first = first.map_err(|_| Status::deadline_exceeded("no Join arrived"))??;
        let Some(PlayRequest { kind: Some(Kind::Join(join)) }) = first else {
            return Err(Status::invalid_argument("the first message must be a Join"));
        };
        check_compatible("the world", join.protocol_version, join.map_revision, self.grid.revision())?;
        join.who.ok_or_else(|| Status::invalid_argument("a Join needs `guard` or `recruit_key`"))
    }

    async fn forward_replies(
        &self,
        from: &Identity,
        inbound: &mut Streaming<PlayRequest>,
    ) -> Result<(), Status> {
        let mut answered = Tick(0);
        while let Some(request) = inbound.message().await? {
            let Some(Kind::Reply(wire)) = request.kind else {
                return Err(Status::invalid_argument("after the Join, every message must be a Reply"));
            };
            let tick = Tick(wire.tick);
            let reply =
                self.validate_reply(wire, answered).map_err(|bad| refusal(Code::InvalidArgument, bad))?;
            answered = tick;
            self.send_request(GuardRequest::Reply { from: from.clone(), tick, reply: Box::new(reply) })
                .await?;
        }
        Ok(())
    }

    /// Validates a reply, given the last tick that the guard `answered`. Each tick can be answered once, so no guard
    /// can send faster than the clock.
    fn validate_reply(&self, wire: v1::Reply, answered: Tick) -> Result<Reply, Invalid> {
        let latest_tick = self.latest_tick.load(Ordering::Relaxed);
        if wire.tick > latest_tick {
            return Err(
                Invalid::new(format!("{} is in the future; it is {latest_tick}", wire.tick)).under("tick")
            );
        }
        if wire.tick <= answered.0 {
            return Err(
                Invalid::new(format!("{} is not after {answered}, his last answer", wire.tick)).under("tick")
            );
        }
        let reply = Reply::try_from(wire)?;
        if let Some(destination) = reply.action.move_to {
            self.grid.check_inside(destination).map_err(|bad| bad.under("action.move_to"))?;
        }
        Ok(reply)
    }

    async fn send_request(&self, request: GuardRequest) -> Result<(), Status> {
        self.requests.send(request).await.map_err(|_| shutting_down())
    }
}

pub(crate) fn shutting_down() -> Status {
    Status::unavailable("the world is shutting down")
}
