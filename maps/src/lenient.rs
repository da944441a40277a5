//! Values as editors and people write them: `5`, `5.0` and `"5"` are one number.

use std::fmt;

use posse_common::spec::Invalid;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, Error, SeqAccess, Visitor};
use serde_json::Value;

/// A finite number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Real(pub(super) f64);

/// A whole number that is small enough to do sums with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Whole(pub(super) i64);

/// Any of the usual ways to write yes or no.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flag(pub(super) bool);

impl Whole {
    /// As a size, for which a negative number is as wrong as 0.
    pub(super) fn size(self) -> u64 {
        self.0.max(0) as u64
    }
}

pub(super) fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    serde_json::from_str(text)
        .map_err(|error| Invalid::new(error.to_string().replace("missing field", "missing key")))
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

pub(super) fn truth(value: &Value) -> Option<bool> {
    match value.as_str().map(|text| text.trim().to_ascii_lowercase()).as_deref() {
        Some("true" | "yes") => Some(true),
        Some("false" | "no") => Some(false),
        _ => value
            .as_bool()
            .or(number(value).filter(|&number| number == 0.0 || number == 1.0).map(|number| number == 1.0)),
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
        is_whole
            .then_some(Self(number as i64))
            .ok_or_else(|| D::Error::custom(format!("expected a whole number, not {number:?}")))
    }
}

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        truth(&value)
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
    /// By hand, since an untagged enum would hold eight times the list's size while it decided.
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

pub(super) fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Array(names) => names.into_iter().map(name).collect(),
        only => Ok(vec![name(only)?]),
    }
}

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
