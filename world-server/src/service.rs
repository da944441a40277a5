//! The gRPC handler. It turns each stream into calls on the task that owns the world.

use posse_common::ids::{GuardId, Tick};
use posse_common::reply::Reply;
use posse_proto::PROTOCOL_VERSION;
use posse_proto::v1::world_service_server::WorldService;
use posse_proto::v1::{PlayRequest, PlayResponse, join::Who, play_request::Kind};
use posse_shell::net::KEEPALIVE_TIMEOUT;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

/// Messages queued for one guard. If he falls further behind, he misses observations.
const BACKLOG: usize = 32;

pub(crate) type Outbound = mpsc::Sender<Result<PlayResponse, Status>>;

/// What a stream asks of the world. One stream's calls arrive in order, and end with `Left`.
pub(crate) enum Call {
    Join { who: Who, outbound: Outbound, verdict: oneshot::Sender<Result<GuardId, Status>> },
    Reply { guard: GuardId, tick: Tick, reply: Box<Reply> },
    Left { guard: GuardId },
}

pub(crate) struct Service {
    pub(crate) calls: mpsc::Sender<Call>,
}

#[tonic::async_trait]
impl WorldService for Service {
    type PlayStream = ReceiverStream<Result<PlayResponse, Status>>;

    async fn play(
        &self,
        request: Request<Streaming<PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        let (outbound, responses) = mpsc::channel(BACKLOG);
        let calls = self.calls.clone();
        // In a task of its own, so that a caller who hangs up halfway through joining is still seen to leave.
        tokio::spawn(async move {
            if let Err(status) = attend(request.into_inner(), &calls, &outbound).await {
                let _ = outbound.try_send(Err(status));
            }
        });
        Ok(Response::new(ReceiverStream::new(responses)))
    }
}

async fn attend(
    mut inbound: Streaming<PlayRequest>,
    calls: &mpsc::Sender<Call>,
    outbound: &Outbound,
) -> Result<(), Status> {
    let who = read_join(&mut inbound).await?;
    let (verdict, answer) = oneshot::channel();
    calls.send(Call::Join { who, outbound: outbound.clone(), verdict }).await.map_err(|_| closing())?;
    let guard = answer.await.map_err(|_| closing())??;
    let outcome = forward_replies(&guard, &mut inbound, calls).await;
    calls.send(Call::Left { guard }).await.map_err(|_| closing())?;
    outcome
}

async fn read_join(inbound: &mut Streaming<PlayRequest>) -> Result<Who, Status> {
    let first = tokio::time::timeout(KEEPALIVE_TIMEOUT, inbound.message()).await;
    let first = first.map_err(|_| Status::deadline_exceeded("no Join arrived"))??;
    let Some(PlayRequest { kind: Some(Kind::Join(join)) }) = first else {
        return Err(Status::invalid_argument("the first message must be a Join"));
    };
    if join.protocol_version != PROTOCOL_VERSION {
        let problem = format!(
            "the guard speaks protocol version {}, and the world {PROTOCOL_VERSION}",
            join.protocol_version
        );
        return Err(Status::failed_precondition(problem));
    }
    join.who.ok_or_else(|| Status::invalid_argument("a Join needs `guard` or `recruit_key`"))
}

async fn forward_replies(
    guard: &GuardId,
    inbound: &mut Streaming<PlayRequest>,
    calls: &mpsc::Sender<Call>,
) -> Result<(), Status> {
    while let Some(request) = inbound.message().await? {
        let Some(Kind::Reply(wire)) = request.kind else {
            return Err(Status::invalid_argument("after the Join, every message must be a Reply"));
        };
        let tick = Tick(wire.tick);
        let reply = Reply::try_from(wire).map_err(|bad| Status::invalid_argument(bad.to_string()))?;
        calls
            .send(Call::Reply { guard: guard.clone(), tick, reply: Box::new(reply) })
            .await
            .map_err(|_| closing())?;
    }
    Ok(())
}

pub(crate) fn closing() -> Status {
    Status::unavailable("the world is shutting down")
}
