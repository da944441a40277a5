//! The outgoing link to one peer. Each link has its own task and queue, so a frozen peer delays no other peer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use posse_common::ids::GuardId;
use posse_common::limits::MAX_QUEUED_BATCHES;
use posse_common::message::Batch;
use posse_common::traffic::Discard;
use posse_proto::v1::{DeliverRequest, peer_service_client::PeerServiceClient};
use posse_runtime::access::AuthChannel;
use posse_runtime::metrics;
use posse_runtime::net::cause;
use posse_runtime::topic;
use prost::Message as _;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_stream::wrappers::ReceiverStream;

use super::Shared;
use super::address_book::Contact;

const LIVE_DEADLINE: Duration = Duration::from_secs(2);
/// In lockstep a lost batch changes the run, so the deadline allows for a busy machine.
const LOCKSTEP_DEADLINE: Duration = Duration::from_secs(10);
/// How long one streaming call carries batches. A call per batch would use most of the processor in a large squad, and
/// a call that never ended would not reveal a frozen peer.
const CALL_SPAN: Duration = Duration::from_secs(2);
/// An idle connection is closed after this long, so that the guard keeps sockets only to its current peers.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
/// In a large squad, calls and idle connections last this many times as long, since opening them is much of the load.
const LARGE_SQUAD_FACTOR: u32 = 4;
const ADDRESS_RETRY_INTERVAL: Duration = Duration::from_millis(25);

/// A batch that is queued for a peer.
struct Outgoing {
    batch: Batch,
    /// Dropped when the batch is delivered or given up, which resolves the receipt.
    _done: oneshot::Sender<()>,
}

pub(super) struct Link {
    queue: mpsc::Sender<Outgoing>,
    /// Set when the peer misses a deadline. The guard does not wait for the peer until the peer answers again.
    stalled: Arc<AtomicBool>,
}

impl Link {
    pub(super) fn open(shared: &Arc<Shared>, peer: GuardId, tasks: &mut JoinSet<()>) -> Self {
        let (queue, batches) = mpsc::channel(MAX_QUEUED_BATCHES);
        let stalled = Arc::new(AtomicBool::new(false));
        let sender = SenderTask { shared: shared.clone(), peer, stalled: stalled.clone(), connection: None };
        tasks.spawn_on(sender.run(batches), &shared.radio);
        Self { queue, stalled }
    }

    /// Queues a batch. In lockstep, unless the peer has stalled, returns a receipt that resolves when the batch is
    /// delivered or given up.
    pub(super) fn enqueue(&self, shared: &Shared, batch: Batch) -> Option<oneshot::Receiver<()>> {
        let (done, receipt) = oneshot::channel();
        if let Err(refused) = self.queue.try_send(Outgoing { batch, _done: done }) {
            shared.undelivered().push((refused.into_inner().batch, Discard::Full));
        }
        let should_wait = shared.lockstep && !self.stalled.load(Ordering::Relaxed);
        should_wait.then_some(receipt)
    }
}

/// The task that sends one link's batches.
struct SenderTask {
    shared: Arc<Shared>,
    peer: GuardId,
    stalled: Arc<AtomicBool>,
    connection: Option<(Contact, PeerServiceClient<AuthChannel>)>,
}

impl SenderTask {
    async fn run(mut self, mut batches: mpsc::Receiver<Outgoing>) {
        // Wait for the address only once, so that a peer that never started does not delay every later batch.
        if timeout(self.deadline(), self.await_address()).await.is_err() {
            self.shared.warn_if_alone();
        }
        loop {
            let first = match timeout(self.stretched(IDLE_TIMEOUT), batches.recv()).await {
                Ok(Some(batch)) => batch,
                Ok(None) => return,
                Err(_) => {
                    self.connection = None;
                    continue;
                }
            };
            let mut unconfirmed = vec![first];
            let limit = self.span() + self.deadline();
            let outcome = timeout(limit, self.call(&mut unconfirmed, &mut batches)).await;
            self.stalled.store(outcome.is_err(), Ordering::Relaxed);
            if let Err(reason) = outcome.unwrap_or_else(|_| Err("timed out".to_owned())) {
                self.give_up(&unconfirmed, &reason);
            }
        }
    }

