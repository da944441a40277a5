//! A guard's peer-to-peer networking: the gRPC endpoint, peer discovery and a link to each peer.

mod address_book;
mod discovery;
mod link;
mod mailbox;
mod plaintext_policy;
mod service;
mod thread;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use posse_common::briefing::Briefing;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_GUARDS, MAX_PEER_MESSAGE_BYTES};
use posse_common::message::{Batch, Message};
use posse_common::traffic::Discard;
use posse_proto::v1::peer_service_client::PeerServiceClient;
use posse_proto::v1::peer_service_server::{PeerServiceServer, SERVICE_NAME};
use posse_runtime::access::{self, AuthChannel, AuthInterceptor, BearerInterceptor, EndpointConnector};
use posse_runtime::connections;
use posse_runtime::local_guards::LocalGuards;
use posse_runtime::lock_file::LockFile;
use posse_runtime::net::{self, Address, GUARD_PORT};
use posse_runtime::secret::Secret;
use posse_runtime::topic;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use self::address_book::{AddressBook, Contact};
use self::link::Link;
use self::mailbox::Mailbox;
use self::plaintext_policy::PlaintextPolicy;
use self::service::Service;
use crate::args::AgentArgs;

/// The keepalive interval. A peer closes an idle connection sooner than this, so only a connection whose client has
/// vanished is ever pinged.
const KEEPALIVE: Duration = Duration::from_secs(30);
/// With more guards than this, opening calls and connections is much of the radio's load.
const LARGE_SQUAD: usize = 16;

/// The state that the mesh's tasks share during one incarnation.
struct Shared {
    radio: Handle,
    me: Contact,
    lockstep: bool,
    is_large_squad: bool,
    book: watch::Sender<AddressBook>,
    mailbox: Mutex<Mailbox>,
    grid: Arc<Grid>,
    targets: usize,
    endpoints: EndpointConnector,
    plaintext_policy: Arc<PlaintextPolicy>,
    bearer: BearerInterceptor,
    local_guards: Option<LocalGuards>,
    /// Tells the discovery task that a peer's address is missing or no longer answers.
    address_wanted: Notify,
    /// The batches that were given up since the guard's last tick.
    undelivered: Mutex<Vec<(Batch, Discard)>>,
    warned_alone: Once,
}

impl Shared {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn client(&self, address: &Address<GUARD_PORT>) -> Result<PeerServiceClient<AuthChannel>, String> {
        self.plaintext_policy.check(&self.me.identity.guard, address)?;
        Ok(PeerServiceClient::new(self.bearer.channel(self.endpoints.endpoint(address))))
    }

    /// Returns this machine's registry of guards, if `address` is a loopback address.
    fn local_guards_at(&self, address: &Address<GUARD_PORT>) -> Option<&LocalGuards> {
        if address.is_loopback() { self.local_guards.as_ref() } else { None }
    }

    fn warn_if_alone(&self) {
        if self.book.borrow().others().len() == 0 {
            let guard = &self.me.identity.guard;
            let reason = "he has met no other guard yet; is --peer the address of one?";
            self.warned_alone.call_once(
                || tracing::warn!(target: topic::PEERS, event = "guard.alone", %guard, tick = 0, reason),
            );
        }
    }

    fn undelivered(&self) -> MutexGuard<'_, Vec<(Batch, Discard)>> {
        self.undelivered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A guard's peer-to-peer endpoint, which lasts as long as the process.
pub(crate) struct Mesh {
    radio: Handle,
    bound: SocketAddr,
    seeds: Vec<Address<GUARD_PORT>>,
    current: watch::Sender<Option<Arc<Shared>>>,
    health: HealthReporter,
    endpoints: EndpointConnector,
    plaintext_policy: Arc<PlaintextPolicy>,
    bearer: BearerInterceptor,
}

impl Mesh {
    pub(crate) async fn serve(
        listener: TcpListener,
        args: &AgentArgs,
        key: &Secret,
        endpoints: EndpointConnector,
    ) -> anyhow::Result<Self> {
        let (routes, health) = net::standard_routes(SERVICE_NAME)?;
        let mesh = Self {
            radio: thread::start()?,
            bound: listener.local_addr()?,
            seeds: args.peers.clone(),
            current: watch::Sender::new(None),
            health,
            endpoints,
            plaintext_policy: Arc::new(PlaintextPolicy::new(args)),
            bearer: BearerInterceptor::new(key),
        };
        mesh.close().await;
        let service = PeerServiceServer::new(Service { current: mesh.current.subscribe() })
            .max_decoding_message_size(MAX_PEER_MESSAGE_BYTES);
        let router = access::server(&args.certificate, KEEPALIVE)?
            .add_routes(routes.add_service(AuthInterceptor::wrap(service, key)));
        // A socket belongs to the runtime that is current when the socket is created.
        let listener = listener.into_std()?;
        let runtime_context = mesh.radio.enter();
        let listener = TcpListener::from_std(listener)?;
        tokio::spawn(router.serve_with_incoming(connections::incoming(listener)));
        drop(runtime_context);
        Ok(mesh)
    }

