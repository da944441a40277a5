//! Flattens Tiled's tree of layer groups into a list, and counts the tiles of each layer.

use std::collections::BTreeMap;

use posse_common::spec::Invalid;

use super::cells::GID_MASK;
use super::document::{Layer, LayerKind, Object, Properties};
use super::shape::Shape;

/// A tile layer or an object layer, with the offset and properties that it inherits from its groups.
pub(super) struct FlatLayer {
    /// The names of the enclosing groups, outermost first, and then the layer's own name.
    pub(super) path: Vec<String>,
    pub(super) source: Layer,
    /// The sum of the layer's and its groups' offsets, in pixels.
    pub(super) offset: (f64, f64),
    pub(super) tiles: TileHistogram,
    pub(super) objects: Vec<(Object, Shape)>,
}

/// The tiles that a layer uses, and their extent.
#[derive(Default)]
pub(super) struct TileHistogram {
    /// How many cells have each gid.
    pub(super) by_gid: BTreeMap<u32, usize>,
    /// The inclusive bounding box of the tiles, as `[left, top, right, bottom]` in the file's cells.
    pub(super) bounds: Option<[i64; 4]>,
}

impl FlatLayer {
    pub(super) fn name(&self) -> String {
        self.path.join("/")
    }

    pub(super) fn is_tile_layer(&self) -> bool {
        self.source.kind == LayerKind::Tiles
    }

    /// Prefixes `problem` with the layer's name.
    pub(super) fn locate(&self, problem: Invalid) -> Invalid {
        Invalid::new(format!("layer `{}`: {problem}", self.name().escape_debug()))
    }

    pub(super) fn count_tiles(&mut self) -> Result<(), Invalid> {
        let mut histogram = TileHistogram::default();
        let counted = self.source.each_tile(|x, y, number| {
            *histogram.by_gid.entry(number & GID_MASK).or_default() += 1;
            let cell = [x, y, x, y];
            histogram.bounds = Some(enclosing(histogram.bounds.unwrap_or(cell), cell));
        });
        self.tiles = histogram;
        counted.map_err(|bad| self.locate(bad))
    }
}

/// The smallest box that contains two boxes, each `[left, top, right, bottom]`.
pub(super) fn enclosing(one: [i64; 4], other: [i64; 4]) -> [i64; 4] {
    [one[0].min(other[0]), one[1].min(other[1]), one[2].max(other[2]), one[3].max(other[3])]
}

/// Lists the tile and object layers in file order, including the hidden ones.
pub(super) fn flatten(layers: Vec<Layer>) -> Vec<FlatLayer> {
    let mut flattened = Vec::new();
    flatten_into(layers, &[], (0.0, 0.0), &Properties::default(), &mut flattened);
    flattened
}

fn flatten_into(
    layers: Vec<Layer>,
    groups: &[String],
    (x, y): (f64, f64),
    inherited: &Properties,
    flattened: &mut Vec<FlatLayer>,
) {
    for mut layer in layers {
        let path = [groups, std::slice::from_ref(&layer.name)].concat();
        let offset = (x + layer.offsetx.0, y + layer.offsety.0);
        layer.properties.inherit(inherited);
        match layer.kind {
            LayerKind::Group => flatten_into(layer.layers, &path, offset, &layer.properties, flattened),
            LayerKind::Tiles | LayerKind::Objects => flattened.push(FlatLayer {
                path,
                source: layer,
                offset,
                tiles: TileHistogram::default(),
                objects: Vec::new(),
            }),
            LayerKind::Image => {}
        }
    }
}
