//! Counting the parts of an encoded message. Two bytes of protobuf can stand for a struct of hundreds, so a
//! limit on bytes alone would let one call take gigabytes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use posse_common::limits::{MAX_WIRE_DEPTH, MAX_WIRE_LIST, MAX_WIRE_PARTS};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FileDescriptorSet};
use tonic::Status;

/// What only the world sends. A guard or a watcher has chosen to trust it, and a frame may list every object.
const FROM_THE_WORLD: [&str; 2] = ["PlayResponse", "WatchResponse"];

/// For each type of message, the types of those of its fields that are messages too.
type Schema = BTreeMap<String, BTreeMap<u32, String>>;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let (files, mut schema) =
        (FileDescriptorSet::decode(crate::DESCRIPTORS).expect("the build wrote it"), Schema::new());
    files.file.iter().flat_map(|file| &file.message_type).for_each(|message| describe(message, &mut schema));
    schema
});

/// No two types of ours share their last name.
fn describe(message: &DescriptorProto, schema: &mut Schema) {
    let nested = message.field.iter().filter(|field| field.r#type() == Type::Message);
    let last_name = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
    let fields = nested.map(|field| (field.number() as u32, last_name(field.type_name())));
    assert!(schema.insert(message.name().to_owned(), fields.collect()).is_none());
    message.nested_type.iter().for_each(|inner| describe(inner, schema));
}

pub(crate) fn check(name: &str, bytes: &[u8]) -> Result<(), Status> {
    if FROM_THE_WORLD.contains(&name) { Ok(()) } else { count(name, bytes, 1, &mut 0) }
}

fn count(name: &str, mut bytes: &[u8], depth: usize, total: &mut usize) -> Result<(), Status> {
    if depth > MAX_WIRE_DEPTH {
        return Err(Status::invalid_argument(format!("messages are nested more than {MAX_WIRE_DEPTH} deep")));
    }
    let (fields, mut own) = (SCHEMA.get(name), 0);
    while !bytes.is_empty() {
        let field = take_field(&mut bytes)
            .ok_or_else(|| Status::invalid_argument(format!("a {name} is not protobuf")))?;
        let (number, Some(part)) = field else { continue };
        (own, *total) = (own + 1, *total + 1);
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

/// The next field's number, with its bytes if it has a length.
fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<(u32, Option<&'a [u8]>)> {
    let (number, wire_type) = decode_key(bytes).ok()?;
    if wire_type != WireType::LengthDelimited {
        return skip_field(wire_type, number, bytes, DecodeContext::default()).ok().map(|()| (number, None));
    }
    let length = decode_varint(bytes).ok()?.try_into().ok()?;
    Some((number, Some(bytes.split_off(..length)?)))
}
