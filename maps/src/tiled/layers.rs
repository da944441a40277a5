//! Flattens Tiled's tree of layer groups into a list, and counts the tiles of each layer.

use std::collections::BTreeMap;

use posse_common::spec::Invalid;

use super::cells::GID_MASK;
use super::document::{Layer, LayerKind};
use super::objects::{FullObject, ObjectResolver};
use super::project::Project;
use super::properties::Properties;
use super::shape::Xy;

/// A tile layer or an object layer, with the offset and properties that it inherits from its groups.
#[derive(Default)]
pub(super) struct FlatLayer {
    /// The names of the enclosing groups, outermost first, and then the layer's own name.
    pub(super) path: Vec<String>,
    pub(super) source: Layer,
    /// The sum of the layer's and its groups' offsets, in pixels.
    pub(super) offset: Xy,
    pub(super) properties: Properties,
    /// How many cells have each gid.
    pub(super) tile_counts: BTreeMap<u32, usize>,
    pub(super) objects: Vec<FullObject>,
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
        let counted = self.source.each_tile(|_, _, number| {
            *self.tile_counts.entry(number & GID_MASK).or_default() += 1;
            Ok(())
        });
        counted.map_err(|bad| self.locate(bad))
    }

    pub(super) fn resolve_objects(&mut self, resolver: &mut ObjectResolver<'_>) -> Result<(), Invalid> {
        for object in std::mem::take(&mut self.source.objects) {
            let id = object.id.0;
            let object = resolver
                .resolve(object)
                .map_err(|bad| self.locate(Invalid::new(format!("object {id}: {bad}"))))?;
            self.objects.push(object);
        }
        Ok(())
    }

    /// The layer's own properties, then those of its class, then those of its group.
    fn resolve_properties(&self, group: &FlatLayer, project: &Project) -> Result<Properties, Invalid> {
        let mut properties = project.resolve(&self.source.properties)?;
        properties.inherit(&project.defaults(self.source.class.trim(), &["layer"])?);
        properties.inherit(&group.properties);
        Ok(properties)
    }
}

/// Lists the tile and object layers in file order, including the hidden ones.
pub(super) fn flatten(layers: Vec<Layer>, project: &Project) -> Result<Vec<FlatLayer>, Invalid> {
    let mut flattened = Vec::new();
    flatten_into(layers, &FlatLayer::default(), project, &mut flattened)?;
    Ok(flattened)
}

fn flatten_into(
    layers: Vec<Layer>,
    group: &FlatLayer,
    project: &Project,
    flattened: &mut Vec<FlatLayer>,
) -> Result<(), Invalid> {
    for mut source in layers {
        let children = std::mem::take(&mut source.layers);
        let mut layer = FlatLayer {
            path: [&group.path[..], std::slice::from_ref(&source.name)].concat(),
            offset: [group.offset[0] + source.offsetx.0, group.offset[1] + source.offsety.0],
            source,
            ..FlatLayer::default()
        };
        layer.properties = layer.resolve_properties(group, project).map_err(|bad| layer.locate(bad))?;
        match layer.source.kind {
            LayerKind::Group => flatten_into(children, &layer, project, flattened)?,
            LayerKind::Tiles | LayerKind::Objects => flattened.push(layer),
            LayerKind::Image => {}
        }
    }
    Ok(())
}
