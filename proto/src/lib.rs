//! The gRPC schema, and conversions between its types and those of `posse-common`.
//!
//! `From` converts to a wire type. `TryFrom` converts from one, and validates it as untrusted input.
//!
//! The default feature `grpc` adds the clients and servers. Without it the crate has only messages, and needs no tonic.

mod compact_json;
mod convert;
#[cfg(feature = "grpc")]
mod decode_limits;
#[cfg(feature = "grpc")]
mod grpc;

#[cfg(feature = "grpc")]
pub use grpc::{check_compatible, decode, refusal};

/// The generated code of package `posse.v1`.
#[allow(missing_docs, unreachable_pub, clippy::large_enum_variant)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/posse.v1.rs"));
}

/// The protocol version that a guard states on joining. It rises only if an older guard could no longer play.
pub const PROTOCOL_VERSION: u32 = 1;

/// The compiled schema, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
