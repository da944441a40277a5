//! Calling the real processes over gRPC, as another program would.

use posse_proto::v1::peer_service_client::PeerServiceClient;
use posse_proto::v1::world_service_client::WorldServiceClient;
use posse_proto::v1::{self, play_request, play_response};
use posse_runtime::access::{AuthChannel, BearerInterceptor};
use posse_runtime::secret::Source;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Status, Streaming};

use super::Sandbox;

pub(crate) const KEY: &str = "runtime/squad.key";
pub(crate) const TOKEN: &str = "runtime/observer.token";

pub(crate) type Stream = (mpsc::Sender<v1::PlayRequest>, Streaming<v1::PlayResponse>);

impl Sandbox {
    /// Shows whatever the file `secret` holds.
    pub(crate) fn pass(&self, secret: &str) -> BearerInterceptor {
        BearerInterceptor::new(&Source::token_in(&self.path(secret)).load().unwrap())
    }

    pub(crate) fn line(&self, address: &Value, secret: &str) -> AuthChannel {
        self.pass(secret).channel(super::endpoint(address.as_str().unwrap()))
    }
}

pub(crate) fn join(guard: &str) -> v1::Join {
    v1::Join { protocol_version: 1, who: Some(v1::join::Who::Guard(guard.to_owned())), map_revision: None }
}

pub(crate) async fn play(line: AuthChannel, join: v1::Join) -> Result<Stream, Status> {
    let (replies, requests) = mpsc::channel(8);
    replies.send(v1::PlayRequest { kind: Some(play_request::Kind::Join(join)) }).await.unwrap();
    Ok((replies, WorldServiceClient::new(line).play(ReceiverStream::new(requests)).await?.into_inner()))
}

/// Joins, and returns the identity that the world gives.
pub(crate) async fn seat(line: AuthChannel, join: v1::Join) -> Result<(v1::Identity, Stream), Status> {
    let mut stream = play(line, join).await?;
    match stream.1.message().await?.and_then(|response| response.kind) {
        Some(play_response::Kind::Briefing(briefing)) => Ok((briefing.identity.unwrap(), stream)),
        other => panic!("{other:?} is no briefing"),
    }
}

/// Somebody who calls one guard.
pub(crate) struct Caller {
    pub(crate) client: PeerServiceClient<AuthChannel>,
    pub(crate) identity: v1::Identity,
    pub(crate) to: String,
}

impl Caller {
    pub(crate) fn new(line: AuthChannel, identity: v1::Identity, to: &str) -> Self {
        Self { client: PeerServiceClient::new(line), identity, to: to.to_owned() }
    }

    pub(crate) fn contact(&self) -> Option<v1::Contact> {
        // Port 0 cannot be connected to, so a guard who calls back reaches nothing.
        Some(v1::Contact { identity: Some(self.identity.clone()), address: "127.0.0.1:0".to_owned() })
    }

    pub(crate) fn message(&self, tick: u64, payload: v1::message::Payload) -> v1::Message {
        v1::Message {
            sender: Some(self.identity.clone()),
            sequence: 1,
            round: 1,
            tick,
            payload: Some(payload),
        }
    }

    pub(crate) async fn hello(
        &mut self,
        protocol_version: u32,
        map_revision: Option<u64>,
    ) -> Result<(), Status> {
        let request =
            v1::HelloRequest { sender: self.contact(), book: Vec::new(), protocol_version, map_revision };
        self.client.hello(request).await.map(drop)
    }

    pub(crate) async fn deliver(&mut self, messages: Vec<v1::Message>) -> Result<(), Status> {
        self.client
            .deliver(tokio_stream::once(v1::DeliverRequest {
                sender: self.contact(),
                receiver: self.to.clone(),
                messages,
            }))
            .await
            .map(drop)
    }
}

#[track_caller]
pub(crate) fn assert_refused<T>(outcome: Result<T, Status>, code: Code, cause: &str) {
    let Err(status) = outcome else { panic!("it was let through, and not refused for: {cause}") };
    assert!(
        status.code() == code && status.message().contains(cause),
        "{status:?} is not {code:?} for: {cause}"
    );
}
