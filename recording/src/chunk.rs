//! Decompresses one MCAP chunk and splits it into records, with a bound on memory.
//!
//! The `mcap` crate's reader allocates whatever length a record claims, so one damaged byte could abort the process.

use mcap::read::parse_record;
use mcap::records::{Record, op};

/// An upper bound on the size of any record that Posse writes, compressed or not.
pub(crate) const MAX_RECORD_BYTES: u64 = 128 << 20;
/// The size of a record's header: a one-byte opcode and an eight-byte length.
pub(crate) const RECORD_HEADER_BYTES: u64 = 9;

/// Parses the opcode and the body length of the record at the start of `bytes`.
pub(crate) fn record_header(bytes: &[u8]) -> Option<(u8, u64)> {
    let (&opcode, rest) = bytes.split_first()?;
    Some((opcode, u64::from_le_bytes(*rest.first_chunk()?)))
}

/// Decompresses the body of a chunk record, verifies its CRC-32, and returns the bytes of the records inside.
pub(crate) fn decompress(body: &[u8]) -> Result<Vec<u8>, String> {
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
    // A checksum of 0 means that the writer did not compute one.
    if header.uncompressed_crc != 0 && header.uncompressed_crc != crc32fast::hash(&bytes) {
        return Err("a chunk fails its checksum".to_owned());
    }
    Ok(bytes)
}

/// Iterates over the opcode and body of each record in `bytes`, stopping at a truncated record.
pub(crate) fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (opcode, length) = record_header(bytes)?;
        let (body, rest) = bytes[RECORD_HEADER_BYTES as usize..].split_at_checked(length.try_into().ok()?)?;
        bytes = rest;
        Some((opcode, body))
    })
}
