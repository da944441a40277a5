//! Opening one chunk. The library's own reader allocates whatever length a record claims, so one damaged
//! byte could abort the process.

use mcap::read::parse_record;
use mcap::records::{Record, op};

/// No record that Posse writes is larger, packed or not.
pub(crate) const MAX_RECORD_BYTES: u64 = 128 << 20;
/// An opcode and a length.
pub(crate) const RECORD_HEADER_BYTES: u64 = 9;

/// The opcode and the length that `bytes` start with.
pub(crate) fn record_header(bytes: &[u8]) -> Option<(u8, u64)> {
    let (&opcode, rest) = bytes.split_first()?;
    Some((opcode, u64::from_le_bytes(*rest.first_chunk()?)))
}

/// The records inside the chunk whose body is `body`, once their checksum has been found right.
pub(crate) fn inflate(body: &[u8]) -> Result<Vec<u8>, String> {
    let Ok(Record::Chunk { header, data }) = parse_record(op::CHUNK, body) else {
        return Err("a chunk has a bad header".to_owned());
    };
    let size = header.uncompressed_size.min(MAX_RECORD_BYTES) as usize;
    let bytes = match header.compression.as_str() {
        "" => data.into_owned(),
        "zstd" => zstd::bulk::decompress(&data, size)
            .map_err(|error| format!("a chunk does not unpack: {error}"))?,
        other => return Err(format!("a chunk is packed with {other:?}, and not with zstd")),
    };
    // A checksum of 0 means that the writer made none.
    let is_sound = header.uncompressed_crc == 0 || header.uncompressed_crc == crc32fast::hash(&bytes);
    if is_sound { Ok(bytes) } else { Err("a chunk fails its checksum".to_owned()) }
}

/// The opcode and the body of each whole record.
pub(crate) fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (opcode, length) = record_header(bytes)?;
        let (body, rest) = bytes[RECORD_HEADER_BYTES as usize..].split_at_checked(length.try_into().ok()?)?;
        bytes = rest;
        Some((opcode, body))
    })
}
