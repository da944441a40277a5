//! Lenient deserialisers for values that editors and people write in several ways, such as `5`, `5.0` and `"5"`.

use std::fmt;

use posse_common::spec::Invalid;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, Error, SeqAccess, Visitor};
use serde_json::Value;

/// A finite number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Real(pub(super) f64);

/// An integer of magnitude below 10^15, so that sums of a few cannot overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Whole(pub(super) i64);

/// A boolean, written as true or false, yes or no, or 1 or 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flag(pub(super) bool);

impl Whole {
    /// The number as a size. A negative number becomes 0, which the size checks also reject.
    pub(super) fn size(self) -> u64 {
        self.0.max(0) as u64
    }
}

pub(super) fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    serde_json::from_str(text)
        .map_err(|error| Invalid::new(error.to_string().replace("missing field", "missing key")))
}

/// Reads a finite number, or a string that holds one.
pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// Reads a boolean in any of the spellings that [`Flag`] accepts.
pub(super) fn boolean(value: &Value) -> Option<bool> {
    match value.as_str().map(|text| text.trim().to_ascii_lowercase()).as_deref() {
        Some("true" | "yes") => Some(true),
        Some("false" | "no") => Some(false),
        _ => match number(value) {
            Some(0.0) => Some(false),
            Some(1.0) => Some(true),
            _ => value.as_bool(),
        },
    }
}

impl<'de> Deserialize<'de> for Real {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        number(&value).map(Self).ok_or_else(|| D::Error::custom(format!("expected a number, not {value}")))
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Real(number) = Real::deserialize(deserializer)?;
        let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
        if !is_whole {
            return Err(D::Error::custom(format!("expected a whole number, not {number:?}")));
        }
        Ok(Self(number as i64))
    }
}

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        boolean(&value)
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("expected true, false, 0 or 1, not {value}")))
    }
}

/// A layer's cells: a list of numbers, or text that holds them in some encoding.
#[derive(Debug)]
pub(super) enum Cells {
    Listed(Vec<u32>),
    Encoded(String),
}

impl<'de> Deserialize<'de> for Cells {
    /// Uses a visitor, since an untagged enum would buffer eight times the list's size while choosing a variant.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CellsVisitor;

        impl<'de> Visitor<'de> for CellsVisitor {
            type Value = Cells;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of numbers, or text")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Cells, E> {
                self.visit_string(text.to_owned())
            }

            fn visit_string<E: Error>(self, text: String) -> Result<Cells, E> {
                Ok(Cells::Encoded(text))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Cells, A::Error> {
                let mut cells = Vec::new();
                while let Some(Whole(cell)) = list.next_element()? {
                    cells.push(
                        cell.try_into().map_err(|_| A::Error::custom(format!("a cell cannot be {cell}")))?,
                    );
                }
                Ok(Cells::Listed(cells))
            }
        }

        deserializer.deserialize_any(CellsVisitor)
    }
}

/// Deserialises one name or a list of names.
pub(super) fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Array(names) => names.into_iter().map(name).collect(),
        only => Ok(vec![name(only)?]),
    }
}

/// Deserialises an optional name, which may be written as a number.
pub(super) fn name_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(deserializer)?.map(name).transpose()
}

fn name<E: Error>(value: Value) -> Result<String, E> {
    match value {
        Value::String(name) => Ok(name),
        Value::Number(number) => Ok(number.to_string()),
        other => Err(E::custom(format!("expected a name, not {other}"))),
    }
}
