//! Tilesets indexed by global tile id (gid), and the attributes that objects inherit from tiles and templates.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::spec::{Invalid, parse};
use serde_json::Value;

use super::cells::GID_MASK;
use super::document::{Object, Template, Tile, Tileset, class_of, from_file};
use crate::inputs::Inputs;
use crate::lenient::Whole;

/// The tilesets of a map, or the single tileset of a template, indexed by gid.
#[derive(Default)]
pub(super) struct TilesetIndex {
    /// The tilesets, by their first gid.
    sets: BTreeMap<u32, Tileset>,
    /// The tiles that have an entry in their tileset, by gid.
    tiles: BTreeMap<u32, Tile>,
    /// The paths of the external tilesets that do not exist.
    pub(super) missing: Vec<String>,
}

impl TilesetIndex {
    /// Indexes `tilesets`, reading the external ones relative to `owner`, the file that lists them.
    pub(super) fn new(inputs: &Inputs, tilesets: Vec<Tileset>, owner: &Path) -> Result<Self, Invalid> {
        let mut index = Self::default();
        for mut set in tilesets {
            let first = set.firstgid.0.clamp(0, GID_MASK.into()) as u32;
            match set.source.as_ref().map(|source| inputs.beside(owner, source)) {
                // A missing tileset is not an error: many maps are shared without art, and have walls in a layer.
                Some(path) if !inputs.exists(&path) => index.missing.push(path.display().to_string()),
                Some(path) => set = from_file(inputs, &path, "tileset")?,
                None => {}
            }
            let tiles = take_tiles(&mut set)
                .map_err(|bad| Invalid::new(format!("the tileset `{}`: {bad}", set.name)))?;
            for tile in tiles {
                if let Ok(id) = u32::try_from(tile.id.0)
                    && let Some(gid) = first.checked_add(id)
                {
                    index.tiles.insert(gid, tile);
                }
            }
            index.sets.insert(first, set);
        }
        Ok(index)
    }

    /// The tileset that contains `gid`, with that tileset's first gid.
    pub(super) fn set_of(&self, gid: u32) -> Option<(u32, &Tileset)> {
        self.sets.range(..=gid).next_back().map(|(&first, set)| (first, set))
    }

    pub(super) fn tile(&self, gid: u32) -> Option<&Tile> {
        self.tiles.get(&gid)
    }

    /// Copies a tile's class and properties to a tile object that lacks them. Returns the tileset's object alignment.
    fn apply_tile(&self, object: &mut Object, gid: Whole) -> String {
        let gid = gid.0 as u32 & GID_MASK;
        if let Some(tile) = self.tile(gid) {
            object.properties.inherit(&tile.properties);
            object.has_shapes = tile.has_shapes();
            if class_of(&object.kind, &object.class).is_empty() {
                object.kind = Some(class_of(&tile.kind, &tile.class).to_owned());
            }
        }
        self.set_of(gid).map(|(_, set)| set.objectalignment.clone()).unwrap_or_default()
    }
}

/// Takes a tileset's tile entries, which are a list, or tables by id before Tiled 1.2.
fn take_tiles(set: &mut Tileset) -> Result<Vec<Tile>, Invalid> {
    let mut by_id: BTreeMap<String, Tile> = match set.tiles.take() {
        list @ Value::Array(_) => return parse(list),
        Value::Null => BTreeMap::new(),
        table => parse(table)?,
    };
    for (id, properties) in std::mem::take(&mut set.tileproperties) {
        by_id.entry(id).or_default().properties = properties;
    }
    by_id.into_iter().map(|(id, tile)| Ok(Tile { id: parse(id.into())?, ..tile })).collect()
}

/// A cache of object templates by path, each with its alignment if the template is a tile object.
#[derive(Default)]
pub(super) struct Templates(BTreeMap<PathBuf, (Object, Option<String>)>);

impl Templates {
    /// Fills in the attributes that `object` inherits from its template and its tile. Returns the alignment if `object`
    /// is a tile object.
    pub(super) fn complete(
        &mut self,
        inputs: &Inputs,
        object: &mut Object,
        index: &TilesetIndex,
        map: &Path,
    ) -> Result<Option<String>, Invalid> {
        let mut alignment = None;
        if let Some(path) = object.template.as_ref().map(|name| inputs.beside(map, name)) {
            if !self.0.contains_key(&path) {
                self.0.insert(path.clone(), read_template(inputs, &path)?);
            }
            let (template, template_alignment) = &self.0[&path];
            inherit(object, template);
            alignment = template_alignment.clone();
        }
        if let Some(gid) = object.gid {
            alignment = Some(index.apply_tile(object, gid));
        }
        Ok(alignment)
    }
}

fn read_template(inputs: &Inputs, path: &Path) -> Result<(Object, Option<String>), Invalid> {
    let Template { mut object, tileset } = from_file(inputs, path, "template")?;
    let index = TilesetIndex::new(inputs, tileset.into_iter().collect(), path)?;
    let alignment = object.gid.map(|gid| index.apply_tile(&mut object, gid));
    Ok((object, alignment))
}

fn inherit(object: &mut Object, template: &Object) {
    if class_of(&object.kind, &object.class).is_empty() {
        object.kind = template.kind.clone();
        object.class = template.class.clone();
    }
    object.name = object.name.take().or_else(|| template.name.clone());
    object.width = object.width.or(template.width);
    object.height = object.height.or(template.height);
    object.rotation = object.rotation.or(template.rotation);
    object.ellipse.0 |= template.ellipse.0;
    if object.polygon.is_none() && object.polyline.is_none() {
        object.polygon = template.polygon.clone();
        object.polyline = template.polyline.clone();
    }
    object.has_shapes = template.has_shapes;
    object.properties.inherit(&template.properties);
}
