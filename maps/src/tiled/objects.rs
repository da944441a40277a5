//! Completes the objects of a map from their templates, tiles and classes, and converts them to markers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use posse_common::geometry::Point;
use posse_common::spec::Invalid;

use super::document::{Object, Template, Tileset, from_file};
use super::layout::Layout;
use super::properties::Properties;
use super::shape::{Shape, Xy};
use super::tile::Tile;
use super::tilesets::{Context, TilesetIndex};
use crate::marker::{Marker, Role};

/// An object with everything that it inherits.
pub(super) struct FullObject {
    pub(super) source: Object,
    pub(super) properties: Properties,
    /// The object's tile, if it is a tile object.
    pub(super) tile: Option<Tile>,
}

impl FullObject {
    /// The outline that the editor draws, in the pixels of the object's layer.
    pub(super) fn outline(&self) -> Shape {
        match &self.tile {
            Some(tile) => tile.as_object(&tile.image(), &self.source),
            None => Shape::of(&self.source),
        }
    }

    /// The object as a marker, if its class names a role. `offset` is its layer's, in pixels.
    pub(super) fn marker(&self, layout: &Layout, offset: Xy) -> Option<Marker> {
        let object = &self.source;
        let role = object.role()?;
        let shape = layout.place(&self.outline(), offset);
        let is_line =
            object.vertices().is_some() || role.is_box() || role == Role::Route && shape.points.len() == 4;
        let points = if is_line && !shape.points.is_empty() { shape.points } else { vec![shape.centre()] };
        let points = points.into_iter().map(|[x, y]| Point::new(x as f32, y as f32)).collect();
        let name = object.name.as_deref().unwrap_or_default();
        let mut marker =
            Marker::new(role, name, object.id.0.to_string(), format!("object {}", object.id.0), points);
        marker.properties = self.properties.0.clone();
        Some(marker)
    }
}

/// Completes the objects of one map.
pub(super) struct ObjectResolver<'a> {
    context: Context<'a>,
    tilesets: &'a TilesetIndex,
    map: &'a Path,
    /// Each template's object, with only the properties that the template itself sets.
    templates: BTreeMap<PathBuf, FullObject>,
    /// The templates' tilesets by file and first gid, since many templates may share a large one.
    template_tilesets: BTreeMap<(PathBuf, i64), TilesetIndex>,
    /// The paths of the templates' tilesets that do not exist.
    pub(super) missing_tilesets: BTreeSet<String>,
}

impl<'a> ObjectResolver<'a> {
    pub(super) fn new(context: Context<'a>, tilesets: &'a TilesetIndex, map: &'a Path) -> Self {
        Self {
            context,
            tilesets,
            map,
            templates: BTreeMap::new(),
            template_tilesets: BTreeMap::new(),
            missing_tilesets: BTreeSet::new(),
        }
    }

    /// Completes an object. As in Tiled, a property comes from the first that has it of the object, its template, its
    /// tile and its class.
    pub(super) fn resolve(&mut self, mut source: Object) -> Result<FullObject, Invalid> {
        let project = self.context.project;
        let mut properties = project.resolve(&source.properties)?;
        let mut tile = tile_of(&source, self.tilesets);
        if let Some(name) = &source.template {
            let template = self.template(name)?;
            source.inherit(&template.source);
            properties.inherit(&template.properties);
            tile = tile.or_else(|| template.tile.clone());
        }
        let mut uses: &[&str] = &["object"];
        if let Some(tile) = &tile {
            properties.inherit(&tile.entry.own);
            if source.class().is_empty() {
                source.kind = Some(tile.entry.class.clone());
                uses = &["object", "tile"];
            }
        }
        // A rotation is set on one object, so it takes precedence over the heading of the whole class.
        if matches!(source.role(), Some(Role::Guard | Role::Device))
            && let Some(rotation) = source.rotation.filter(|rotation| rotation.0 != 0.0)
        {
            properties.0.entry("heading").or_insert(rotation.0.into());
        }
        properties.inherit(&project.defaults(source.class(), uses)?);
        Ok(FullObject { source, properties, tile })
    }

    fn template(&mut self, name: &str) -> Result<&FullObject, Invalid> {
        let path = self.context.inputs.beside(self.map, name);
        if !self.templates.contains_key(&path) {
            let Template { object, tileset } = from_file(self.context.inputs, &path, "template")?;
            let properties = self.context.project.resolve(&object.properties)?;
            let tile = tile_of(&object, self.template_tileset(tileset, &path)?);
            self.templates.insert(path.clone(), FullObject { source: object, properties, tile });
        }
        Ok(&self.templates[&path])
    }

    fn template_tileset(&mut self, set: Option<Tileset>, template: &Path) -> Result<&TilesetIndex, Invalid> {
        let source = set.as_ref().and_then(|set| set.source.as_ref());
        let file =
            source.map_or_else(|| template.to_owned(), |name| self.context.inputs.beside(template, name));
        let key = (file, set.as_ref().map_or(0, |set| set.firstgid.0));
        if !self.template_tilesets.contains_key(&key) {
            let index = TilesetIndex::new(self.context, set.into_iter().collect(), template)?;
            self.missing_tilesets.extend(index.missing.iter().cloned());
            self.template_tilesets.insert(key.clone(), index);
        }
        Ok(&self.template_tilesets[&key])
    }
}

fn tile_of(object: &Object, tilesets: &TilesetIndex) -> Option<Tile> {
    object.gid.filter(|gid| gid.0 != 0).map(|gid| tilesets.tile(gid.0 as u32).clone())
}
