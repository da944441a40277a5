//! Any bytes as each message of the protocol. Whatever converts is then given to a guard.
#![no_main]

use std::sync::Arc;

use posse_agent_core::Agent;
use posse_common::briefing::Briefing;
use posse_common::fault::Fault;
use posse_common::message::{Message, Payload};
use posse_common::observation::Observation;
use posse_common::reply::Reply;
use posse_fuzz::{guard, guard_with, step};
use posse_proto::{decode, v1};
use prost::bytes::Bytes;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = || Bytes::copy_from_slice(bytes);
    let _ = decode::<v1::Reply>(bytes()).map(Reply::try_from);
    let _ = decode::<v1::HelloRequest>(bytes());
    let _ = decode::<v1::ControlRequest>(bytes());
    if let Ok(wire) = decode::<v1::Briefing>(bytes()) {
        for fault in &wire.faults {
            drop(Fault::try_from(fault.clone()));
        }
        let _ = Briefing::try_from(wire).map(|briefing| Agent::new(briefing, Default::default()));
    }
    if let Ok(Ok(observation)) = decode::<v1::Observation>(bytes()).map(Observation::try_from) {
        let mut agent = guard("ada");
        for tick in 1..4 {
            drop(posse_fuzz::step_unchecked(&mut agent, tick, &observation, Vec::new()));
        }
    }
    let batch = decode::<v1::DeliverRequest>(bytes()).map(|request| request.messages).unwrap_or_default();
    let mut inbox: Vec<_> = batch.into_iter().flat_map(Message::try_from).map(Arc::new).collect();
    if !inbox.is_empty() {
        // The guard joins late, so that it also accepts a catch-up.
        let is_asking =
            |message: &Arc<Message>| matches!(message.payload, Payload::Query(_) | Payload::Answer(_));
        let mut agent = guard_with("ada", if inbox.iter().any(is_asking) { "query" } else { "evidence" });
        for tick in 3..24 {
            let sent = step(&mut agent, tick, std::mem::take(&mut inbox)).outbox;
            for message in sent.iter().flat_map(|batch| &batch.messages) {
                drop(v1::Message::from(&**message));
            }
        }
    }
});