    /// Returns how long a call stays open for more batches: zero in lockstep, where the next batch waits for this one's
    /// confirmation.
    fn span(&self) -> Duration {
        if self.shared.lockstep { Duration::ZERO } else { self.stretched(CALL_SPAN) }
    }

    fn stretched(&self, duration: Duration) -> Duration {
        if self.shared.is_large_squad { duration * LARGE_SQUAD_FACTOR } else { duration }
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
            let _ = timeout(ADDRESS_RETRY_INTERVAL, book.changed()).await;
        }
    }

    /// Makes one streaming call. Sends the single batch in `unconfirmed`, and then appends and sends each batch that is
    /// queued within the span.
    async fn call(
        &mut self,
        unconfirmed: &mut Vec<Outgoing>,
        batches: &mut mpsc::Receiver<Outgoing>,
    ) -> Result<(), String> {
        let close_at = Instant::now() + self.span();
        let shared = &self.shared;
        let peer = &self.peer;
        let contact = shared.book.borrow().get(peer).cloned().ok_or("his address is not known")?;
        let Contact { identity, address } = &contact;
        if shared.local_guards_at(address).is_some_and(|guards| guards.has_ended(identity, address.port())) {
            return Err("his process has ended".to_owned());
        }
        if self.connection.as_ref().is_some_and(|(connected, _)| *connected != contact) {
            self.connection = None;
        }
        let (_, client) = match &mut self.connection {
            Some(connection) => connection,
            none => none.insert((contact.clone(), shared.client(&contact.address)?)),
        };
        let (requests, request_stream) = mpsc::channel(1);
        let sending = async move {
            while let Some(latest) = unconfirmed.last() {
                let sent = requests.send(request(shared, &latest.batch)).await;
                if sent.is_err() || Instant::now() >= close_at {
                    break;
                }
                let Ok(Some(batch)) = timeout_at(close_at, batches.recv()).await else { break };
                unconfirmed.push(batch);
            }
            Ok(())
        };
        let answer = client.deliver(ReceiverStream::new(request_stream));
        let mut book = shared.book.subscribe();
        let contact_changed = async { drop(book.wait_for(|book| book.get(peer) != Some(&contact)).await) };
        tokio::select! {
            outcome = async { tokio::try_join!(sending, answer) } => outcome.map(drop).map_err(|status| cause(&status)),
            () = contact_changed => Err("he has come back elsewhere".to_owned()),
        }
    }

    /// Counts `batches` as dropped and closes the connection. Every failure closes the connection, since timeouts and
    /// keepalive failures have several status codes.
    fn give_up(&mut self, batches: &[Outgoing], reason: &str) {
        let sent = || batches.iter().flat_map(|outgoing| &outgoing.batch.messages);
        let messages = sent().count();
        let tick = sent().next_back().map_or(0, |message| message.tick.0);
        self.connection = None;
        self.shared
            .undelivered()
            .extend(batches.iter().map(|outgoing| (outgoing.batch.clone(), Discard::Unanswered)));
        self.shared.address_wanted.notify_one();
        let guard = &self.shared.me.identity.guard;
        tracing::debug!(target: topic::RADIO, event = "batch.dropped", %guard, tick, peer = %self.peer, messages, reason);
    }
}

fn request(shared: &Shared, Batch { to, messages }: &Batch) -> DeliverRequest {
    let messages = messages.iter().map(|message| (&**message).into()).collect();
    let request = DeliverRequest { sender: Some((&shared.me).into()), receiver: to.to_string(), messages };
    metrics::record_traffic("sent", request.messages.len(), request.encoded_len());
    request
}
