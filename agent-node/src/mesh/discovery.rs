//! Peer discovery by gossip: a guard exchanges address books with its seeds and with the peers that it already knows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use posse_proto::PROTOCOL_VERSION;
use posse_proto::v1::HelloRequest;
use posse_runtime::local_guards::LocalGuards;
use posse_runtime::net::{Address, GUARD_PORT};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use xxhash_rust::xxh3::xxh3_64;

use super::Shared;

const MIN_BACKOFF: Duration = Duration::from_millis(25);
const MAX_BACKOFF: Duration = Duration::from_secs(2);
/// The longest wait between cycles when no address is wanted. These cycles merge parts of a squad that formed
/// separately.
const ANTI_ENTROPY_INTERVAL: Duration = Duration::from_secs(15);
const CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// The number of guards called in one cycle from each source: each seed name, and the address book.
const FAN_OUT: usize = 3;
/// With more known peers than this, an exchange is expensive, so a cycle calls only one seed and one known peer.
const LARGE_BOOK: usize = 16;
/// The number of cycles at full fan-out with which a restarted guard announces its address.
const ANNOUNCE_CYCLES: usize = 5;

pub(super) async fn run(shared: Arc<Shared>, given_seeds: Vec<Address<GUARD_PORT>>) {
    // An offset from the guard's name, so that the guards do not all call the same peer at the same moment.
    let offset = xxh3_64(shared.me.identity.guard.as_str().as_bytes()) as u16 as usize;
    let anti_entropy_interval =
        ANTI_ENTROPY_INTERVAL.mul_f32(1.0 - offset as f32 / f32::from(u16::MAX) / 2.0);
    let mut backoff = MIN_BACKOFF;
    // A restarted guard may have a new address, which its peers do not know to ask for.
    let announce_cycles = if shared.me.identity.incarnation.0 > 1 { ANNOUNCE_CYCLES } else { 0 };
    for cycle in 0.. {
        let seeds =
            if given_seeds.is_empty() { local_seeds(&shared, offset + cycle) } else { given_seeds.clone() };
        let known: Vec<_> = shared.book.borrow().others().map(|contact| contact.address.clone()).collect();
        let is_throttled = known.len() > LARGE_BOOK && cycle >= announce_cycles;
        let seed_count = if is_throttled { 1 } else { seeds.len() };
        let fan_out = if is_throttled { 1 } else { FAN_OUT };
        let rotation = Rotation { cycle: offset + cycle, fan_out };
        let seed_rotation = Rotation { fan_out: seed_count, ..rotation };
        let mut calls = JoinSet::new();
        for seed in seed_rotation.pick(&seeds) {
            calls.spawn(exchange_with_seed(shared.clone(), seed.clone(), rotation));
        }
        calls.spawn(exchange_with_some(shared.clone(), known, rotation));
        calls.join_all().await;
        sleep(backoff).await;
        let alone = shared.book.borrow().others().len() == 0 && !seeds.is_empty();
        let wanted = if alone || cycle < announce_cycles {
            true
        } else {
            timeout(anti_entropy_interval, shared.address_wanted.notified()).await.is_ok()
        };
        // A dead guard's address is wanted for ever, so the cycles back off exponentially.
        backoff = if wanted { (backoff * 2).min(MAX_BACKOFF) } else { MIN_BACKOFF };
    }
}

/// Returns the addresses of a few other guards of this user and this run on this machine.
fn local_seeds(shared: &Shared, cycle: usize) -> Vec<Address<GUARD_PORT>> {
    let addresses = shared.local_guards.iter().flat_map(LocalGuards::addresses);
    let others: Vec<_> = addresses.filter(|address| address.port() != shared.me.address.port()).collect();
    Rotation { cycle, fan_out: FAN_OUT }.pick(&others).map(|&address| address.into()).collect()
}

/// A round-robin selection of `fan_out` items in each cycle.
#[derive(Clone, Copy)]
struct Rotation {
    cycle: usize,
    fan_out: usize,
}

impl Rotation {
    /// Returns this cycle's items. Each cycle takes the next few, so that dead addresses cannot keep live ones from
    /// being called.
    fn pick<T>(self, all: &[T]) -> impl Iterator<Item = &T> {
        (0..self.fan_out.min(all.len()))
            .map(move |index| &all[(self.cycle * self.fan_out + index) % all.len()])
    }
}

/// Exchanges address books with some of the guards behind `seed`. The name is resolved every time, since the containers
/// behind it change.
async fn exchange_with_seed(shared: Arc<Shared>, seed: Address<GUARD_PORT>, rotation: Rotation) {
    if let Ok(Ok(sockets)) = timeout(CALL_TIMEOUT, seed.resolve()).await {
        let others =
            sockets.into_iter().map(Address::from).filter(|address| *address != shared.me.address).collect();
        exchange_with_some(shared, others, rotation).await;
    }
}

async fn exchange_with_some(shared: Arc<Shared>, addresses: Vec<Address<GUARD_PORT>>, rotation: Rotation) {
    let mut calls = JoinSet::new();
    for address in rotation.pick(&addresses) {
        calls.spawn(exchange_books(shared.clone(), address.clone()));
    }
    calls.join_all().await;
}

async fn exchange_books(shared: Arc<Shared>, address: Address<GUARD_PORT>) {
    if shared.local_guards_at(&address).is_some_and(|guards| guards.is_abandoned(address.port())) {
        return;
    }
    let request = HelloRequest {
        sender: Some((&shared.me).into()),
        book: shared.book.borrow().to_wire(),
        protocol_version: PROTOCOL_VERSION,
        map_revision: Some(shared.grid.revision()),
    };
    let Ok(mut client) = shared.client(&address) else { return };
    if let Ok(Ok(response)) = timeout(CALL_TIMEOUT, client.hello(request)).await {
        shared.book.send_if_modified(|book| book.merge(response.into_inner().book, Instant::now()));
    }
}
