//! Any bytes as a checkpoint, both bare and behind a header whose checksum is right.
#![no_main]

use posse_agent_node::decode_checkpoint;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let _ = decode_checkpoint(body);
    let checksum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
    if let Ok(snapshot) = decode_checkpoint(&[b"POSSECKP\x01\0\0\0", &checksum[..], body].concat()) {
        let mut agent = posse_fuzz::guard("ada");
        if agent.restore(snapshot).is_ok() {
            posse_fuzz::step(&mut agent, 30, Vec::new());
        }
    }
});
