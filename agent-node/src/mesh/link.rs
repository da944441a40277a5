//! The way to one peer. Each has a task and a queue of its own, so a frozen peer delays nobody else.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use posse_common::ids::GuardId;
use posse_common::limits::MAX_QUEUED_BATCHES;
use posse_common::message::Message;
use posse_proto::v1::{DeliverRequest, peer_service_client::PeerServiceClient};
use posse_shell::access::Line;
use posse_shell::metrics;
use posse_shell::net::cause;
use prost::Message as _;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Shared;
use super::book::Contact;

const LIVE_DEADLINE: Duration = Duration::from_secs(2);
/// In lockstep a lost batch changes the run, so he is patient with a busy machine.
const LOCKSTEP_DEADLINE: Duration = Duration::from_secs(10);
/// An unused connection is closed after this long, so that sockets follow who his peers are now.
const IDLE: Duration = Duration::from_secs(20);
const ASK_AGAIN: Duration = Duration::from_millis(25);

/// A batch, and a sender whose dropping says that it is delivered or given up.
type Parcel = (Vec<Arc<Message>>, oneshot::Sender<()>);

pub(super) struct Link {
    queue: mpsc::Sender<Parcel>,
    /// He has let a deadline pass, and is not waited for until he answers again.
    stalled: Arc<AtomicBool>,
}

impl Link {
    pub(super) fn open(shared: &Arc<Shared>, peer: GuardId, tasks: &mut JoinSet<()>) -> Self {
        let (queue, parcels) = mpsc::channel(MAX_QUEUED_BATCHES);
        let stalled = Arc::new(AtomicBool::new(false));
        tasks.spawn(
            Courier { shared: shared.clone(), peer, stalled: stalled.clone(), connection: None }.run(parcels),
        );
        Self { queue, stalled }
    }

    /// The receipt, if one is worth waiting for, resolves when the batch is delivered or given up.
    pub(super) fn post(&self, shared: &Shared, messages: Vec<Arc<Message>>) -> Option<oneshot::Receiver<()>> {
        let ((done, receipt), count) = (oneshot::channel(), messages.len());
        if self.queue.try_send((messages, done)).is_err() {
            shared.count_dropped(count);
        }
        (shared.lockstep && !self.stalled.load(Ordering::Relaxed)).then_some(receipt)
    }
}

struct Courier {
    shared: Arc<Shared>,
    peer: GuardId,
    stalled: Arc<AtomicBool>,
    connection: Option<(Contact, PeerServiceClient<Line>)>,
}

impl Courier {
    async fn run(mut self, mut parcels: mpsc::Receiver<Parcel>) {
        // Only once: a guard who never started must not hold up every later batch.
        if timeout(self.deadline(), self.await_address()).await.is_err() {
            self.shared.warn_if_alone();
        }
        loop {
            let (messages, _done) = match timeout(IDLE, parcels.recv()).await {
                Ok(Some(parcel)) => parcel,
                Ok(None) => return,
                Err(_) => {
                    self.connection = None;
                    continue;
                }
            };
            let outcome = timeout(self.deadline(), self.deliver(&messages)).await;
            self.stalled.store(outcome.is_err(), Ordering::Relaxed);
            if let Err(reason) = outcome.unwrap_or_else(|_| Err("timed out".to_owned())) {
                self.give_up(&messages, &reason);
            }
        }
    }

    fn deadline(&self) -> Duration {
        if self.shared.lockstep && !self.stalled.load(Ordering::Relaxed) {
            LOCKSTEP_DEADLINE
        } else {
            LIVE_DEADLINE
        }
    }

    async fn await_address(&self) {
        let mut book = self.shared.book.subscribe();
        while book.borrow_and_update().get(&self.peer).is_none() {
            self.shared.address_wanted.notify_one();
            let _ = timeout(ASK_AGAIN, book.changed()).await;
        }
    }

    async fn deliver(&mut self, messages: &[Arc<Message>]) -> Result<(), String> {
        let contact = self.shared.book.borrow().get(&self.peer).cloned().ok_or("his address is not known")?;
        self.connection.take_if(|(connected, _)| *connected != contact);
        let connect = || (contact.clone(), self.shared.call(&contact.address));
        let (_, client) = self.connection.get_or_insert_with(connect);
        let messages = messages.iter().map(|message| (&**message).into()).collect();
        let request =
            DeliverRequest { from: Some((&self.shared.me).into()), to: self.peer.to_string(), messages };
        metrics::note_traffic("sent", request.messages.len(), request.encoded_len());
        client.deliver(request).await.map(drop).map_err(|status| cause(&status))
    }

    /// Timeouts and keepalive failures come under several codes, so any failure means a new connection.
    fn give_up(&mut self, messages: &[Arc<Message>], reason: &str) {
        self.connection = None;
        self.shared.count_dropped(messages.len());
        self.shared.address_wanted.notify_one();
        let (guard, tick) =
            (&self.shared.me.identity.guard, messages.last().map_or(0, |message| message.tick.0));
        tracing::debug!(event = "batch.dropped", %guard, tick, peer = %self.peer, messages = messages.len(), reason);
    }
}
