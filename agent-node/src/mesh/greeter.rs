//! Finding the others, by swapping address books with seeds and with guards already known.

use std::sync::Arc;
use std::time::{Duration, Instant};

use posse_proto::PROTOCOL_VERSION;
use posse_proto::v1::HelloRequest;
use posse_shell::net::{Address, GUARD_PORT};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Shared;

const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// With no address wanted, he still greets this often, which joins up halves of a squad that formed apart.
const ROUTINE: Duration = Duration::from_secs(15);
const CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// Guards greeted in one round from each source: from each seed name, and from the book.
const FAN_OUT: usize = 3;

pub(super) async fn greet_forever(shared: Arc<Shared>, seeds: Vec<Address<GUARD_PORT>>) {
    let mut pause = SHORTEST_PAUSE;
    for round in 0.. {
        let mut calls = JoinSet::new();
        for seed in &seeds {
            calls.spawn(greet_seed(shared.clone(), seed.clone(), round));
        }
        let known: Vec<_> = shared.book.borrow().others().map(|contact| contact.address.clone()).collect();
        calls.spawn(greet_some(shared.clone(), known, round));
        calls.join_all().await;
        sleep(pause).await;
        let alone = shared.book.borrow().others().len() == 0 && !seeds.is_empty();
        let wanted = alone || timeout(ROUTINE, shared.address_wanted.notified()).await.is_ok();
        // A dead guard's address is wanted for ever, so the rounds slow down.
        pause = if wanted { (pause * 2).min(LONGEST_PAUSE) } else { SHORTEST_PAUSE };
    }
}

/// The name is resolved afresh each time, since containers come and go behind it.
async fn greet_seed(shared: Arc<Shared>, seed: Address<GUARD_PORT>, round: usize) {
    if let Ok(Ok(sockets)) = timeout(CALL_TIMEOUT, seed.resolve()).await {
        let others =
            sockets.into_iter().map(Address::from).filter(|address| *address != shared.me.address).collect();
        greet_some(shared, others, round).await;
    }
}

/// Each round takes the next few, so that dead ones cannot hide the living.
async fn greet_some(shared: Arc<Shared>, addresses: Vec<Address<GUARD_PORT>>, round: usize) {
    let picks = (0..FAN_OUT.min(addresses.len()))
        .map(|place| &addresses[(round * FAN_OUT + place) % addresses.len()]);
    picks.map(|address| greet(shared.clone(), address.clone())).collect::<JoinSet<()>>().join_all().await;
}

async fn greet(shared: Arc<Shared>, address: Address<GUARD_PORT>) {
    let request = HelloRequest {
        from: Some((&shared.me).into()),
        book: shared.book.borrow().to_wire(),
        protocol_version: PROTOCOL_VERSION,
        map_revision: Some(shared.grid.revision()),
    };
    let mut client = shared.call(&address);
    if let Ok(Ok(response)) = timeout(CALL_TIMEOUT, client.hello(request)).await {
        shared.book.send_if_modified(|book| book.learn_all(response.into_inner().book, Instant::now()));
    }
}