    /// Starts serving peers and discovering them, as the guard of `briefing`.
    pub(crate) async fn open(
        &self,
        briefing: &Briefing,
        address: Address<GUARD_PORT>,
        lockstep: bool,
    ) -> PeerLinks {
        let me = Contact { identity: briefing.identity.clone(), address };
        let is_large_squad = briefing.roster.len() > LARGE_SQUAD;
        // In lockstep every action waits for the radio thread, so the thread keeps its priority.
        if !lockstep {
            thread::set_priority(&self.radio, briefing.roster.len());
        }
        let local_guards = LocalGuards::of(me.identity.run).ok();
        let is_at_localhost = self.bound.ip().is_unspecified() || self.bound.ip() == Ipv4Addr::LOCALHOST;
        let entry = match &local_guards {
            Some(guards) if is_at_localhost => guards.register(&me.identity, self.bound.port()).ok(),
            _ => None,
        };
        let shared = Arc::new(Shared {
            radio: self.radio.clone(),
            book: watch::Sender::new(AddressBook::new(me.clone())),
            me,
            lockstep,
            is_large_squad,
            mailbox: Mutex::default(),
            grid: briefing.grid.clone(),
            targets: briefing.targets.len(),
            endpoints: self.endpoints.clone(),
            plaintext_policy: self.plaintext_policy.clone(),
            bearer: self.bearer.clone(),
            local_guards,
            address_wanted: Notify::new(),
            undelivered: Mutex::default(),
            warned_alone: Once::new(),
        });
        self.current.send_replace(Some(shared.clone()));
        self.report(ServingStatus::Serving).await;
        let mut tasks = JoinSet::new();
        tasks.spawn_on(discovery::run(shared.clone(), self.seeds.clone()), &self.radio);
        PeerLinks { shared, links: BTreeMap::new(), tasks, _entry: entry }
    }

    /// Refuses peers' calls and reports not serving, while the guard is not in a world.
    pub(crate) async fn close(&self) {
        self.current.send_replace(None);
        self.report(ServingStatus::NotServing).await;
    }

    async fn report(&self, status: ServingStatus) {
        for service in ["", SERVICE_NAME] {
            self.health.set_service_status(service, status).await;
        }
    }
}

/// One incarnation's links to its peers. Dropping the value aborts the sender and discovery tasks.
pub(crate) struct PeerLinks {
    shared: Arc<Shared>,
    links: BTreeMap<GuardId, Link>,
    tasks: JoinSet<()>,
    /// The guard's entry in this machine's registry of guards.
    _entry: Option<LockFile>,
}

impl PeerLinks {
    /// Returns the messages that have arrived since the last call.
    pub(crate) fn take_inbox(&mut self, now: Tick) -> Vec<Arc<Message>> {
        self.shared.mailbox().drain(now)
    }

    /// Returns the batches that have been given up since the last call.
    pub(crate) fn take_undelivered(&self) -> Vec<(Batch, Discard)> {
        std::mem::take(&mut self.shared.undelivered())
    }

    /// Queues one tick's batches. In lockstep, also waits until each batch is delivered or dropped.
    pub(crate) async fn send(&mut self, outbox: Vec<Batch>) {
        let mut receipts = Vec::new();
        for batch in outbox {
            let to = &batch.to;
            if self.links.len() >= MAX_GUARDS && !self.links.contains_key(to) {
                self.shared.undelivered().push((batch, Discard::Full));
                continue;
            }
            let link = self
                .links
                .entry(to.clone())
                .or_insert_with(|| Link::open(&self.shared, to.clone(), &mut self.tasks));
            if let Some(receipt) = link.enqueue(&self.shared, batch) {
                receipts.push(receipt);
            }
        }
        for receipt in receipts {
            let _settled = receipt.await;
        }
    }
}
