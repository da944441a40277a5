//! The subset of Tiled's JSON map format that the importer reads. XML files are converted to the same structure.

use std::collections::BTreeMap;
use std::path::Path;

use posse_common::spec::{Invalid, parse};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::properties::Declarations;
use super::shape::Xy;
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

impl Document {
    /// The width and height of the map's grid, in pixels.
    pub(super) fn grid(&self) -> Xy {
        [self.tilewidth.0, self.tileheight.0]
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    #[serde(rename = "type")]
    pub(super) kind: LayerKind,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) properties: Declarations,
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
    pub(super) properties: Declarations,
    pub(super) x: Real,
    pub(super) y: Real,
    pub(super) width: Option<Real>,
    pub(super) height: Option<Real>,
    pub(super) rotation: Option<Real>,
    pub(super) gid: Option<Whole>,
    pub(super) ellipse: Flag,
    pub(super) capsule: Flag,
    pub(super) point: Flag,
    pub(super) text: Option<IgnoredAny>,
    pub(super) polygon: Option<Vec<Vertex>>,
    pub(super) polyline: Option<Vec<Vertex>>,
    pub(super) template: Option<String>,
}

impl Object {
    pub(super) fn class(&self) -> &str {
        class_of(&self.kind, &self.class)
    }

    /// The object's class, or its name if the class is empty.
    pub(super) fn class_or_name(&self) -> &str {
        let class = self.class();
        if class.is_empty() { self.name.as_deref().unwrap_or_default() } else { class }
    }

    pub(super) fn role(&self) -> Option<Role> {
        Role::of(self.class_or_name())
    }

    pub(super) fn size(&self) -> Xy {
        [self.width, self.height].map(|side| side.unwrap_or_default().0)
    }

    /// The vertices that the file lists, if the object is a polygon or a polyline.
    pub(super) fn vertices(&self) -> Option<&[Vertex]> {
        self.polygon.as_deref().or(self.polyline.as_deref())
    }

    /// Takes from `template` each attribute that is not set, apart from the custom properties.
    pub(super) fn inherit(&mut self, template: &Object) {
        if self.class().is_empty() {
            self.kind = Some(template.class().to_owned());
        }
        self.name = self.name.take().or_else(|| template.name.clone());
        self.width = self.width.or(template.width);
        self.height = self.height.or(template.height);
        self.rotation = self.rotation.or(template.rotation);
        self.gid = self.gid.or(template.gid);
        self.text = self.text.or(template.text);
        if !(self.ellipse.0 || self.capsule.0 || self.point.0 || self.vertices().is_some()) {
            self.ellipse = template.ellipse;
            self.capsule = template.capsule;
            self.point = template.point;
            self.polygon = template.polygon.clone();
            self.polyline = template.polyline.clone();
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Offset {
    pub(super) x: Real,
    pub(super) y: Real,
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
    pub(super) tilewidth: Real,
    pub(super) tileheight: Real,
    pub(super) tileoffset: Option<Offset>,
    pub(super) tilerendersize: String,
    pub(super) fillmode: String,
    pub(super) objectalignment: String,
    /// The tile entries: a list, or a table by tile id before Tiled 1.2.
    pub(super) tiles: Value,
    /// The tiles' properties by tile id, as written before Tiled 1.2.
    pub(super) tileproperties: BTreeMap<String, Declarations>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct TileEntry {
    pub(super) id: Whole,
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) class: Option<String>,
    pub(super) properties: Declarations,
    pub(super) objectgroup: Option<Shapes>,
    /// The size of the tile's own image, in an image collection.
    pub(super) imagewidth: Real,
    pub(super) imageheight: Real,
    /// The size of the part of that image that the tile uses.
    pub(super) width: Real,
    pub(super) height: Real,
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
