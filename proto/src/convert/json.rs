//! Parameters as `google.protobuf.Struct`, which every language can read.

use posse_common::spec::{Invalid, Params};
use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use serde_json::Value;

/// Up to here, a double holds every whole number.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

pub(super) fn to_struct(params: &Params) -> Struct {
    Struct { fields: params.iter().map(|(key, value)| (key.clone(), to_wire(value))).collect() }
}

pub(super) fn from_struct(wire: Struct) -> Result<Params, Invalid> {
    let entry =
        |(key, value): (String, _)| Ok((key.clone(), from_wire(value).map_err(|bad| bad.under(key))?));
    wire.fields.into_iter().map(entry).collect()
}

fn to_wire(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(truth) => Kind::BoolValue(*truth),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap_or_default()),
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(items) => Kind::ListValue(ListValue { values: items.iter().map(to_wire).collect() }),
        Value::Object(params) => Kind::StructValue(to_struct(params)),
    };
    prost_types::Value { kind: Some(kind) }
}

fn from_wire(wire: prost_types::Value) -> Result<Value, Invalid> {
    Ok(match wire.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::BoolValue(truth)) => truth.into(),
        // The wire has only doubles, and a count must come back as a whole number.
        Some(Kind::NumberValue(number)) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
            (number as i64).into()
        }
        Some(Kind::NumberValue(number)) if number.is_finite() => number.into(),
        Some(Kind::NumberValue(_)) => return Err(Invalid::new("is not finite")),
        Some(Kind::StringValue(text)) => text.into(),
        Some(Kind::ListValue(list)) => {
            Value::Array(list.values.into_iter().map(from_wire).collect::<Result<_, _>>()?)
        }
        Some(Kind::StructValue(fields)) => from_struct(fields)?.into(),
    })
}
