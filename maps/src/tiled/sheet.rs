//! A map's layers as a flat list, with what each has of tiles and objects.

use std::collections::BTreeMap;

use posse_common::spec::Invalid;

use super::cells::GID_MASK;
use super::document::{Layer, LayerKind, Object, Properties};
use super::shape::Shape;

/// A tile layer or an object layer, with what it inherits from its groups.
pub(super) struct Sheet {
    /// The names of its groups and its own.
    pub(super) path: Vec<String>,
    pub(super) layer: Layer,
    /// In pixels.
    pub(super) offset: (f64, f64),
    pub(super) tiles: Census,
    pub(super) objects: Vec<(Object, Shape)>,
}

#[derive(Default)]
pub(super) struct Census {
    /// How many cells have each gid.
    pub(super) by_gid: BTreeMap<u32, usize>,
    /// The least and the greatest column and row that have a tile.
    pub(super) bounds: Option<[i64; 4]>,
}

impl Sheet {
    pub(super) fn name(&self) -> String {
        self.path.join("/")
    }

    pub(super) fn is_of_tiles(&self) -> bool {
        self.layer.kind == LayerKind::Tiles
    }

    pub(super) fn blame(&self, problem: Invalid) -> Invalid {
        Invalid::new(format!("layer `{}`: {problem}", self.name().escape_debug()))
    }

    pub(super) fn count_tiles(&mut self) -> Result<(), Invalid> {
        let mut census = Census::default();
        let counted = self.layer.each_tile(|x, y, number| {
            *census.by_gid.entry(number & GID_MASK).or_default() += 1;
            census.bounds =
                Some(census.bounds.map_or([x, y, x, y], |bounds| enclosing(bounds, [x, y, x, y])));
        });
        self.tiles = census;
        counted.map_err(|bad| self.blame(bad))
    }
}

pub(super) fn enclosing(one: [i64; 4], other: [i64; 4]) -> [i64; 4] {
    [one[0].min(other[0]), one[1].min(other[1]), one[2].max(other[2]), one[3].max(other[3])]
}

/// In the order of the file, hidden or not.
pub(super) fn flatten(layers: Vec<Layer>) -> Vec<Sheet> {
    let mut sheets = Vec::new();
    gather(layers, &[], (0.0, 0.0), &Properties::default(), &mut sheets);
    sheets
}

fn gather(
    layers: Vec<Layer>,
    groups: &[String],
    (x, y): (f64, f64),
    inherited: &Properties,
    sheets: &mut Vec<Sheet>,
) {
    for mut layer in layers {
        let (path, offset) = (
            [groups, std::slice::from_ref(&layer.name)].concat(),
            (x + layer.offsetx.0, y + layer.offsety.0),
        );
        layer.properties.inherit(inherited);
        match layer.kind {
            LayerKind::Group => gather(layer.layers, &path, offset, &layer.properties, sheets),
            LayerKind::Tiles | LayerKind::Objects => {
                sheets.push(Sheet { path, layer, offset, tiles: Census::default(), objects: Vec::new() })
            }
            LayerKind::Image => {}
        }
    }
}
