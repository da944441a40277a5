//! Writes real messages and checkpoints into the corpus, for the fuzzer to start from. It is a target that ignores
//! its input, since the instrumented crates link only against libFuzzer.
#![no_main]

use std::fs;

use posse_common::ids::Tick;
use posse_fuzz::{guard_with, observation, step};
use posse_proto::v1;
use prost::Message;

libfuzzer_sys::fuzz_target!(
    init: ["evidence", "query"].into_iter().try_for_each(record).unwrap(),
    |_bytes: &[u8]| {}
);

fn record(fusion: &str) -> std::io::Result<()> {
    let save = |target: &str, bytes: Vec<u8>| {
        fs::create_dir_all(format!("corpus/{target}"))?;
        fs::write(format!("corpus/{target}/{:x}", xxhash_rust::xxh3::xxh3_64(&bytes)), bytes)
    };
    let mut guards = ["ada", "bob"].map(|name| guard_with(name, fusion));
    let mut in_flight = Vec::new();
    let mut sent_by_bob = Vec::new();
    for tick in 2..20 {
        let heard = std::mem::take(&mut in_flight);
        for agent in &mut guards {
            let step = step(agent, tick, heard.clone());
            let sent = step.outbox.into_iter().flat_map(|batch| batch.messages);
            in_flight.extend(sent);
            save("wire", v1::Reply::from((Tick(tick), &step.reply)).encode_to_vec())?;
            save("wire", v1::Briefing::from(agent.briefing()).encode_to_vec())?;
        }
        let from = guards[1].briefing().identity.clone();
        let as_bob = |message: &_| v1::Message { sender: Some((&from).into()), ..v1::Message::from(message) };
        let messages: Vec<_> = in_flight.iter().map(|message| as_bob(&**message)).collect();
        sent_by_bob.extend(messages.iter().take(2).cloned());
        for messages in [messages, sent_by_bob.clone()] {
            save("wire", v1::DeliverRequest { messages, ..Default::default() }.encode_to_vec())?;
        }
        save("wire", v1::Observation::from((Tick(tick), &observation(tick))).encode_to_vec())?;
        let file =
            posse_agent_node::encode_checkpoint(&guards[0].snapshot()).map_err(std::io::Error::other)?;
        save("checkpoint", file[20..].to_vec())?;
    }
    Ok(())
}
