//! Tilesets, indexed by global tile id (gid).

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use posse_common::spec::{Invalid, parse};
use serde_json::Value;

use super::cells::GID_MASK;
use super::document::{Object, Template, TileEntry, Tileset, class_of, from_file};
use super::project::Project;
use super::rule::Rule;
use super::shape::{Shape, Xy};
use super::tile::{Entry, Style, Tile, size_or};
use crate::inputs::Inputs;

/// What is needed to read the tilesets and templates of one map.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) project: &'a Project,
    /// The size of the map's grid, in pixels.
    pub(super) grid: Xy,
}

/// The tilesets of a map, or the single tileset of a template, indexed by gid.
pub(super) struct TilesetIndex {
    /// Each tileset's name and a tile of it that has no entry, by the tileset's first gid.
    sets: BTreeMap<u32, (String, Tile)>,
    /// The tiles that have an entry in their tileset, by gid.
    tiles: BTreeMap<u32, Tile>,
    /// The tile for a gid that is in no tileset.
    unknown: Tile,
    /// The paths of the external tilesets that do not exist.
    pub(super) missing: Vec<String>,
}

impl TilesetIndex {
    /// Indexes `tilesets`, reading the external ones relative to `owner`, the file that lists them.
    pub(super) fn new(context: Context<'_>, tilesets: Vec<Tileset>, owner: &Path) -> Result<Self, Invalid> {
        let Context { inputs, grid, .. } = context;
        let unknown = Tile { style: Style::of(&Tileset::default(), grid), entry: Rc::default() };
        let mut index = Self { sets: BTreeMap::new(), tiles: BTreeMap::new(), unknown, missing: Vec::new() };
        for mut set in tilesets {
            let first = set.firstgid.0.clamp(0, GID_MASK.into()) as u32;
            let source = set.source.as_ref().map(|source| inputs.beside(owner, source));
            match &source {
                // A missing tileset is not an error: many maps are shared without art, and have walls in a layer.
                Some(path) if !inputs.exists(path) => index.missing.push(path.display().to_string()),
                Some(path) => set = from_file(inputs, path, "tileset")?,
                None => {}
            }
            index
                .add(context, first, &mut set, source.as_deref().unwrap_or(owner))
                .map_err(|bad| Invalid::new(format!("the tileset `{}`: {bad}", set.name)))?;
        }
        Ok(index)
    }

    fn add(
        &mut self,
        context: Context<'_>,
        first: u32,
        set: &mut Tileset,
        file: &Path,
    ) -> Result<(), Invalid> {
        let style = Style::of(set, context.grid);
        let mut resolver = TileResolver { context, file, templates: BTreeMap::new() };
        for entry in take_entries(set)? {
            if let Ok(id) = u32::try_from(entry.id.0)
                && let Some(gid) = first.checked_add(id)
            {
                let tile = resolver
                    .resolve(entry, style)
                    .map_err(|bad| Invalid::new(format!("tile {id}: {bad}")))?;
                self.tiles.insert(gid, tile);
            }
        }
        self.sets.insert(first, (set.name.clone(), Tile { style, entry: Rc::default() }));
        Ok(())
    }

    /// The tile for a cell's number, whose flip flags are ignored.
    pub(super) fn tile(&self, number: u32) -> &Tile {
        let gid = number & GID_MASK;
        let plain = || self.sets.range(..=gid).next_back().map(|(_, (_, tile))| tile);
        self.tiles.get(&gid).or_else(plain).unwrap_or(&self.unknown)
    }

    pub(super) fn has_entry(&self, gid: u32) -> bool {
        self.tiles.contains_key(&gid)
    }

    /// The name of the tileset whose first gid is `gid`, if there is one.
    pub(super) fn name_starting_at(&self, gid: u32) -> Option<&str> {
        self.sets.get(&gid).map(|(name, _)| name.as_str())
    }
}

/// Takes a tileset's tile entries, which are a list, or tables by id before Tiled 1.2.
fn take_entries(set: &mut Tileset) -> Result<Vec<TileEntry>, Invalid> {
    let mut by_id: BTreeMap<String, TileEntry> = match set.tiles.take() {
        list @ Value::Array(_) => return parse(list),
        Value::Null => BTreeMap::new(),
        table => parse(table)?,
    };
    for (id, properties) in std::mem::take(&mut set.tileproperties) {
        by_id.entry(id).or_default().properties = properties;
    }
    by_id.into_iter().map(|(id, entry)| Ok(TileEntry { id: parse(id.into())?, ..entry })).collect()
}

/// Resolves the tile entries of one tileset.
struct TileResolver<'a> {
    context: Context<'a>,
    /// The file that holds the tileset.
    file: &'a Path,
    /// The objects of the templates that collision shapes use, by the name that the tileset gives.
    templates: BTreeMap<String, Object>,
}

impl TileResolver<'_> {
    fn resolve(&mut self, entry: TileEntry, mut style: Style) -> Result<Tile, Invalid> {
        // In an image collection each tile has its own image, and may use only part of that image.
        let image = size_or([entry.imagewidth.0, entry.imageheight.0], style.size);
        style.size = size_or([entry.width.0, entry.height.0], image);
        let class = class_of(&entry.kind, &entry.class).to_owned();
        let own = self.context.project.resolve(&entry.properties)?;
        let mut properties = own.clone();
        properties.inherit(&self.context.project.defaults(&class, &["tile"])?);
        let mut shapes = Vec::new();
        for object in entry.objectgroup.unwrap_or_default().objects {
            shapes.extend(self.collision_shape(object)?);
        }
        Ok(Tile { style, entry: Rc::new(Entry { class, own, properties, shapes }) })
    }

    /// The outline of an object from the collision editor, or `None` if the object is not meant to block. Games use
    /// points there for anchors, and shapes with `collides = false` for triggers.
    fn collision_shape(&mut self, mut object: Object) -> Result<Option<Shape>, Invalid> {
        let Context { inputs, project, .. } = self.context;
        let mut properties = project.resolve(&object.properties)?;
        if let Some(name) = object.template.take() {
            if !self.templates.contains_key(&name) {
                let template: Template = from_file(inputs, &inputs.beside(self.file, &name), "template")?;
                self.templates.insert(name.clone(), template.object);
            }
            object.inherit(&self.templates[&name]);
            properties.inherit(&project.resolve(&self.templates[&name].properties)?);
        }
        properties.inherit(&project.defaults(object.class(), &["object"])?);
        let mut rules = properties.0.iter().filter_map(Rule::of_property);
        let is_exempt = rules.any(|rule| rule.denies_collision() || rule.is_floor());
        let blocks = !(is_exempt || object.point.0 || object.text.is_some());
        Ok(blocks.then(|| Shape::of(&object)))
    }
}
