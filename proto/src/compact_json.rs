//! Serde helpers that keep the JSON of a frame small.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serializer;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

/// Serialises `numbers` as protobuf varints in base64, which is half the size of a JSON list.
pub(crate) fn varints<S: Serializer>(numbers: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    let mut packed = Vec::with_capacity(2 * numbers.len());
    for &number in numbers {
        prost::encoding::encode_varint(number.into(), &mut packed);
    }
    bytes(&packed, serializer)
}
