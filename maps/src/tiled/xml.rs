//! Converts Tiled's XML formats (TMX, TSX and TX) to the structure of its JSON format.
//!
//! The parser streams events and builds no DOM, since a layer may have an element for every cell.

use posse_common::spec::{Invalid, Params};
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::{Value, json};

const MAX_DEPTH: usize = 64;

#[derive(Default)]
struct Element {
    name: String,
    /// The element's attributes, and the fields that its children add.
    fields: Params,
    text: String,
}

/// Converts an XML document whose root element must be called `root`.
pub(super) fn to_json(text: &str, root: &str) -> Result<Value, Invalid> {
    let mut reader = Reader::from_str(text);
    let outermost = read_root(&mut reader).map_err(|problem| {
        let position = reader.buffer_position().max(reader.error_position()) as usize;
        let line = text.as_bytes()[..position.min(text.len())].split(|&byte| byte == b'\n').count();
        Invalid::new(format!("line {line}: {problem}"))
    })?;
    if outermost.name != root {
        return Err(Invalid::new(format!("expected a Tiled <{root}>, but it holds a <{}>", outermost.name)));
    }
    Ok(outermost.fields.into())
}

type XmlError = Box<dyn std::error::Error>;

fn read_root(reader: &mut Reader<&[u8]>) -> Result<Element, XmlError> {
    let mut open = Vec::<Element>::new();
    // Text outside the root element goes here, so that its entity references are still checked.
    let mut outside = Element::default();
    loop {
        let depth = open.len();
        let inner = open.last_mut().unwrap_or(&mut outside);
        let closed = match reader.read_event()? {
            Event::Start(_) if depth == MAX_DEPTH => return Err("elements are nested too deeply".into()),
            Event::Start(tag) => {
                open.push(Element::new(&tag)?);
                continue;
            }
            Event::Empty(tag) => Element::new(&tag)?,
            Event::End(_) => open.pop().ok_or("an element ends that never began")?,
            Event::Eof => return Err("the file ends too soon".into()),
            other => {
                inner.add_text(other)?;
                continue;
            }
        };
        match open.last_mut() {
            Some(parent) => parent.add_child(closed)?,
            None => return Ok(closed),
        }
    }
}

impl Element {
    fn new(tag: &BytesStart<'_>) -> Result<Self, XmlError> {
        let mut element = Self { name: tag.name().as_ref().to_owned(), ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            element.fields.insert(attribute.key.as_ref().to_owned(), value.into());
        }
        Ok(element)
    }

    fn add_text(&mut self, event: Event<'_>) -> Result<(), XmlError> {
        match event {
            Event::Text(text) => self.text.push_str(&text),
            Event::CData(text) => self.text.push_str(&text),
            Event::GeneralRef(reference) => self.text.push_str(&resolve(&reference)?),
            _ => {}
        }
        Ok(())
    }

    /// Stores a finished child element where the JSON format has it. Unknown elements are ignored.
    fn add_child(&mut self, Element { name, mut fields, text }: Element) -> Result<(), XmlError> {
        match (self.name.as_str(), name.as_str()) {
            ("data" | "chunk", "tile") => {
                self.text.extend([fields.get("gid").and_then(Value::as_str).unwrap_or("0"), ","])
            }
            ("data", "chunk") => self.push("chunks", with(fields, "data", text)),
            ("layer", "data") => {
                fields.insert("data".to_owned(), text.into());
                self.fields.extend(fields);
            }
            ("map" | "group", "layer") => self.push("layers", with(fields, "type", "tilelayer")),
            ("map" | "group", "objectgroup" | "group") => self.push("layers", with(fields, "type", name)),
            ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object") => {
                self.push(&format!("{name}s"), fields)
            }
            ("tile", "objectgroup")
            | ("tileset", "tileoffset")
            | ("object", "text")
            | ("template", "tileset" | "object") => {
                self.fields.insert(name, fields.into());
            }
            ("tile", "image") => {
                for side in ["width", "height"] {
                    if let Some(pixels) = fields.remove(side) {
                        self.fields.insert(format!("image{side}"), pixels);
                    }
                }
            }
            ("properties", "property") => self.push("properties", property(fields, text)),
            ("property" | "item", "item") => self.push("items", property(fields, text)),
            (_, "properties") => self.fields.extend(fields),
            ("object", "ellipse" | "capsule" | "point") => {
                self.fields.insert(name, true.into());
            }
            ("object", "polygon" | "polyline") => {
                self.fields.insert(name, vertices(&fields)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, list: &str, item: Params) {
        if let Value::Array(items) = self.fields.entry(list).or_insert(json!([])) {
            items.push(item.into());
        }
    }
}

fn with(mut fields: Params, key: &str, value: impl Into<Value>) -> Params {
    fields.insert(key.to_owned(), value.into());
    fields
}

/// Gives a property or a list item the `value` that it has in JSON. Text that does not fit its type stays text.
fn property(mut fields: Params, text: String) -> Params {
    let given = fields.remove("value").unwrap_or(text.into());
    let items = fields.remove("items");
    let members = fields.remove("properties");
    let value = match fields.get("type").and_then(Value::as_str) {
        Some("list") => items.unwrap_or(json!([])),
        Some("class") => {
            let member = |entry: &Value| Some((entry["name"].as_str()?.to_owned(), entry["value"].clone()));
            members.iter().filter_map(Value::as_array).flatten().filter_map(member).collect::<Params>().into()
        }
        Some("bool" | "int" | "float" | "object") => {
            let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            parsed.filter(|value| value.is_number() || value.is_boolean()).unwrap_or(given)
        }
        _ => given,
    };
    with(fields, "value", value)
}

fn resolve(reference: &BytesRef<'_>) -> Result<String, XmlError> {
    Ok(quick_xml::escape::unescape(&format!("&{};", &**reference))?.into_owned())
}

fn vertices(fields: &Params) -> Result<Value, XmlError> {
    let pairs = fields.get("points").and_then(Value::as_str).unwrap_or_default().split_whitespace();
    let vertex = |pair: &str| {
        pair.split_once(',').map(|(x, y)| json!({ "x": x, "y": y })).ok_or(format!("{pair:?} is not a point"))
    };
    Ok(pairs.map(vertex).collect::<Result<_, _>>()?)
}
