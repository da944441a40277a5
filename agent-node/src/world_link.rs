//! The guard's stream to the world.

use posse_proto::v1::world_service_client::WorldServiceClient;
use posse_proto::v1::{self, join::Who, play_request, play_response::Kind};
use posse_proto::{MAX_WORLD_MESSAGE_BYTES, PROTOCOL_VERSION};
use posse_shell::net::{Address, KEEPALIVE_INTERVAL, KEEPALIVE_TIMEOUT, WORLD_PORT};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

const QUEUE: usize = 256;
/// With more observations than this waiting, he skips to the newest instead of acting in the past.
const TOLERATED_BACKLOG: usize = 5;

/// An open stream. Dropping it tells the world that the guard is down.
pub(crate) struct WorldLink {
    replies: mpsc::Sender<v1::PlayRequest>,
    incoming: mpsc::Receiver<Result<Kind, Status>>,
    _reader: JoinSet<()>,
}

impl WorldLink {
    pub(crate) async fn join(world: &Address<WORLD_PORT>, who: Who) -> Result<(Self, v1::Briefing), Status> {
        let endpoint = world
            .endpoint()
            .http2_keep_alive_interval(KEEPALIVE_INTERVAL)
            .keep_alive_timeout(KEEPALIVE_TIMEOUT);
        let mut client = WorldServiceClient::new(endpoint.connect_lazy())
            .max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
        let (replies, requests) = mpsc::channel(QUEUE);
        let join = play_request::Kind::Join(v1::Join { protocol_version: PROTOCOL_VERSION, who: Some(who) });
        replies.try_send(v1::PlayRequest { kind: Some(join) }).expect("the queue is new");
        let mut stream = client.play(ReceiverStream::new(requests)).await?.into_inner();
        let Kind::Briefing(briefing) = read(&mut stream).await? else {
            return Err(Status::unknown("the world sent no briefing"));
        };
        let ((queue, incoming), mut reader) = (mpsc::channel(QUEUE), JoinSet::new());
        reader.spawn(async move { while queue.send(read(&mut stream).await).await.is_ok() {} });
        Ok((Self { replies, incoming, _reader: reader }, briefing))
    }

    /// The next message that is still worth acting on.
    pub(crate) async fn next(&mut self) -> Result<Kind, Status> {
        let mut next = self.incoming.recv().await.ok_or_else(closed)??;
        let waiting = self.incoming.len();
        for _ in 0..if waiting > TOLERATED_BACKLOG { waiting } else { 0 } {
            if matches!(next, Kind::Observation(_)) {
                next = self.incoming.recv().await.ok_or_else(closed)??;
            }
        }
        Ok(next)
    }

    /// A reply that cannot be queued is as good as late, and a broken stream shows in `next`.
    pub(crate) fn reply(&self, reply: v1::Reply) {
        let _ = self.replies.try_send(v1::PlayRequest { kind: Some(play_request::Kind::Reply(reply)) });
    }
}

/// Skips kinds of message that a newer world may have added.
async fn read(stream: &mut Streaming<v1::PlayResponse>) -> Result<Kind, Status> {
    loop {
        if let Some(kind) = stream.message().await?.ok_or_else(closed)?.kind {
            return Ok(kind);
        }
    }
}

fn closed() -> Status {
    Status::unavailable("the world closed the stream")
}
