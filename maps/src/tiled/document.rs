//! The subset of Tiled's JSON map format that the importer reads. XML files are converted to the same structure.

use std::collections::BTreeMap;
use std::path::Path;

use posse_common::spec::{Invalid, Params, parse};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer};
use serde_json::Value;

use super::xml;
use crate::inputs::Inputs;
use crate::lenient::{Cells, Flag, Real, Whole, from_json};
use crate::marker::Role;

#[derive(Deserialize)]
pub(super) struct Document {
    #[serde(default)]
    pub(super) orientation: String,
    pub(super) width: Whole,
    pub(super) height: Whole,
    pub(super) tilewidth: Real,
    pub(super) tileheight: Real,
    #[serde(default)]
    pub(super) infinite: Flag,
    #[serde(default)]
    pub(super) layers: Vec<Layer>,
    #[serde(default)]
    pub(super) tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    #[serde(rename = "type")]
    pub(super) kind: LayerKind,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) properties: Properties,
    pub(super) offsetx: Real,
    pub(super) offsety: Real,
    pub(super) width: Option<Whole>,
    pub(super) height: Option<Whole>,
    pub(super) encoding: String,
    pub(super) compression: String,
    pub(super) data: Option<Cells>,
    pub(super) chunks: Vec<Chunk>,
    pub(super) layers: Vec<Layer>,
    pub(super) objects: Vec<Object>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub(super) enum LayerKind {
    #[default]
    #[serde(rename = "tilelayer")]
    Tiles,
    #[serde(rename = "objectgroup")]
    Objects,
    #[serde(rename = "imagelayer")]
    Image,
    #[serde(rename = "group")]
    Group,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) x: Whole,
    pub(super) y: Whole,
    pub(super) width: Whole,
    pub(super) height: Whole,
    pub(super) data: Cells,
}

/// An object in an object layer. Unset fields may be inherited from the object's template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub(super) id: Whole,
    pub(super) name: Option<String>,
    /// The object's class. Tiled 1.9 writes it as `class`, and every other version as `type`.
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) class: Option<String>,
    pub(super) properties: Properties,
    pub(super) x: Real,
    pub(super) y: Real,
    pub(super) width: Option<Real>,
    pub(super) height: Option<Real>,
    pub(super) rotation: Option<Real>,
    pub(super) gid: Option<Whole>,
    pub(super) ellipse: Flag,
    pub(super) polygon: Option<Vec<Vertex>>,
    pub(super) polyline: Option<Vec<Vertex>>,
    pub(super) template: Option<String>,
    /// Whether the object is a tile that has shapes in Tiled's collision editor.
    #[serde(skip)]
    pub(super) has_shapes: bool,
}

impl Object {
    /// The object's class, or its name if the class is empty.
    pub(super) fn class_or_name(&self) -> &str {
        let class = class_of(&self.kind, &self.class);
        if class.is_empty() { self.name.as_deref().unwrap_or_default() } else { class }
    }

    pub(super) fn role(&self) -> Option<Role> {
        Role::of(self.class_or_name())
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Vertex {
    pub(super) x: Real,
    pub(super) y: Real,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub(super) firstgid: Whole,
    pub(super) source: Option<String>,
    pub(super) name: String,
    pub(super) objectalignment: String,
    /// The tile entries: a list, or a table by tile id before Tiled 1.2.
    pub(super) tiles: Value,
    /// The tiles' properties by tile id, as written before Tiled 1.2.
    pub(super) tileproperties: BTreeMap<String, Properties>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub(super) id: Whole,
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) class: Option<String>,
    pub(super) properties: Properties,
    pub(super) objectgroup: Option<Shapes>,
}

impl Tile {
    pub(super) fn has_shapes(&self) -> bool {
        self.objectgroup.as_ref().is_some_and(|shapes| !shapes.objects.is_empty())
    }
}

/// A tile's shapes from Tiled's collision editor.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Shapes {
    pub(super) objects: Vec<Object>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Template {
    pub(super) object: Object,
    pub(super) tileset: Option<Tileset>,
}

/// Custom properties, keyed by their names in lower case.
#[derive(Clone, Debug, Default)]
pub(super) struct Properties(pub(super) Params);

impl Properties {
    /// Copies each property of `defaults` that is not already set.
    pub(super) fn inherit(&mut self, defaults: &Properties) {
        for (name, value) in &defaults.0 {
            self.0.entry(name).or_insert_with(|| value.clone());
        }
    }
}

impl<'de> Deserialize<'de> for Properties {
    /// Reads a list of names and values, or a table as written before Tiled 1.2.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entry = |item: &Value| Some((item.get("name")?.as_str()?.to_owned(), item.get("value")?.clone()));
        let entries: Vec<(String, Value)> = match Value::deserialize(deserializer)? {
            Value::Array(items) => items.iter().filter_map(entry).collect(),
            Value::Object(table) => table.into_iter().collect(),
            _ => Vec::new(),
        };
        Ok(Self(entries.into_iter().map(|(name, value)| (name.trim().to_lowercase(), value)).collect()))
    }
}

/// The first non-empty value of the keys `type` and `class`.
pub(super) fn class_of<'a>(kind: &'a Option<String>, class: &'a Option<String>) -> &'a str {
    [kind, class]
        .into_iter()
        .flatten()
        .map(|name| name.trim())
        .find(|name| !name.is_empty())
        .unwrap_or_default()
}

/// Parses XML or JSON. `root` is the name that the XML's root element must have.
pub(super) fn from_text<T: DeserializeOwned>(text: &str, root: &str) -> Result<T, Invalid> {
    if text.trim_start().starts_with('<') { parse(xml::to_json(text, root)?) } else { from_json(text) }
}

/// Reads and parses an external tileset or template, as [`from_text`] does.
pub(super) fn from_file<T: DeserializeOwned>(inputs: &Inputs, path: &Path, root: &str) -> Result<T, Invalid> {
    let read = inputs.read_text(path).and_then(|text| from_text(&text, root));
    read.map_err(|bad| Invalid::new(format!("the {root} {}: {bad}", path.display())))
}
