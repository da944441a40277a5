//! The guard's stream to the world.

use std::time::Duration;

use posse_common::limits::{MAX_QUEUED_TICKS, MAX_WORLD_MESSAGE_BYTES};
use posse_proto::v1::world_service_client::WorldServiceClient;
use posse_proto::v1::{self, play_request, play_response::Kind};
use posse_runtime::access::AuthChannel;
use posse_runtime::net::KEEPALIVE_TIMEOUT;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

/// With more queued observations than this, the guard skips to the newest instead of acting on stale ones.
const TOLERATED_BACKLOG: usize = 5;
/// Long enough for the largest map to cross a slow network.
const BRIEFING_TIMEOUT: Duration = Duration::from_secs(60);

/// How long a guard that is leaving waits for the world to read its last reply.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// An open stream to the world. Dropping the link tells the world that the guard is down.
pub(crate) struct WorldLink {
    replies: mpsc::Sender<v1::PlayRequest>,
    held_reply: Option<v1::Reply>,
    incoming: mpsc::Receiver<Result<Kind, Status>>,
    /// The tick of the latest observation to arrive.
    pub(crate) latest_tick: watch::Receiver<u64>,
    _reader: JoinSet<()>,
}

impl WorldLink {
    pub(crate) async fn join(channel: AuthChannel, join: v1::Join) -> Result<(Self, v1::Briefing), Status> {
        let mut client = WorldServiceClient::new(channel).max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
        let (replies, requests) = mpsc::channel(MAX_QUEUED_TICKS);
        replies
            .try_send(v1::PlayRequest { kind: Some(play_request::Kind::Join(join)) })
            .expect("the queue is new");
        let no_answer = |_| Status::deadline_exceeded("the world does not answer");
        let opened = timeout(KEEPALIVE_TIMEOUT, client.play(ReceiverStream::new(requests))).await;
        let mut stream = opened.map_err(no_answer)??.into_inner();
        let first = timeout(BRIEFING_TIMEOUT, read(&mut stream)).await.map_err(no_answer)??;
        let Kind::Briefing(briefing) = first else {
            return Err(Status::unknown("the world sent no briefing"));
        };
        let (queue, incoming) = mpsc::channel(MAX_QUEUED_TICKS);
        let (tick_sender, latest_tick) = watch::channel(0);
        let mut reader = JoinSet::new();
        reader.spawn(relay(stream, queue, tick_sender));
        Ok((Self { replies, held_reply: None, incoming, latest_tick, _reader: reader }, briefing))
    }

    /// Returns the next message that is not stale, and the number of observations that were skipped to reach it.
    pub(crate) async fn next(&mut self) -> Result<(Kind, u64), Status> {
        let mut next = self.incoming.recv().await.ok_or_else(closed)??;
        let mut skipped = 0;
        // After a freeze, the rest of the backlog may still be on its way in from the socket.
        if !self.incoming.is_empty() {
            tokio::task::yield_now().await;
        }
        let is_behind = self.incoming.len() > TOLERATED_BACKLOG;
        while is_behind
            && matches!(next, Kind::Observation(_))
            && let Ok(newer) = self.incoming.try_recv()
        {
            next = newer?;
            skipped += 1;
        }
        Ok((next, skipped))
    }

    /// Keeps a reply until it is released or the link is closed.
    pub(crate) fn hold_reply(&mut self, reply: v1::Reply) {
        self.held_reply = Some(reply);
    }

    /// Queues the held reply. Errors are ignored: a reply that finds the queue full would be late anyway, and `next`
    /// reports a broken stream.
    pub(crate) fn release_reply(&mut self) {
        if let Some(reply) = self.held_reply.take() {
            let _ = self.replies.try_send(v1::PlayRequest { kind: Some(play_request::Kind::Reply(reply)) });
        }
    }

    /// Ends the stream after the last reply, whose counters the summary needs if it is to agree with the guard's log.
    pub(crate) async fn close(mut self) {
        self.release_reply();
        drop(self.replies);
        let _ = timeout(CLOSE_TIMEOUT, async { while self.incoming.recv().await.is_some() {} }).await;
    }
}

async fn relay(
    mut stream: Streaming<v1::PlayResponse>,
    queue: mpsc::Sender<Result<Kind, Status>>,
    tick_sender: watch::Sender<u64>,
) {
    loop {
        let message = read(&mut stream).await;
        if let Ok(Kind::Observation(observation)) = &message {
            tick_sender.send_replace(observation.tick);
        }
        let is_last = message.is_err();
        if queue.send(message).await.is_err() || is_last {
            return;
        }
    }
}

/// Reads the next message, skipping the unknown kinds that a newer world may send.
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
