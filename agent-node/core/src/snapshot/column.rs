//! A long list of 32-bit values, stored as little-endian bytes. A text format such as JSON gets them in base64.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default)]
pub(crate) struct Column(pub(crate) Vec<u32>);

impl Column {
    pub(crate) fn of_floats(values: impl IntoIterator<Item = f32>) -> Self {
        Self(values.into_iter().map(f32::to_bits).collect())
    }

    pub(crate) fn into_floats(self) -> Vec<f32> {
        self.0.into_iter().map(f32::from_bits).collect()
    }
}

impl Serialize for Column {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let words: Vec<[u8; 4]> = self.0.iter().map(|value| value.to_le_bytes()).collect();
        let bytes = words.as_flattened();
        if serializer.is_human_readable() {
            serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
        } else {
            serializer.serialize_bytes(bytes)
        }
    }
}

impl<'de> Deserialize<'de> for Column {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColumnVisitor)
    }
}

struct ColumnVisitor;

impl Visitor<'_> for ColumnVisitor {
    type Value = Column;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("32-bit values, as bytes or in base64")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Column, E> {
        self.visit_bytes(&BASE64_STANDARD.decode(text).map_err(E::custom)?)
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Column, E> {
        let (words, []) = bytes.as_chunks() else { return Err(E::invalid_length(bytes.len(), &self)) };
        Ok(Column(words.iter().map(|&word| u32::from_le_bytes(word)).collect()))
    }
}
