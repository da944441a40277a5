//! What tilesets and templates say about the tiles and objects that use them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::spec::{Invalid, parse};
use serde_json::Value;

use super::cells::GID_MASK;
use super::document::{Object, Template, Tile, Tileset, class_of, from_file};
use crate::inputs::Inputs;
use crate::lenient::Whole;

/// A map's tilesets, or a template's one.
#[derive(Default)]
pub(super) struct Catalogue {
    /// By first gid.
    sets: BTreeMap<u32, Tileset>,
    /// By gid, those of which anything is said.
    tiles: BTreeMap<u32, Tile>,
    /// The tilesets that could not be read, and why.
    pub(super) missing: Vec<String>,
}

impl Catalogue {
    /// `owner` is the file that lists the tilesets.
    pub(super) fn new(inputs: &Inputs, tilesets: Vec<Tileset>, owner: &Path) -> Result<Self, Invalid> {
        let mut catalogue = Self::default();
        for mut set in tilesets {
            let first = set.firstgid.0.clamp(0, GID_MASK.into()) as u32;
            match set.source.as_ref().map(|source| inputs.beside(owner, source)) {
                // Many a map travels without its art, and has its walls in a layer.
                Some(path) if !inputs.exists(&path) => catalogue.missing.push(path.display().to_string()),
                Some(path) => set = from_file(inputs, &path, "tileset")?,
                None => {}
            }
            let tiles = take_tiles(&mut set)
                .map_err(|bad| Invalid::new(format!("the tileset `{}`: {bad}", set.name)))?;
            catalogue.tiles.extend(
                tiles
                    .into_iter()
                    .filter_map(|tile| Some((first.checked_add(tile.id.0.try_into().ok()?)?, tile))),
            );
            catalogue.sets.insert(first, set);
        }
        Ok(catalogue)
    }

    /// The tileset of a gid, with its first.
    pub(super) fn set_of(&self, gid: u32) -> Option<(u32, &Tileset)> {
        self.sets.range(..=gid).next_back().map(|(&first, set)| (first, set))
    }

    pub(super) fn tile(&self, gid: u32) -> Option<&Tile> {
        self.tiles.get(&gid)
    }

    /// Gives a tile object the class and properties of its tile, and returns its alignment.
    fn dress(&self, object: &mut Object, gid: Whole) -> String {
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

/// The templates that have been read so far.
#[derive(Default)]
pub(super) struct Templates(BTreeMap<PathBuf, (Object, Option<String>)>);

impl Templates {
    /// Fills in what `object` leaves to its template and its tile. Returns the alignment of a tile object.
    pub(super) fn complete(
        &mut self,
        inputs: &Inputs,
        object: &mut Object,
        catalogue: &Catalogue,
        map: &Path,
    ) -> Result<Option<String>, Invalid> {
        let mut alignment = None;
        if let Some(path) = object.template.as_ref().map(|name| inputs.beside(map, name)) {
            if !self.0.contains_key(&path) {
                self.0.insert(path.clone(), read_template(inputs, &path)?);
            }
            let (model, aligned) = &self.0[&path];
            inherit(object, model);
            alignment = aligned.clone();
        }
        Ok(object.gid.map(|gid| catalogue.dress(object, gid)).or(alignment))
    }
}

fn read_template(inputs: &Inputs, path: &Path) -> Result<(Object, Option<String>), Invalid> {
    let Template { mut object, tileset } = from_file(inputs, path, "template")?;
    let catalogue = Catalogue::new(inputs, tileset.into_iter().collect(), path)?;
    let alignment = object.gid.map(|gid| catalogue.dress(&mut object, gid));
    Ok((object, alignment))
}

fn inherit(object: &mut Object, model: &Object) {
    if class_of(&object.kind, &object.class).is_empty() {
        (object.kind, object.class) = (model.kind.clone(), model.class.clone());
    }
    object.name = object.name.take().or_else(|| model.name.clone());
    (object.width, object.height) = (object.width.or(model.width), object.height.or(model.height));
    (object.rotation, object.ellipse.0) =
        (object.rotation.or(model.rotation), object.ellipse.0 || model.ellipse.0);
    if object.polygon.is_none() && object.polyline.is_none() {
        (object.polygon, object.polyline) = (model.polygon.clone(), model.polyline.clone());
    }
    object.has_shapes = model.has_shapes;
    object.properties.inherit(&model.properties);
}
