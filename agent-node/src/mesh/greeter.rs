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

const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The longest wait between cycles when no address is wanted. These cycles merge parts of a squad that formed
/// separately.
const ROUTINE: Duration = Duration::from_secs(15);
const CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// The number of guards called in one cycle from each source: each seed name, and the address book.
const FAN_OUT: usize = 3;
/// With more known peers than this, an exchange is expensive, so a cycle calls only one seed and one known peer.
const LONG_BOOK: usize = 16;
/// The number of cycles at full fan-out with which a restarted guard announces its address.
const INTRODUCTIONS: usize = 5;

pub(super) async fn greet_forever(shared: Arc<Shared>, given_seeds: Vec<Address<GUARD_PORT>>) {
    // An offset from the guard's name, so that the guards do not all call the same peer at the same moment.
    let first = xxh3_64(shared.me.identity.guard.as_str().as_bytes()) as u16 as usize;
    let routine = ROUTINE.mul_f32(1.0 - first as f32 / f32::from(u16::MAX) / 2.0);
    let mut pause = SHORTEST_PAUSE;
    // A restarted guard may have a new address, which its peers do not know to ask for.
    let introductions = if shared.me.identity.incarnation.0 > 1 { INTRODUCTIONS } else { 0 };
    for round in 0.. {
        let seeds =
            if given_seeds.is_empty() { local_seeds(&shared, first + round) } else { given_seeds.clone() };
        let known: Vec<_> = shared.book.borrow().others().map(|contact| contact.address.clone()).collect();
        let is_throttled = known.len() > LONG_BOOK && round >= introductions;
        let seed_count = if is_throttled { 1 } else { seeds.len() };
        let fan_out = if is_throttled { 1 } else { FAN_OUT };
        let turn = Turn { round: first + round, fan_out };
        let seed_rotation = Turn { fan_out: seed_count, ..turn };
        let mut calls = JoinSet::new();
        for seed in seed_rotation.pick(&seeds) {
            calls.spawn(greet_seed(shared.clone(), seed.clone(), turn));
        }
        calls.spawn(greet_some(shared.clone(), known, turn));
        calls.join_all().await;
        sleep(pause).await;
        let alone = shared.book.borrow().others().len() == 0 && !seeds.is_empty();
        let wanted = if alone || round < introductions {
            true
        } else {
            timeout(routine, shared.address_wanted.notified()).await.is_ok()
        };
        // A dead guard's address is wanted for ever, so the cycles back off exponentially.
        pause = if wanted { (pause * 2).min(LONGEST_PAUSE) } else { SHORTEST_PAUSE };
    }
}

/// Returns the addresses of a few other guards of this user and this run on this machine.
fn local_seeds(shared: &Shared, round: usize) -> Vec<Address<GUARD_PORT>> {
    let addresses = shared.local_guards.iter().flat_map(LocalGuards::addresses);
    let others: Vec<_> = addresses.filter(|address| address.port() != shared.me.address.port()).collect();
    Turn { round, fan_out: FAN_OUT }.pick(&others).map(|&address| address.into()).collect()
}

/// A round-robin selection of `fan_out` items in each cycle.
#[derive(Clone, Copy)]
struct Turn {
    round: usize,
    fan_out: usize,
}

impl Turn {
    /// Returns this cycle's items. Each cycle takes the next few, so that dead addresses cannot keep live ones from
    /// being called.
    fn pick<T>(self, all: &[T]) -> impl Iterator<Item = &T> {
        (0..self.fan_out.min(all.len()))
            .map(move |place| &all[(self.round * self.fan_out + place) % all.len()])
    }
}

/// Exchanges address books with some of the guards behind `seed`. The name is resolved every time, since the containers
/// behind it change.
async fn greet_seed(shared: Arc<Shared>, seed: Address<GUARD_PORT>, turn: Turn) {
    if let Ok(Ok(sockets)) = timeout(CALL_TIMEOUT, seed.resolve()).await {
        let others =
            sockets.into_iter().map(Address::from).filter(|address| *address != shared.me.address).collect();
        greet_some(shared, others, turn).await;
    }
}

async fn greet_some(shared: Arc<Shared>, addresses: Vec<Address<GUARD_PORT>>, turn: Turn) {
    let mut calls = JoinSet::new();
    for address in turn.pick(&addresses) {
        calls.spawn(greet(shared.clone(), address.clone()));
    }
    calls.join_all().await;
}

async fn greet(shared: Arc<Shared>, address: Address<GUARD_PORT>) {
    if shared.local_guards_at(&address).is_some_and(|guards| guards.is_abandoned(address.port())) {
        return;
    }
    let request = HelloRequest {
        sender: Some((&shared.me).into()),
        book: shared.book.borrow().to_wire(),
        protocol_version: PROTOCOL_VERSION,
        map_revision: Some(shared.grid.revision()),
    };
    let Ok(mut client) = shared.call(&address) else { return };
    if let Ok(Ok(response)) = timeout(CALL_TIMEOUT, client.hello(request)).await {
        shared.book.send_if_modified(|book| book.learn_all(response.into_inner().book, Instant::now()));
    }
}
