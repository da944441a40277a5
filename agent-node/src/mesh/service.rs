//! The gRPC endpoint that peers call.

use std::sync::Arc;
use std::time::Duration;

use posse_common::limits::MAX_BATCH;
use posse_common::message::Message;
use posse_common::spec::{Invalid, within};
use posse_proto::v1::{self, peer_service_server::PeerService};
use tokio::sync::watch;
use tonic::{Request, Response, Status};

use super::Shared;
use super::book::Contact;

/// A caller can be briefed a moment before he is, so he holds a call for this long before refusing it.
const BRIEFING_GRACE: Duration = Duration::from_millis(500);

pub(super) struct Service {
    pub(super) current: watch::Receiver<Option<Arc<Shared>>>,
}

impl Service {
    /// Checks that the caller is in his run, and notes where to call back.
    async fn admit(&self, from: Option<v1::Contact>) -> Result<Arc<Shared>, Status> {
        let caller = Contact::try_from(from.unwrap_or_default()).map_err(|bad| invalid(bad.under("from")))?;
        let mut current = self.current.clone();
        let _ = tokio::time::timeout(BRIEFING_GRACE, current.wait_for(Option::is_some)).await;
        let shared = current
            .borrow()
            .clone()
            .ok_or_else(|| Status::unavailable("this guard has not joined a world"))?;
        if caller.identity.run != shared.me.identity.run {
            return Err(Status::failed_precondition("this guard is in another run"));
        }
        shared.book.send_if_modified(|book| book.learn(caller));
        Ok(shared)
    }
}

#[tonic::async_trait]
impl PeerService for Service {
    async fn hello(&self, request: Request<v1::HelloRequest>) -> Result<Response<v1::HelloResponse>, Status> {
        let v1::HelloRequest { from, book: theirs } = request.into_inner();
        let shared = self.admit(from).await?;
        shared.book.send_if_modified(|book| book.learn_all(theirs));
        let book = shared.book.borrow().to_wire();
        Ok(Response::new(v1::HelloResponse { book }))
    }

    async fn deliver(
        &self,
        request: Request<v1::DeliverRequest>,
    ) -> Result<Response<v1::DeliverResponse>, Status> {
        let v1::DeliverRequest { from, to, messages } = request.into_inner();
        let shared = self.admit(from).await?;
        if to != shared.me.identity.guard.as_str() {
            return Err(Status::not_found(format!("this is {}", shared.me.identity.guard)));
        }
        within("the number of messages", messages.len(), 0..=MAX_BATCH).map_err(invalid)?;
        let known = messages.into_iter().filter(|message| message.payload.is_some());
        let batch = known
            .map(|wire| Message::try_from(wire).map(Arc::new))
            .collect::<Result<_, _>>()
            .map_err(invalid)?;
        shared.inbox.try_send(batch).map_err(|_| Status::resource_exhausted("this guard's inbox is full"))?;
        Ok(Response::new(v1::DeliverResponse {}))
    }
}

fn invalid(problem: Invalid) -> Status {
    Status::invalid_argument(problem.to_string())
}
