//! The gRPC service that a guard's peers call.

use std::sync::Arc;
use std::time::{Duration, Instant};

use posse_common::ids::{Identity, Tick};
use posse_common::limits::{MAX_BATCH, MESSAGE_LIFETIME_TICKS};
use posse_common::message::Message;
use posse_common::spec::{Invalid, count_within};
use posse_proto::v1::{self, peer_service_server::PeerService};
use posse_proto::{check_compatible, refusal};
use posse_runtime::metrics;
use prost::Message as _;
use tokio::sync::watch;
use tonic::{Code, Request, Response, Status, Streaming};

use super::Shared;
use super::address_book::Contact;

/// How long a call waits for the receiver's briefing before it is refused. The caller may have been briefed slightly
/// earlier.
const BRIEFING_GRACE: Duration = Duration::from_millis(500);

pub(super) struct Service {
    pub(super) current: watch::Receiver<Option<Arc<Shared>>>,
}

impl Service {
    async fn await_joined(&self) -> Result<Arc<Shared>, Status> {
        if let Some(shared) = &*self.current.borrow() {
            return Ok(shared.clone());
        }
        let mut current = self.current.clone();
        let _ = tokio::time::timeout(BRIEFING_GRACE, current.wait_for(Option::is_some)).await;
        current.borrow().clone().ok_or_else(|| Status::unavailable("this guard has not joined a world"))
    }
}

/// Checks that the caller is in the receiver's run, and records the caller's address.
fn admit(shared: &Shared, sender: Option<v1::Contact>) -> Result<Identity, Status> {
    let caller = Contact::try_from(sender.unwrap_or_default()).map_err(|bad| invalid(bad.under("sender")))?;
    let identity = caller.identity.clone();
    let run = shared.me.identity.run;
    if identity.run != run {
        let problem =
            format!("the caller is in run {:016x}, and this guard in run {:016x}", identity.run.0, run.0);
        return Err(Status::failed_precondition(problem));
    }
    shared.book.send_if_modified(|book| book.record_caller(caller, Instant::now()));
    Ok(identity)
}

#[tonic::async_trait]
impl PeerService for Service {
    async fn hello(&self, request: Request<v1::HelloRequest>) -> Result<Response<v1::HelloResponse>, Status> {
        let v1::HelloRequest { sender, book: theirs, protocol_version, map_revision } = request.into_inner();
        let shared = self.await_joined().await?;
        check_compatible("this guard", protocol_version, map_revision, shared.grid.revision())?;
        admit(&shared, sender)?;
        shared.book.send_if_modified(|book| book.merge(theirs, Instant::now()));
        let book = shared.book.borrow().to_wire();
        Ok(Response::new(v1::HelloResponse { book }))
    }

    async fn deliver(
        &self,
        request: Request<Streaming<v1::DeliverRequest>>,
    ) -> Result<Response<v1::DeliverResponse>, Status> {
        let mut batches = request.into_inner();
        let mut unknown = None;
        while let Some(batch) = batches.message().await? {
            if unknown.is_none() {
                unknown = batch.messages.iter().position(|message| message.payload.is_none());
            }
            let shared = self.await_joined().await?;
            take_batch(&shared, batch)?;
        }
        match unknown {
            Some(index) => Err(Status::unimplemented(format!(
                "messages[{index}] is of an unknown kind; the rest were taken"
            ))),
            None => Ok(Response::new(v1::DeliverResponse {})),
        }
    }
}

/// Puts every message of a known kind in the mailbox, or none if any message is invalid.
fn take_batch(shared: &Shared, batch: v1::DeliverRequest) -> Result<(), Status> {
    let bytes = batch.encoded_len();
    let v1::DeliverRequest { sender, receiver, messages } = batch;
    let caller = admit(shared, sender)?;
    if receiver != shared.me.identity.guard.as_str() {
        return Err(Status::not_found(format!("this is {}", shared.me.identity.guard)));
    }
    count_within("messages", messages.len(), 0..=MAX_BATCH).map_err(invalid)?;
    let present = shared.mailbox().last_tick;
    let read = |(index, wire): (usize, v1::Message)| {
        let message = read_message(shared, &caller, present, wire);
        message.map(Arc::new).map_err(|bad| invalid(bad.under(format!("messages[{index}]"))))
    };
    let known = messages.into_iter().enumerate().filter(|(_, message)| message.payload.is_some());
    let batch: Vec<_> = known.map(read).collect::<Result<_, _>>()?;
    metrics::record_traffic("received", batch.len(), bytes);
    shared.mailbox().push(&caller.guard, batch, bytes)
}

/// Converts and checks one message. `present` is the receiver's last tick, once it has played one.
fn read_message(
    shared: &Shared,
    caller: &Identity,
    present: Option<Tick>,
    wire: v1::Message,
) -> Result<Message, Invalid> {
    let message = Message::try_from(wire)?;
    if message.from != *caller {
        return Err(Invalid::new("is not the caller").under("sender"));
    }
    // A receiver that has fallen behind must still get what was sent meanwhile.
    if let Some(present) = present
        && message.tick.since(present) > MESSAGE_LIFETIME_TICKS
    {
        return Err(Invalid::new(format!("{} is in the future; it is {present}", message.tick)).under("tick"));
    }
    // The core would drop an invalid message too, but only here can the sender be told why.
    message.validate(&shared.grid, shared.targets)?;
    Ok(message)
}

fn invalid(problem: Invalid) -> Status {
    refusal(Code::InvalidArgument, problem)
}
