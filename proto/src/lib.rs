//! The gRPC schema, and conversions between its types and those of `posse-common`.
//!
//! `From` goes to the wire. `TryFrom` comes from it, and checks whatever a stranger could get wrong.

mod convert;
mod page;

/// The generated code of package `posse.v1`.
#[allow(missing_docs, unreachable_pub, clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("posse.v1");
}

/// What a guard states on joining. It rises only if an older guard could no longer play.
pub const PROTOCOL_VERSION: u32 = 1;

/// The compiled schema, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The size limit on a world stream. The largest map is 16 MiB, four times gRPC's usual limit.
pub const MAX_WORLD_MESSAGE_BYTES: usize = 64 << 20;
