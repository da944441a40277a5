//! Reads a map with the files that it depends on, and checks its sizes.

use std::collections::BTreeSet;
use std::path::Path;

use posse_common::grid::Grid;
use posse_common::spec::{Invalid, count_within, within};

use super::document::{self, Document, Layer};
use super::layers::{self, FlatLayer};
use super::layout::Layout;
use super::objects::ObjectResolver;
use super::project::Project;
use super::tilesets::{Context, TilesetIndex};
use crate::inputs::Inputs;
use crate::lenient::Whole;
use crate::raster::MAX_CELLS;

/// A map with its layers flattened, and its tilesets, templates and classes resolved.
pub(super) struct Level {
    pub(super) layout: Layout,
    pub(super) layers: Vec<FlatLayer>,
    pub(super) tilesets: TilesetIndex,
    pub(super) project: Project,
    /// The paths of the tilesets that the map or a template names, and that do not exist.
    pub(super) missing_tilesets: BTreeSet<String>,
}

impl Level {
    pub(super) fn read(inputs: &Inputs, text: &str, path: &Path) -> Result<Self, Invalid> {
        let mut document: Document = document::from_text(text, "map")?;
        check_header(&document)?;
        let project = Project::find(inputs, path)?;
        let mut layers = layers::flatten(std::mem::take(&mut document.layers), &project)?;
        check_sizes(&document, &mut layers)?;
        let context = Context { inputs, project: &project, grid: document.grid() };
        let tilesets = TilesetIndex::new(context, std::mem::take(&mut document.tilesets), path)?;
        let mut resolver = ObjectResolver::new(context, &tilesets, path);
        for layer in &mut layers {
            layer.count_tiles()?;
            layer.resolve_objects(&mut resolver)?;
        }
        let mut missing_tilesets = resolver.missing_tilesets;
        missing_tilesets.extend(tilesets.missing.iter().cloned());
        let layout = Layout::new(&document, &layers, &tilesets)?;
        Ok(Self { layout, layers, tilesets, project, missing_tilesets })
    }
}

fn check_header(document: &Document) -> Result<(), Invalid> {
    if !matches!(document.orientation.as_str(), "" | "orthogonal") {
        let kind = document.orientation.escape_debug();
        return Err(Invalid::new(format!(
            "it is {kind}, and only orthogonal maps have the square cells that Posse needs"
        )));
    }
    within("tilewidth", document.tilewidth.0, 1.0..=1e6)?;
    within("tileheight", document.tileheight.0, 1.0..=1e6)?;
    if document.infinite.0 { Ok(()) } else { Grid::check_size(document.width.size(), document.height.size()) }
}

/// Checks the declared sizes of the tile layers, before any is decoded. A layer with no size gets the map's.
fn check_sizes(document: &Document, layers: &mut [FlatLayer]) -> Result<(), Invalid> {
    let mut cells = 0;
    for layer in layers.iter_mut().filter(|layer| layer.is_tile_layer()) {
        cells += checked_area(document, &mut layer.source).map_err(|bad| layer.locate(bad))?;
    }
    count_within("cells in all layers", cells, 0..=MAX_CELLS)
}

/// The number of cells in a tile layer. In a finite map, the layer must have the map's size and no chunks.
fn checked_area(document: &Document, layer: &mut Layer) -> Result<u64, Invalid> {
    let Whole(width) = *layer.width.get_or_insert(document.width);
    let Whole(height) = *layer.height.get_or_insert(document.height);
    let area = layer.area()?;
    if document.infinite.0 {
        return Ok(area);
    }
    if !layer.chunks.is_empty() {
        return Err(Invalid::new("it has chunks, but the map is not infinite"));
    }
    if width != document.width.0 || height != document.height.0 {
        return Err(Invalid::new(format!("it is {width}x{height}, which is not the map's size")));
    }
    if area == 0 {
        return Err(Invalid::new("it has no data"));
    }
    Ok(area)
}
