//! Protobuf for gRPC, with a look at each message before anything is allocated for it.

use std::marker::PhantomData;

use posse_common::spec::clipped;
use prost::bytes::{Buf, Bytes};
use prost::{Message, Name};
use tonic::codec::DecodeBuf;
use tonic::{Code, Status};
use tonic_prost::ProstEncoder;

use crate::census;

/// Reads a message, unless it would take far more memory than its bytes do.
#[doc(hidden)]
pub fn decode<T: Name + Default>(bytes: Bytes) -> Result<T, Status> {
    census::check(T::NAME, &bytes)?;
    T::decode(bytes).map_err(|error| refusal(Code::InvalidArgument, error))
}

/// A status whose text may quote the caller, and is cut so that it always fits in a header.
#[doc(hidden)]
pub fn refusal(code: Code, cause: impl ToString) -> Status {
    Status::new(code, clipped(cause.to_string()))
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
