//! What the gRPC services share: a codec that enforces the decode limits, and the statuses of refused calls.

use std::marker::PhantomData;

use posse_common::spec::clipped;
use prost::bytes::{Buf, Bytes};
use prost::{Message, Name};
use tonic::codec::DecodeBuf;
use tonic::{Code, Status};
use tonic_prost::ProstEncoder;

use crate::{PROTOCOL_VERSION, decode_limits};

/// Decodes a message, unless the result would take far more memory than the encoding does.
#[doc(hidden)]
pub fn decode<T: Name + Default>(bytes: Bytes) -> Result<T, Status> {
    decode_limits::check(T::NAME, &bytes)?;
    T::decode(bytes).map_err(|error| refusal(Code::InvalidArgument, error))
}

/// Creates an error status. Its text may quote the caller, so it is truncated to fit in a header.
#[doc(hidden)]
pub fn refusal(code: Code, cause: impl ToString) -> Status {
    Status::new(code, clipped(cause.to_string()))
}

/// Checks the caller's protocol version and, if given, its map revision. `callee` names this side in the error.
#[doc(hidden)]
pub fn check_compatible(callee: &str, version: u32, map: Option<u64>, own_map: u64) -> Result<(), Status> {
    let problem = match map {
        _ if version != PROTOCOL_VERSION => {
            format!("the caller speaks protocol version {version}, and {callee} version {PROTOCOL_VERSION}")
        }
        Some(map) if map != own_map => {
            format!("the caller expects map {map:016x}, and {callee} has map {own_map:016x}")
        }
        _ => return Ok(()),
    };
    Err(Status::failed_precondition(problem))
}

pub(crate) struct Codec<Out, In>(PhantomData<(Out, In)>);

impl<Out, In> Default for Codec<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: Message + 'static, In: Name + Default + 'static> tonic::codec::Codec for Codec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = ProstEncoder<Out>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Out, In: Name + Default> tonic::codec::Decoder for Codec<Out, In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        decode(buffer.copy_to_bytes(buffer.remaining())).map(Some)
    }
}
