//! The gRPC schema, and conversions between its types and those of `posse-common`.
//!
//! `From` goes to the wire. `TryFrom` comes from it, and checks whatever a stranger could get wrong.

mod census;
mod codec;
mod convert;
mod page;

pub use codec::{decode, refusal};

/// The generated code of package `posse.v1`.
#[allow(missing_docs, unreachable_pub, clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("posse.v1");
}

/// What a guard states on joining. It rises only if an older guard could no longer play.
pub const PROTOCOL_VERSION: u32 = 1;

/// The compiled schema, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// Checks that a caller speaks this protocol and, if he names a map, means this one. `callee` is for the error.
#[doc(hidden)]
pub fn check_compatible(
    callee: &str,
    version: u32,
    map: Option<u64>,
    own_map: u64,
) -> Result<(), tonic::Status> {
    let problem = match map {
        _ if version != PROTOCOL_VERSION => {
            format!("the caller speaks protocol version {version}, and {callee} version {PROTOCOL_VERSION}")
        }
        Some(map) if map != own_map => {
            format!("the caller expects map {map:016x}, and {callee} has map {own_map:016x}")
        }
        _ => return Ok(()),
    };
    Err(tonic::Status::failed_precondition(problem))
}
