//! Limits on the number and depth of an encoded message's parts, checked before decoding.
//!
//! Two bytes of protobuf can decode to a struct of hundreds of bytes, so a limit on size alone would let one call
//! allocate gigabytes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use posse_common::limits::{MAX_WIRE_DEPTH, MAX_WIRE_LIST, MAX_WIRE_PARTS};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FileDescriptorSet};
use tonic::Status;

/// The messages that only the world sends. They are exempt, because a guard or an observer has chosen to trust the
/// world, and a frame may list every object.
const FROM_THE_WORLD: [&str; 2] = ["PlayResponse", "WatchResponse"];

/// For each message type, the type of each message-valued field, by field number.
type Schema = BTreeMap<String, BTreeMap<u32, String>>;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let files = FileDescriptorSet::decode(crate::DESCRIPTORS).expect("the build wrote it");
    let mut schema = Schema::new();
    for message in files.file.iter().flat_map(|file| &file.message_type) {
        describe(message, &mut schema);
    }
    schema
});

/// Adds `message` and its nested types to `schema`, by their unqualified names, which must be unique.
fn describe(message: &DescriptorProto, schema: &mut Schema) {
    let nested = message.field.iter().filter(|field| field.r#type() == Type::Message);
    let last_name = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
    let fields = nested.map(|field| (field.number() as u32, last_name(field.type_name())));
    assert!(schema.insert(message.name().to_owned(), fields.collect()).is_none());
    for inner in &message.nested_type {
        describe(inner, schema);
    }
}

pub(crate) fn check(name: &str, bytes: &[u8]) -> Result<(), Status> {
    if FROM_THE_WORLD.contains(&name) { Ok(()) } else { count(name, bytes, 1, &mut 0) }
}

fn count(name: &str, mut bytes: &[u8], depth: usize, total: &mut usize) -> Result<(), Status> {
    if depth > MAX_WIRE_DEPTH {
        return Err(Status::invalid_argument(format!("messages are nested more than {MAX_WIRE_DEPTH} deep")));
    }
    let fields = SCHEMA.get(name);
    let mut own = 0;
    while !bytes.is_empty() {
        let field = take_field(&mut bytes)
            .ok_or_else(|| Status::invalid_argument(format!("a {name} is not protobuf")))?;
        let (number, Some(part)) = field else { continue };
        own += 1;
        *total += 1;
        if own > MAX_WIRE_LIST {
            return Err(Status::resource_exhausted(format!("a {name} has more than {MAX_WIRE_LIST} items")));
        }
        if *total > MAX_WIRE_PARTS {
            return Err(Status::resource_exhausted(format!(
                "the message has more than {MAX_WIRE_PARTS} parts"
            )));
        }
        if let Some(inner) = fields.and_then(|fields| fields.get(&number)) {
            count(inner, part, depth + 1, total)?;
        }
    }
    Ok(())
}

/// Consumes the next field. Returns its number, and its bytes if it is length-delimited.
fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<(u32, Option<&'a [u8]>)> {
    let (number, wire_type) = decode_key(bytes).ok()?;
    if wire_type != WireType::LengthDelimited {
        skip_field(wire_type, number, bytes, DecodeContext::default()).ok()?;
        return Some((number, None));
    }
    let length = decode_varint(bytes).ok()?.try_into().ok()?;
    Some((number, Some(bytes.split_off(..length)?)))
}
